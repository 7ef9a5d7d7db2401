"""`wuglab validate`."""

import sys

from wuglab.cli.common import Data, ScaleText, Words, names


def command(data: Data, *, words: Words = None, scale: ScaleText = None) -> None:
    """List every problem in a data set, with file and line. Exits with 1 if there is an error."""
    from wuglab.formats import validate

    result = validate(data, names(words), scale)
    print(*result.problems, result.summary(), sep="\n")
    if not result.ok:
        sys.exit(1)
