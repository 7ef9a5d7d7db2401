"""What the report and the figures call periods and senses."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence

from wuglab.clustering import Senses
from wuglab.data import Word
from wuglab.data.periods import year_of

MAX_LABEL = 40


def period_names(words: Iterable[Word]) -> dict[str, str]:
    """Each period with the years of its uses, unless its label has a year."""
    dated = {
        (use.grouping, use.extra.get("date")): use for word in words for use in word.uses if use.grouping
    }
    years: dict[str, set[int | None]] = defaultdict(set)
    for use in dated.values():
        years[use.grouping].add(year_of(use))
    return {label: _with_years(label, sorted(filter(None, found))) for label, found in years.items()}


def _with_years(label: str, years: list[int]) -> str:
    if not years or re.search(r"\d{3}", label):
        return label
    ends = (f"{-year} BC" if year < 0 else str(year) for year in dict.fromkeys((years[0], years[-1])))
    return f"{label} ({'–'.join(ends)})"


def sense_label(senses: Senses, sense: int, keywords: Sequence[str]) -> str:
    """Its name, or else its number with a few keywords, short enough for a legend."""
    label = senses.names.get(sense) or ": ".join(filter(None, (f"sense {sense}", ", ".join(keywords[:3]))))
    return label if len(label) <= MAX_LABEL else label[: MAX_LABEL - 1] + "…"
