"""A fitted block model: its blocks, their distributions and its predictions."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from operator import itemgetter
from os import PathLike
from pathlib import Path

import numpy as np

from wuglab.arrays import Floats, Ints, number_by_size
from wuglab.blocks.description import CodedGraph
from wuglab.blocks.ensemble import Ensemble, sample_ensemble
from wuglab.blocks.families import FAMILIES, Coding, cell_counts, check_model, fitted_curves
from wuglab.blocks.storage import fields_to_json, read_fields
from wuglab.data import Dataset, Scale, Word
from wuglab.errors import require
from wuglab.parallel import Progress, map_threads
from wuglab.seeds import stream

PAIRS_AT_ONCE = 2048
HEAT_PATIENCE = 16
BEHIND = 0.03  # share of the best length


@dataclass(frozen=True, eq=False, repr=False)
class BlockModel:
    """A weighted stochastic block model of one word (Schlechtweg, Castaneda, Kuhn, Schulte im Walde 2021).

    The weight of a pair depends only on the blocks of its two uses. `assignment` follows `ids`; block 0 is
    the largest, and -1 means none. `counts` (observed) and `distributions` (fitted) are blocks x blocks x
    points of the scale. `lengths` has the description length, in nats, of each family that was tried.
    The default model predicts from its `ensemble`, and any other from `distributions`.
    """

    word: str
    ids: tuple[str, ...]
    scale: Scale
    family: str
    coding: str
    lengths: Mapping[str, float]
    assignment: Ints
    counts: Floats
    distributions: Floats
    ensemble: Ensemble | None = None

    @cached_property
    def labels(self) -> dict[str, int]:
        return dict(zip(self.ids, self.assignment.tolist()))

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.assignment[self.assignment >= 0])

    @property
    def description_length(self) -> float:
        return self.lengths[self.family]

    def predict(self, one: str, other: str) -> Floats:
        """The probability of each point of the scale, lowest first. An unknown name is a new use."""
        return self.predict_pairs([(one, other)])[0]

    def predict_pairs(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """`predict` for many pairs of names, as pairs x points."""
        for one, other in pairs:
            require(str(one) != str(other), f"use {one!r} cannot be compared with itself")
        indexes = np.array([self._index.get(str(name), -1) for pair in pairs for name in pair], np.int64)
        return self.predict_indexes(indexes[::2], indexes[1::2])

    def predict_indexes(self, first: Ints, second: Ints) -> Floats:
        """`predict` for many pairs, as pairs x points. Uses are indexes into `ids`, or -1 for a new one."""
        labels, tables = self._predictor
        first, second = np.minimum(first, second), np.maximum(first, second)
        sample = np.arange(len(labels))[:, None]
        result = np.empty((len(first), self.scale.points))
        for begin in range(0, len(first), PAIRS_AT_ONCE):
            part = slice(begin, begin + PAIRS_AT_ONCE)
            result[part] = tables[sample, labels[:, first[part]], labels[:, second[part]]].mean(0)
        return result

    def to_json(self) -> str:
        return fields_to_json(asdict(self))

    def save(self, path: str | PathLike[str]) -> None:
        Path(path).write_text(self.to_json(), "utf-8")

    @staticmethod
    def load(path: str | PathLike[str]) -> "BlockModel":
        return BlockModel(**read_fields(path))

    @cached_property
    def _index(self) -> dict[str, int]:
        return {identifier: position for position, identifier in enumerate(self.ids)}

    @cached_property
    def _predictor(self) -> tuple[Ints, Floats]:
        """Labels and distributions per sample. Index -1, of a use or of a block, stands for any new use."""
        if self.ensemble:
            labels, shares = self.ensemble.samples, self.ensemble.newcomers
            tables = self.ensemble.distributions(Coding("scale", self.scale))
        elif len(self.sizes):
            labels, shares, tables = (
                self.assignment[None],
                self.sizes[None].astype(np.float64),
                self.distributions[None],
            )
        else:
            labels, shares = self.assignment[None], np.ones((1, 1))
            tables = np.full((1, 1, 1, self.scale.points), 1 / self.scale.points)
        shares = shares / shares.sum(1, keepdims=True)
        tables = np.concatenate((tables, np.einsum("sa,sabp->sbp", shares, tables)[:, None]), 1)
        tables = np.concatenate((tables, np.einsum("sb,sabp->sap", shares, tables)[:, :, None]), 2)
        return np.pad(labels, ((0, 0), (0, 1)), constant_values=-1), tables

    def __repr__(self) -> str:
        return (
            f"<BlockModel of {self.word!r}: {self.family}, sizes {self.sizes.tolist()}, "
            f"{self.description_length:.1f} nats>"
        )


def fit(word: Word, family: str | None = None, coding: str = "scale", seed: int = 0) -> BlockModel:
    """The block model of least description length.

    Parameters
    ----------
    word
        The word, with its judgments.
    family
        The distribution of the weights between two blocks: "binomial", "poisson", "geometric",
        "signed-geometric" or "categorical". With none, all compete, and predictions average over many
        partitions.
    coding
        "scale", or "doubled" as in the block-model paper.
    seed
        The same seed gives the same model.

    Examples
    --------
    >>> import wuglab
    >>> word = wuglab.load("examples/data")["bank"]
    >>> model = wuglab.fit(word, "binomial")
    >>> len(model.sizes)
    2
    >>> model.predict(word.ids[0], word.ids[1]).shape  # the chances of the weights 1 to 4
    (4,)
    """
    require(isinstance(word, Word), 'fit takes one Word, such as data["plane"]')
    model = fit_blocks(word, family, coding, seed)
    return model if family else with_ensemble(word, model, seed)


def fit_blocks(
    word: Word, family: str | None = None, coding: str = "scale", seed: int = 0, patience: int | None = None
) -> BlockModel:
    """`fit` without the samples that the default model predicts from."""
    check_model(family, coding)
    graph, edges = CodedGraph(word, coding), word.graph.edges
    if family:
        found = {family: graph.minimise(family, stream(seed, "fit", family), patience=patience)}
    else:
        found = _race(graph, seed)
    lengths = {name: length for name, (_, length) in found.items()}
    best = min(lengths, key=lengths.__getitem__)
    labels = number_by_size(found[best][0])
    shares = graph.coding.shares(edges.weight)
    counts = cell_counts(labels.max(initial=-1) + 1, labels[edges.first], labels[edges.second], shares)
    observed, fitted = map(graph.coding.on_scale, (counts, fitted_curves(best, counts)))
    return BlockModel(word.name, word.ids, word.scale, best, coding, lengths, labels, observed, fitted)


def with_ensemble(word: Word, model: BlockModel, seed: int) -> BlockModel:
    return replace(model, ensemble=sample_ensemble(word, model.assignment, stream(seed, "ensemble")))


def _race(graph: CodedGraph, seed: int) -> dict[str, tuple[Ints, float]]:
    """Each family's best partition and length. Those far behind after a short search get no long one."""
    found = {
        name: graph.minimise(name, stream(seed, "heat", name), patience=HEAT_PATIENCE) for name in FAMILIES
    }
    bar = min(length for _, length in found.values()) * (1 + BEHIND) + 10
    for name, short in found.items():
        if short[1] <= bar:
            found[name] = min(graph.minimise(name, stream(seed, "fit", name)), short, key=itemgetter(1))
    return found


def fit_words(
    dataset: Dataset,
    family: str | None = None,
    coding: str = "scale",
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> dict[str, BlockModel]:
    """`fit` for every word, by name.

    Parameters
    ----------
    dataset
        The words.
    family, coding, seed
        As for `fit`.
    jobs
        The number of threads; by default one per core.
    progress
        Called with the number of finished words and the number of all.

    Examples
    --------
    >>> import wuglab
    >>> list(fit_words(wuglab.load("examples/data"), "binomial"))
    ['bank', 'cell', 'mouse', 'plane']
    """
    models = map_threads(lambda word: fit(word, family, coding, seed), [*dataset.values()], jobs, progress)
    return dict(zip(dataset, models, strict=True))
