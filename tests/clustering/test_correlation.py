import csv
from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wuglab
from wuglab import InputError, Scale, Word
from wuglab.clustering.correlation.dropin import cluster_correlation_search
from wuglab.clustering.correlation.signed import SignedGraph
from wuglab.clustering.correlation.solver import Solution
from wuglab.clustering.exact import prove


@cache
def partitions(size):
    rows = [[]]
    for _ in range(size):
        rows = [[*row, label] for row in rows for label in range(max(row, default=-1) + 2)]
    return np.array(rows)


def losses(word, labels):
    edges = word.graph.edges
    together = labels[..., edges.first] == labels[..., edges.second]
    shifted = edges.weight - word.scale.threshold
    return np.where(together, np.maximum(-shifted, 0), np.maximum(shifted, 0)).sum(-1)


def optimum(word):
    return losses(word, partitions(len(word.ids))).min()


def word_of(rows, **options):
    return Word.from_judgments([(one, other, "a", value) for one, other, value in rows], **options)


@st.composite
def tiny_words(draw):
    uses = "abcdefgh"[: draw(st.integers(2, 8))]
    values = st.sampled_from([None, 1, 1, 1.5, 2, 2.5, 3, 4, 4])
    rows = [(*pair, value) for pair in combinations(uses, 2) if (value := draw(values))]
    scale = Scale(threshold=draw(st.sampled_from([2.5, 2.5, 3, 2.3])))
    return word_of(rows, uses=list(uses), scale=scale)


def noise_word(uses, density, seed):
    rng = np.random.default_rng(seed)
    pairs = [pair for pair in combinations(range(uses), 2) if rng.random() < density]
    return word_of([(*pair, rng.integers(1, 5)) for pair in pairs])


@pytest.mark.parametrize("method", ["correlation", "correlation-nosplit", "exact"])
@given(word=tiny_words(), seed=st.integers(0, 99))
def test_tiny_graphs_match_brute_force(method, word, seed):
    senses = wuglab.cluster(word, method, seed)
    assert senses.details["loss"] == pytest.approx(optimum(word))
    assert senses.details["loss"] == pytest.approx(losses(word, senses.assignment))
    assert senses.details["lower_bound"] <= senses.details["loss"]
    assert senses.details["proven"] or method != "exact"


@given(word=tiny_words(), seed=st.integers(0, 99))
def test_bound_holds_whatever_partition_guides_it(word, seed):
    labels = np.random.default_rng(seed).integers(0, 3, len(word.ids))
    assert SignedGraph.of(word).lower_bound(labels) <= optimum(word) + 1e-9


@pytest.mark.parametrize("seed", range(12))
def test_cutting_planes_find_the_optimum_from_a_bad_partition(seed):
    word = noise_word(9, 0.9, seed)
    graph, labels = SignedGraph.of(word), np.arange(9)
    solution = prove(graph, Solution(labels, graph.loss(labels), 0.0), np.inf, np.random.default_rng(0))
    assert solution.lower_bound == solution.loss == losses(word, solution.labels) == optimum(word)


def test_exact_reports_the_gap_when_time_runs_out():
    word = noise_word(60, 0.5, 0)
    details = wuglab.cluster(word, "exact", time_limit=0.2).details
    assert not details["proven"]
    assert 0 < details["lower_bound"] < details["loss"] <= wuglab.cluster(word, "correlation").details["loss"]


@given(word=tiny_words())
def test_each_sense_is_connected_by_related_pairs(word):
    labels, edges = wuglab.cluster(word, "correlation").assignment, word.graph.edges
    related = nx.empty_graph(len(labels))
    related.add_edges_from(np.c_[edges.first, edges.second][edges.weight >= word.scale.threshold].tolist())
    for sense in range(labels.max() + 1):
        assert nx.is_connected(related.subgraph(np.flatnonzero(labels == sense).tolist()))


def test_only_the_unsplit_variant_joins_what_nothing_sets_apart():
    word = word_of([("a", "b", 4), ("b", "c", 4), ("d", "e", 4), ("f", "a", 1), ("g", "d", 1)])
    assert wuglab.cluster(word, "correlation").assignment.tolist() == [0, 0, 0, 1, 1, 2, 3]
    assert wuglab.cluster(word, "correlation-nosplit").assignment.tolist() == [0, 0, 0, 0, 0, 1, 1]


@pytest.mark.parametrize("seed", range(8))
def test_ties_go_to_the_larger_sense(seed):
    rows = [*[(*pair, 4) for pair in combinations("abcd", 2)], ("x", "a", 4), ("x", "b", 1), ("y", "c", 2.5)]
    assert wuglab.cluster(word_of(rows), "correlation", seed).sizes.tolist() == [6]


def test_a_start_is_never_made_worse():
    word = noise_word(80, 0.2, 1)
    good = wuglab.cluster(word, "correlation")
    hasty = wuglab.cluster(word, "correlation", 1, effort=0.001)
    resumed = wuglab.cluster(word, "correlation", 1, start=good, effort=0.001)
    assert resumed.details["loss"] <= good.details["loss"] < hasty.details["loss"]


def test_a_start_for_other_uses_is_refused():
    other = wuglab.cluster(word_of([("a", "c", 4)]), "correlation")
    with pytest.raises(InputError, match="other uses"):
        wuglab.cluster(word_of([("a", "b", 4)]), "correlation", start=other)


@pytest.mark.parametrize("seed", range(3))
def test_real_graphs_reach_their_proven_optima(shared, seed):
    with open(shared / "reference" / "correlation-optima.tsv", encoding="utf-8") as file:
        best = {
            row["word"]: float(row["loss"])
            for row in csv.DictReader(file, delimiter="\t")
            if row["dataset"] == "dwug-2021"
        }
    words = wuglab.load(shared / "data" / "dwug-2021")
    found = {name: wuglab.cluster(word, "correlation", seed).details for name, word in words.items()}
    assert all(found[name]["lower_bound"] <= best[name] for name in best)
    assert sum(found[name]["loss"] == best[name] for name in best) >= 86
    assert sum(details["loss"] for details in found.values()) <= 1608


@pytest.mark.parametrize(("name", "beaten"), [("dwug_en", 7), ("nordiachange", 0)])
def test_no_published_clustering_is_better(shared, name, beaten):
    from wuglab.formats import read_clusters

    words = wuglab.load(shared / "data" / name)
    published = read_clusters(shared / "data" / name / "clusters" / "opt", words)
    margins = [
        losses(word, published[key]) - wuglab.cluster(word, "correlation").details["loss"]
        for key, word in words.items()
    ]
    assert min(margins) >= 0
    assert np.count_nonzero(margins) >= beaten


@pytest.mark.parametrize("unit", [1, 1e-12, 1e12, 0.1])
@given(word=tiny_words())
def test_networkx_graphs_in_any_unit(unit, word):
    signed = SignedGraph.of(word)
    graph = nx.empty_graph(signed.size)
    graph.add_weighted_edges_from(zip(signed.first.tolist(), signed.second.tolist(), unit * signed.weight))
    clusters, statistics = cluster_correlation_search(graph)
    assert sorted(node for cluster in clusters for node in cluster) == list(graph)
    assert [len(cluster) for cluster in clusters] == sorted(map(len, clusters), reverse=True)
    assert statistics["loss"] / unit == pytest.approx(optimum(word))


def test_networkx_call_has_the_shape_of_the_pypi_package():
    graph = nx.Graph()
    graph.add_weighted_edges_from([("a", 2, 1.5), (2, (3,), -0.5), ("a", "a", -9), ("a", "d", np.nan)])
    clusters, statistics = cluster_correlation_search(graph, s=5, max_iter=100, initial=[set(graph)])
    assert clusters == [{"a", 2}, {(3,)}, {"d"}]
    assert statistics.keys() == {"s", "max_iter", "split_flag", "runtime", "loss"}
    assert cluster_correlation_search(graph, split_flag=False)[0] == clusters
    assert cluster_correlation_search(nx.Graph(), split_flag=False)[0] == []
    with pytest.raises(InputError, match="weight"):
        cluster_correlation_search(nx.path_graph(3))


@pytest.mark.parametrize("split_flag", [False, True])
def test_a_start_without_loss_comes_back_as_in_the_pypi_package(split_flag):
    graph = nx.Graph([(1, 2, {"weight": 1}), (3, 4, {"weight": 1})])
    assert cluster_correlation_search(graph, split_flag=split_flag)[0] == [{1, 2}, {3, 4}]
    pipeline = {"max_attempts": 2000, "max_iters": 50_000, "split_flag": split_flag}
    clusters, statistics = cluster_correlation_search(graph, initial=[{1, 2, 3, 4}], **pipeline)
    assert clusters == [{1, 2, 3, 4}] and statistics.items() >= pipeline.items()
    graph.add_weighted_edges_from([(2, 5, 1), (1, 5, -0.5)])
    clusters, statistics = cluster_correlation_search(graph, initial=[set(graph)], **pipeline)
    assert (len(clusters), statistics["loss"]) == (1 + split_flag, 0.5)


def test_a_large_thinly_judged_graph_beats_its_planted_senses():
    rng = np.random.default_rng(0)
    planted = rng.choice(4, 1500, p=[0.55, 0.25, 0.1, 0.1])
    first = rng.integers(0, 1500, 15_000)
    second = (first + rng.integers(1, 1500, 15_000)) % 1500
    related = (planted[first] == planted[second]) ^ (rng.random(15_000) < 0.08)
    word = word_of(zip(first, second, np.where(related, 4, 1)))
    truth = planted[list(map(int, word.ids))]
    assert wuglab.cluster(word, "correlation").details["loss"] <= losses(word, truth)
