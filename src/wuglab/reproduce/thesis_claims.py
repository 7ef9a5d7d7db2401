"""The conclusions of Kotchourko (2021), as comparisons that a table of results decides."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from wuglab.simulation.grids.results import RUN

ALIKE = 0.05
GAMBETTE_THRESHOLD = 0.9
SCORES = {"ari_seen": "seen uses", "ari": "all uses"}


class Claim(NamedTuple):
    """Between `low` and `high` judgments, the runs `one` score higher than `other`, or else `alike`.

    Both are conditions for `DataFrame.query`.
    """

    section: str
    text: str
    low: int
    high: int
    one: str
    other: str
    alike: bool = False


def _runs(arm: str = "coarse-1", **columns: str) -> str:
    return " and ".join([f"arm == {arm!r}", *(f"{key} in {names.split()}" for key, names in columns.items())])


def _samplers(text: str, low: int, high: int, one: str, other: str, alike: bool = False) -> Claim:
    return Claim("7.2.1", text, low, high, _runs(sampler=one), _runs(sampler=other), alike)


def _clusterers(text: str, low: int, high: int, one: str, other: str, alike: bool = False) -> Claim:
    return Claim("7.2.2", text, low, high, _runs(clusterer=one), _runs(clusterer=other), alike)


def _favourites(section: str, arm: str, judgments: int) -> Claim:
    text = f"`mrw` and `dwug(-rs)` lead with `correlation` or `wsbm` in {arm.split('-')[0]} worlds"
    sides = (_runs(arm, sampler=names, clusterer="correlation wsbm") for names in ("mrw dwug dwug-rs", BLIND))
    return Claim(section, text, judgments, judgments, next(sides), next(sides))


def _five(text: str, low: int, high: int, clusterer: str) -> Claim:
    return Claim("7.2.5", text, low, high, _runs("coarse-5", clusterer=clusterer), _runs(clusterer=clusterer))


BLIND = "random walk pagerank merw"
NEVER_DRY = f"{BLIND} mrw dwug-rs"
CLAIMS = (
    _samplers("`walk` beats `random`", 10, 100, "walk", "random"),
    _samplers("`walk` beats `pagerank`", 10, 100, "walk", "pagerank"),
    _samplers("`pagerank` beats `random`", 10, 100, "pagerank", "random"),
    _samplers("`mrw` beats `walk`", 10, 100, "mrw", "walk"),
    _samplers("`merw` is like `walk`", 10, 500, "merw", "walk", alike=True),
    _samplers("`dwug` beats `random` and the plain walks", 10, 100, "dwug", BLIND),
    _samplers("`dwug-rs` beats `dwug`", 1000, 5000, "dwug-rs", "dwug"),
    _samplers("Later on, `mrw` and `dwug-rs` are like the rest", 500, 5000, "mrw dwug-rs", BLIND, alike=True),
    _clusterers(
        "`louvain` is worse than the rest", 10, 5000, "correlation components whispers wsbm", "louvain"
    ),
    _clusterers("`correlation` beats `whispers` on sparse graphs", 10, 300, "correlation", "whispers"),
    Claim(
        "7.2.2",
        "`whispers` is like `correlation` on dense ones",
        2000,
        5000,
        _runs(clusterer="whispers", sampler=NEVER_DRY),
        _runs(clusterer="correlation", sampler=NEVER_DRY),
        alike=True,
    ),
    _clusterers("`components` is like `correlation` at first", 10, 500, "components", "correlation", True),
    _clusterers("`correlation` beats `components` later", 1000, 5000, "correlation", "components"),
    _clusterers("`wsbm` is like `correlation`", 300, 5000, "wsbm", "correlation", True),
    _favourites("7.2.4", "coarse-1", 50),
    _favourites("7.2.4", "coarse-1", 300),
    _five("Five judgments per pair help `components`", 2000, 5000, "components"),
    _five("Five judgments per pair help `correlation`", 2000, 5000, "correlation"),
    Claim("7.2.5", "One judgment per pair learns sooner than five", 100, 1000, _runs(), _runs("coarse-5")),
    Claim("7.3", "Coarse worlds are easier than fitted ones", 50, 500, _runs(), _runs("fitted-1")),
    _favourites("7.3", "fitted-1", 50),
    _favourites("7.3", "fitted-1", 500),
    Claim(
        "7.3",
        "`wsbm` beats `correlation` in fitted worlds",
        50,
        500,
        _runs("fitted-1", clusterer="wsbm"),
        _runs("fitted-1", clusterer="correlation"),
    ),
)


def conclusions(table: pd.DataFrame) -> pd.DataFrame:
    """Each claim that the table's arms can test, with both sides' mean ARI and a verdict under each score.

    A lead holds when its 95% interval lies above 0, and a likeness when it lies within 0.05 of 0.
    """
    rows = []
    for claim in CLAIMS:
        window = table[table.checkpoint.between(claim.low, claim.high)]
        one, other = (
            window.query(side).groupby(["world", "repeat"])[list(SCORES)].mean()
            for side in (claim.one, claim.other)
        )
        if len(one) and len(other):
            judgments = f"{claim.low}" if claim.low == claim.high else f"{claim.low}-{claim.high}"
            row = {"section": claim.section, "conclusion": claim.text, "judgments": judgments}
            for score, name in SCORES.items():
                verdict = _verdict(one[score], other[score], claim.alike)
                row[name] = f"{verdict} ({one[score].mean():.2f}, {other[score].mean():.2f})"
            rows.append(row)
    return pd.DataFrame(rows)


def stopping_quality(table: pd.DataFrame, clusterer: str = "correlation") -> pd.DataFrame:
    """For each checkpoint, the mean scores and stopping statistics, and how they correlate over the runs."""
    return pd.DataFrame(_stopping_rows(table[table.clusterer == clusterer]))


def gambette_stops(table: pd.DataFrame, earliest: int = 100) -> pd.DataFrame:
    """Each run at its first checkpoint from `earliest` on where Gambette is above 0.9, or at its last."""
    late = table[table.checkpoint >= earliest]
    return late[
        (late.gambette > GAMBETTE_THRESHOLD) | (late.checkpoint == late.checkpoint.max())
    ].drop_duplicates(RUN)


def _stopping_rows(table: pd.DataFrame) -> Iterator[dict[str, Any]]:
    for checkpoint, runs in table.groupby("checkpoint"):
        correlations = runs[["gambette", "bootstrap-jsd", "ari", "ijsd"]].corr()
        yield {
            "judgments": checkpoint,
            **runs[["ari", "ari_seen", "gambette"]].mean(),
            "gambette with ari": correlations.loc["gambette", "ari"],
            "ijsd": runs.ijsd.mean(),
            "1 - bootstrap": 1 - runs["bootstrap-jsd"].mean(),
            "1 - bootstrap with ijsd": -correlations.loc["bootstrap-jsd", "ijsd"],
        }


def _verdict(one: pd.Series, other: pd.Series, alike: bool) -> str:
    """Runs on the same worlds are compared in pairs."""
    error = (one - other).sem() if one.index.equals(other.index) else np.hypot(one.sem(), other.sem())
    margin = error * stdtrit(max(min(len(one), len(other)) - 1, 1), 0.975)
    gap = one.mean() - other.mean()
    lead = ALIKE - abs(gap) if alike else gap
    return "holds" if lead > margin else "fails" if lead < -margin else "open"
