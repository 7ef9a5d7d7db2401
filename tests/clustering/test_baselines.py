from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wuglab
from wuglab import InputError, Word
from wuglab.measures.connected import components


def word_of(rows):
    return Word.from_judgments([(one, other, "a", value) for one, other, value in rows])


@given(st.lists(st.tuples(st.integers(0, 29), st.integers(0, 29)), max_size=40))
def test_components_match_networkx(pairs):
    graph = nx.empty_graph(30)
    graph.add_edges_from(pairs)
    first, second = np.array(pairs, np.int64).reshape(-1, 2).T.copy()
    assert components(30, first, second).tolist() == [
        min(nx.node_connected_component(graph, node)) for node in graph
    ]


def test_a_pair_on_the_threshold_connects():
    word = word_of([("a", "b", 2.5), ("b", "c", 4), ("c", "d", 2)])
    assert wuglab.cluster(word, "components").assignment.tolist() == [0, 0, 0, 1]
    assert wuglab.cluster(word, "components", threshold=3).assignment.tolist() == [1, 0, 0, 2]


@pytest.mark.parametrize("method", ["whispers", "louvain"])
def test_two_clear_senses_are_found(method):
    word = word_of(
        [(one, other, 4 if one % 2 == other % 2 else 1) for one, other in combinations(range(10), 2)]
    )
    assert wuglab.cluster(word, method).assignment.tolist() == [0, 1] * 5


def test_whispers_lets_no_use_stand_alone():
    word = word_of([("a", "b", 4), ("b", "c", 4), ("a", "c", 4), ("c", "d", 1)])
    assert wuglab.cluster(word, "whispers").sizes.tolist() == [4]


@pytest.mark.parametrize("resolution", [0.5, 1, 2])
def test_louvain_reaches_the_modularity_of_networkx(resolution):
    ours, theirs = [], []
    for seed in range(12):
        graph, rng = nx.gnm_random_graph(60, 150, seed), np.random.default_rng(seed)
        graph.remove_nodes_from(list(nx.isolates(graph)))
        nx.set_edge_attributes(graph, {edge: int(rng.integers(1, 5)) for edge in graph.edges}, "weight")
        senses = wuglab.cluster(word_of(graph.edges(data="weight")), "louvain", seed, resolution=resolution)
        found = nx.utils.groups({int(use): sense for use, sense in senses.labels.items()}).values()
        reference = nx.community.louvain_communities(graph, resolution=resolution, seed=seed)
        ours.append(nx.community.modularity(graph, found, resolution=resolution))
        theirs.append(nx.community.modularity(graph, reference, resolution=resolution))
    assert np.mean(ours) == pytest.approx(np.mean(theirs), abs=0.008)


@pytest.mark.parametrize(
    ("method", "setting"),
    [("louvain", "resolution"), ("whispers", "sweeps"), ("correlation", "effort"), ("exact", "time_limit")],
)
def test_settings_out_of_range_are_refused(method, setting):
    with pytest.raises(InputError, match=setting):
        wuglab.cluster(word_of([("a", "b", 4)]), method, **{setting: 0})
