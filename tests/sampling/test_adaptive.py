from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest

import wuglab
from wuglab import InputError, Study
from wuglab.clustering.bayes import Bayes
from wuglab.sampling.adaptive import Adaptive
from wuglab.simulation import SimulatedStudy, World, coarse_worlds
from wuglab.stopping.confidence import Confidence
from wuglab.study.allocation import share_out

QUICK = Bayes(chains=2, steps=10, retries=0)


def mean_score(worlds, sampler, clusterer, judgments, score=lambda scores: scores["ari"]):
    runs = [SimulatedStudy(world, sampler, clusterer, repeat=number) for number, world in enumerate(worlds)]
    for run in runs:
        run.advance(judgments)
    return np.mean([score(run.scores()) for run in runs])


def test_it_beats_the_walk_that_has_half_as_many_judgments_again():
    worlds = coarse_worlds(senses=(3, 10), shapes=(0.5, 0.7, 0.9))
    assert mean_score(worlds, "adaptive", QUICK, 200) > max(
        mean_score(worlds, "mrw", "correlation", 300), 0.93
    )


def test_batches_hold_no_pair_twice_and_none_that_is_out():
    study = SimulatedStudy(World.binomial([30, 10]), "adaptive", QUICK).study
    pairs = [frozenset(pair) for count in (300, 10, 200) for pair in study.ask(count)]
    assert len(set(pairs)) == len(pairs) == 510


def test_pending_pairs_steer_the_next_batch_to_other_uses():
    run = SimulatedStudy(World.binomial([60, 40]), "adaptive", QUICK)
    unseen = set(np.flatnonzero(~run.advance(30).graph.judged))
    one, other = (set(run.study.ask_indexes(10).ravel()) & unseen for _ in range(2))
    assert len(one) >= 5 and not one & other


def test_only_allowed_pairs_are_asked():
    uses = [f"u{number}" for number in range(30)]
    allowed = list(combinations(uses, 2))[::17]
    asked = Study(uses, allowed=allowed).ask(100)
    assert set(map(frozenset, asked)) == set(map(frozenset, allowed))


def test_it_gives_up_on_a_use_that_nobody_can_judge():
    study = Study([f"u{number}" for number in range(20)] + ["garbled"])
    asked = 0
    for turn in range(30):
        for pair in study.ask(5):
            asked += "garbled" in pair
            study.tell(*pair, 0 if "garbled" in pair else 4, f"person{turn}")
    assert 3 <= asked <= 6
    assert study.senses().labels["garbled"] == -1 and study.verdict().stop


def test_a_doubtful_use_is_asked_about_first():
    uses = [f"u{number}" for number in range(12)]
    study = Study([*uses, "odd"])
    for pair in combinations(uses, 2):
        study.tell(*pair, 4)
    study.tell("odd", "u0", 2)
    assert "odd" in study.ask(1)[0]


def test_aiming_at_change_narrows_its_interval_sooner():
    sizes = np.array([[20, 20], [15, 15], [10, 10], [0, 10]])
    worlds = [replace(World.binomial(sizes.sum(1), 0.9), sizes=sizes, groupings=("1", "2"))] * 8

    def width(goal):
        return mean_score(
            worlds, Adaptive(goal), QUICK, 260, lambda row: row["change_high"] - row["change_low"]
        )

    assert width("change") < width("senses")
    with pytest.raises(InputError, match="two groupings"):
        Study(["a", "b"], Adaptive("change")).ask()


def test_confidence_stops_on_good_senses_and_not_before():
    scores = []
    for world in coarse_worlds(senses=(1, 7), shapes=(0.5, 0.7, 0.9)):
        run, verdict = SimulatedStudy(world, "adaptive", QUICK), None
        while not (verdict := run.study.verdict(Confidence())).stop:
            assert verdict.remaining > 0 and run.study.spent < 500
            run.advance(run.study.spent + 10)
        scores.append(run.scores()["ari"])
    assert sorted(scores)[1] >= 0.9


def test_no_judgments_are_never_enough():
    assert not Study(["a", "b", "c"], stopping=Confidence(0.1, certainty=0.1)).verdict().stop


def test_a_shared_budget_goes_to_the_words_that_gain():
    runs = {
        name: SimulatedStudy(World.binomial([30, 10]), "adaptive", QUICK)
        for name in ("fresh", "half", "done")
    }
    runs["half"].advance(50)
    runs["done"].advance(250)
    for run in runs.values():
        run.study.stopping = Confidence()
    shares = share_out({name: run.study for name, run in runs.items()}, 60)
    assert sum(shares.values()) == 60 and shares["fresh"] > shares["half"] >= shares["done"] == 0


def test_the_designs_example_runs():
    study = wuglab.Study(["u1", "u2", "u3"], sampler="adaptive", clusterer="bayes", seed=0)
    for a, b in study.ask(10):
        study.tell(a, b, 4, annotator="anna")
    assert study.senses().labels == {"u1": 0, "u2": 0, "u3": 0}
    assert 0.9 < study.senses().expected_ari <= 1
