"""Adaptive sampling beside the thesis's best models, and how well the posterior knows its own quality.

python benchmarks/adaptive.py [--quick] [--seed N] [--repeats N] [--parts coarse,fitted,...]
"""

import argparse
import time

import numpy as np
import pandas as pd
from common import SHARED, THESIS_CLUSTERERS, THESIS_SAMPLERS, show
from joblib import Parallel, delayed

import wuglab
from wuglab.sampling.adaptive import Adaptive
from wuglab.simulation import (
    Grid,
    Machine,
    ReplayWorld,
    SimulatedStudy,
    World,
    bundled_worlds,
    coarse_worlds,
    run_grid,
)
from wuglab.simulation.grids.results import judgments_to
from wuglab.stopping.confidence import Confidence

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


def replay(options):
    for name, points, goals in [
        ("nordiachange", [10, 20, 30, 40, 50, 60, 80, 100, 130, 160], (60, 100)),
        ("dwug_en", [100, 200, 300, 400, 500, 600, 700, 800], (500, 800)),
    ]:
        worlds = [ReplayWorld.of(word) for word in wuglab.load(SHARED / "data" / name).values()]
        table = contest(options, worlds, points, points, repeats=2 if name == "nordiachange" else 1)
        for score, against in [("ari", "both"), ("ari_correlation", "correlation"), ("ari_bayes", "bayes")]:
            targets = [best_thesis_ari(table, goal, score) for goal in goals]
            show(f"Replay of {name}, scored against {against}", needed(table, targets, score))


def stop_at_confidence(world, annotators, seed, limit):
    run = SimulatedStudy(world, "adaptive", "bayes", annotators=annotators, seed=seed)
    while not (stopped := run.study.verdict(Confidence()).stop):
        if run.study.spent >= limit:
            break
        run.advance(run.study.spent + 10)
    return {"stopped": stopped, "judgments": run.study.spent, "ari": run.scores()["ari"]}


def stopping(options):
    rows = []
    for name, worlds, annotators in [
        ("coarse", coarse_worlds(), "thesis"),
        ("blurred", coarse_worlds(p=0.85), "thesis"),
        ("fitted", bundled_worlds()[::2], "thesis"),
        ("fitted", bundled_worlds()[1::2], "personal"),
    ]:
        tasks = (
            delayed(stop_at_confidence)(world, annotators, options.seed, 1200)
            for world in worlds[:: 5 if options.quick else 1]
        )
        runs = pd.DataFrame(Parallel(options.jobs or -1)(tasks))
        stopped = runs[runs.stopped]
        rows.append(
            {
                "worlds": name,
                "annotators": annotators,
                "runs": len(runs),
                "stopped by 1,200": len(stopped),
                "median judgments": stopped.judgments.median(),
                "true ARI at least 0.9": (stopped.ari >= 0.9).mean(),
            }
        )
    show("Stopping at 0.9", pd.DataFrame(rows))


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
    parts = {part.__name__: part for part in (speed, coarse, fitted, replay, stopping, machine)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--repeats", type=int, default=5, help="of each coarse world")
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--parts", default=",".join(parts))
    arguments = parser.parse_args()
    SimulatedStudy(coarse_worlds()[7], "adaptive").advance(30)  # compiles the kernels
    for name in arguments.parts.split(","):
        parts[name](arguments)
