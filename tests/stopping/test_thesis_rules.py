from itertools import combinations

import numpy as np
import pytest
from scipy.spatial.distance import jensenshannon

from wuglab import Study, Word
from wuglab.stopping.bootstrap import BootstrapJSD
from wuglab.stopping.gambette import Gambette, with_random_annotator


def word_of(pairs, senses, unseen=0, annotators="a"):
    rows = [
        (one, other, name, 3 if senses[one] == senses[other] else 1)
        for one, other in pairs
        for name in annotators
    ]
    return Word.from_judgments(rows, [str(use) for use in range(len(senses) + unseen)])


def complete(senses, **options):
    return word_of(combinations(range(len(senses)), 2), senses, **options)


def verdict(word, rule):
    return Study(word, "random", "correlation", rule).verdict()


def test_bootstrap_matches_resampling_the_uses():
    senses, rng = np.repeat([0, 1, 2], [14, 4, 2]), np.random.default_rng(1)
    drawn = [np.sort(np.bincount(rng.choice(senses, 100), minlength=3)) for _ in range(2000)]
    expected = np.quantile(jensenshannon(drawn, [[2, 4, 14]], 2, axis=1) ** 2, 0.975)
    assert verdict(complete(senses), BootstrapJSD(resamples=5000)).statistic == pytest.approx(
        expected, rel=0.15
    )


@pytest.mark.parametrize("rule", [BootstrapJSD, Gambette])
def test_one_firm_sense_stops_but_not_before_the_minimum(rule):
    word = complete([0] * 20)
    assert verdict(word, rule()).stop
    assert not verdict(word, rule(min_judgments=191)).stop


def test_gambette_tells_a_fragile_graph_from_a_firm_one():
    senses = [0] * 60 + [1] * 60
    chain = word_of([(use, use + 1) for use in range(119)], senses)
    fragile = verdict(chain, Gambette(share=0.5))
    assert not fragile.stop and fragile.statistic < 0.6
    assert verdict(complete(senses[45:75]), Gambette(share=0.5)).statistic > 0.99


def test_gambette_ignores_unseen_uses():
    chain = [(use, use + 1) for use in range(59)]
    alone, among_unseen = (
        verdict(word_of(chain, [0] * 30 + [1] * 30, unseen), Gambette(300, 0.3)) for unseen in (0, 200)
    )
    assert among_unseen.statistic == pytest.approx(alone.statistic, abs=0.05)
    assert alone.statistic < 0.9


def test_the_random_annotator_adds_to_earlier_judgments():
    word = complete([0, 1] * 10, annotators="abc")
    disturbed = with_random_annotator(word, 0.1, np.random.default_rng(0))
    assert len(disturbed.graph.votes.value) == len(word.judgments) + 19
    assert set(disturbed.judgments.value[-19:]) == {1, 2, 3, 4}
    assert np.array_equal(disturbed.graph.weight, word.graph.weight)  # three votes outweigh one
