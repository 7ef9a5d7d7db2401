"""Each sense's share of each period."""

from typing import NamedTuple

import numpy as np

from wuglab.arrays import Floats
from wuglab.clustering import Senses
from wuglab.data import Word
from wuglab.measures.change import sense_frequencies
from wuglab.measures.ranks import ratio


class Shares(NamedTuple):
    """By period and sense. Without a posterior, the interval is NaN."""

    share: Floats
    low: Floats
    high: Floats


def sense_shares(word: Word, senses: Senses) -> Shares:
    count = len(senses.sizes)
    counts = np.array([sense_frequencies(senses.assignment, uses, count) for uses in word.groupings.values()])
    share = ratio(counts, counts.sum(1, keepdims=True))
    return Shares(share, share, share)
