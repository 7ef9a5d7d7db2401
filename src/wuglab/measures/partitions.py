"""Comparing two partitions of the same uses."""

import numpy as np

from wuglab.arrays import Floats, Ints
from wuglab.measures.change import jensen_shannon


def _pairs_inside(labels: Ints) -> float:
    sizes = np.unique(labels, return_counts=True)[1]
    return float(sizes @ (sizes - 1)) / 2


def adjusted_rand(one: Ints, other: Ints) -> float:
    """The adjusted Rand index (Hubert and Arabie 1985). Equal partitions score 1, even trivial ones.

    Every label is a cluster here, -1 too, so select the uses to compare first.
    """
    if len(one) < 2:
        return 1.0
    in_both = _pairs_inside(one * (np.ptp(other) + 1) + other)
    return float(rand_from_pairs(_pairs_inside(one), _pairs_inside(other), in_both, len(one)))


def rand_from_pairs(in_one: float, in_other: float | Floats, in_both: float | Floats, uses: int) -> Floats:
    """The adjusted Rand index from the numbers of pairs that share a cluster."""
    by_chance = in_one * in_other / max(uses * (uses - 1) / 2, 1)
    equal = (in_one == in_both) & (in_other == in_both)
    return np.where(
        equal, 1.0, (in_both - by_chance) / np.where(equal, 1.0, (in_one + in_other) / 2 - by_chance)
    )


def ijsd(one: Ints, other: Ints, base: float = 2) -> float:
    """1 minus the Jensen-Shannon divergence of two partitions' cluster sizes, paired by rank.

    The partitions may cover different uses, and -1 is no cluster. An empty partition scores 0 against
    any other. Kotchourko (2021) draws curves in base 2 and works examples with the natural logarithm.
    """
    sizes = [np.sort(np.unique(side[side >= 0], return_counts=True)[1])[::-1] for side in (one, other)]
    shorter, longer = sorted(sizes, key=len)
    if not len(shorter):
        return float(not len(longer))
    padded = np.concatenate((shorter, np.zeros(len(longer) - len(shorter), np.int64)))
    return 1 - float(jensen_shannon(padded, longer, base))


def matching_accuracy(one: Ints, other: Ints) -> float:
    """The share of uses that agree under the best one-to-one matching of clusters.

    Every label is a cluster here, -1 too, so select the uses to compare first.
    """
    from scipy.optimize import linear_sum_assignment

    if not len(one):
        return 1.0
    shared = _shared_uses(one, other)
    return float(shared[linear_sum_assignment(shared, maximize=True)].sum()) / len(one)


def bcubed(truth: Ints, predicted: Ints) -> tuple[float, float, float]:
    """B-cubed F1, precision and recall: how much of a use's cluster has its sense, and the reverse."""
    shared = _shared_uses(truth, predicted)
    precision, recall = (float((shared**2 / shared.sum(axis, keepdims=True)).sum()) for axis in (0, 1))
    return (
        2 * precision * recall / (precision + recall) / len(truth),
        precision / len(truth),
        recall / len(truth),
    )


def purity(truth: Ints, predicted: Ints) -> float:
    """The share of uses that have the most frequent true sense of their cluster."""
    return float(_shared_uses(truth, predicted).max(0).sum()) / len(truth)


def _shared_uses(one: Ints, other: Ints) -> Ints:
    rows, columns = (np.unique(side, return_inverse=True)[1] for side in (one, other))
    shared = np.zeros((rows.max() + 1, columns.max() + 1), np.int64)
    np.add.at(shared, (rows, columns), 1)
    return shared
