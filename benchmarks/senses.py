"""The sense model `bayes` beside `correlation`: truth, calibration, robustness and speed.

python benchmarks/senses.py [--quick] [--seed N] [--parts budgets,intervals,careless,speed]
"""

import resource
import time
from dataclasses import replace

import numpy as np
import pandas as pd
from common import run_parts, show

import wuglab
from wuglab.measures.partitions import adjusted_rand
from wuglab.simulation import (
    Grid,
    SimulatedStudy,
    ThesisAnnotators,
    World,
    bundled_worlds,
    coarse_worlds,
    run_grid,
)

METHODS = ["bayes", "correlation"]


def simulated(options, worlds, samplers, checkpoints, **settings):
    worlds = worlds[:: 4 if options.quick else 1]
    settings = {"clusterers": METHODS, "repeats": 1} | settings
    grid = Grid(worlds, samplers, checkpoints=checkpoints, seed=options.seed, **settings)
    return run_grid(grid, jobs=options.jobs).table


def budgets(options):
    points = [100, 200, 500, 1000, 3000]
    coarse = simulated(options, coarse_worlds(), ["random", "mrw"], points).assign(worlds="coarse")
    fitted = simulated(options, bundled_worlds()[::2], ["random", "mrw"], points).assign(worlds="fitted")
    table = pd.concat([coarse, fitted])
    curves = table.pivot_table("ari", ["worlds", "sampler", "clusterer"], "checkpoint")
    show("Mean ARI by judgments", curves.reset_index())
    whole = table[table.senses == 1].assign(whole=lambda rows: rows.senses_found == 1)
    shares = whole.pivot_table("whole", ["worlds", "clusterer"], "checkpoint")
    show("Share of one-sense worlds left whole", shares.reset_index())


def with_periods(world, rng):
    """Each sense leans to one of two periods by a random amount."""
    sizes = world.sizes.sum(1)
    earlier = rng.binomial(sizes, rng.beta(1, 1, len(sizes)) if len(sizes) > 1 else 0.5)
    return replace(world, sizes=np.column_stack((earlier, sizes - earlier)), groupings=("1", "2"))


def intervals(options):
    rng = np.random.default_rng(options.seed)
    kinds = {
        "blurred": coarse_worlds(senses=(3, 7, 10, 20), p=0.85),
        "fitted": bundled_worlds(),
    }
    tables = [
        simulated(
            options,
            [with_periods(world, rng) for world in worlds],
            ["mrw"],
            [200, 400, 800],
            clusterers=["bayes"],
        ).assign(worlds=kind)
        for kind, worlds in kinds.items()
    ]
    table = pd.concat(tables).dropna(subset="true_change")
    table["covered"] = table.true_change.between(table.change_low - 1e-9, table.change_high + 1e-9)
    table["width"] = table.change_high - table.change_low
    summary = {"runs": ("covered", "size"), "covered": ("covered", "mean"), "width": ("width", "mean")}
    rows = (
        pd.concat([table, table.assign(worlds="all", checkpoint=0)])
        .groupby(["worlds", "checkpoint"])
        .agg(**summary)
    )
    show("90% intervals for graded change (checkpoint 0: all)", rows.reset_index())


def careless(options):
    panels = [ThesisAnnotators(people=4), ThesisAnnotators(people=4, careless=0.25)]
    table = simulated(options, coarse_worlds(), ["mrw"], [300, 500, 1000], annotators=panels, repeats=2)
    means = table.pivot_table("ari", ["checkpoint", "clusterer"], "annotator_model", sort=False)
    means.columns = ["careful", "one random of four"]
    show("A random annotator", means.assign(cost=means.careful - means["one random of four"]).reset_index())


def speed(options):
    rows = []
    wuglab.cluster(SimulatedStudy(coarse_worlds()[7]).advance(50))
    for uses, judgments in [(200, 1000), (200, 4000), (5000, 100_000)][: 2 if options.quick else 3]:
        sizes = [uses * share // 100 for share in (55, 25, 10, 5, 3, 2)]
        run = SimulatedStudy(World.binomial(sizes, 0.85), "random", round_size=1000, seed=options.seed)
        word, start = run.advance(judgments), time.perf_counter()
        senses = wuglab.cluster(word)
        rows.append(
            {
                "uses": uses,
                "judgments": judgments,
                "seconds": time.perf_counter() - start,
                "peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
                "ARI": adjusted_rand(run.truths["truth"], np.maximum(senses.assignment, 0)),
            }
        )
    show("Time for one word", pd.DataFrame(rows))


if __name__ == "__main__":
    run_parts(__doc__, [speed, budgets, intervals, careless])
