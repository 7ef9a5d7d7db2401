"""`wuglab evaluate`."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from wuglab.cli.common import Data, Jobs, Out, Reading, Seed, read_data
from wuglab.errors import require


def _systems(text: str) -> Parameter:
    return Parameter(help=f"{text} Give it twice to compare two systems.", negative=())


def command(
    data: Data,
    *,
    out: Out = Path("evaluation"),
    pairs: Annotated[
        list[Path] | None, _systems("Scores for pairs: identifier1, identifier2, score.")
    ] = None,
    clusters: Annotated[list[Path] | None, _systems("A folder of partitions: identifier, cluster.")] = None,
    change: Annotated[list[Path] | None, _systems("Scores for words: lemma, score.")] = None,
    reference: Annotated[
        Literal["release", "gold", "wuglab"] | None,
        Parameter(help="Whose senses count as right. Default: the first of these that the data have."),
    ] = None,
    reading: Reading = None,
    seed: Seed = 0,
    jobs: Jobs = None,
) -> None:
    """Score a model's pairs, clusters or change scores against a data set."""
    from wuglab.analysis import evaluate

    require(bool(pairs or clusters or change), "give something to score: --pairs, --clusters or --change")
    result = evaluate(
        read_data(data, reading),
        pairs=pairs,
        clusters=clusters,
        change=change,
        release=data,
        reference=reference,
        seed=seed,
        jobs=jobs,
    )
    result.save(out)
    print(f"{result.summary()}\nThe tables are in {out}")
