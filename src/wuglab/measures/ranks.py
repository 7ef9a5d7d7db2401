"""Rank statistics from counts, for many groups at once."""

import numpy as np
from numpy.typing import ArrayLike

from wuglab.arrays import Floats, Ints


def ratio(part: ArrayLike, whole: ArrayLike) -> Floats:
    """`part / whole`, and NaN where `whole` is 0."""
    return np.asarray(np.divide(part, np.where(np.equal(whole, 0), np.nan, whole)))


def midranks(counts: Floats | Ints) -> Floats:
    """The average rank of each value, centred on 0. The last axis counts the values in rising order."""
    return np.cumsum(counts, -1) - counts / 2 - counts.sum(-1, keepdims=True) / 2


def spearman(one: ArrayLike, other: ArrayLike) -> float:
    """Spearman's rank correlation where both are known; NaN if either is constant there."""
    both = np.array([one, other], np.float64)
    ranks = []
    for side in both[:, ~np.isnan(both).any(0)]:
        _, level, counts = np.unique(side, return_inverse=True, return_counts=True)
        ranks.append(midranks(counts)[level])
    x, y = ranks
    return float(ratio((x * y).sum(), np.sqrt((x * x).sum() * (y * y).sum())))
