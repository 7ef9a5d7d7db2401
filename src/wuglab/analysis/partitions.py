"""The senses that an analysis starts from: found by a clusterer, or given."""

from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np

from wuglab.arrays import Ints, number_by_size
from wuglab.clustering import CLUSTERERS, Clusterer, Senses, cluster
from wuglab.data import Dataset, Word
from wuglab.errors import InputError, require
from wuglab.parallel import Progress, map_threads

Partition = Senses | Mapping[str, Any] | Ints
Source = Dataset | Word | str | PathLike[str]
Given = Mapping[str, Partition] | str | PathLike[str]

GIVEN = "given"


def as_dataset(data: Source) -> Dataset:
    if isinstance(data, Word):
        data = Dataset([data], data.name)
    elif isinstance(data, (str, PathLike)):
        from wuglab.formats import load

        data = load(data)
    require(isinstance(data, Dataset), "the data must be a Dataset, a Word or a path")
    require(len(data) > 0, "the data set has no words")
    require(len({word.scale for word in data.values()}) == 1, "all words must be judged on the same scale")
    return data


def find_senses(
    dataset: Dataset,
    method: str | Clusterer,
    clusters: Given | None,
    seed: int,
    jobs: int | None,
    progress: Progress | None,
    settings: Mapping[str, Any],
) -> tuple[str, dict[str, Senses]]:
    """The name of the method, and the senses of each word."""
    if clusters is None:
        clusterer = CLUSTERERS.resolve(method, **settings)
        found = map_threads(lambda word: cluster(word, clusterer, seed), [*dataset.values()], jobs, progress)
        return CLUSTERERS.name_of(clusterer), dict(zip(dataset, found, strict=True))
    require(not settings, f"given clusters take no settings, such as {next(iter(settings), '')!r}")
    if isinstance(clusters, (str, PathLike)):
        from wuglab.formats import read_clusters

        clusters = read_clusters(clusters, dataset)
    for name in dataset:
        require(name in clusters, f"no clusters are given for the word {name!r}")
    return GIVEN, {name: _given_senses(word, clusters[name]) for name, word in dataset.items()}


def _given_senses(word: Word, partition: Partition) -> Senses:
    """Numbered by size, with ties in the order of the uses file, as in the published tables."""
    if isinstance(partition, Senses):
        require(partition.ids == word.ids, f"the senses given for {word.name} are of other uses")
        return partition
    if isinstance(partition, Mapping):
        for identifier in sorted(partition.keys() - word.index.keys(), key=str):
            raise InputError(f"{word.name} has no use {identifier!r}")
        numbers: dict[str, int] = {"-1": -1}
        names = (str(partition.get(identifier, -1)) for identifier in word.ids)
        partition = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int64)
    require(np.shape(partition) == (len(word.uses),), f"{word.name} needs one cluster for each of its uses")
    labels = number_by_size(np.asarray(partition, np.int64))
    # The field's pipeline makes each unjudged use a cluster, which inflates graded change.
    labels[~word.graph.judged & (np.bincount(labels + 1)[labels + 1] == 1)] = -1
    labels[word.listed] = number_by_size(labels[word.listed])
    return Senses(word.ids, labels)
