"""The points of a scale as buttons and keys."""

import math
from typing import NamedTuple

from wuglab.data import Scale

UNDECIDED = "undecided"
_DUREL_LABELS = {1: "Unrelated", 2: "Distantly related", 3: "Closely related", 4: "Identical"}


class Choice(NamedTuple):
    value: str
    key: str
    label: str

    def __str__(self) -> str:
        if self.value == UNDECIDED:
            return self.label.lower()
        return f"{self.value} ({self.label.lower()})" if self.label else self.value


def is_durel(scale: Scale) -> bool:
    return (scale.low, scale.high) == (1, 4)


def choices(scale: Scale) -> list[Choice]:
    """The points from low to high, then "cannot decide", whose key is 0 unless a point has that digit."""
    labels = _DUREL_LABELS if is_durel(scale) else {scale.low: "Unrelated", scale.high: "Identical"}
    points = [
        Choice(str(point), str(point), labels.get(point, "")) for point in range(scale.low, scale.high + 1)
    ]
    key = "x" if any("0" in point.key for point in points) else "0"
    return [*points, Choice(UNDECIDED, key, "Cannot decide")]


def choice_of(judgment: float | None, scale: Scale) -> Choice:
    """None and NaN are "cannot decide". An imported half point has no label."""
    value = UNDECIDED if judgment is None or math.isnan(judgment) else f"{judgment:g}"
    return next((choice for choice in choices(scale) if choice.value == value), Choice(value, "", ""))
