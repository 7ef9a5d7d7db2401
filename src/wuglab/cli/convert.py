"""`wuglab convert`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from wuglab.cli.common import Out, Reading, Sources, read_data
from wuglab.errors import InputError

Layout = Annotated[
    Literal["release", "durel", "phitag", "graphml"],
    Parameter(name=("--to", "--format"), help="The layout to write."),
]
Anonymize = Annotated[bool, Parameter(help="Replace annotators' names by numbers.", negative=())]


def command(
    data: Sources,
    *,
    out: Out = Path("converted"),
    to: Layout = "release",
    anonymize: Anonymize = False,
    reading: Reading = None,
) -> None:
    """Write a data set as a release, as files to upload to DURel or PhiTag, or as GraphML."""
    from wuglab.formats import save
    from wuglab.formats.output import MANIFEST

    dataset = read_data(data, reading)
    # The input may stem from an earlier conversion into that folder, which this one would replace.
    target = out.resolve()
    for source in map(Path.resolve, data):
        if source == target or (source.is_relative_to(target) and (target / MANIFEST).exists()):
            raise InputError("holds the data to convert; choose another --out", out)
    save(dataset, out, to, anonymize, replace=True)
    print(f"Wrote {dataset.summary()} to {out}")
