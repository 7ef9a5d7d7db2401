"""Simulated relatedness scores of a language model."""

from dataclasses import dataclass

import numpy as np

from wuglab.arrays import Floats, Ints, pair_keys
from wuglab.data import MachineScores
from wuglab.errors import require
from wuglab.seeds import derive_seed, stream
from wuglab.simulation.worlds import TrueGraph

MAX_PAIRS = 2_000_000


@dataclass(frozen=True)
class Machine:
    """Scores that have the Pearson `correlation` with the true weights, and err per use.

    The model sees each use as its sense's unit vector plus a Gaussian error, and scores a pair by its true
    weight plus all that the two errors add to the dot product. So a misread use is misjudged in all its
    pairs, and more scores do not average that away. A correlation of 0 gives useless scores. `misleading`
    ones follow a decoy: the same senses, dealt to other uses. At most `pairs` pairs get a score.
    """

    correlation: float = 0.6
    misleading: bool = False
    pairs: int = 50_000

    def __post_init__(self) -> None:
        require(-1 <= self.correlation <= 1, "correlation must be from -1 to 1")
        require(1 <= self.pairs <= MAX_PAIRS, f"pairs must be from 1 to {MAX_PAIRS}")

    @property
    def name(self) -> str:
        return f"{'misleading ' if self.misleading else ''}{self.correlation:g}"

    def scores(self, truth: TrueGraph, seed: int) -> MachineScores:
        if self.misleading:
            truth = truth.world.draw(derive_seed(seed, "decoy"))
        rng = stream(seed, "machine")
        labels = truth.labels
        first, second = self._scored_pairs(len(labels), rng)
        errors = rng.standard_normal((len(labels), len(truth.world.sizes) + 2))
        weight = truth.weights(first, second) / (truth.world.scale.points - 1)
        linear = errors[first, labels[second]] + errors[second, labels[first]]
        product = sum(column[first] * column[second] for column in errors.T)

        def blend(clarity: float) -> Floats:
            return clarity**2 * weight + clarity * (1 - clarity) * linear + (1 - clarity) ** 2 * product

        low, high = 0.0, 1.0
        for _ in range(20 if self.correlation and np.ptp(weight) else 0):
            middle = (low + high) / 2
            too_vague = np.corrcoef(blend(middle), weight)[0, 1] < abs(self.correlation)
            low, high = (middle, high) if too_vague else (low, middle)
        return MachineScores(first, second, np.copysign(1, self.correlation) * blend(low))

    def _scored_pairs(self, size: int, rng: np.random.Generator) -> tuple[Ints, Ints]:
        if size * (size - 1) // 2 <= self.pairs:
            first, second = np.triu_indices(size, 1)
            return first, second
        first = np.arange(self.pairs) % size
        second = (first + rng.integers(1, size, self.pairs)) % size
        return np.divmod(np.unique(pair_keys(first, second, size)), size)
