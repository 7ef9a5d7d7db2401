"""Options and helpers that several commands share."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

if TYPE_CHECKING:
    from wuglab.data import Dataset
    from wuglab.parallel import Progress

Data = Annotated[Path, Parameter(help="A release, word or DURel/PhiTag folder, a zip, or a judgments table.")]
Out = Annotated[Path, Parameter(help="Folder for the results.")]
Seed = Annotated[int, Parameter(help="The same seed gives the same results.")]
Jobs = Annotated[int | None, Parameter(help="Number of workers. Default: one per core.")]
Words = Annotated[str | None, Parameter(help="Only these words, separated by commas.")]
ScaleText = Annotated[str | None, Parameter(help="Another scale than 1-4, such as 1-5 or 0-1.")]
Figures = Annotated[str | None, Parameter(help="Also save each figure as svg, pdf or png.")]


def names(text: str | None) -> list[str] | None:
    """A comma-separated option as a list."""
    return None if text is None else [name.strip() for name in text.split(",") if name.strip()]


def read_data(data: Path, words: str | None = None, scale: str | None = None) -> "Dataset":
    from wuglab.formats import load

    dataset = load(data, words=names(words), scale=scale)
    for note in dataset.notes:
        logging.getLogger("wuglab").warning(note)
    return dataset


@contextmanager
def progress_bar(description: str) -> Iterator["Progress"]:
    """A bar on standard error."""
    from rich import progress
    from rich.console import Console

    with progress.Progress(console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(description, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
