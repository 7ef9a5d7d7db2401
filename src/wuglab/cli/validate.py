"""`wuglab validate`."""

import sys

from wuglab.cli.common import Reading, Sources, load_options


def command(data: Sources, *, reading: Reading = None) -> None:
    """List every problem in a data set, with file and line. Exits with 1 if there is an error."""
    from wuglab.formats import validate

    result = validate(data, **load_options(reading))
    print(*result.problems, *filter(None, (result.dataset.describe_periods(), result.summary())), sep="\n")
    if not result.ok:
        sys.exit(1)
