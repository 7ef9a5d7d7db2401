"""Each sense's share of each period."""

from typing import NamedTuple

import numpy as np

from wuglab.arrays import Floats
from wuglab.clustering import Senses
from wuglab.data import Word
from wuglab.measures.change import sense_frequencies
from wuglab.measures.ranks import ratio


class Shares(NamedTuple):
    """By period and sense. Without a posterior, the interval has no width."""

    share: Floats
    low: Floats
    high: Floats


def counted_shares(word: Word, senses: Senses) -> Floats:
    """By period and sense, of the uses that have a sense. NaN for a period without any."""
    count = len(senses.sizes)
    counts = np.array([sense_frequencies(senses.assignment, uses, count) for uses in word.groupings.values()])
    return ratio(counts, counts.sum(1, keepdims=True))


def sense_shares(word: Word, senses: Senses) -> Shares:
    share = counted_shares(word, senses)
    if senses.posterior is None or not share.size:
        return Shares(share, share, share)
    estimates = np.stack([senses.posterior.shares(uses) for uses in word.groupings.values()], axis=1)
    return Shares(*np.where(np.isnan(share), np.nan, estimates))
