"""Correlation clustering of a networkx graph, called like PyPI's `correlation-clustering`."""

import time
from collections.abc import Collection, Hashable, Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from wuglab.arrays import number_by_size, pair_keys
from wuglab.clustering.correlation.signed import SignedGraph
from wuglab.clustering.correlation.solver import solve
from wuglab.errors import InputError, require, unknown

if TYPE_CHECKING:
    import networkx as nx

LINEAR_LOSS = "linear_loss_rounded"


def cluster_correlation_search(
    G: "nx.Graph",
    loss_type: str = LINEAR_LOSS,
    s: int = 10,
    max_iter: int = 50,
    initial: Iterable[Collection[Hashable]] | None = (),
    split_flag: bool = True,
    rng: np.random.Generator | int | None = 0,
) -> tuple[list[set[Any]], dict[str, Any]]:
    """The clusters of a graph, largest first, and statistics that include the `loss`.

    Each edge's `weight` is already shifted: negative where two uses are unrelated. Edges that weigh NaN
    are skipped, and parallel edges add up. The search starts from the clusters in `initial`, if any.
    `s` and `max_iter` are only echoed in the statistics, since the solver finds the number of clusters and
    its own effort. `runtime` is in minutes.
    """
    began = time.perf_counter()
    if loss_type != LINEAR_LOSS:
        raise unknown("loss_type", loss_type, [LINEAR_LOSS])
    index = {node: position for position, node in enumerate(G)}
    graph, unit = _signed(G, index)
    start = np.full(len(index), -1)
    for number, cluster in enumerate(initial or ()):
        require(all(node in index for node in cluster), "`initial` names a node that is not in the graph")
        start[[index[node] for node in cluster]] = number
    solution = solve(graph, np.random.default_rng(rng), start if (start >= 0).any() else None)
    labels = number_by_size(solution.labels if split_flag else graph.pack(solution.labels)).tolist()
    clusters: list[set[Any]] = [set() for _ in set(labels)]
    for node, label in zip(index, labels):
        clusters[label].add(node)
    minutes = (time.perf_counter() - began) / 60
    settings = {"s": s, "max_iter": max_iter, "split_flag": split_flag}
    return clusters, {**settings, "runtime": minutes, "loss": solution.loss * unit}


def _signed(G: "nx.Graph", index: dict[Hashable, int]) -> tuple[SignedGraph, float]:
    """The graph with its weights in a unit near the largest, as the solver's tolerances assume."""
    rows = [
        (index[one], index[other], weight) for one, other, weight in G.edges(data="weight") if one != other
    ]
    try:
        weight = np.array([float(row[2]) for row in rows])
    except (TypeError, ValueError):
        raise InputError("every edge needs a number as its `weight`") from None
    require(not np.isinf(weight).any(), "edge weights must be finite")
    known = ~np.isnan(weight)
    first, second = np.array([row[:2] for row in rows], np.int64).reshape(-1, 2)[known].T
    keys, pair = np.unique(pair_keys(first, second, len(index)), return_inverse=True)
    weight = np.bincount(pair, weight[known], len(keys))
    unit = 2.0 ** (int(np.frexp(np.abs(weight).max(initial=0))[1]) - 1)  # a power of two divides exactly
    return SignedGraph(len(index), *np.divmod(keys, max(len(index), 1)), weight / unit), unit
