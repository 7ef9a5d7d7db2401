"""What the benchmarks share: where the real data lie, a stopwatch, and how results are printed."""

import time
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"


def timed(function, *arguments, **settings):
    """The result, and the CPU seconds that it took."""
    began = time.process_time()
    return function(*arguments, **settings), time.process_time() - began


def show(title, table):
    """A DataFrame as a Markdown table."""
    print(f"\n## {title}\n")
    for cells in (
        table.columns,
        ["---"] * table.shape[1],
        *table.round(3).astype(object).fillna("-").to_numpy(),
    ):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
