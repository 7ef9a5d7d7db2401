"""Connected components. scipy's take longer to set up than these take to finish."""

import numpy as np

from wuglab.arrays import Ints
from wuglab.kernels import kernel


def components(size: int, first: Ints, second: Ints) -> Ints:
    """For each node, the lowest node that the edges connect it to."""
    roots = np.arange(size)
    _unite(roots, first, second)
    return roots


@kernel
def _unite(parent: Ints, first: Ints, second: Ints) -> None:
    # Rem's union-find: climb from both ends, always hanging the higher branch below the lower.
    for edge in range(len(first)):
        one, other = first[edge], second[edge]
        while parent[one] != parent[other]:
            if parent[one] < parent[other]:
                one, other = other, one
            above = parent[one]
            parent[one] = parent[other]
            one = above
    for node in range(len(parent)):
        parent[node] = parent[parent[node]]
