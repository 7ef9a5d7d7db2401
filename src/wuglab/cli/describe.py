"""`wuglab describe`."""

from pathlib import Path

from wuglab.cli.analyze import MethodOptions
from wuglab.cli.common import Data, Figures, Jobs, Out, Reading, Seed, progress_bar, read_data


def command(
    data: Data,
    *,
    out: Out = Path("description"),
    finding: MethodOptions | None = None,
    reading: Reading = None,
    figures: Figures = None,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Describe the senses and judgments of a data set, in tables and figures."""
    from wuglab.analysis import describe
    from wuglab.report.description import save_description, summary_table
    from wuglab.report.figures import check_format

    keywords = (finding or MethodOptions()).keywords("correlation")
    check_format(figures)
    dataset = read_data(data, reading)
    with progress_bar("Finding senses") as progress:
        result = describe(dataset, seed=seed, jobs=jobs, progress=progress, **keywords)
    report = save_description(result, out, figures)
    for label, value in summary_table([result]).dropna().itertuples(index=False):
        print(f"{round(value, 3):>9g}  {label}")
    print(f"Open {report}")
