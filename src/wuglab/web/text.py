"""Uses, scales and guidelines as the pages show them. Everything here stays plain text."""

import re
import unicodedata
from collections import Counter
from importlib.resources import files
from itertools import groupby, pairwise
from typing import NamedTuple

from wuglab.data import Scale, Use

UNDECIDED = "undecided"
_DUREL_LABELS = {1: "Unrelated", 2: "Distantly related", 3: "Closely related", 4: "Identical"}


class Choice(NamedTuple):
    value: str
    key: str
    label: str


def pieces(use: Use) -> list[tuple[str, str]]:
    """The context as (kind, text), where kind is target, sentence or outer. Spans count code points."""
    size = len(use.context)
    target = use.target or (0, 0)
    sentence = use.sentence if use.sentence and use.sentence[0] < use.sentence[1] else (0, size)
    cuts = sorted({min(max(cut, 0), size) for cut in (0, size, *target, *sentence)})

    def kind(start: int) -> str:
        if target[0] <= start < target[1]:
            return "target"
        return "sentence" if sentence[0] <= start < sentence[1] else "outer"

    return [(kind(start), use.context[start:end]) for start, end in pairwise(cuts)]


def direction(text: str) -> str:
    """By most letters. A browser goes by the first, which fails when Arabic opens with a Latin name."""
    if text.isascii():
        return "ltr"
    classes = Counter(map(unicodedata.bidirectional, text))
    return "rtl" if classes["R"] + classes["AL"] > classes["L"] else "ltr"


def choices(scale: Scale) -> list[Choice]:
    """The points from low to high, then "cannot decide". A point of two digits has no key."""
    is_durel = (scale.low, scale.high) == (1, 4)
    labels = _DUREL_LABELS if is_durel else {scale.low: "Unrelated", scale.high: "Identical"}
    points = [
        Choice(str(point), str(point), labels.get(point, "")) for point in range(scale.low, scale.high + 1)
    ]
    return [*points, Choice(UNDECIDED, "x" if scale.low <= 0 <= scale.high else "0", "Cannot decide")]


def default_guidelines(scale: Scale) -> str:
    text = files("wuglab.web").joinpath("guidelines.txt").read_text("utf-8")
    if (scale.low, scale.high) == (1, 4):
        return text
    points = f"Answer from {scale.low} (unrelated meanings) to {scale.high} (the same meaning).\n\n"
    return re.sub(r"(?s)(?<=# The scale\n\n).*?(?=# )", points, text, count=1)


def blocks(guidelines: str) -> list[tuple[str, list[str]]]:
    """Plain text as (kind, lines): `# ` starts a heading, `- ` a list item, and a blank line a paragraph."""

    def kind(line: str) -> str:
        return {"# ": "heading", "- ": "list"}.get(line[:2], "paragraph" if line else "")

    lines = (line.strip() for line in guidelines.splitlines())
    return [
        (name, [line if name == "paragraph" else line[2:] for line in group])
        for name, group in groupby(lines, kind)
        if name
    ]
