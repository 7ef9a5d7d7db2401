"""Comparing two partitions of the same uses."""

import numpy as np

from wuglab.arrays import Ints


def _pairs_inside(labels: Ints) -> float:
    sizes = np.unique(labels, return_counts=True)[1]
    return float(sizes @ (sizes - 1)) / 2


def adjusted_rand(one: Ints, other: Ints) -> float:
    """The adjusted Rand index (Hubert and Arabie 1985). Equal partitions score 1, even trivial ones.

    Every label is a cluster here, -1 too, so select the uses to compare first.
    """
    if len(one) < 2:
        return 1.0
    in_one, in_other = _pairs_inside(one), _pairs_inside(other)
    in_both = _pairs_inside(one * (np.ptp(other) + 1) + other)
    if in_one == in_other == in_both:
        return 1.0
    by_chance = in_one * in_other / (len(one) * (len(one) - 1) / 2)
    return (in_both - by_chance) / ((in_one + in_other) / 2 - by_chance)
