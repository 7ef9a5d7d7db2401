"""What one state of the chain expects of uses and of votes that have not been cast."""

from typing import NamedTuple

import numpy as np

from wuglab.arrays import Floats, Ints
from wuglab.blocks.senses import moves
from wuglab.blocks.senses.chain import State, Tables, bonds, cell_of
from wuglab.blocks.senses.moves import LEVELS
from wuglab.blocks.senses.observations import Observations


class Outlook(NamedTuple):
    """Senses are those of the state, and one more that stands for any new sense.

    `sense[use]` is -1 for unlinked uses. `membership[use, sense]` and `mergers[sense, sense]` are
    probabilities given all other uses. `answers[sense, sense, point]` is the distribution of a vote. It
    follows from the cell's `levels[sense, sense, level]` and from `votes[position, point]`.
    """

    sense: Ints
    membership: Floats
    mergers: Floats
    answers: Floats
    typicality: Ints
    levels: Floats
    votes: Floats

    @classmethod
    def of(cls, seen: Observations, state: State) -> "Outlook":
        tables, priors = Tables.of(seen, state.habits), state.priors
        blocks, scratch = state.workspace(spare=2)
        senses = len(blocks.slots) - 1
        linked, mergers = np.zeros((len(seen.linked), senses)), np.zeros((senses, senses))
        bond = bonds(tables.table, priors.level)
        moves.conditionals(seen.links, tables.table, bond, priors, blocks, scratch, linked, mergers)

        sizes = blocks.size[:senses]
        weights = np.append(sizes[:-1] - priors.discount, priors.strength + priors.discount * (senses - 1))
        by_kind = (blocks.kinds[:senses] + priors.kind).T * np.abs(weights) / (sizes + priors.kind.sum())
        membership, sense = by_kind[seen.kind] + 1e-12, np.full(len(seen.kind), -1)
        membership[seen.linked], sense[seen.linked] = linked, state.sense

        shifts = np.convolve(priors.typicality, priors.typicality)
        votes = _votes(seen, tables)
        by_level = sum(chance * votes[shift : shift + LEVELS] for shift, chance in enumerate(shifts))
        cells = cell_of(np.arange(senses)[:, None], np.arange(senses))
        cells[-1, -1] = cell_of(senses - 1, senses)  # two uses of new senses rarely have the same one
        levels, typicality = blocks.belief[cells], np.zeros_like(sense)
        typicality[seen.linked] = state.typicality
        membership /= membership.sum(1, keepdims=True)
        return cls(sense, membership, mergers, levels @ by_level, typicality, levels, votes)

    def predict(self, first: Ints, second: Ints) -> Floats:
        """The distribution of a vote on each pair."""
        known = (self.sense[first] >= 0) & (self.sense[second] >= 0)
        chances = np.empty((len(first), self.votes.shape[1]))
        one, other = self.membership[first[~known]], self.membership[second[~known]]
        chances[~known] = np.einsum("pa,pb,abv->pv", one, other, self.answers, optimize=True)
        first, second = first[known], second[known]
        positions = (self.typicality[first] + self.typicality[second])[:, None] + np.arange(LEVELS)
        levels = self.levels[self.sense[first], self.sense[second]]
        chances[known] = np.einsum("pl,plv->pv", levels, self.votes[positions])
        return chances


def _votes(seen: Observations, tables: Tables) -> Floats:
    """The distribution of the average annotator's vote at each expected position."""
    share = seen.patterns.share + 1e-9
    return tables.deviation @ np.einsum("a,apv->pv", share / share.sum(), tables.chances[:, :, ::2])
