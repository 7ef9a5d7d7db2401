import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wuglab
from wuglab import InputError
from wuglab.data import Judgments
from wuglab.formats import read_clusters
from wuglab.simulation import ANNOTATORS, PersonalAnnotators, ThesisAnnotators, World, fit_annotators
from wuglab.simulation.annotators import Panel
from wuglab.simulation.realism import annotator_realism

ONE_SENSE = World.binomial([300], p=1).draw(0)
ALL_PAIRS = np.column_stack(np.triu_indices(300, 1))


def test_the_thesis_annotator_errs_as_described():
    rng = np.random.default_rng(0)
    expected = np.clip(4 + rng.choice([-1, 1], 10**6) * rng.poisson(0.35, 10**6), 1, 4)
    values = np.array(Panel(ONE_SENSE, ThesisAnnotators(), 0).answer(ALL_PAIRS).values)
    decided = values[~np.isnan(values)].astype(int)
    assert np.isnan(values).mean() == pytest.approx(1 / 30, abs=0.003)
    assert np.bincount(decided) / len(decided) == pytest.approx(np.bincount(expected) / 10**6, abs=0.004)


def test_a_pair_goes_to_everybody_before_anybody_repeats_it():
    panel = Panel(ONE_SENSE, ThesisAnnotators(), 0)
    people = [panel.answer(np.array([[3, 8] if turn % 2 else [8, 3]])).annotators[0] for turn in range(10)]
    assert sorted(people[:5]) == sorted(people[5:]) == panel.names


@pytest.mark.parametrize("model", ANNOTATORS.names)
@given(st.permutations(range(30)))
def test_the_noise_does_not_depend_on_the_order_of_questions(model, order):
    pairs = ALL_PAIRS[np.arange(30) % 10]

    def by_pair(asked):
        answers = Panel(ONE_SENSE, ANNOTATORS.resolve(model), 4).answer(asked)
        rows = zip(asked.tolist(), answers.annotators, map(str, answers.values))
        return sorted(rows, key=lambda row: row[0])

    assert by_pair(pairs[order]) == by_pair(pairs)


def test_careless_people_answer_at_random():
    answers = Panel(ONE_SENSE, ThesisAnnotators(0, 0, people=4, careless=0.25), 0).answer(ALL_PAIRS)
    values, careless = np.array(answers.values, int), np.array(answers.annotators) == "annotator4"
    assert (values[~careless] == 4).all()
    assert np.bincount(values[careless])[1:] / len(values) == pytest.approx(1 / 16, abs=0.005)


@pytest.mark.parametrize("share", [0.01, 0.25, 1.5])
def test_a_share_that_is_no_number_of_people_is_refused(share):
    with pytest.raises(InputError, match="share"):
        ThesisAnnotators(careless=share)


def test_fitting_recovers_a_known_annotator_model():
    known = PersonalAnnotators(
        contrast=1, nuance=1, bias=0.15, reading=0.1, slip=0.45, undecided=0.1, obscurity=1
    )
    words = []
    for seed in range(6):
        truth = World.binomial([30, 20], 0.8, f"word{seed}").draw(seed)
        answers = Panel(truth, known, seed).answer(np.column_stack(np.triu_indices(50, 1)).repeat(3, 0))
        judgments = Judgments.from_columns(answers.first, answers.second, answers.annotators, answers.values)
        words.append((truth.word.with_judgments(judgments), truth.labels))
    fitted = fit_annotators(words)
    assert fitted.bias == pytest.approx(known.bias, abs=0.1)
    assert fitted.reading < 0.2
    assert fitted.slip == pytest.approx(known.slip, abs=0.1)
    assert fitted.undecided == pytest.approx(known.undecided, rel=0.2)
    assert fitted.obscurity == pytest.approx(known.obscurity, abs=0.6)


def test_fitting_needs_pairs_that_two_people_judged():
    word = wuglab.Word.from_judgments([("a", "b", "x", 4), ("b", "c", "y", 1)])
    with pytest.raises(InputError, match="two people"):
        fit_annotators([(word, np.array([0, 0, 1]))])


def test_personal_annotators_are_closer_to_real_ones_also_on_words_left_out_of_the_fit(shared):
    data = wuglab.load(shared / "data/dwug_en")
    clusters = read_clusters(shared / "data/dwug_en/clusters/opt", data)
    words = [(data[name], clusters[name]) for name in data]
    refitted = fit_annotators(words[::2])
    table = annotator_realism(words[1::2], refitted=refitted).set_index("annotator_model")
    distance = (table - table.loc["observed"])[["pair_variance", "zero_spread", "triangle_share"]].abs()
    assert (distance.loc[["personal", "refitted"]] < distance.loc["thesis"]).all(axis=None)
