"""Correlation clustering."""

from dataclasses import dataclass

import numpy as np

from wuglab.arrays import adjacency
from wuglab.clustering.base import Senses
from wuglab.clustering.correlation import search
from wuglab.data import Word


@dataclass(frozen=True)
class Correlation:
    """Correlation clustering (Bansal, Blum and Chawla 2004)."""

    def cluster(self, word: Word, rng: np.random.Generator, start: Senses | None = None) -> Senses:
        size, edges = word.graph.size, word.graph.edges
        shifted = edges.weight - word.scale.threshold
        starts, neighbours, numbers = adjacency(size, edges.first, edges.second)
        graph, scratch, labels = (
            (starts, neighbours, shifted[numbers]),
            search.scratch_for(size),
            np.arange(size),
        )
        search.seed_kernels(rng.integers(2**32))
        while search.move_nodes(size, graph, groups := np.arange(size), np.zeros(size), scratch):
            size = search.contract(size, graph, groups, graph := search.room_for(graph), scratch)
            labels = groups[labels]
        wrong = (labels[edges.first] == labels[edges.second]) == (shifted < 0)
        return Senses.of(word, labels, loss=float(np.abs(shifted[wrong]).sum()))


@dataclass(frozen=True)
class UnsplitCorrelation(Correlation):
    """Correlation clustering that keeps unconnected clusters together."""
