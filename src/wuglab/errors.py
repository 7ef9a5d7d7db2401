"""The error that tells users what is wrong with their input."""

from collections.abc import Iterable
from os import PathLike


class InputError(ValueError):
    """Input that wuglab cannot use. Commands print it as one message, without a traceback."""

    def __init__(self, message: str, file: str | PathLike[str] | None = None, line: int | None = None):
        super().__init__(message, file, line)
        self.message, self.file, self.line = message, file, line

    def __str__(self) -> str:
        if self.file is None:
            return self.message
        place = f"{self.file}, line {self.line}" if self.line else f"{self.file}"
        return f"{place}: {self.message}"


def unknown(kind: str, name: object, choices: Iterable[str]) -> InputError:
    """The error for a name that is none of the valid choices."""
    return InputError(f"unknown {kind} {name!r}; choose from {', '.join(choices)}")


def require(condition: bool, message: str) -> None:
    """Refuse a setting that is out of range."""
    if not condition:
        raise InputError(message)
