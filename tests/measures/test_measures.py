"""Each measure against its definition, written out the slow way."""

from itertools import combinations, permutations, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_words import random_words

from wuglab import Word
from wuglab.arrays import number_by_size
from wuglab.measures.agreement import Ratings
from wuglab.measures.attachment import attachment
from wuglab.measures.change import binary_margin, gain_and_loss
from wuglab.measures.conflicts import graph_statistics
from wuglab.measures.ranks import spearman
from wuglab.measures.spread import Spread
from wuglab.measures.triangles import count_triangles


def slow_alpha(units):
    values = sorted({value for unit in units for value in unit})
    seen = np.zeros((len(values), len(values)))
    for unit in units:
        for x, y in permutations(unit, 2):
            seen[values.index(x), values.index(y)] += 1 / (len(unit) - 1)
    n = seen.sum(1)
    observed = expected = 0
    for x, y in combinations(range(len(values)), 2):
        distance = (n[x : y + 1].sum() - (n[x] + n[y]) / 2) ** 2
        observed += seen[x, y] * distance
        expected += n[x] * n[y] * distance
    return 1 - observed * (n.sum() - 1) / expected if expected else np.nan


@given(random_words(uses=5))
def test_alpha_follows_krippendorffs_definition(word):
    numbers = {name: number for number, name in enumerate(word.judgments.annotators)}
    ratings, shares = Ratings.of([word], numbers, 1, 4), np.full(4, 0.25)
    units = {}
    for pair, who, value in zip(*word.graph.votes):
        if value % 1 == 0:
            units.setdefault(pair, {})[who] = value
    shared = [unit for unit in units.values() if len(unit) > 1]
    expected = slow_alpha([list(unit.values()) for unit in shared])
    assert ratings.alpha(shares)[0] == pytest.approx(expected, nan_ok=True)
    one, other, pairwise = ratings.between_annotators(shares)
    assert set(zip(one, other)) == {both for unit in shared for both in combinations(unit, 2)}
    for a, b, alpha in zip(one, other, pairwise.kri):
        both = [(unit[a], unit[b]) for unit in shared if a in unit and b in unit]
        assert alpha == pytest.approx(slow_alpha(both), nan_ok=True)
    annotators, comparison = ratings.against_others()
    for a, alpha in zip(annotators, comparison.kri):
        both = [(u[a], (sum(u.values()) - u[a]) / (len(u) - 1)) for u in shared if a in u]
        assert alpha == pytest.approx(slow_alpha(both), nan_ok=True)


def test_spearman_agrees_with_scipy_and_skips_gaps():
    from scipy.stats import spearmanr

    x, y = np.random.default_rng(0).integers(5, size=(2, 50))
    assert spearman([*x, np.nan], [*y, 1]) == pytest.approx(spearmanr(x, y).statistic)
    assert np.isnan(spearman([1, 1], [1, 2]))


@given(random_words())
def test_triangles_by_brute_force(word):
    graph = word.graph
    distance = {(a, b): 4 - w for a, b, w in zip(graph.first, graph.second, graph.weight) if w == w}
    triples = [[distance.get(pair) for pair in combinations(uses, 2)] for uses in combinations(range(7), 3)]
    triangles = [sorted(sides) for sides in triples if None not in sides]
    expected = len(triangles), sum(c <= a + b for a, b, c in triangles)
    assert count_triangles(graph.first, graph.second, 4 - graph.weight) == expected


@given(random_words())
def test_variance_of_each_pair(word):
    rows = word.judgments
    for a, b, variance in zip(word.graph.first, word.graph.second, Spread.of(word).variance):
        values = [v for *ends, v in zip(rows.first, rows.second, rows.value) if {*ends} == {a, b} and v == v]
        assert variance == pytest.approx(np.var(values) if len(values) > 1 else np.nan, nan_ok=True)


def test_zero_spread_is_about_one_by_chance_and_high_for_unclear_uses():
    rng = np.random.default_rng(0)
    pairs = [rng.choice(200, 2, replace=False) for _ in range(4000)]

    def spread(rate):
        word = Word.from_judgments([(a, b, "x", 0 if rng.random() < rate(a, b) else 4) for a, b in pairs])
        return np.divide(*Spread.of(word).zero_dispersion())

    assert 0.7 < spread(lambda a, b: 0.05) < 1.3
    assert spread(lambda a, b: 0.5 * (min(a, b) < 10)) > 4


@given(random_words(values=(1, 2, 3, 4)), st.lists(st.integers(0, 2), min_size=7, max_size=7))
def test_the_margin_is_the_cost_of_the_cheapest_move(word, labels):
    labels = number_by_size(np.array(labels[: len(word.uses)], np.int64))
    loss = graph_statistics(word, labels)["loss"]
    for use, margin in enumerate(attachment(word, labels)[1]):
        targets = set(labels) - {labels[use]} | ({3} if (labels == labels[use]).sum() > 1 else set())
        moves = [np.where(np.arange(len(labels)) == use, target, labels) for target in targets]
        assert margin == min((graph_statistics(word, moved)["loss"] - loss for moved in moves), default=0)


@given(st.lists(st.integers(0, 7), min_size=4, max_size=4))
def test_the_binary_margin_is_the_distance_to_the_other_verdict(counts):
    everything = np.array(list(product(range(9), repeat=4)))
    verdicts = np.logical_or(*gain_and_loss(everything[:, :2], everything[:, 2:], 100, 40))
    distance = np.abs(everything - counts).sum(1)
    expected = distance[verdicts != verdicts[distance == 0]].min()
    assert binary_margin(np.array(counts[:2]), np.array(counts[2:]), 100, 40) == expected
