"""Running a grid."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from wuglab.parallel import Progress, worker_count
from wuglab.simulation.grids.grid import Grid, Task
from wuglab.simulation.grids.workers import Outcome, on_cluster, on_this_machine

if TYPE_CHECKING:
    from wuglab.simulation.grids.results import Results


def run_grid(
    grid: Grid,
    folder: str | Path | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> "Results":
    """Do all runs of a grid. The results depend on the grid alone.

    Parameters
    ----------
    grid
        What to compare.
    folder
        Each run is saved there as it ends, and runs that it already holds are not repeated.
    jobs
        The number of worker processes; by default one per core.
    scheduler
        The address of a Dask cluster to use instead.
    progress
        Called with the number of finished runs and the number of all.

    Examples
    --------
    >>> from wuglab.simulation import Grid, World
    >>> grid = Grid([World.binomial([12, 8])], ["random", "mrw"], ["components"], budget=50, repeats=3)
    >>> run_grid(grid, jobs=1)
    <Results: 6 runs, 0 failed>
    """
    from wuglab.simulation.grids.results import Results
    from wuglab.simulation.grids.saved import saved_runs

    worker_count(jobs)
    with nullcontext() if folder is None else saved_runs(Path(folder)) as saved:
        runs: list[Task] = []
        tasks, places = [], []
        outcomes: dict[int, Outcome] = {}
        for task in grid.tasks():
            missing = []
            for run in task.runs():
                if saved and (rows := saved.get(run)):
                    outcomes[len(runs)] = rows
                else:
                    missing.append(len(runs))
                runs.append(run)
            if missing:
                tasks.append(replace(task, clusterers=tuple(runs[place].clusterers[0] for place in missing)))
                places.append(missing)
        reused = len(outcomes)
        report = progress or (lambda done, total: None)
        report(reused, len(runs))
        for position, finished in on_cluster(tasks, scheduler) if scheduler else on_this_machine(tasks, jobs):
            for place, outcome in zip(places[position], finished):
                outcomes[place] = outcome
                if saved and not isinstance(outcome, str):
                    saved.put(runs[place], outcome)
            report(len(outcomes), len(runs))
    ordered = [outcomes[place] for place in range(len(runs))]
    return Results.of(
        [row for outcome in ordered if not isinstance(outcome, str) for row in outcome],
        [
            run.heading() | {"error": outcome}
            for run, outcome in zip(runs, ordered)
            if isinstance(outcome, str)
        ],
        reused,
    )
