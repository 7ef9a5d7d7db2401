"""How disagreement and "cannot decide" are spread over pairs and uses (Kotchourko 2021, section 4.3)."""

from dataclasses import dataclass

import numpy as np

from wuglab.arrays import Floats, Ints, pair_keys
from wuglab.data import Word
from wuglab.measures.ranks import ratio


def pair_of_judgment(word: Word) -> Ints:
    """For each judgment, the number of its pair in `word.graph`."""
    rows, graph = word.judgments, word.graph
    pairs = pair_keys(graph.first, graph.second, graph.size)
    return np.searchsorted(pairs, pair_keys(rows.first, rows.second, graph.size))


@dataclass(frozen=True, eq=False)
class Spread:
    """Counts of single judgments, repeats included. Pairs are in the order of `word.graph`.

    `variance` is the population variance of a pair's `decided` judgments, NaN with fewer than two.
    A use's `zero_share` and `deviation` are means over its pairs: of their share of "cannot decide", and
    of their standard deviation.
    """

    pair_of_judgment: Ints
    decided: Ints
    variance: Floats
    judgments: Floats
    zeros: Floats
    zero_share: Floats
    deviation: Floats

    @classmethod
    def of(cls, word: Word) -> "Spread":
        rows, graph = word.judgments, word.graph
        size, pairs = graph.size, len(graph.first)
        pair = pair_of_judgment(word)
        known = ~np.isnan(rows.value)
        cast, decided = np.bincount(pair, minlength=pairs), np.bincount(pair[known], minlength=pairs)
        total, squares = (np.bincount(pair[known], rows.value[known] ** power, pairs) for power in (1, 2))
        repeated = decided > 1
        variance = ratio(decided * squares - total**2, decided**2 * repeated)
        ends = np.concatenate((graph.first, graph.second))

        def by_use(values: np.ndarray) -> Floats:
            return np.bincount(ends, np.tile(values, 2), size).astype(np.float64)

        return cls(
            pair,
            decided,
            variance,
            by_use(cast),
            by_use(cast - decided),
            ratio(by_use(1 - decided / cast), by_use(np.ones(pairs))),
            ratio(by_use(np.sqrt(np.nan_to_num(variance))), by_use(repeated)),
        )

    def zero_dispersion(self) -> tuple[float, int]:
        """Pearson's statistic for "all uses draw zeros at one rate", and its degrees of freedom."""
        judged = self.judgments > 0
        cast, zeros = self.judgments[judged], self.zeros[judged]
        if not 0 < zeros.sum() < cast.sum():
            return 0.0, 0
        rate = zeros.sum() / cast.sum()
        return float(((zeros - rate * cast) ** 2 / (cast * rate * (1 - rate))).sum()), len(cast) - 1
