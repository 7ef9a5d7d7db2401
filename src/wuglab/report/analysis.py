"""The report of `analyze`."""

from os import PathLike
from pathlib import Path

from wuglab.analysis import Analysis
from wuglab.formats.output import Output


def save_analysis(analysis: Analysis, folder: str | PathLike[str], figures: str | None = None) -> Path:
    output = Output(folder, "analyze")
    analysis.add_tables(output)
    output.commit()
    return output.folder / "report.html"
