"""How many judgments a study needs, found by simulating it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from wuglab.arrays import Floats
from wuglab.clustering import Clusterer
from wuglab.clustering.bayes import Bayes
from wuglab.data import Dataset
from wuglab.data.display import counted
from wuglab.errors import InputError, require
from wuglab.parallel import Progress
from wuglab.seeds import stream
from wuglab.simulation.annotators import Annotators
from wuglab.simulation.bundled import bundled_worlds
from wuglab.simulation.fitted import fitted_worlds, judged_words
from wuglab.simulation.grids.grid import Grid
from wuglab.simulation.grids.results import Results, judgments_to
from wuglab.simulation.grids.runner import run_grid
from wuglab.simulation.worlds import MAX_USES, World

STRATEGIES: dict[str, tuple[str, str | Clusterer]] = {
    "adaptive + bayes": ("adaptive", Bayes(chains=2, steps=10, retries=0)),
    "mrw + correlation": ("mrw", "correlation"),
    "random + correlation": ("random", "correlation"),
}
JUDGMENTS_PER_USE = 16
"""How far the simulated studies go by default."""
RESAMPLES = 500


@dataclass(frozen=True, eq=False, repr=False)
class Plan:
    """`table` has a row per strategy and number of judgments per pair, cheapest first.

    `judgments` per word bring the mean ARI to `target`, and `low` to `high` is the 90% interval of that
    figure. Single words reach the target between `easy_word` and `hard_word` (10th and 90th percentile).
    `total` and the costs are for all `words`. An empty cell means more than `budget`.
    """

    table: pd.DataFrame
    results: Results
    target: float
    words: int
    budget: int
    source: str

    def summary(self) -> str:
        best = self.table.iloc[0]
        if pd.isna(best.judgments):
            return (
                f"No strategy reaches a mean ARI of {self.target:g} within {self.budget:,} judgments "
                f"per word. The best is {self.table.final_ari.max():.2f}. "
                "Lower the target or raise the budget."
            )
        high = f"over {self.budget:,}" if pd.isna(best.high) else f"{best.high:,}"
        price = "" if pd.isna(best.cost) else f", which cost {best.cost:,.2f}"
        return (
            f"A mean ARI of {self.target:g} takes about {best.judgments:,} judgments per word "
            f"({best.low:,} to {high}) with {best.strategy} and {best.per_pair} per pair. "
            f"In all, for {counted(self.words, 'word')}: {best.total:,} judgments{price}."
        )

    def __repr__(self) -> str:
        return f"<Plan: {self.summary()}>"


def plan(
    pilot: Dataset | None = None,
    target: float = 0.9,
    *,
    words: int | None = None,
    uses: int | None = None,
    price: float | None = None,
    per_pair: Sequence[int] = (1, 2),
    annotators: str | Annotators = "personal",
    budget: int | None = None,
    runs: int = 24,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Plan:
    """Plan a study of `words` words with `uses` uses each, at `price` per judgment.

    Each strategy is simulated about `runs` times, on words like the pilot's or else like DWUG's.
    """
    require(0 < target < 1, "the target ARI lies between 0 and 1")
    require(price is None or 0 <= price < np.inf, "a price cannot be negative")
    require(words is None or words >= 1, "a study has at least 1 word")
    require(uses is None or 5 <= uses <= MAX_USES, f"a word has 5 to {MAX_USES} uses")
    require(runs >= 2, "a plan needs at least 2 runs")
    require(budget is None or budget >= 10, "the budget must be at least 10")
    worlds = _worlds(pilot, uses, runs, seed, jobs)
    size = max(int(world.sizes.sum()) for world in worlds)
    budget = budget or JUDGMENTS_PER_USE * size
    grid = Grid(
        worlds,
        annotators=[annotators],
        judgments_per_pair=list(per_pair),
        repeats=-(-runs // len(worlds)),
        checkpoints=np.geomspace(min(size, budget) / 4, budget, 14).round().astype(int).tolist(),
        round_size=max(size // 4, 10),
        seed=seed,
    )
    tables = []
    for number, (name, (sampler, clusterer)) in enumerate(STRATEGIES.items()):
        part = replace(grid, samplers=[sampler], clusterers=[clusterer])
        results = run_grid(part, jobs=jobs, progress=progress if number == 0 else None)  # the rest is quick
        if len(results.failures):
            raise InputError(f"a simulated study failed: {results.failures.error[0]}")
        tables.append(results.table.assign(strategy=name, clusterer=name.split()[-1]))
    table, words = pd.concat(tables, ignore_index=True), words or (len(pilot) if pilot else 1)
    source = f"the pilot {pilot.name}" if pilot else "DWUG DE and EN (Schlechtweg et al. 2021)"
    return Plan(
        _needs(table, target, words, price, seed),
        Results(table, pd.DataFrame()),
        target,
        words,
        budget,
        source,
    )


def _worlds(pilot: Dataset | None, uses: int | None, most: int, seed: int, jobs: int | None) -> list[World]:
    """At most `most` worlds that span the range from one sense to many, each at the study's size."""
    if pilot is None:
        worlds = [_resized(world, uses) if uses else world for world in bundled_worlds()]
    else:
        fitted = zip(fitted_worlds(pilot, seed=seed, jobs=jobs), judged_words(pilot))
        worlds = [_resized(world, uses or len(word.ids)) for world, word in fitted]
    worlds.sort(key=lambda world: world.senses)
    count = min(most, len(worlds))
    return [worlds[int((place + 0.5) * len(worlds) / count)] for place in range(count)]


def _resized(world: World, uses: int) -> World:
    bounds = np.rint(world.sizes.cumsum() * uses / world.sizes.sum()).astype(np.int64)
    return replace(world, sizes=np.diff(bounds, prepend=0).reshape(world.sizes.shape))


def _needs(runs: pd.DataFrame, target: float, words: int, price: float | None, seed: int) -> pd.DataFrame:
    rows = []
    for (strategy, per_pair), part in runs.groupby(["strategy", "annotators"], sort=False):
        curves = part.pivot(index=["world", "repeat"], columns="checkpoint", values="ari")
        points, scores = curves.columns.to_numpy(float), curves.to_numpy()
        resampled = scores[stream(seed, "plan").integers(len(scores), size=(RESAMPLES, len(scores)))].mean(1)
        rows.append(
            {
                "strategy": strategy,
                "per_pair": per_pair,
                "judgments": judgments_to(target, points, scores.mean(0)),
            }
            | dict(zip(("low", "high"), _spread(target, points, resampled, 0.05)))
            | dict(zip(("easy_word", "hard_word"), _spread(target, points, scores, 0.1)))
            | {"final_ari": round(scores[:, -1].mean(), 3)}
        )
    table = pd.DataFrame(rows).sort_values(
        ["judgments", "final_ari"], ascending=[True, False], ignore_index=True
    )
    counts = ["judgments", "low", "high", "easy_word", "hard_word"]
    table[counts] = np.ceil(table[counts]).astype("Int64")
    table["total"] = table.judgments * words
    for cost, count in (("cost", "judgments"), ("cost_low", "low"), ("cost_high", "high")):
        table[cost] = (table[count].astype(float) * words * (np.nan if price is None else price)).round(2)
    return table


def _spread(target: float, points: Floats, curves: Floats, tail: float) -> Floats:
    """Quantiles of where the curves reach the target. Those that never do sort last, as NaN."""
    ends = np.sort([judgments_to(target, points, curve) for curve in curves])
    return ends[np.rint(np.array([tail, 1 - tail]) * (len(ends) - 1)).astype(int)]
