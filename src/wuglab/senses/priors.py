"""The word-level priors of the sense model, each on a grid so that it can be Gibbs-sampled exactly."""

from itertools import product

import numpy as np
from scipy.special import gammaln

from wuglab.arrays import Bools, Floats, Ints

LEVEL = np.array([-7, -6, -5, *np.arange(-9, 10) / 2, 5.5, 6.5])
"""Finest where votes tell levels apart best. On a coarser grid, cutting a sense in two improves the fit."""
WIDTH = np.gradient(LEVEL)
SENSE_GAP = 3
"""Two senses are at least this much less related to each other than senses usually are inside."""
HIGHEST_BETWEEN = 0
"""Between senses, at most half of the votes are expected to reach the scale's threshold."""
LOWEST_INSIDE = 1
IMPOSSIBLE = -1e7


def _bell(values: Floats, centre: float, spread: float) -> Floats:
    return np.exp(-(((values - centre) / spread) ** 2) / 2)


def _shares(weights: Floats) -> Floats:
    return weights / weights.sum(-1, keepdims=True)


def _level_priors() -> tuple[Floats, Floats]:
    """Each option is a usual level inside senses, a usual level between them, and how far cells stray."""
    options, weights = [], []
    for inside, between, spread in product(
        np.arange(1.5, 6.6, 0.7), np.arange(-6.3, 0.1, 0.7).round(1), (0.4, 1.0, 2.0)
    ):
        ceiling = min(inside - SENSE_GAP, HIGHEST_BETWEEN)
        if between <= ceiling:
            permitted = WIDTH * np.less_equal(LEVEL, ceiling)
            apart = _shares(_bell(LEVEL, between, spread) * permitted)
            apart += 0.04 * spread**2 * _shares(_bell(LEVEL, -2, 2.5) * permitted)
            together = _bell(LEVEL, inside, min(spread, 0.9)) * WIDTH * (LEVEL >= LOWEST_INSIDE)
            options.append((_shares(apart), _shares(together)))
            weights.append(_bell(np.array(inside), 3.5, 1.3) * _bell(np.array(between), -2.8, 1.6))
    return np.array(options), np.log(weights)


_LEVEL_CHANCES, _LEVEL_WEIGHTS = _level_priors()
LEVEL_PRIORS = np.log(_LEVEL_CHANCES, out=np.full_like(_LEVEL_CHANCES, IMPOSSIBLE), where=_LEVEL_CHANCES > 0)
_BEST_CASE = LEVEL_PRIORS.max(0)
USUAL_LEVEL_PRIOR = LEVEL_PRIORS[_LEVEL_WEIGHTS.argmax() + 1]

_DISCOUNTS = np.linspace(0.0, 0.88, 12)
_NOVELTIES = np.geomspace(0.02, 8, 14)
"""Strength + discount: the weight of a second sense."""
_STRENGTHS = _NOVELTIES - _DISCOUNTS[:, None]
_PARTITION_WEIGHTS = np.log(
    _bell(np.log(_NOVELTIES), np.log(0.35), 1.3) * _bell(_DISCOUNTS, 0.25, 0.35)[:, None]
)

_CONCENTRATIONS = np.geomspace(0.25, 256, 16)


def _pick(log_weights: Floats, rng: np.random.Generator) -> int:
    cumulative = np.exp(log_weights.ravel() - log_weights.max()).cumsum()
    return int(cumulative.searchsorted(rng.random() * cumulative[-1]))


def draw_levels(tally: Floats, inside: Bools, rng: np.random.Generator) -> tuple[Floats, Ints]:
    """A level prior with the levels summed out, then each cell's level, given its log likelihoods."""
    fit = _LEVEL_WEIGHTS.copy()
    for side, cells in enumerate((tally[~inside], tally[inside])):
        possible = cells + _BEST_CASE[side]
        likelihood = np.exp(np.minimum(cells - possible.max(1, keepdims=True), 50))
        fit += np.log(likelihood @ _LEVEL_CHANCES[:, side].T + 1e-300).sum(0)
    prior = LEVEL_PRIORS[_pick(fit, rng)]
    return prior, (tally + prior[inside.astype(np.int64)] + rng.gumbel(size=tally.shape)).argmax(1)


def draw_partition_prior(sizes: Ints, rng: np.random.Generator) -> tuple[float, float]:
    """The strength and discount of the Pitman-Yor process, given the sizes of the senses."""
    discounts = _DISCOUNTS[:, None]
    openings = np.log(_STRENGTHS[:, :, None] + discounts[:, :, None] * np.arange(1, len(sizes))).sum(2)
    growth = (gammaln(sizes - discounts) - gammaln(1 - discounts)).sum(1, keepdims=True)
    total = gammaln(_STRENGTHS + 1) - gammaln(_STRENGTHS + max(sizes.sum(), 1))
    row, column = divmod(_pick(_PARTITION_WEIGHTS + openings + growth + total, rng), len(_NOVELTIES))
    return float(_STRENGTHS[row, column]), float(_DISCOUNTS[row])


def draw_kind_prior(counts: Ints, pseudo: Floats, overall: Floats, rng: np.random.Generator) -> Floats:
    """Pseudo-counts of the kinds in a sense, given `counts[sense, kind]`, as in Teh et al. (2006).

    Large ones say that all senses have the same mix of kinds, so that a use's kind tells nothing.
    """
    if len(pseudo) == 1:
        return pseudo
    sense, kind = np.nonzero(counts)
    seen = counts[sense, kind]
    kinds = np.repeat(kind, seen)
    before = np.arange(len(kinds)) - np.repeat(seen.cumsum() - seen, seen)
    fresh = rng.random(len(kinds)) * (pseudo[kinds] + before) < pseudo[kinds]
    mix = _shares(rng.standard_gamma(np.bincount(kinds[fresh], minlength=len(pseudo)) + 4 * overall) + 1e-6)
    options = _CONCENTRATIONS[:, None]
    fit = (gammaln(options * mix[kind] + seen) - gammaln(options * mix[kind])).sum(1)
    fit += (gammaln(options) - gammaln(options + counts.sum(1))).sum(1)
    return _CONCENTRATIONS[_pick(fit, rng)] * mix
