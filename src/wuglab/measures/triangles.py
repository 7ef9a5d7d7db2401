"""The triangle inequality on judgments (Erk, McCarthy and Gaylord 2013; Kotchourko 2021, section 4.3)."""

import numpy as np

from wuglab.arrays import Floats, Ints
from wuglab.kernels import kernel


def count_triangles(first: Ints, second: Ints, distance: Floats) -> tuple[int, int]:
    """How many triangles the distinct pairs form, and in how many no side exceeds the sum of the others.

    Pairs whose distance is NaN are left out. Nodes may have any numbers.
    """
    known = ~np.isnan(distance)
    _, ends, degree = np.unique(
        np.concatenate((first[known], second[known])), return_inverse=True, return_counts=True
    )
    # Pointing each pair at its end of higher degree keeps the neighbour lists of hubs short.
    rank = np.argsort(np.argsort(degree, kind="stable"))
    source, target = np.sort(rank[ends].reshape(2, -1), axis=0)
    order = np.argsort(source, kind="stable")
    starts = np.searchsorted(source[order], np.arange(len(degree) + 1))
    return _count(starts, target[order], distance[known][order], np.full(len(degree), -1.0))


@kernel
def _count(starts: Ints, targets: Ints, distance: Floats, direct: Floats) -> tuple[int, int]:
    triangles = holding = 0
    for node in range(len(direct)):
        for edge in range(starts[node], starts[node + 1]):
            direct[targets[edge]] = distance[edge]
        for edge in range(starts[node], starts[node + 1]):
            middle = targets[edge]
            for onward in range(starts[middle], starts[middle + 1]):
                a, b, c = distance[edge], distance[onward], direct[targets[onward]]
                if c >= 0:
                    triangles += 1
                    if a <= b + c and b <= a + c and c <= a + b:
                        holding += 1
        for edge in range(starts[node], starts[node + 1]):
            direct[targets[edge]] = -1.0
    return triangles, holding
