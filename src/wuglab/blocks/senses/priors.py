"""The word-level priors of the sense model, each on a grid so that it can be Gibbs-sampled exactly."""

from itertools import product

import numpy as np
from scipy.special import gammaln

from wuglab.arrays import Floats, Ints
from wuglab.blocks.senses.moves import LEVELS

LEVEL = np.arange(LEVELS, dtype=np.float64) - LEVELS // 2
SENSE_GAP = 3
"""Two senses are at least this much less related to each other than senses usually are inside."""
HIGHEST_BETWEEN = 1
"""At this level about three votes in four say "related". Anything closer is one sense."""
LOWEST_INSIDE = 1
IMPOSSIBLE = -1e7


def _bell(values: Floats, centre: float, spread: float) -> Floats:
    return np.exp(-(((values - centre) / spread) ** 2) / 2)


def _shares(weights: Floats) -> Floats:
    return weights / weights.sum(-1, keepdims=True)


def _level_priors() -> tuple[Floats, Floats]:
    """Each option is a usual level inside senses, and a centre and spread of the levels between them."""
    options, weights = [], []
    for inside, between, spread in product(range(1, 8), range(-7, 2), (0.6, 1.1, 2.0)):
        ceiling = min(inside - SENSE_GAP, HIGHEST_BETWEEN)
        if between <= ceiling:
            permitted = LEVEL <= ceiling
            apart = 0.95 * _shares(_bell(LEVEL, between, spread) * permitted)
            apart += 0.05 * _shares(_bell(LEVEL, -2, 2.5) * permitted)
            options.append((apart, _shares(_bell(LEVEL, inside, 0.7) * (LEVEL >= LOWEST_INSIDE))))
            weights.append(_bell(np.array(inside), 3.5, 1.3) * _bell(np.array(between), -2.8, 1.6))
    table = np.array(options)
    return np.log(table, out=np.full_like(table, IMPOSSIBLE), where=table > 0), np.log(weights)


LEVEL_PRIORS, _LEVEL_WEIGHTS = _level_priors()
USUAL_LEVEL_PRIOR = LEVEL_PRIORS[_LEVEL_WEIGHTS.argmax()]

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


def draw_level_prior(counts: Ints, rng: np.random.Generator) -> Floats:
    """Given how many cells between (first half) and inside senses (second half) have each level."""
    return LEVEL_PRIORS[_pick(_LEVEL_WEIGHTS + LEVEL_PRIORS.reshape(-1, 2 * LEVELS) @ counts, rng)]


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
