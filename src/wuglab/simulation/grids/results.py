"""The rows of a grid, and what they say about strategies."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from wuglab.arrays import Floats
from wuglab.simulation.run import Row

CONDITION = ["annotator_model", "annotators", "machine"]
STRATEGY = ["sampler", "clusterer"]
RUN = ["world", *CONDITION, *STRATEGY, "repeat"]


@dataclass(frozen=True, eq=False, repr=False)
class Results:
    """`table` has a row per run and checkpoint, `failures` one per failed run. `reused` runs were on disk."""

    table: pd.DataFrame
    failures: pd.DataFrame
    reused: int = 0

    @classmethod
    def of(cls, rows: Sequence[Row], failures: Sequence[Row] = (), reused: int = 0) -> "Results":
        return cls(pd.DataFrame(rows), pd.DataFrame(failures), reused)

    @property
    def runs(self) -> int:
        """The number of runs that finished."""
        return len(self.table.drop_duplicates(RUN))

    def curves(self, score: str = "ari", by: Sequence[str] = (*CONDITION, *STRATEGY)) -> pd.DataFrame:
        """The mean score at each checkpoint, with its 95% confidence interval from `low` to `high`.

        The interval treats each repeat of each world as one independent draw, however many strategies `by`
        pools on it.
        """
        keys = [*by, "checkpoint"]
        draws = self.table.groupby([*keys, "world", "repeat"], sort=False)[score].mean()
        curves = draws.groupby(keys, sort=False).agg(mean="mean", se="sem", runs="count").reset_index()
        margin = curves.se * stdtrit(np.maximum(curves.runs - 1, 1), 0.975)
        return curves.assign(low=curves["mean"] - margin, high=curves["mean"] + margin)

    def ranking(self, score: str = "ari", targets: Sequence[float] = (0.8, 0.9, 0.95)) -> pd.DataFrame:
        """In each condition, the strategies by their mean score over the whole budget, best first.

        `final` is the score at the last checkpoint. `to_0.9` is the number of judgments at which the mean
        curve reaches 0.9 for good, interpolated between checkpoints.
        """
        rows = []
        for names, curve in self.curves(score).groupby([*CONDITION, *STRATEGY], sort=False):
            spent, mean = curve.checkpoint.to_numpy(float), curve["mean"].to_numpy()
            overall = np.trapezoid(mean, spent) / np.ptp(spent) if len(spent) > 1 else mean[0]
            rows.append(
                dict(zip([*CONDITION, *STRATEGY], names))
                | {f"mean_{score}": overall, f"final_{score}": mean[-1]}
                | {f"to_{target:g}": judgments_to(target, spent, mean) for target in targets}
            )
        ranking = pd.DataFrame(rows).round({f"to_{target:g}": 0 for target in targets})
        ranking = ranking.astype({f"to_{target:g}": "Int64" for target in targets})
        order = [True] * len(CONDITION) + [False]
        return ranking.sort_values([*CONDITION, f"mean_{score}"], ascending=order, ignore_index=True)

    def stops(self) -> pd.DataFrame:
        """For each run and stopping rule, the first checkpoint at which it would stop, or else the last."""
        ends = []
        last = self.table.checkpoint == self.table.checkpoint.max()
        for column in self.table.filter(regex="_stop$"):
            rule, stopped = column.removesuffix("_stop"), self.table[column].eq(True)
            rows = self.table.assign(rule=rule, stopped=stopped, statistic=self.table[rule])
            ends.append(rows[stopped | last].drop_duplicates(RUN))
        columns = [*RUN, "rule", "stopped", "statistic", "judgments", "ari", "ari_seen"]
        return pd.concat(ends, ignore_index=True)[columns] if ends else pd.DataFrame(columns=columns)

    def __repr__(self) -> str:
        return f"<Results: {self.runs} runs, {len(self.failures)} failed>"


def judgments_to(target: float, judgments: Floats, scores: Floats) -> float:
    """Where a curve reaches the target for good, interpolated linearly. NaN if it ends below."""
    below = np.flatnonzero(~(scores >= target))
    if not len(below):
        return float(judgments[0])
    if below[-1] == len(scores) - 1:
        return np.nan
    crossing = slice(below[-1], below[-1] + 2)
    return float(np.interp(target, scores[crossing], judgments[crossing]))
