"""Change scores from the sense frequencies of two periods (Schlechtweg et al. 2020, 2021).

Senses lie along the last axis, so the same functions score one partition or many posterior samples.
"""

from typing import Any

import numpy as np

from wuglab.arrays import Bools, Floats, Ints, Labels

Fixed = tuple[int, int] | None
"""k and n for every period, in place of those that follow from its size."""


def sense_frequencies(labels: Ints | Labels, members: Bools, senses: int) -> Ints:
    """How many of `members` have each sense. Uses without a sense are not counted."""
    rows: Any = np.atleast_2d(labels)[:, members]
    cells = (rows + senses * np.arange(len(rows))[:, None])[rows >= 0]
    return np.bincount(cells, minlength=len(rows) * senses).reshape(*labels.shape[:-1], senses)


def jensen_shannon(one: Floats | Ints, other: Floats | Ints, base: float = 2) -> Floats:
    """The Jensen-Shannon divergence between two lists of frequencies."""
    shares = np.stack([side / side.sum(-1, keepdims=True) for side in np.broadcast_arrays(one, other)])
    # Drawn shares can be so small that their mean rounds to 0.
    ratio = np.divide(shares, shares.mean(0), out=np.ones_like(shares), where=shares > 1e-300)
    return np.maximum((shares * np.log(ratio)).sum(-1).mean(0) / np.log(base), 0)


def graded_change(earlier: Ints | Floats, later: Ints | Floats) -> Floats:
    """The Jensen-Shannon distance in base 2."""
    return np.sqrt(jensen_shannon(earlier, later))


def partition_change(labels: Ints, earlier: Bools, later: Bools) -> float:
    """The graded change of one partition. NaN if a period has no use with a sense."""
    before, after = (sense_frequencies(labels, side, labels.max(initial=0) + 1) for side in (earlier, later))
    return float(graded_change(before, after)) if before.any() and after.any() else np.nan


def change_thresholds(uses: int, fixed: Fixed = None) -> tuple[int, int]:
    """(k, n) for a period of that many uses: a sense is absent up to k uses and present from n."""
    return fixed or (min(max(round(0.01 * uses), 1), 3), min(max(round(0.1 * uses), 3), 5))


def gain_and_loss(
    earlier: Ints, later: Ints, earlier_uses: int, later_uses: int, fixed: Fixed = None
) -> tuple[Bools, Bools]:
    """Whether some sense appeared, and whether one vanished. The numbers of uses include noise."""
    (k1, n1), (k2, n2) = change_thresholds(earlier_uses, fixed), change_thresholds(later_uses, fixed)
    gain, loss = (earlier <= k1) & (later >= n2), (later <= k2) & (earlier >= n1)
    return np.asarray(gain.any(-1)), np.asarray(loss.any(-1))


def binary_margin(earlier: Ints, later: Ints, earlier_uses: int, later_uses: int, fixed: Fixed = None) -> int:
    """By how many uses the frequencies of one partition would have to differ to flip binary change."""
    (k1, n1), (k2, n2) = change_thresholds(earlier_uses, fixed), change_thresholds(later_uses, fixed)
    # One column per sense and direction: its room below "absent" and its room above "present".
    room = np.concatenate(([k1 - earlier, later - n2], [k2 - later, earlier - n1]), axis=1)
    changed = (room >= 0).all(0)
    if changed.any():
        return int((room[:, changed].min(0) + 1).sum())
    return int(np.maximum(-room, 0).sum(0).min())
