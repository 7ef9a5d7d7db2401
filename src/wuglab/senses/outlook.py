"""What one state of the chain expects of uses and of votes that have not been cast."""

from typing import NamedTuple

import numpy as np

from wuglab.arrays import Floats, Ints
from wuglab.senses import moves
from wuglab.senses.chain import State, Tables, cell_of
from wuglab.senses.observations import Observations


class Outlook(NamedTuple):
    """Senses are those of the state, and one more that stands for any new sense.

    `sense[use]` is -1 for unlinked uses. `membership[use, sense]` and `mergers[sense, sense]` are
    probabilities given all other uses. `answers[sense, sense, point]` is the distribution of a vote.
    """

    sense: Ints
    membership: Floats
    mergers: Floats
    answers: Floats

    @classmethod
    def of(cls, seen: Observations, state: State) -> "Outlook":
        tables, priors = Tables.of(seen, state.habits), state.priors
        blocks = moves.Blocks.allocate(state.sense, 2, len(priors.kind))
        senses = len(blocks.slots) - 1
        linked, mergers = np.zeros((len(seen.linked), senses)), np.zeros((senses, senses))
        moves.conditionals(
            seen.links, tables.table, priors, blocks, np.empty_like(seen.linked), linked, mergers
        )

        kinds, sizes = blocks.kinds[:senses, :-1], blocks.kinds[:senses, -1]
        opening = priors.strength + priors.discount * (senses - 1) if senses > 1 else 1
        weights = np.append(sizes[:-1] - priors.discount, opening) / (sizes + priors.kind.sum())
        membership, sense = ((kinds + priors.kind).T * weights)[seen.kind], np.full(len(seen.kind), -1)
        membership[seen.linked], sense[seen.linked] = linked, state.sense

        share = seen.patterns.share + 1e-9
        votes = tables.deviation @ np.einsum("a,apv->pv", share / share.sum(), tables.chances[:, :, ::2])
        cells = cell_of(np.arange(senses)[:, None], np.arange(senses))
        cells[-1, -1] = cell_of(senses - 1, senses)  # two uses of new senses rarely have the same one
        return cls(
            sense, membership / membership.sum(1, keepdims=True), mergers, (blocks.belief @ votes)[cells]
        )

    def predict(self, first: Ints, second: Ints) -> Floats:
        """The distribution of a vote on each pair."""
        one, other = self.sense[first], self.sense[second]
        chances, unknown = self.answers[one, other], (one < 0) | (other < 0)
        ends = self.membership[first[unknown]], self.membership[second[unknown]]
        chances[unknown] = np.einsum("pa,pb,abv->pv", *ends, self.answers, optimize=True)
        return chances
