"""A short list of pairs worth scoring, so that large words never need all of theirs scored."""

import numpy as np

from wuglab.arrays import Floats, Ints
from wuglab.sampling.gains import Valuation


def propose(
    valuation: Valuation, answerable: Floats, count: int, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """Doubtful uses against sure members of their likely senses and against each other, and mergers."""
    outlook = valuation.outlook
    membership, size = outlook.membership, len(answerable)
    doubt = valuation.doubt * answerable * rng.uniform(0.8, 1, size)
    wanted = 20 + 2 * count
    doubtful = np.resize(np.argsort(-doubt)[:wanted], max(min(wanted, size), count))

    stakes = membership[doubtful] * (1 - membership[doubtful]) * valuation.sizes
    likely = np.argsort(-stakes[:, :-1], axis=1)[:, :3]
    one, other = np.nonzero(np.triu(valuation.mergers))
    top = np.repeat(np.argsort(-valuation.mergers[one, other])[: 5 + count], 2)

    # Sure members are drawn, not picked, so that no single use carries a whole sense.
    placed = np.flatnonzero(outlook.sense >= 0)
    placed = placed[np.argsort(outlook.sense[placed], kind="stable")]
    senses = outlook.sense[placed]
    sureness = (membership[placed, senses] * answerable[placed]) ** 12 + 1e-9
    sureness /= np.bincount(senses, sureness)[senses]
    ladder = np.cumsum(sureness)

    def member_of(wanted: Ints) -> Ints:
        return placed[np.minimum(ladder.searchsorted(wanted + rng.random(wanted.shape)), len(placed) - 1)]

    first = [doubtful, doubtful, doubtful]
    second = [rng.permutation(doubtful), rng.permutation(doubtful), rng.integers(size, size=len(doubtful))]
    if len(placed):
        first += [np.repeat(doubtful, likely.shape[1]), member_of(one[top])]
        second += [member_of(likely.ravel()), member_of(other[top])]
    return np.concatenate(first), np.concatenate(second)
