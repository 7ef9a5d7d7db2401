"""General graph clusterers, set up as in Kotchourko (2021, section 5.4). None uses an earlier result."""

from dataclasses import dataclass

import numpy as np

from wuglab.arrays import Floats, Ints, adjacency
from wuglab.clustering.base import Senses
from wuglab.clustering.multilevel import Lists, agglomerate
from wuglab.data import Word
from wuglab.errors import require
from wuglab.kernels import kernel
from wuglab.measures.connected import components


def _neighbour_lists(word: Word, zero: float) -> Lists:
    edges = word.graph.edges
    starts, neighbours, numbers = adjacency(word.graph.size, edges.first, edges.second)
    return starts, neighbours, (edges.weight - zero)[numbers]


@dataclass(frozen=True)
class Components:
    """Uses share a sense if a path of pairs at or above `threshold`, by default the scale's, joins them."""

    threshold: float | None = None

    def cluster(self, word: Word, rng: np.random.Generator, start: Senses | None = None) -> Senses:
        edges = word.graph.edges
        related = edges.weight >= (word.scale.threshold if self.threshold is None else self.threshold)
        return Senses.of(word, components(word.graph.size, edges.first[related], edges.second[related]))


@dataclass(frozen=True)
class Whispers:
    """Chinese Whispers (Biemann 2006) on weights less the threshold.

    In each of up to `sweeps` sweeps every use takes the label with the greatest sum among its neighbours.
    It cannot choose to stand alone, even where every sum is negative.
    """

    sweeps: int = 20

    def __post_init__(self) -> None:
        require(self.sweeps >= 1, "sweeps must be at least 1")

    def cluster(self, word: Word, rng: np.random.Generator, start: Senses | None = None) -> Senses:
        size, graph = word.graph.size, _neighbour_lists(word, word.scale.threshold)
        labels, sums, tied = np.arange(size), np.zeros(size), np.empty(size, np.int64)
        for _ in range(self.sweeps):
            if not _whisper(graph, labels, rng.permutation(size), rng.random(size), sums, tied):
                break
        return Senses.of(word, labels)


@kernel
def _whisper(graph: Lists, labels: Ints, order: Ints, luck: Floats, sums: Floats, tied: Ints) -> bool:
    """One sweep. Returns whether any label changed."""
    starts, neighbours, weights = graph
    changed = False
    for node in order:
        for arc in range(starts[node], starts[node + 1]):
            sums[labels[neighbours[arc]]] = 0.0
        for arc in range(starts[node], starts[node + 1]):
            sums[labels[neighbours[arc]]] += weights[arc]
        most, ties = -np.inf, 0
        for arc in range(starts[node], starts[node + 1]):
            label = labels[neighbours[arc]]
            if sums[label] > most:
                most, ties = sums[label], 0
            if sums[label] == most:
                tied[ties] = label
                ties += 1
            sums[label] = -np.inf  # each label counts once
        if ties:
            label = tied[int(luck[node] * ties)]
            changed |= label != labels[node]
            labels[node] = label
    return changed


@dataclass(frozen=True)
class Louvain:
    """Modularity by the Louvain method (Blondel et al. 2008), on the scale's points counted from 1.

    Every judged pair attracts, an unrelated one least. A higher `resolution` gives more senses.
    """

    resolution: float = 1.0

    def __post_init__(self) -> None:
        require(0 < self.resolution < np.inf, "resolution must be positive")

    def cluster(self, word: Word, rng: np.random.Generator, start: Senses | None = None) -> Senses:
        size, graph = word.graph.size, _neighbour_lists(word, word.scale.low - 1)
        strength = np.diff(np.concatenate(([0.0], graph[2].cumsum()))[graph[0]])
        crowding = self.resolution / max(strength.sum(), 1.0)
        return Senses.of(word, agglomerate(graph, np.arange(size), strength, crowding, rng))
