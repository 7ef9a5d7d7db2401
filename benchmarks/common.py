"""What the benchmarks share: the real data, the baselines, a stopwatch, and how results are printed."""

import argparse
import time
from pathlib import Path

import numpy as np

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


REAL = ("dwug_en", "dwug_de", "nordiachange", "chiwug")


def real_words(name, options):
    import wuglab

    return list(wuglab.load(SHARED / "data" / name).values())[:: 4 if options.quick else 1]


def mean_and_error(values):
    """The mean with its standard error."""
    values = np.asarray(values, float)
    return f"{np.nanmean(values):.3f} ± {np.nanstd(values, ddof=1) / np.sqrt(len(values)):.3f}"


def run_parts(description, parts, on_request=(), **defaults):
    """The command line of a script with several parts, each a function of the options."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--parts", default=",".join(part.__name__ for part in parts))
    for name, default in defaults.items():
        parser.add_argument(f"--{name}", default=default, type=str if default is None else type(default))
    options, named = parser.parse_args(), {part.__name__: part for part in (*parts, *on_request)}
    for name in options.parts.split(","):
        named[name](options)
