import math
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wuglab.measures.partitions import adjusted_rand, ijsd, matching_accuracy

two_partitions = st.lists(st.tuples(st.integers(-1, 2), st.integers(-1, 2)), min_size=1, max_size=15).map(
    lambda rows: np.array(rows).T
)


def of_sizes(*sizes):
    return np.repeat(np.arange(len(sizes)), sizes)


def test_ijsd_gives_the_worked_examples_of_the_thesis():
    assert ijsd(of_sizes(90, 6, 3, 1), of_sizes(100), base=math.e) == pytest.approx(0.964, abs=1e-3)
    assert ijsd(of_sizes(100), of_sizes(25, 25, 25, 25), base=math.e) == pytest.approx(0.619, abs=1e-3)
    assert ijsd(of_sizes(90, 6, 3, 1), of_sizes(100)) == pytest.approx(0.9481, abs=1e-4)


def test_ijsd_pairs_clusters_by_rank_and_skips_uses_without_one():
    assert ijsd(of_sizes(2, 6), np.array([7, 7, 7, -1, 3])) == 1
    assert ijsd(of_sizes(3), np.array([-1, -1])) == 0


@given(two_partitions)
def test_matching_accuracy_is_the_best_of_all_renamings(partitions):
    one, other = partitions
    best = max((np.array(names)[one + 1] == other).mean() for names in permutations(range(-1, 3)))
    assert matching_accuracy(one, other) == pytest.approx(best)


@given(two_partitions)
def test_adjusted_rand_agrees_with_scikit_learn(partitions):
    from sklearn.metrics import adjusted_rand_score

    assert adjusted_rand(*partitions) == pytest.approx(adjusted_rand_score(*partitions))
