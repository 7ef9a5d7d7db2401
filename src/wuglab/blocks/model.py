"""A fitted block model."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wuglab.arrays import Floats, Ints, number_by_size
from wuglab.blocks.description import CodedGraph
from wuglab.blocks.families import FAMILIES, cell_counts, fitted_curves
from wuglab.data import Scale, Word
from wuglab.seeds import stream


@dataclass(frozen=True, eq=False, repr=False)
class BlockModel:
    word: str
    ids: tuple[str, ...]
    scale: Scale
    family: str
    coding: str
    assignment: Ints
    distributions: Floats
    lengths: Mapping[str, float]

    @cached_property
    def labels(self) -> dict[str, int]:
        return dict(zip(self.ids, self.assignment.tolist()))

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.assignment[self.assignment >= 0])

    @property
    def description_length(self) -> float:
        return self.lengths[self.family]


def fit(word: Word, family: str | None = None, coding: str = "scale", seed: int = 0) -> BlockModel:
    graph, edges = CodedGraph(word, coding), word.graph.edges
    found = {
        name: graph.minimise(name, stream(seed, "fit", name)) for name in ([family] if family else FAMILIES)
    }
    best = min(found, key=lambda name: found[name][1])
    labels = number_by_size(found[best][0])
    counts = cell_counts(
        labels.max(initial=-1) + 1,
        labels[edges.first],
        labels[edges.second],
        graph.coding.shares(edges.weight),
    )
    curves = graph.coding.on_scale(fitted_curves(best, counts))
    return BlockModel(
        word.name,
        word.ids,
        word.scale,
        best,
        coding,
        labels,
        curves,
        {name: found[name][1] for name in found},
    )
