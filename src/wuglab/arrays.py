"""Array types, and grouping helpers that numpy lacks."""

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Bools = NDArray[np.bool_]


def grouped_median(keys: Ints, values: Floats) -> tuple[Ints, Floats, Ints]:
    """The sorted distinct keys, the median of each one's values, and how many values it has.

    NaN is counted but has no part in the median, which is NaN where nothing else is left.
    """
    if not len(keys):
        return keys, values, keys
    order = np.lexsort((values, keys))  # NaN sorts last within a key
    keys, values = keys[order], values[order]
    bounds = np.flatnonzero(np.concatenate(([True], keys[1:] != keys[:-1], [True])))
    starts = bounds[:-1]
    known = np.add.reduceat(~np.isnan(values), starts, dtype=np.int64)
    medians = (values[starts + np.maximum(known - 1, 0) // 2] + values[starts + known // 2]) / 2
    return keys[starts], medians, bounds[1:] - starts


def pair_keys(first: Ints, second: Ints, size: int) -> Ints:
    """One number per unordered pair; `divmod(key, size)` gives it back, smaller end first."""
    return np.minimum(first, second) * size + np.maximum(first, second)


def adjacency(size: int, first: Ints, second: Ints) -> tuple[Ints, Ints, Ints]:
    """Undirected edges as neighbour lists: `(starts, neighbours, edges)`.

    Node `u` has `neighbours[starts[u]:starts[u + 1]]`; `edges` holds the matching edge numbers.
    """
    ends = np.concatenate((first, second))
    order = np.argsort(ends.astype(np.min_scalar_type(size)), kind="stable")  # narrow keys sort by radix
    starts = np.zeros(size + 1, np.int64)
    np.cumsum(np.bincount(ends, minlength=size), out=starts[1:])
    return starts, np.concatenate((second, first))[order], order - len(first) * (order >= len(first))


def number_by_size(labels: Ints) -> Ints:
    """Renumber clusters from 0, largest first, ties by first member. Negative labels become -1."""
    placed = labels >= 0
    _, firsts, inverse, sizes = np.unique(labels[placed], True, True, True)
    numbered = np.full(len(labels), -1, np.int64)
    numbered[placed] = np.argsort(np.lexsort((firsts, -sizes)))[inverse]
    return numbered
