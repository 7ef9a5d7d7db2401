"""Scores as functions of how many times each word counts. `word` numbers the word of each item."""

import numpy as np

from wuglab.analysis.evaluation.resampling import Statistic
from wuglab.arrays import Bools, Floats, Ints
from wuglab.measures.ranks import midranks, ratio


def spearman(word: Ints, one: Floats, other: Floats) -> Statistic:
    """Spearman's correlation over the items of all words together, where both are known."""
    known = ~np.isnan(one + other)
    x, y = (np.unique(side[known], return_inverse=True)[1] for side in (one, other))
    (word, x, y), count = np.unique(np.stack((word[known], x, y)), axis=1, return_counts=True)

    def statistic(times: Floats) -> float:
        weight = times[word] * count
        x_counts, y_counts = np.bincount(x, weight), np.bincount(y, weight)
        x_ranks, y_ranks = midranks(x_counts), midranks(y_counts)
        spread = np.sqrt((x_counts @ x_ranks**2) * (y_counts @ y_ranks**2))
        return float(ratio(weight @ (x_ranks[x] * y_ranks[y]), spread))

    return statistic


def ordinal_alpha(confusion: Floats) -> Floats:
    """Krippendorff's ordinal alpha of two raters. The last two axes count how often their levels met."""
    counts = confusion.sum(-1) + confusion.sum(-2)
    ranks, total = midranks(counts), counts.sum(-1)
    observed = (confusion * (ranks[..., :, None] - ranks[..., None, :]) ** 2).sum((-1, -2))
    return 1 - ratio(observed * (total - 1), total * (counts * ranks**2).sum(-1))


def alpha(word: Ints, one: Floats, other: Floats, points: int) -> Statistic:
    """Ordinal alpha where both are whole levels, counted from 0."""
    kept = (one % 1 == 0) & (other % 1 == 0)
    words, row = np.unique(word[kept], return_inverse=True)
    confusion = np.zeros((len(words), points, points))
    np.add.at(confusion, (row, one[kept].astype(np.int64), other[kept].astype(np.int64)), 1)
    return lambda times: float(ordinal_alpha(np.tensordot(times[words], confusion, 1)))


def mean(values: Floats) -> Statistic:
    """The mean of one value per word, where it is known."""
    known = ~np.isnan(values)
    return lambda times: float(ratio(times[known] @ values[known], times[known].sum()))


def f1(truth: Bools, predicted: Bools) -> Statistic:
    """F1 of the words that are marked, with one value per word."""
    return lambda times: float(ratio(2 * times @ (truth & predicted), times @ truth + times @ predicted))
