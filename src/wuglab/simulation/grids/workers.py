"""Doing tasks in this process, in local worker processes or on a Dask cluster."""

from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor

from wuglab.errors import InputError
from wuglab.parallel import worker_count
from wuglab.simulation.grids.grid import Task
from wuglab.simulation.run import Row

Outcome = list[Row] | str
"""A run's rows, or why it failed."""

Finished = Iterator[tuple[int, list[Outcome]]]
"""Each task's position and outcomes, in the order in which the tasks end."""

DIED = "the worker process died"


def perform(position: int, task: Task) -> tuple[int, list[Outcome]]:
    try:
        return position, list(task.simulate())
    except Exception as error:
        if len(task.clusterers) == 1:
            return position, [f"{type(error).__name__}: {error}"]
    # One clusterer's failure must not take the others with it.
    return position, [perform(position, run)[1][0] for run in task.runs()]


def on_this_machine(tasks: Sequence[Task], jobs: int | None) -> Finished:
    workers = worker_count(jobs)
    if workers == 1:
        yield from map(perform, range(len(tasks)), tasks)
        return
    waiting = dict(enumerate(tasks))
    while waiting:
        try:
            for position, outcomes in _in_processes(list(waiting.items()), workers):
                del waiting[position]
                yield position, outcomes
        except BrokenExecutor:
            # A crash ends the whole pool. The runs that were under way go one by one, to find its cause.
            for position in list(waiting)[: 2 * workers]:
                yield position, [_alone(run, workers) for run in waiting.pop(position).runs()]


def on_cluster(tasks: Sequence[Task], scheduler: str) -> Finished:
    """The scheduler hands the tasks of a lost worker to the others."""
    try:
        from distributed import Client, KilledWorker, as_completed
    except ImportError:
        raise InputError("a scheduler needs Dask: pip install 'wuglab[dask]'") from None

    try:
        client = Client(scheduler, set_as_default=False, timeout=10)
    except ValueError as error:
        raise InputError(f"{scheduler!r} is no address of a scheduler: {error}") from None
    with client:
        # In a closure, Dask does not take the dataclass apart in search of its own objects.
        futures = {
            client.submit(lambda work=work: perform(*work), pure=False): work[0] for work in enumerate(tasks)
        }
        for future in as_completed(futures, loop=client.loop):
            position = futures.pop(future)
            try:
                yield future.result()
            except KilledWorker:
                yield position, [DIED] * len(tasks[position].clusterers)


def _in_processes(tasks: Sequence[tuple[int, Task]], workers: int) -> Finished:
    from joblib import Parallel, delayed

    pool = Parallel(workers, return_as="generator_unordered", batch_size=1, max_nbytes=None)
    return pool(delayed(perform)(*task) for task in tasks)


def _alone(run: Task, workers: int) -> Outcome:
    try:
        ((_, (outcome,)),) = _in_processes([(0, run)], workers)
    except BrokenExecutor:
        return DIED
    return outcome
