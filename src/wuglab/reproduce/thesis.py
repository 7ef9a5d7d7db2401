"""The experiments of Kotchourko (2021), with judgments counted as they are spent."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from wuglab.data import Dataset
from wuglab.errors import require, unknown
from wuglab.parallel import Progress
from wuglab.simulation import (
    CHECKPOINTS,
    Grid,
    World,
    bundled_worlds,
    coarse_worlds,
    fitted_worlds,
    partitioned,
    run_grid,
)
from wuglab.simulation.grids.results import Results
from wuglab.simulation.realism import COLUMNS, annotator_realism, realism

SAMPLERS = ("random", "walk", "pagerank", "mrw", "merw", "dwug", "dwug-rs")
CLUSTERERS = ("correlation", "correlation-nosplit", "components", "whispers", "louvain", "wsbm")
STOPPING = ("bootstrap-jsd", "gambette")
ARMS = {
    "coarse-1": ("coarse", 1),
    "coarse-5": ("coarse", 5),
    "fitted-1": ("fitted", 1),
    "fitted-5": ("fitted", 5),
}
COARSE_REPEATS = 10
QUICK_FITTED = 3

# The thesis's tables 5 and 6 in the order of `COLUMNS`. It has no measure of how zeros spread.
PUBLISHED = {
    ("observed", "DWUG (German)"): (5.7, 4.5, 0.84, 0.09, 0.01, 0.040, None, 0.20, 0.19, 0.08, 0.74),
    ("observed", "DWUG (English)"): (8.2, 5.0, 0.92, 0.05, 0.02, 0.039, None, 0.26, 0.22, 0.08, 0.78),
    ("observed", "DiscoWUG"): (4.8, 4.0, 0.77, 0.12, 0.02, 0.058, None, 0.20, 0.00, 0.00, 0.68),
    ("coarse", "DWUG"): (3.6, 2.0, 0.77, 0.14, 0.00, 0.032, None, 0.17, 0.16, 0.00, 0.94),
    ("coarse", "DiscoWUG"): (12.6, 11.0, 0.81, 0.02, 0.01, 0.033, None, 0.11, 0.00, -0.01, 0.68),
    ("fitted", "DWUG (German)"): (2.8, 2.0, 0.76, 0.15, 0.00, 0.031, None, 0.21, 0.16, 0.00, 0.73),
    ("fitted", "DWUG (English)"): (2.8, 2.0, 0.84, 0.09, 0.00, 0.035, None, 0.22, 0.16, 0.03, 0.68),
    ("fitted", "DiscoWUG"): (3.8, 3.0, 0.80, 0.12, 0.02, 0.032, None, 0.15, 0.00, -0.03, 0.51),
}


@dataclass(frozen=True, eq=False)
class Thesis:
    """`results` has the extra column `arm`. `annotators` is there when real judgments were given."""

    results: Results
    realism: pd.DataFrame
    annotators: pd.DataFrame | None


def thesis_grid(worlds: Sequence[World], per_pair: int = 1, repeats: int = 1, seed: int = 0) -> Grid:
    """One arm: seven samplers by six clusterers, with both stopping statistics at 15 checkpoints."""
    return Grid(
        worlds,
        SAMPLERS,
        CLUSTERERS,
        STOPPING,
        judgments_per_pair=[per_pair],
        repeats=repeats,
        checkpoints=CHECKPOINTS,
        seed=seed,
    )


def reproduce_thesis(
    data: Dataset | None = None,
    folder: str | Path | None = None,
    *,
    quick: bool = False,
    arms: Sequence[str] = tuple(ARMS),
    repeats: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Thesis:
    """The fitted arms use worlds fitted to `data`, or else the bundled ones.

    As in the thesis, coarse worlds run ten times and fitted ones once, unless `repeats` sets both. `quick`
    runs five coarse worlds and three fitted ones, once each. Runs are saved in `folder`, as by `run_grid`.
    """
    require(bool(arms), "arms must not be empty")
    for arm in set(arms) - ARMS.keys():
        raise unknown("arm", arm, ARMS)
    worlds = {
        "coarse": coarse_worlds(),
        "fitted": bundled_worlds() if data is None else fitted_worlds(data, seed=seed, jobs=jobs),
    }
    times = (
        {"coarse": 1 if quick else COARSE_REPEATS, "fitted": 1}
        if repeats is None
        else dict.fromkeys(worlds, repeats)
    )
    simulated = _few(worlds) if quick else worlds
    grids = {
        arm: thesis_grid(simulated[kind], per_pair, times[kind], seed)
        for arm, (kind, per_pair) in ARMS.items()
        if arm in arms
    }
    total = sum(len(grid.worlds) * grid.repeats for grid in grids.values()) * len(SAMPLERS) * len(CLUSTERERS)
    parts: dict[str, Results] = {}
    for arm, grid in grids.items():
        before = sum(part.runs + len(part.failures) for part in parts.values())

        def report(done: int, _: int, before: int = before) -> None:
            if progress:
                progress(before + done, total)

        parts[arm] = run_grid(grid, folder, jobs=jobs, scheduler=scheduler, progress=report)
    results = Results(
        pd.concat([part.table.assign(arm=arm) for arm, part in parts.items()], ignore_index=True),
        pd.concat([part.failures.assign(arm=arm) for arm, part in parts.items()], ignore_index=True),
        sum(part.reused for part in parts.values()),
    )
    compared = None if data is None else annotator_realism(partitioned(data, "correlation", seed, jobs), seed)
    return Thesis(results, _realism_table(worlds, times, compared, seed), compared)


def _few(worlds: dict[str, list[World]]) -> dict[str, list[World]]:
    """One coarse world for each number of senses and each shape, and fitted ones evenly by that number."""
    fitted = sorted(worlds["fitted"], key=lambda world: world.senses)
    step = -(-len(fitted) // QUICK_FITTED)
    return {
        "coarse": [worlds["coarse"][place] for place in (0, 9, 13, 17, 21)],
        "fitted": fitted[step // 2 :: step],
    }


def _realism_table(
    worlds: dict[str, list[World]], repeats: dict[str, int], compared: pd.DataFrame | None, seed: int
) -> pd.DataFrame:
    names = ["graphs", "design", "annotator_model", "source"]
    published = [
        (graphs, design, "" if graphs == "observed" else "thesis", "published", *values)
        for (graphs, design), values in PUBLISHED.items()
    ]
    tables = [pd.DataFrame(published, columns=[*names, *COLUMNS]).astype(dict.fromkeys(COLUMNS, float))]
    if compared is not None:
        tables.append(
            compared[:1].assign(graphs="observed", design="your data", annotator_model="", source="wuglab")
        )
    tables += [
        realism(worlds[kind], repeats[kind], seed).assign(graphs=kind, source="wuglab") for kind in worlds
    ]
    table = pd.concat(tables, ignore_index=True)
    place = table.graphs.map({"observed": 0, "coarse": 1, "fitted": 2}) * 2 + (table.design == "DiscoWUG")
    return table.loc[place.sort_values(kind="stable").index].reset_index(drop=True)
