"""Which period a text belongs to."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from wuglab.data import Use
from wuglab.data.periods import year_of
from wuglab.errors import InputError, require
from wuglab.formats.text import clean, shown

LATEST_YEAR = 2200  # beyond it, a number is rather a spreadsheet's count of days
_SPAN = re.compile(r"(\d{4})\s*[-–]\s*(\d{4})")
_YEARS = re.compile(r"(\d{1,4})(?:\s*[-–]\s*(\d{1,4}))?")


class Binning:
    """`periods` holds the corpus's own names or ranges of years. `years` is a width for equal periods."""

    def __init__(self, periods: Sequence[str] | None, years: int | None):
        require(periods is None or years is None, "give either --periods or --years, not both")
        require(years is None or years >= 1, "--years must be at least 1")
        self.periods, self.years = periods and [clean(str(name)) for name in periods], years
        matches = filter(None, map(_YEARS.fullmatch, self.periods or ()))
        self._ranges = sorted((int(match[1]), int(match[2] or match[1]), match[0]) for match in matches)
        for first, last, name in self._ranges:
            require(first <= last, f"the period {name} ends before it begins")
        for one, other in pairwise(self._ranges):
            require(one[1] < other[0], f"the periods {one[2]} and {other[2]} overlap")

    def period(self, name: str, date: str) -> str | None:
        """For a text that the corpus files under `name`, which may be empty. None leaves it out."""
        if (span := _SPAN.fullmatch(date)) and (self.years or self._ranges):
            first, last = (self._period(name, year) for year in span.groups())
            require(first == last, f"is dated {date}, which does not lie within one period")
        return self._period(name, date)

    def _period(self, name: str, date: str) -> str | None:
        if self.years:
            first = _year(date) // self.years * self.years
            return f"{first}-{first + self.years - 1}" if self.years > 1 else str(first)
        if not self.periods:
            return name or str(_year(date))
        if name in self.periods:
            return name
        if not self._ranges or (name and not date):
            return None
        year = _year(date)
        return next((label for first, last, label in self._ranges if first <= year <= last), None)


@lru_cache(4096)
def _year(date: str) -> int:
    if not date:
        raise InputError("has no date or period; give one in a column, or a year in the name of the file")
    year = year_of(Use("", extra={"date": date}))
    if year is None or year > LATEST_YEAR:
        raise InputError(f"cannot tell the year of {shown(date)}; write it like 1850 or 1850-03-02")
    return year
