"""What one more judgment on a pair is expected to teach.

For senses, the loss is the posterior variance of "these two uses share a sense", summed over all pairs of
uses. A use that may belong to a large sense therefore weighs more than one that may belong to a small one,
and a possible merger weighs as much as all pairs across it. For change, the loss is the variance of graded
change. A pair's gain has three parts, so that a batch can discount each: what it tells about its first
use, about its second, and about whether their two senses are one.
"""

import numpy as np

from wuglab.arrays import Bools, Floats, Ints
from wuglab.kernels import kernel
from wuglab.measures.change import graded_change
from wuglab.senses.outlook import Outlook


@kernel
def _use_gains(
    uses: Ints,
    partners: Ints,
    membership: Floats,
    expected: Floats,
    sizes: Floats,
    effects: Floats,
    gains: Floats,
) -> None:
    """`expected[partner, point, sense]` is the chance of that answer if the use has that sense."""
    for pair in range(len(uses)):
        own, effect = membership[uses[pair]], effects[uses[pair]]
        for point in range(expected.shape[1]):
            likelihood, chance = expected[partners[pair], point], 0.0
            for sense in range(len(own)):
                chance += own[sense] * likelihood[sense]
            squares, change = 0.0, 0.0
            for sense in range(len(own)):
                shift = own[sense] * (likelihood[sense] - chance)
                squares += sizes[sense] * shift * shift
                change += effect[sense] * shift
            gains[pair] += (squares + change * change) / chance


def merger_gains(outlook: Outlook, stakes: Floats) -> Floats:
    """The gain of comparing a sure member of one sense with one of another, for each two senses."""
    sizes = np.bincount(outlook.sense[outlook.sense >= 0], minlength=len(stakes))
    smaller = (
        (sizes[:, None] <= sizes) & (sizes[:, None] > 1) & (sizes > 1) & ~np.eye(len(sizes), dtype=np.bool_)
    )
    one, other = np.nonzero(smaller)
    chance = outlook.mergers[one, other, None]
    together, apart = outlook.answers[other, other], outlook.answers[one, other]
    shifts = (chance * (1 - chance) * (together - apart)) ** 2 / (chance * together + (1 - chance) * apart)
    gains = np.zeros_like(stakes)
    # States in which the two are merged cannot see the question, so the others speak for them.
    gains[one, other] = stakes[one, other] * shifts.sum(1) / np.maximum(1 - chance[:, 0], 0.25)
    return np.maximum(gains, gains.T)


class Valuation:
    """The gains as seen from one state of the chain. `periods` are the two whose change is the goal."""

    def __init__(self, outlook: Outlook, periods: tuple[Bools, Bools] | None):
        self.outlook = outlook
        self.sizes = outlook.membership.sum(0)
        self.sizes[-1] = min(self.sizes[-1], 0.5)  # these uses are spread over many new senses
        stakes = np.outer(self.sizes, self.sizes)
        self.effects = np.zeros_like(outlook.membership)
        if periods:
            stakes += self._aim_at_change(*periods)
        self.mergers = merger_gains(outlook, stakes)
        own, membership = self.effects, outlook.membership
        spread = (membership * own**2).sum(1) - (membership * own).sum(1) ** 2
        self.doubt = (membership * (1 - membership)) @ self.sizes + spread

    def _aim_at_change(self, earlier: Bools, later: Bools) -> Floats:
        """Set each use's effect on graded change by sense, and return the squared effect of each merger."""
        membership = self.outlook.membership
        before, after = membership[earlier].sum(0), membership[later].sum(0)
        now, one_more = graded_change(before, after), np.eye(len(before))
        # Large enough that change leads and senses only break its ties.
        emphasis = 20 * len(membership) ** 1.5
        self.effects[earlier] = emphasis * (graded_change(before + one_more, after) - now)
        self.effects[later] = emphasis * (graded_change(before, after + one_more) - now)
        large = np.argsort(-self.sizes)[:20]
        moved = one_more[large] - one_more[large, None]
        merged = graded_change(*(side + side[large, None, None] * moved for side in (before, after)))
        stakes = np.zeros_like(one_more)
        stakes[np.ix_(large, large)] = (emphasis * (merged - now)) ** 2
        return stakes

    def gains(self, first: Ints, second: Ints) -> Floats:
        """Three rows: about the first use, about the second, about a merger."""
        outlook = self.outlook
        membership, (senses, _, points) = outlook.membership, outlook.answers.shape
        expected = (membership @ outlook.answers.transpose(0, 2, 1).reshape(senses, -1)).reshape(
            -1, points, senses
        )
        gains = np.zeros((3, len(first)))
        for row, (uses, partners) in enumerate(((first, second), (second, first))):
            _use_gains(uses, partners, membership, expected, self.sizes, self.effects, gains[row])
        one, other = outlook.sense[first], outlook.sense[second]
        gains[2] = self.mergers[one, other] * (membership[first, one] * membership[second, other]) ** 2
        return gains
