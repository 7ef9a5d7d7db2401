"""Worlds that resemble real words."""

import logging
from typing import TYPE_CHECKING

import numpy as np

from wuglab.arrays import Floats, Ints, number_by_size
from wuglab.clustering import DEFAULT_CLUSTERER, Clusterer, cluster
from wuglab.data import Dataset, Word
from wuglab.errors import require
from wuglab.parallel import map_threads
from wuglab.simulation.worlds import MAX_SENSES, World, binomial_weights

if TYPE_CHECKING:
    from wuglab.blocks import BlockModel

PRIOR_PAIRS = 2.0
PRIOR_P = 0.85


def judged_words(dataset: Dataset) -> list[Word]:
    """The words that have judgments to learn from. A warning names the others."""
    words = [word for word in dataset.values() if len(word.graph.edges.weight)]
    require(bool(words), f"{dataset.name} has no judgments to fit worlds to")
    if empty := [word.name for word in dataset.values() if word not in words]:
        logging.getLogger("wuglab").warning("Left out for lack of judgments: %s", ", ".join(empty))
    return words


def partitioned(
    dataset: Dataset, method: str | Clusterer = DEFAULT_CLUSTERER, seed: int = 0, jobs: int | None = None
) -> list[tuple[Word, Ints]]:
    """Each judged word with the senses of its uses."""
    return list(
        map_threads(lambda word: (word, cluster(word, method, seed).assignment), judged_words(dataset), jobs)
    )


def fitted_worlds(
    dataset: Dataset, method: str | Clusterer = DEFAULT_CLUSTERER, seed: int = 0, jobs: int | None = None
) -> list[World]:
    """One world for each judged word, with the senses that `method` finds."""
    return [world_from_partition(*item) for item in partitioned(dataset, method, seed, jobs)]


def world_from_model(word: Word, model: "BlockModel") -> World:
    """The blocks of a model from `wuglab.fit` as senses, with its distributions and the word's periods."""
    require(tuple(model.labels) == word.ids, f"the model was not fitted to the uses of {word.name}")
    groupings, sizes = _sizes(word, model.assignment)
    return World(word.name, sizes, model.distributions, groupings, word.scale)


def world_from_partition(word: Word, labels: Ints) -> World:
    """The word's senses and periods, with the distribution of pair weights for each pair of senses.

    Uses labelled -1 are left out. Each distribution gets two imaginary pairs from the word's pooled
    distribution inside or across senses, which decides where few pairs or none were judged.
    """
    labels = number_by_size(np.asarray(labels))
    groupings, sizes = _sizes(word, labels)
    counts = _weight_counts(word, labels, len(sizes))
    inside = np.eye(len(sizes), dtype=bool)
    pooled_inside = _smoothed(counts[inside].sum(0), binomial_weights(PRIOR_P, word.scale))
    pooled_across = _smoothed(counts[~inside].sum(0) / 2, binomial_weights(1 - PRIOR_P, word.scale))
    cells = _smoothed(counts, np.where(inside[:, :, None], pooled_inside, pooled_across))
    return World(word.name, sizes, cells, groupings, word.scale)


def _sizes(word: Word, labels: Ints) -> tuple[tuple[str, ...], Ints]:
    placed = labels >= 0
    require(placed.sum() >= 2, f"{word.name} has too few judged uses to fit a world")
    require(labels.max() < MAX_SENSES, f"{word.name} has more than {MAX_SENSES} senses")
    groupings, periods = np.unique(np.array([use.grouping for use in word.uses])[placed], return_inverse=True)
    sizes = np.zeros((labels.max() + 1, len(groupings)), np.int64)
    np.add.at(sizes, (labels[placed], periods), 1)
    return tuple(groupings.tolist()), sizes


def _weight_counts(word: Word, labels: Ints, senses: int) -> Floats:
    """A median between two points of the scale counts for both."""
    edges = word.graph.edges
    one, other = labels[edges.first], labels[edges.second]
    kept = (one >= 0) & (other >= 0)
    points = np.arange(word.scale.low, word.scale.high + 1)
    shares = np.maximum(1 - np.abs(edges.weight[kept, None] - points), 0)
    counts = np.zeros((senses, senses, len(points)))
    np.add.at(counts, (one[kept], other[kept]), shares)
    return counts + counts.transpose(1, 0, 2) * ~np.eye(senses, dtype=bool)[:, :, None]


def _smoothed(counts: Floats, prior: Floats) -> Floats:
    return (counts + PRIOR_PAIRS * prior) / (counts.sum(-1, keepdims=True) + PRIOR_PAIRS)
