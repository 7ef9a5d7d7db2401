from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from wuglab import InputError, Senses, Word
from wuglab.simulation import Machine, ReplayWorld, SimulatedStudy, ThesisAnnotators, World, simulate_study
from wuglab.simulation.grids.results import Results, judgments_to
from wuglab.simulation.run import checkpoints_to

WORLD = World.binomial([20, 12, 3])


@dataclass(frozen=True)
class Star:
    """Compares use 0 with the next `reach` uses, then runs dry."""

    reach: int = 12

    def sample(self, study, count, rng):
        return np.array([(0, other) for other in range(study.spent + 1, self.reach + 1)][:count])


def test_checkpoints_are_met_exactly_without_changing_the_rounds():
    run = SimulatedStudy(WORLD, "random", per_pair=5, round_size=100)
    assert [len(run.advance(point).judgments) for point in (7, 100, 203)] == [7, 100, 203]
    assert np.bincount(run.study.word.judgments.round).tolist() == [0, 100, 100, 3]


def test_a_budget_is_always_a_checkpoint():
    assert checkpoints_to(45) == (10, 20, 30, 40, 45)
    assert checkpoints_to(25_000)[-4:] == (5000, 10_000, 20_000, 25_000)


def test_a_dry_sampler_carries_its_last_state_forward():
    rows = simulate_study(WORLD, Star(), checkpoints=[10, 20, 30])
    assert [(row["checkpoint"], row["judgments"]) for row in rows] == [(10, 10), (20, 12), (30, 12)]
    assert rows[1] | {"checkpoint": 30} == rows[2]


def test_unseen_uses_join_the_largest_sense_for_ari_only():
    run = SimulatedStudy(WORLD, Star(), annotators=ThesisAnnotators(0, 0))
    run.advance(12)
    found, truth, scores = run.study.senses().assignment, run.truths["truth"], run.scores()
    assert scores["uses_seen"] == 13
    assert scores["ari"] == pytest.approx(adjusted_rand_score(truth, [*found[:13], *[0] * 22]))
    assert scores["ari_seen"] == pytest.approx(adjusted_rand_score(truth[:13], found[:13]))


def test_sharing_judgments_between_clusterers_changes_no_result():
    clusterers = ["correlation", "whispers"]
    settings = {"checkpoints": [30, 60, 120], "stopping": ["gambette", "bootstrap-jsd"]}
    alone = [row for one in clusterers for row in simulate_study(WORLD, "mrw", one, **settings)]
    assert simulate_study(WORLD, "mrw", clusterers, **settings) == alone


def test_strategies_meet_the_same_noise_and_repeats_do_not():
    def first_answers(sampler, repeat):
        given = SimulatedStudy(WORLD, sampler, repeat=repeat).advance(400).judgments
        rows = zip(given.first, given.second, given.annotator, np.nan_to_num(given.value))
        return {frozenset(row[:2]): row[2:] for row in reversed(list(rows))}

    one, other, again = first_answers("random", 0), first_answers("mrw", 0), first_answers("random", 1)
    assert len(one.keys() & other.keys()) > 50
    assert all(one[pair] == other[pair] for pair in one.keys() & other.keys())
    assert any(one[pair] != again[pair] for pair in one.keys() & again.keys())


def test_true_change_is_known_and_found():
    world = World("changed", np.array([[15, 0], [0, 15]]), World.binomial([1, 1]).cells, ("1", "2"))
    (row,) = simulate_study(world, checkpoints=[400])
    assert row["true_change"] == pytest.approx(1) and row["change"] == pytest.approx(1)


def test_machine_scores_reach_the_study_and_cost_no_judgments():
    word = SimulatedStudy(WORLD, machine=Machine()).advance(10)
    assert len(word.machine_scores.score) == 35 * 34 // 2 and len(word.judgments) == 10


@pytest.mark.parametrize("pair", [(0, 0), (-1, 2), (0, 35)])
def test_an_impossible_pair_is_refused(pair):
    class Wrong:
        def sample(self, study, count, rng):
            return np.array([pair])

    with pytest.raises(InputError, match="pair"):
        simulate_study(WORLD, Wrong())


def rows_of(word):
    given = word.judgments
    columns = zip(given.first, given.second, given.annotator, np.nan_to_num(given.value))
    return Counter((frozenset((a, b)), given.annotators[person], value) for a, b, person, value in columns)


@pytest.mark.parametrize(("sampler", "per_pair"), [("random", 1), ("mrw", 1), ("walk", 5)])
def test_a_replay_gives_each_real_judgment_once(sampler, per_pair):
    word = SimulatedStudy(WORLD, "random").advance(300)
    run = SimulatedStudy(ReplayWorld.of(word, ["correlation"]), sampler, per_pair=per_pair)
    assert rows_of(run.advance(1000)) == rows_of(word)
    assert run.dry and run.scores()["ari"] == 1


def test_a_replay_is_scored_against_each_reference_without_its_senseless_uses():
    class Halves:
        def cluster(self, word, rng, start=None):
            return Senses.of(word, np.array([0, 0, 1, 1, 1]))

    word = Word.from_judgments([("a", "b", "x", 4), ("c", "d", "y", 4), ("d", "e", "x", 3)])
    world = ReplayWorld(word, {"one": np.array([0, 0, 1, 1, -1]), "two": np.array([0, 0, 0, 0, 0])})
    (row,) = simulate_study(world, "random", Halves(), checkpoints=[10])
    assert (row["ari_one"], row["ari_two"], row["ari"], row["judgments"]) == (1, 0, 0.5, 3)


def test_judgments_to_a_target_are_interpolated_after_the_last_dip():
    spent = np.array([10.0, 20, 30, 40])
    assert judgments_to(0.9, spent, np.array([0.95, 0.5, 0.8, 1.0])) == pytest.approx(35)
    assert judgments_to(0.4, spent, np.array([0.95, 0.5, 0.8, 1.0])) == 10
    assert np.isnan(judgments_to(0.9, spent, np.array([0.95, 0.5, 1.0, 0.8])))


def made_up_results(scores):
    fixed = {"world": "w", "clusterer": "c", "annotator_model": "m", "annotators": 1, "machine": "none"}
    return Results(pd.DataFrame(scores).assign(**fixed), pd.DataFrame())


def test_bands_are_t_intervals():
    from scipy import stats

    values = [0.2, 0.5, 0.6, 0.9]
    curve = made_up_results({"sampler": "s", "repeat": range(4), "checkpoint": 10, "ari": values}).curves()
    assert (curve.low[0], curve.high[0]) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())


def test_strategies_are_ranked_by_ari_over_all_uses_and_rules_stop_at_their_first_yes():
    results = made_up_results(
        {
            "sampler": ["narrow"] * 3 + ["wide"] * 3,
            "repeat": 0,
            "checkpoint": [10, 20, 30] * 2,
            "judgments": [10, 20, 30] * 2,
            "ari": [0.1, 0.2, 0.3, 0.4, 0.5, 0.6],
            "ari_seen": [1, 1, 1, 0.4, 0.5, 0.6],
            "rule": 0.0,
            "rule_stop": [False, True, False, False, False, False],
        }
    )
    assert results.ranking().sampler.tolist() == ["wide", "narrow"]
    assert results.stops()[["stopped", "judgments"]].to_numpy().tolist() == [[True, 20], [False, 30]]
