"""What is known about a use before anyone judges it: its period, and where machine scores put it.

However many scores a model gives, they reach the sense model as one group per use, so their errors count
once. What a group says about senses is learned from the human judgments: groups alone fit any partition
equally well.
"""

import numpy as np

from wuglab.arrays import Floats, Ints, grouped_median, pair_keys
from wuglab.data import MachineScores, Word

MAX_PERIODS = 8
MAX_GROUPS = 8
USES_PER_GROUP = 20
DIMENSIONS = 8


def kinds_of_use(word: Word, periods: bool) -> Ints:
    """Kinds numbered from 0. With many periods, neighbouring ones count as one."""
    size = len(word.ids)
    kind = np.zeros(size, np.int64)
    for number, members in enumerate(word.groupings.values() if periods else ()):
        kind[members] = 1 + number * MAX_PERIODS // len(word.groupings)
    if word.machine_scores is not None and size > DIMENSIONS + 1 and len(word.machine_scores.score):
        groups = _group(_profiles(word.machine_scores, size), min(max(size // USES_PER_GROUP, 3), MAX_GROUPS))
        kind += groups * (MAX_PERIODS + 1)
    return np.unique(kind, return_inverse=True)[1]


def _profiles(scores: MachineScores, size: int) -> Floats:
    """Coordinates in which uses lie close when they score alike with the others."""
    from scipy.sparse import coo_array
    from scipy.sparse.linalg import eigsh

    keys, values, _ = grouped_median(pair_keys(scores.first, scores.second, size), scores.score)
    # Ranks make the model's own scale irrelevant.
    _, inverse, ties = np.unique(values, return_inverse=True, return_counts=True)
    values = (ties.cumsum() - ties / 2)[inverse] / len(values) - 0.5
    if not values.any():
        return np.zeros((size, 1))
    first, second = np.divmod(keys, size)
    rows, columns = np.append(first, second), np.append(second, first)
    weight = 1 / np.sqrt(np.bincount(rows, minlength=size) + 1)
    matrix = coo_array((np.tile(values, 2) * weight[rows] * weight[columns], (rows, columns)), (size, size))
    strengths, directions = eigsh(matrix.tocsr(), DIMENSIONS, v0=np.cos(np.arange(size)))
    return directions * strengths


def _group(points: Floats, count: int) -> Ints:
    from scipy.cluster.vq import kmeans, vq

    return vq(points, kmeans(points, count, rng=0)[0])[0].astype(np.int64)
