"""Adaptive sampling in simulated worlds beside the thesis's best models, and its own idea of its quality.

python benchmarks/adaptive.py [--quick] [--seed N] [--repeats N] [--parts coarse,fitted,...]
"""

import time

import numpy as np
import pandas as pd
from common import THESIS_CLUSTERERS, THESIS_SAMPLERS, run_parts, show

from wuglab.sampling.adaptive import Adaptive
from wuglab.simulation import (
    Grid,
    Machine,
    SimulatedStudy,
    World,
    bundled_worlds,
    coarse_worlds,
    run_grid,
)
from wuglab.simulation.grids.results import judgments_to

OURS = "adaptive + bayes"


def run(options, worlds, samplers, clusterers, checkpoints, **settings):
    worlds = worlds[:: 5 if options.quick else 1]
    grid = Grid(
        worlds, samplers, clusterers, checkpoints=checkpoints, seed=options.seed, **{"repeats": 1} | settings
    )
    results = run_grid(grid, jobs=options.jobs)
    assert results.failures.empty, results.failures.error[0]
    return results.table.assign(model=lambda rows: rows.sampler + " + " + rows.clusterer)


def contest(options, worlds, ours, theirs, **settings):
    """The thesis's models, ours, and each half of ours with the thesis's other half."""
    return pd.concat(
        [
            run(options, worlds, THESIS_SAMPLERS, THESIS_CLUSTERERS, theirs, **settings),
            run(options, worlds, ["adaptive"], ["bayes", "correlation"], ours, **settings),
            run(options, worlds, ["mrw"], ["bayes"], theirs[1::2], **settings),
        ]
    )


def needed(table, targets, score="ari"):
    """By model, the judgments at which its mean curve reaches each target."""
    rows = {}
    for model, runs in table.groupby("model", sort=False):
        curve = runs.groupby("checkpoint")[score].mean()
        rows[model] = {
            f"to {target:.3g}": judgments_to(target, curve.index, curve.to_numpy()) for target in targets
        }
        rows[model] = {name: np.round(value) for name, value in rows[model].items()}
        rows[model] |= {"last checkpoint": curve.index[-1], "ARI there": curve.iloc[-1]}
    return pd.DataFrame.from_dict(rows, "index").reset_index(names="model")


def best_thesis_ari(table, judgments, score="ari"):
    rows = table[table.sampler.isin(THESIS_SAMPLERS) & table.clusterer.isin(THESIS_CLUSTERERS)]
    return rows[rows.checkpoint == judgments].groupby("model")[score].mean().max()


def calibration(title, table):
    ours = table[table.model == OURS]
    error, at_200 = ours.expected_ari - ours.ari, ours[ours.checkpoint == 200]
    row = {
        "mean error": error.mean(),
        "mean absolute error": error.abs().mean(),
        "correlation at 200": at_200.expected_ari.corr(at_200.ari),
    }
    show(f"Expected against true ARI: {title}", pd.DataFrame([row]))


def coarse(options):
    sharp, blurred = (coarse_worlds(senses=(3, 7, 10, 20), p=p) for p in (0.99, 0.85))
    theirs = [200, 250, 300, 350, 400, 450, 500, 600, 700, 800, 1000, 1500]
    table = contest(options, sharp, [100, 150, 175, 200, 250, 310], theirs, repeats=options.repeats)
    large = run(
        options, sharp, ["adaptive"], ["bayes"], [200, 250, 300, 400], repeats=options.repeats, round_size=100
    )
    show(
        "Coarse worlds",
        needed(pd.concat([table, large.assign(model=OURS + ", rounds of 100")]), [0.95, 0.99]),
    )
    calibration("coarse", table)
    table = contest(options, blurred, [200, 250, 310, 360, 420], theirs, repeats=options.repeats)
    show("Blurred worlds", needed(table, [0.9, 0.95]))
    calibration("blurred", table)


def fitted(options):
    for annotators in ("thesis", "personal"):
        theirs = [300, 500, 600, 750, 900, 1000]
        table = contest(options, bundled_worlds(), [200, 300, 400, 500], theirs, annotators=[annotators])
        show(f"Fitted worlds, {annotators} annotators", needed(table, [best_thesis_ari(table, 1000)]))
        calibration(f"fitted, {annotators}", table)


def machine(options):
    machines = [None, Machine(0.6), Machine(0), Machine(misleading=True)]
    for name, worlds, points, targets, repeats in [
        ("coarse", coarse_worlds(senses=(3, 7, 10, 20)), [80, 120, 160, 200], [0.8, 0.9, 0.95], 2),
        (
            "fitted",
            [w for w in bundled_worlds() if w.senses > 1][::2],
            [100, 200, 300, 450],
            [0.6, 0.7, 0.75],
            1,
        ),
    ]:
        table = run(options, worlds, ["adaptive"], ["bayes"], points, machines=machines, repeats=repeats)
        show(f"Machine scores, {name} worlds", needed(table.assign(model=table.machine), targets))


def speed(options):
    rows = []
    SimulatedStudy(coarse_worlds()[7], "adaptive").advance(30)  # compiles the kernels
    for uses, judgments in [(200, 300), (200, 1000), (5000, 10_000), (5000, 100_000)][
        : 2 if options.quick else 4
    ]:
        world = World.binomial([uses * share // 100 for share in (55, 25, 10, 5, 3, 2)], 0.85)
        study = SimulatedStudy(world, "mrw", round_size=100, seed=options.seed)
        study.advance(judgments)
        study.study.sampler = Adaptive()
        seconds = []
        for _ in range(12):
            start = time.perf_counter()
            pairs = study.study.ask_indexes(10)
            seconds.append(time.perf_counter() - start)
            first, second = pairs.T
            same = study.truths["truth"][first] == study.truths["truth"][second]
            study.study.tell_indexes(
                first.tolist(), second.tolist(), (1.0 + 3 * same).tolist(), ["a"] * len(pairs)
            )
        rows.append(
            {
                "uses": uses,
                "judgments": judgments,
                "first ms": 1000 * seconds[0],
                "later ms": 1000 * np.median(seconds[1:]),
            }
        )
    show("Choosing 10 pairs", pd.DataFrame(rows))


if __name__ == "__main__":
    run_parts(__doc__, [speed, coarse, fitted, machine], repeats=5)
