"""What is wrong with a data set: raised at once when loading, collected when validating."""

import logging
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from wuglab.errors import InputError

LISTED_PER_FILE = 1000
NOTES = 8

Severity = Literal["error", "warning"]


class Problem(NamedTuple):
    """An error stops `load`; a warning does not."""

    severity: Severity
    message: str
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return str(InputError(f"{self.severity}: {self.message}", self.file, self.line))


class Problems:
    """With `thorough`, errors are collected like warnings, and the reader skips what they concern."""

    def __init__(self, thorough: bool = False):
        self.thorough = thorough
        self._listed: list[Problem] = []
        self._counts: Counter[tuple[Severity, str]] = Counter()

    def error(self, message: str, file: str, line: int | None = None) -> None:
        if not self.thorough:
            raise InputError(message, file, line)
        self._add(Problem("error", message, file, line))

    def warn(self, message: str, file: str, line: int | None = None) -> None:
        self._add(Problem("warning", message, file, line))

    @contextmanager
    def caught(self) -> Iterator[None]:
        """For an error that ends the reading of one table or word, but not of the others."""
        try:
            yield
        except InputError as error:
            if not self.thorough:
                raise
            self.error(error.message, str(error.file), error.line)

    def listed(self) -> list[Problem]:
        """By file and line."""
        unlisted = [
            Problem(severity, f"{count - LISTED_PER_FILE:,} more {severity}s are not listed", file)
            for (severity, file), count in self._counts.items()
            if count > LISTED_PER_FILE
        ]
        return sorted(self._listed, key=lambda problem: (problem.file, problem.line or 0)) + unlisted

    def notes(self) -> list[str]:
        """The warnings in a few lines: the first place of each."""
        alike: dict[str, list[Problem]] = {}
        for problem in self.listed():
            alike.setdefault(problem.message, []).append(problem)
        notes = [
            f"{first}{' (also elsewhere; `wuglab validate` lists the places)' if others else ''}"
            for first, *others in alike.values()
        ]
        return notes if len(notes) <= NOTES else [*notes[:NOTES], "`wuglab validate` lists more warnings"]

    def log(self) -> None:
        for note in self.notes():
            logging.getLogger("wuglab").warning(note)

    def _add(self, problem: Problem) -> None:
        key = problem.severity, problem.file
        self._counts[key] += 1
        if self._counts[key] <= LISTED_PER_FILE:
            self._listed.append(problem)
