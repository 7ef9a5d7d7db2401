"""A short list of pairs worth scoring, so that large words never need all of theirs scored."""

import numpy as np

from wuglab.arrays import Floats, Ints
from wuglab.sampling.gains import Groups, Valuation


def _draw_members(labels: Ints, weights: Floats, wanted: Ints, rng: np.random.Generator) -> Ints:
    """For each wanted label, one of its uses, drawn by weight. A label without uses gets any."""
    order = np.argsort(labels, kind="stable")
    weights = (weights[order] + 1e-9) * (labels[order] >= 0)
    ladder = np.append(0, weights.cumsum())
    low, high = (ladder[labels[order].searchsorted(wanted, side)] for side in ("left", "right"))
    rungs = np.where(high > low, rng.uniform(low, high), rng.uniform(0, ladder[-1], wanted.shape))
    return order[np.minimum(ladder.searchsorted(rungs, "right") - 1, len(order) - 1)]


def around_uses(
    valuation: Valuation, urgency: Floats, answerable: Floats, count: int, rng: np.random.Generator
) -> Ints:
    """Doubtful uses against sure members of their likely senses, against each other, and against any use."""
    membership, size = valuation.membership, len(answerable)
    doubt = (valuation.doubt + urgency) * answerable * rng.uniform(0.8, 1, size)
    wanted = 20 + 2 * count
    doubtful = np.resize(np.argsort(-doubt)[:wanted], max(min(wanted, size), count))
    stakes = membership[doubtful] * (1.001 - membership[doubtful]) * valuation.sizes
    likely = np.argsort(-stakes, axis=1)[:, :3]
    # Sure members are drawn, not picked, so that no single use carries a whole sense.
    sureness = membership[np.arange(size), valuation.sense] * answerable
    first = np.concatenate((doubtful, doubtful, np.repeat(doubtful, likely.shape[1])))
    partners = _draw_members(valuation.sense, sureness, likely.ravel(), rng)
    return np.stack(
        (first, np.concatenate((rng.permutation(doubtful), rng.integers(size, size=len(doubtful)), partners)))
    )


def across_groups(groups: Groups, answerable: Floats, count: int, rng: np.random.Generator) -> Ints:
    """Pairs between the groups that might be one sense, and inside those that might be two."""
    cells = np.argsort(-np.triu(groups.doubt), axis=None)[: 5 + count]
    wanted = np.stack(np.divmod(np.repeat(cells, 6), max(len(groups.sizes), 1)))
    return _draw_members(groups.group, answerable, wanted, rng)
