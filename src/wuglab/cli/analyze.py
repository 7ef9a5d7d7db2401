"""`wuglab analyze`."""

import logging
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wuglab.cli.common import Data, Figures, Jobs, Out, Reading, Seed, progress_bar, read_data
from wuglab.errors import require

Clusters = Annotated[Path | None, Parameter(help="A folder of partitions to use instead of finding senses.")]
METHODS = "bayes, correlation, exact, wsbm, correlation-nosplit, components, whispers or louvain"


def command(
    data: Data,
    *,
    out: Out = Path("analysis"),
    method: Annotated[str | None, Parameter(help=f"How to find senses: {METHODS}. Default: bayes.")] = None,
    clusters: Clusters = None,
    gold: Annotated[
        Path | None, Parameter(help="Known senses to score against: lemma, identifier, sense.")
    ] = None,
    machine_scores: Annotated[Path | None, Parameter(help="A model's scores for pairs, for bayes.")] = None,
    all_groupings: Annotated[
        bool, Parameter(help="Compare each two groupings, however many there are.", negative=())
    ] = False,
    reading: Reading = None,
    figures: Figures = None,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Find senses, change scores and agreement, and write tables and a report."""
    from wuglab import formats
    from wuglab.analysis import analyze
    from wuglab.clustering import DEFAULT_CLUSTERER
    from wuglab.report.analysis import save_analysis
    from wuglab.report.figures import check_format

    require(method is None or clusters is None, "give either --method or --clusters")
    unread = machine_scores is not None and (clusters is not None or method not in (None, "bayes"))
    require(not unread, "only the method bayes reads --machine-scores")
    check_format(figures)
    dataset = read_data(data, reading)
    if gold is not None:
        dataset = formats.with_gold(dataset, gold)
    if machine_scores is not None:
        dataset = formats.with_machine_scores(dataset, machine_scores)
    with progress_bar("Finding senses") as progress:
        result = analyze(
            dataset,
            method or DEFAULT_CLUSTERER,
            clusters=clusters,
            seed=seed,
            jobs=jobs,
            all_groupings=all_groupings,
            progress=progress,
        )
    report = save_analysis(result, out, figures)
    for note in result.notes:
        logging.getLogger("wuglab").warning(note)
    print(f"{result.summary()}\nOpen {report}")
