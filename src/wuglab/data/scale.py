"""The ordinal scale that annotators judge on."""

import math
import re
from dataclasses import dataclass

from wuglab.errors import InputError, require

MAX_POINTS = 101
# Finer scales are sliders, on which any value can be chosen.
MAX_STEPPED_POINTS = 11


@dataclass(frozen=True)
class Scale:
    """Whole numbers from `low` to `high`. Pairs at or above `threshold` count as related.

    `undecided` is the code for "cannot decide", or None where the scale has none. Arrays hold it as NaN.
    """

    low: int = 1
    high: int = 4
    threshold: float = 2.5
    undecided: float | None = 0

    def __post_init__(self) -> None:
        require(2 <= self.points <= MAX_POINTS, f"a scale has 2 to {MAX_POINTS} points")
        require(self.low < self.threshold <= self.high, "the threshold must lie inside the scale")
        require(
            self.undecided is None or not self.low <= self.undecided <= self.high,
            f'"cannot decide" ({self.undecided}) must lie outside the scale',
        )

    @classmethod
    def between(cls, low: int, high: int, threshold: float | None = None) -> "Scale":
        """With the threshold in the middle, and 0 for "cannot decide" unless it is a point of the scale."""
        middle = (low + high) / 2 if threshold is None else threshold
        return cls(low, high, middle, None if low <= 0 <= high else 0)

    @classmethod
    def parse(cls, scale: "Scale | str") -> "Scale":
        """From text such as `1-5`, or `1-5:3.5` with a threshold."""
        if isinstance(scale, Scale):
            return scale
        text = "".join(str(scale).split()).replace("\N{MINUS SIGN}", "-")
        match = re.fullmatch(r"(-?\d{1,9})(?:[-–]|\.\.)(-?\d{1,9})(?::(-?\d+(?:\.\d+)?))?", text)
        if not match:
            raise InputError(f"{scale!r} is no scale; write it like 1-5, or 1-5:3.5 with a threshold")
        return cls.between(int(match[1]), int(match[2]), float(match[3]) if match[3] else None)

    @property
    def points(self) -> int:
        return self.high - self.low + 1

    @property
    def is_slider(self) -> bool:
        return self.points > MAX_STEPPED_POINTS

    def read(self, judgment: object) -> float:
        """A judgment as arrays hold it. Half points pass, because medians produce them.

        A slider's values are rounded to half points.
        """
        try:
            value = float(judgment)  # type: ignore[arg-type]
        except (TypeError, ValueError):
            value = math.nan
        if value == self.undecided:
            return math.nan
        if self.is_slider and self.low <= value <= self.high:
            return round(2 * value) / 2
        if not (self.low <= value <= self.high and (2 * value).is_integer()):
            raise InputError(f"judgment {judgment!r} is not on the scale {self}")
        return value

    def __str__(self) -> str:
        undecided = "" if self.undecided is None else f" ({self.undecided:g} = cannot decide)"
        return f"{self.low}-{self.high}{undecided}"


DUREL = Scale()
