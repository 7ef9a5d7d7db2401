"""What is known about a use before anyone judges it."""

import numpy as np

from wuglab.arrays import Ints
from wuglab.data import Word


def kinds_of_use(word: Word, periods: bool) -> Ints:
    kind = np.zeros(len(word.ids), np.int64)
    if periods:
        for number, members in enumerate(word.groupings.values(), 1):
            kind[members] = number
    return np.unique(kind, return_inverse=True)[1]
