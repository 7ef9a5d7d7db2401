"""The thesis's coarse arm with one judgment per pair: its cost, its conclusions, and the reference curves.

python benchmarks/thesis.py [--quick] [--repeats N] [--jobs N] [--reference FILE] [--save FILE]
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path
from statistics import mean

import numpy as np
import pandas as pd
from common import SHARED, show, timed
from joblib import Parallel, delayed
from thesis_reference import beside_reference

from wuglab.reproduce.thesis import COARSE_REPEATS, thesis_grid
from wuglab.reproduce.thesis_claims import conclusions
from wuglab.simulation import coarse_worlds, simulate_study

REFERENCE = SHARED / "reference/thesis-curves.tsv"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="three worlds, once each")
    parser.add_argument("--repeats", type=int, default=COARSE_REPEATS)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--reference", type=Path, default=REFERENCE)
    parser.add_argument("--save", type=Path, help="write the rows of all runs to this file")
    options = parser.parse_args()

    worlds = coarse_worlds()
    grid = thesis_grid(worlds[2::10]) if options.quick else thesis_grid(worlds, repeats=options.repeats)
    for task in replace(grid, worlds=worlds[13:14], repeats=1, checkpoints=[100]).tasks():
        task.simulate()  # compiles the kernels
    single = mean(timed(simulate_study, world, "mrw", "correlation")[1] for world in worlds)

    tasks, seconds, rows = list(grid.tasks()), Counter(), []
    finished = Parallel(options.jobs, return_as="generator")(delayed(timed)(task.simulate) for task in tasks)
    for task, (runs, spent) in zip(tasks, finished, strict=True):
        names = task.heading()
        seconds[names["sampler"], names["clusterer"] if len(runs) == 1 else "all six"] += spent
        rows += [row for run in runs for row in run]
    table = pd.DataFrame(rows).assign(arm="coarse-1")
    if options.save:
        table.to_csv(options.save, sep="\t", index=False)

    share = len(grid.worlds) * grid.repeats / (len(worlds) * COARSE_REPEATS)
    whole = "The whole arm" + ("" if share == 1 else f", scaled up from {share:.1%} of its runs")
    costs = [
        ("One `mrw` + `correlation` run to 5,000 judgments, without Gambette", single),
        (whole, seconds.total() / share),
        *(
            (f"of it `{sampler}`, {clusterer}", spent / share)
            for (sampler, clusterer), spent in seconds.items()
        ),
    ]
    show("Cost", pd.DataFrame(costs, columns=["work", "CPU seconds"]))
    show("Conclusions", conclusions(table))
    if options.reference.exists() and not options.quick:
        both = beside_reference(table, options.reference)
        both = both.assign(gap=both.ari_seen - both.reference_ari)
        summary = both.groupby("clusterer", sort=False).agg(
            cells=("gap", "size"),
            mean_ari_gap=("gap", "mean"),
            ari_over_3_se=("z_ari", lambda z: (z > 3).sum()),
            ari_under_3_se=("z_ari", lambda z: (z < -3).sum()),
            uses_beyond_3_se=("z_uses", lambda z: (z.abs() > 3).sum()),
        )
        show("Beside the thesis's code", summary.reset_index())
        show(
            "The cells beyond three standard errors",
            both[np.maximum(both.z_ari.abs(), both.z_uses.abs()) > 3],
        )


if __name__ == "__main__":
    main()
