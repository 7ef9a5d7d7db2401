"""Rows of evidence about one word, column by column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from wuglab.arrays import Bools, Floats, Ints
from wuglab.data.display import counted

NO_ROUND = -1


@dataclass(frozen=True, eq=False, repr=False)
class Judgments:
    """Every judgment, repeats included.

    `first` and `second` index the word's uses, and `annotator` indexes `annotators`, which is sorted.
    `value` is NaN for "cannot decide". `extra` holds further text columns, such as `comment`.
    """

    first: Ints
    second: Ints
    annotator: Ints
    value: Floats
    round: Ints
    annotators: tuple[str, ...]
    extra: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @classmethod
    def from_columns(
        cls,
        first: Sequence[int] | Ints = (),
        second: Sequence[int] | Ints = (),
        annotator: Sequence[str] = (),
        value: Sequence[float] | Floats = (),
        round: Sequence[int] | Ints | None = None,
        extra: Mapping[str, Sequence[str]] | None = None,
    ) -> "Judgments":
        """From checked columns, with annotators by name."""
        names = tuple(sorted(set(annotator)))
        number = {name: position for position, name in enumerate(names)}
        return cls(
            np.asarray(first, np.int64),
            np.asarray(second, np.int64),
            np.fromiter(map(number.__getitem__, annotator), np.int64, len(annotator)),
            np.asarray(value, np.float64),
            np.full(len(value), NO_ROUND) if round is None else np.asarray(round, np.int64),
            names,
            extra or {},
        )

    def select(self, rows: Bools | Ints) -> "Judgments":
        """Only these rows."""
        kept = np.arange(len(self))[rows]
        return Judgments.from_columns(
            self.first[kept],
            self.second[kept],
            [self.annotators[number] for number in self.annotator[kept]],
            self.value[kept],
            self.round[kept],
            {name: [column[row] for row in kept] for name, column in self.extra.items()},
        )

    def __len__(self) -> int:
        return len(self.value)

    def __repr__(self) -> str:
        return f"<{counted(len(self), 'judgment')} by {counted(len(self.annotators), 'annotator')}>"


@dataclass(frozen=True, eq=False, repr=False)
class MachineScores:
    """A model's relatedness scores for pairs of uses, on any scale."""

    first: Ints
    second: Ints
    score: Floats

    def __repr__(self) -> str:
        return f"<{counted(len(self.score), 'machine score')}>"
