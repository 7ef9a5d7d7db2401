"""Intervals and paired tests, by drawing words with replacement.

Words are drawn and not pairs or uses, since those of one word rise and fall together.
"""

from collections.abc import Callable

import numpy as np
from scipy import special

from wuglab.arrays import Floats, Ints
from wuglab.seeds import stream

LEVEL = 0.95
RESAMPLES = 1000

Statistic = Callable[[Floats], float]
"""A score, given how many times each word counts."""


class Bootstrap:
    """Resamples of the `scored` ones among `words` words."""

    def __init__(self, scored: Ints, words: int, seed: int):
        self.scored, self.words, self.seed = scored, words, seed
        self.count = len(scored)

    def interval(self, statistic: Statistic) -> tuple[float, float, float]:
        """The score and its interval."""
        return self._interval(statistic, self._draws(statistic))

    def difference(self, one: Statistic, other: Statistic) -> tuple[float, float, float, float]:
        """The first score minus the second, its interval, and the two-sided p-value of no difference."""

        def difference(times: Floats) -> float:
            return one(times) - other(times)

        draws = self._draws(difference)
        p = np.nan
        if len(draws):
            tail = (min((draws <= 0).sum(), (draws >= 0).sum()) + 0.5) / (len(draws) + 1)
            p = 2 * special.stdtr(self.count - 1, special.ndtri(min(tail, 0.5)) / self._widening)
        return *self._interval(difference, draws), float(p)

    @property
    def _widening(self) -> float:
        return float(np.sqrt(self.count / (self.count - 1)))

    def _interval(self, statistic: Statistic, draws: Floats) -> tuple[float, float, float]:
        value = statistic(self._times(self.scored))
        if not len(draws) or np.isnan(value):
            return value, np.nan, np.nan
        # Plain percentiles are too narrow for few words. Student's t says how far to go.
        tail = special.ndtr(self._widening * special.stdtrit(self.count - 1, (1 - LEVEL) / 2))
        low, high = np.quantile(draws, [tail, 1 - tail])
        return value, float(low), float(high)

    def _draws(self, statistic: Statistic) -> Floats:
        if self.count < 2:
            return np.empty(0)
        rng = stream(self.seed, "bootstrap")
        resamples = (rng.choice(self.scored, self.count) for _ in range(RESAMPLES))
        draws = np.array([statistic(self._times(words)) for words in resamples])
        return draws[~np.isnan(draws)]

    def _times(self, words: Ints) -> Floats:
        return np.bincount(words, minlength=self.words).astype(np.float64)
