"""The outermost loop over words."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from typing import TypeVar

from wuglab.errors import require

Item = TypeVar("Item")
Result = TypeVar("Result")

Progress = Callable[[int, int], None]
"""Called with the number of finished tasks and the number of all tasks."""


def worker_count(jobs: int | None) -> int:
    """`None` means one worker per core."""
    require(jobs is None or jobs >= 1, "jobs must be at least 1")
    return jobs or cpu_count() or 1


def map_threads(
    task: Callable[[Item], Result], items: Sequence[Item], jobs: int | None, progress: Progress | None = None
) -> Iterator[Result]:
    """Results in the order of `items`. Threads suit work that is spent in kernels, and start at once."""
    with ThreadPoolExecutor(worker_count(jobs)) as pool:
        for done, result in enumerate(pool.map(task, items), 1):
            if progress:
                progress(done, len(items))
            yield result
