"""A starting partition for large graphs.

Greedy merging breaks a thinly judged sense into pieces that no later move reunites. With few labels and a
falling temperature, such a sense condenses as a whole.
"""

import numpy as np

from wuglab.arrays import Floats, Ints
from wuglab.clustering.correlation.signed import SignedGraph
from wuglab.clustering.multilevel import Lists
from wuglab.kernels import kernel

LABELS = 8
HOT, COLD = 0.8, 0.2  # temperatures, in edges of average weight


def anneal(graph: SignedGraph, sweeps: int, rng: np.random.Generator) -> Ints:
    """The labels after that many heat-bath sweeps, split into connected clusters."""
    labels, odds = rng.integers(0, LABELS, graph.size), np.empty(LABELS)
    for temperature in np.geomspace(HOT, COLD, sweeps) * np.abs(graph.weight).mean():
        _sweep(graph.lists, labels, temperature, rng.random(graph.size), odds)
    return graph.split(labels)


@kernel
def _sweep(graph: Lists, labels: Ints, temperature: float, luck: Floats, odds: Floats) -> None:
    starts, neighbours, weights = graph
    for node in range(len(labels)):
        for label in range(len(odds)):
            odds[label] = 0.0
        for arc in range(starts[node], starts[node + 1]):
            odds[labels[neighbours[arc]]] += weights[arc]
        most, total = odds[0], 0.0
        for label in range(len(odds)):
            most = max(most, odds[label])
        for label in range(len(odds)):
            total += np.exp((odds[label] - most) / temperature)
            odds[label] = total
        chosen = 0
        while odds[chosen] < luck[node] * total:
            chosen += 1
        labels[node] = chosen
