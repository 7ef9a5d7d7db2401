"""The correlation clustering problem on plain arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wuglab.arrays import Bools, Floats, Ints, adjacency, number_by_size
from wuglab.clustering.correlation.bound import explain_conflicts
from wuglab.clustering.multilevel import TINY, Lists
from wuglab.data import Word
from wuglab.kernels import kernel
from wuglab.measures.connected import components

_FINEST_STEP = 1 / 64
_BOUND_WORK_PER_EDGE = 200


@dataclass(frozen=True, eq=False)
class SignedGraph:
    """Distinct pairs of `size` nodes. A positive edge costs its weight when cut, a negative when kept."""

    size: int
    first: Ints
    second: Ints
    weight: Floats

    @classmethod
    def of(cls, word: Word) -> "SignedGraph":
        edges = word.graph.edges
        return cls(word.graph.size, edges.first, edges.second, edges.weight - word.scale.threshold)

    @cached_property
    def adjacency(self) -> tuple[Ints, Ints, Ints]:
        return adjacency(self.size, self.first, self.second)

    @cached_property
    def lists(self) -> Lists:
        starts, neighbours, edges = self.adjacency
        return starts, neighbours, self.weight[edges]

    @cached_property
    def step(self) -> float:
        """The least amount by which two losses can differ."""
        steps = self.weight / _FINEST_STEP
        whole = steps.astype(np.int64)
        return max(float(np.gcd.reduce(whole) * _FINEST_STEP) if (whole == steps).all() else 0.0, 10 * TINY)

    def together(self, labels: Ints) -> Bools:
        return labels[self.first] == labels[self.second]

    def conflicts(self, labels: Ints) -> Ints:
        """The edges that a partition violates."""
        return np.flatnonzero(self.together(labels) == (self.weight < 0))

    def loss(self, labels: Ints) -> float:
        return float(np.abs(self.weight[self.conflicts(labels)]).sum())

    def lower_bound(self, labels: Ints) -> float:
        """A loss that no partition beats. It comes closest when `labels` is optimal."""
        conflicts, spare = self.conflicts(labels), np.abs(self.weight)
        slack = spare[conflicts]
        spare[conflicts] = 0
        rows, work = np.zeros((6, self.size), np.int64), _BOUND_WORK_PER_EDGE * len(spare)
        return explain_conflicts(
            self.adjacency, labels, conflicts, self.first, self.second, slack, spare, rows, work
        )

    def proves(self, bound: float, loss: float) -> bool:
        """Whether no loss can lie between the two."""
        return loss <= bound or loss - bound < 0.999 * self.step

    def split(self, labels: Ints) -> Ints:
        """Break each cluster into the parts that edges of weight 0 or more connect. This never costs."""
        binding = self.together(labels) & (self.weight >= 0)
        return components(self.size, self.first[binding], self.second[binding])

    def pack(self, labels: Ints) -> Ints:
        """From the largest cluster down, join each to the first that costs nothing to join."""
        labels = number_by_size(labels)
        across = ~self.together(labels)
        count = int(labels.max(initial=-1)) + 1
        starts, others, edges = adjacency(count, labels[self.first[across]], labels[self.second[across]])
        group = np.zeros(count, np.int64)
        _first_fit((starts, others, self.weight[across][edges]), group, np.zeros(count))
        return group[labels]


@kernel
def _first_fit(graph: Lists, group: Ints, pull: Floats) -> None:
    starts, neighbours, weights = graph
    for node in range(len(group)):
        for arc in range(starts[node], starts[node + 1]):
            if neighbours[arc] < node:
                pull[group[neighbours[arc]]] += weights[arc]
        while pull[group[node]] < 0:
            group[node] += 1
        for arc in range(starts[node], starts[node + 1]):
            pull[group[neighbours[arc]]] = 0.0
