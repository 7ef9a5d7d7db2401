"""`wuglab describe`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wuglab.cli.analyze import METHODS, Clusters
from wuglab.cli.common import Data, Figures, Jobs, Out, Reading, Seed, progress_bar, read_data
from wuglab.errors import require


def command(
    data: Data,
    *,
    out: Out = Path("description"),
    method: Annotated[
        str | None, Parameter(help=f"How to find senses: {METHODS}. Default: correlation.")
    ] = None,
    clusters: Clusters = None,
    reading: Reading = None,
    figures: Figures = None,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Describe the senses and judgments of a data set, in tables and figures."""
    from wuglab.analysis import describe
    from wuglab.report.description import save_description, summary_table
    from wuglab.report.figures import check_format

    require(method is None or clusters is None, "give either --method or --clusters")
    check_format(figures)
    dataset = read_data(data, reading)
    with progress_bar("Finding senses") as progress:
        result = describe(
            dataset, method or "correlation", clusters=clusters, seed=seed, jobs=jobs, progress=progress
        )
    report = save_description(result, out, figures)
    for label, value in summary_table([result]).dropna().itertuples(index=False):
        print(f"{round(value, 3):>9g}  {label}")
    print(f"Open {report}")
