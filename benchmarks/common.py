"""What the benchmarks share: the real data, the baselines, a stopwatch, and how results are printed."""

import time
from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"
# The models that lead the thesis's grid (see benchmarks/thesis.py).
THESIS_SAMPLERS = ["random", "mrw", "dwug", "dwug-rs"]
THESIS_CLUSTERERS = ["correlation", "correlation-nosplit"]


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
