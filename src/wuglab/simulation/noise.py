"""Random numbers that are looked up by pair instead of drawn in turn.

They need no table, and every strategy meets the same ones in whatever order it asks.
"""

import numpy as np

from wuglab.arrays import Floats, Ints
from wuglab.kernels import kernel, subkernel


@subkernel
def _mix(state: np.uint64) -> np.uint64:
    """One step of SplitMix64 (Steele, Lea and Flood 2014)."""
    state += np.uint64(0x9E3779B97F4A7C15)
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))


@kernel
def _fill(seed: int, keys: Ints, draws: Floats) -> None:
    for row in range(len(keys)):
        state = _mix(np.uint64(seed) ^ _mix(np.uint64(keys[row])))
        for column in range(draws.shape[1]):
            state = _mix(state)
            draws[row, column] = ((state >> np.uint64(12)) + 0.5) / 2.0**52


def uniforms(seed: int, keys: Ints, width: int = 1) -> Floats:
    """For each key, `width` numbers strictly between 0 and 1 that depend on nothing but seed and key."""
    draws = np.empty((len(keys), width))
    _fill(seed, keys, draws)
    return draws


def pick(cumulative: Floats, uniform: Floats) -> Ints:
    """The outcome that each uniform number selects from its row of cumulative probabilities."""
    return np.add.reduce(cumulative[:, :-1] < uniform[:, None], axis=1)
