"""How weights become counts, and the distributions that a pair of blocks can give them."""

from dataclasses import dataclass

import numpy as np

from wuglab.arrays import Floats, Ints
from wuglab.data import Scale
from wuglab.errors import unknown

PAPER_FAMILIES = ("binomial", "poisson", "geometric")
FAMILIES = (*PAPER_FAMILIES, "signed-geometric", "categorical")
CODINGS = {"scale": 1, "doubled": 2}


def check_model(family: str | None, coding: str) -> None:
    if family is not None and family not in FAMILIES:
        raise unknown("family", family, FAMILIES)
    if coding not in CODINGS:
        raise unknown("coding", coding, CODINGS)


@dataclass(frozen=True)
class Coding:
    """Weights as the numbers 0..`top`: one step per point of the scale, or two (`doubled`)."""

    name: str
    scale: Scale

    @property
    def top(self) -> int:
        return CODINGS[self.name] * (self.scale.points - 1)

    def halves(self, weights: Floats) -> Ints:
        """Twice the coded weights, which keeps a median between two points a whole number."""
        return CODINGS[self.name] * np.rint(2 * (weights - self.scale.low)).astype(np.int64)

    def shares(self, weights: Floats) -> Floats:
        """One row per weight over 0..`top`. A weight between two numbers counts half for each."""
        return half_shares(self.top)[self.halves(weights)]

    def on_scale(self, distributions: Floats) -> Floats:
        """Distributions over 0..`top` as distributions over the points of the scale."""
        return distributions @ half_shares(self.scale.points - 1) if self.name == "doubled" else distributions


def half_shares(top: int) -> Floats:
    """Row `h` spreads the value `h / 2` over the nearest of the numbers 0..`top`."""
    return np.maximum(1 - np.abs(np.arange(2 * top + 1)[:, None] / 2 - np.arange(top + 1)), 0)


def cell_counts(blocks: int, one: Ints, other: Ints, shares: Floats) -> Floats:
    """The rows of `shares` summed per pair of blocks, as a symmetric blocks x blocks x values array."""
    cells = one * blocks + other
    sums = np.stack([np.bincount(cells, column, blocks**2) for column in shares.T], -1, dtype=float)
    directed = sums.reshape(blocks, blocks, shares.shape[1])
    return directed + directed.swapaxes(0, 1) * ~np.eye(blocks, dtype=bool)[..., None]


def fitted_curves(family: str, counts: Floats) -> Floats:
    """The family's distribution for each histogram on the last axis of `counts`.

    Half an observation at each end keeps every value possible. What an unbounded family puts beyond the
    end of the scale goes to that end.
    """
    top = counts.shape[-1] - 1
    if family == "categorical":
        return (counts + 0.5) / (counts + 0.5).sum(-1, keepdims=True)
    values = np.arange(top + 1)
    factorials = np.cumprod(np.maximum(values, 1.0))
    mean = ((counts @ values + top / 2) / (counts.sum(-1) + 1))[..., None]
    if family == "binomial":
        ways = factorials[top] / factorials / factorials[::-1]
        return ways * (mean / top) ** values * (1 - mean / top) ** (top - values)
    mirrored = (mean > top / 2) & (family == "signed-geometric")
    mean = np.where(mirrored, top - mean, mean)
    if family == "poisson":
        curves = np.exp(-mean) * mean**values / factorials
    else:
        curves = mean**values / (1 + mean) ** (values + 1)
    curves[..., top] = np.maximum(1 - curves[..., :top].sum(-1), curves[..., top])
    return np.where(mirrored, curves[..., ::-1], curves)
