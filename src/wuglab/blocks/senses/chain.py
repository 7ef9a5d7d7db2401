"""One Markov chain over the sense model's unknowns."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wuglab.arrays import Floats, Ints
from wuglab.blocks.senses import moves, priors, votes
from wuglab.blocks.senses.moves import LEAST_TYPICAL, LEVELS, POSITIONS, Priors
from wuglab.blocks.senses.observations import Observations
from wuglab.blocks.senses.votes import Habits
from wuglab.errors import require

MAX_SENSES = 500
SWEEPS_PER_STEP = 3
"""The partition is swept this often between two updates of the habits and priors."""


class Tables(NamedTuple):
    """See `votes.tabulate`."""

    chances: Floats
    deviation: Floats
    exact: Floats
    table: Floats

    @classmethod
    def of(cls, seen: Observations, habits: Habits) -> "Tables":
        patterns = len(seen.patterns.starts) - 1
        tables = cls(
            np.empty((len(habits.careless), POSITIONS, 2 * len(habits.common) + 1)),
            np.empty((POSITIONS, POSITIONS)),
            np.empty((patterns, POSITIONS)),
            np.empty((patterns, POSITIONS)),
        )
        votes.tabulate(seen.patterns, habits, *tables)
        return tables


@dataclass(frozen=True, eq=False)
class State:
    """Values of all unknowns. `sense` and `typicality` cover the linked uses; senses have no gaps."""

    sense: Ints
    typicality: Ints
    priors: Priors
    habits: Habits

    @classmethod
    def scattered(cls, seen: Observations, senses: int, rng: np.random.Generator) -> "State":
        """A random start with about that many senses."""
        size, people, usual = len(seen.linked), len(seen.patterns.share), seen.patterns.usual
        habits = Habits(
            np.tile(usual, (people, 1)), usual.copy(), np.full(people, votes.CAREFUL_LOGIT), np.array([0.3])
        )
        start = Priors(
            priors.USUAL_LEVEL_PRIOR, priors.USUAL_TYPICALITY_PRIOR, 16 * kind_shares(seen), 0.2, 0.24
        )
        return cls(
            without_gaps(rng.integers(senses, size=size)), np.full(size, -LEAST_TYPICAL), start, habits
        )

    def carried(self, old: Observations, new: Observations) -> "State":
        """This state for later observations of the same uses. Newcomers start in the largest sense."""
        size = len(new.word.ids)
        sense = np.full(size, np.bincount(self.sense, minlength=1).argmax())
        typicality = np.full(size, -LEAST_TYPICAL)
        sense[old.linked], typicality[old.linked] = self.sense, self.typicality
        known = {name: row for row, name in enumerate(old.word.judgments.annotators)}
        rows = [known.get(name, -1) for name in new.word.judgments.annotators] or [-1]
        habits = self.habits._replace(
            boundaries=np.vstack((self.habits.boundaries, np.sort(self.habits.common)))[rows],
            careless=np.append(self.habits.careless, votes.CAREFUL_LOGIT)[rows],
        )
        same_kinds = new.kinds == old.kinds
        carried = self.priors if same_kinds else self.priors._replace(kind=16 * kind_shares(new))
        return State(without_gaps(sense[new.linked]), typicality[new.linked], carried, habits)

    def workspace(self, spare: int) -> tuple[moves.Blocks, moves.Scratch]:
        room = int(self.sense.max(initial=-1)) + 1 + spare
        require(
            room - spare <= MAX_SENSES, f"bayes handles at most {MAX_SENSES} senses per word; use correlation"
        )
        return moves.allocate(self.sense.copy(), self.typicality.copy(), room, len(self.priors.kind))


Trace = list[tuple[State, Ints]]
"""The state after each step, with the partitions that the step went through."""


def cell_of(one: Ints | int, other: Ints | int) -> Ints:
    """Where `moves` keeps the cell of two senses."""
    high = np.maximum(one, other)
    return high * (high + 1) // 2 + np.minimum(one, other)


def without_gaps(labels: Ints) -> Ints:
    return (np.cumsum(np.bincount(labels) > 0) - 1)[labels]


def kind_shares(seen: Observations) -> Floats:
    return (np.bincount(seen.kind, minlength=1) + 1e-3) / max(len(seen.kind), 1)


def bonds(table: Floats, level_prior: Floats) -> Floats:
    """For each pattern, the log odds by which it speaks for one sense, if it does."""
    inside, between = (level_prior.argmax(1) - 2 * LEAST_TYPICAL)[::-1]
    return np.maximum(table[:, inside] - table[:, between], 0)


def sweep_partition(
    seen: Observations, state: State, tables: Tables, sweeps: int, rng: np.random.Generator
) -> tuple[moves.Blocks, Ints, Ints]:
    """Move the uses only. Returns the blocks, the partition after each sweep, and a level for each cell."""
    blocks, scratch = state.workspace(spare=12 + int(state.sense.max()) // 2)
    grips = 1.1 * rng.random(sweeps) ** 1.5
    visited, levels = np.empty((sweeps, len(state.sense)), np.int64), np.empty(len(blocks.tally), np.int64)
    bond = bonds(tables.table, state.priors.level)
    moves.sweep(seen.links, tables.table, bond, state.priors, blocks, scratch, grips, visited, levels, rng)
    return blocks, visited, levels


def run(seen: Observations, state: State, steps: int, rng: np.random.Generator) -> Trace:
    if not len(seen.linked):
        nothing = np.zeros((SWEEPS_PER_STEP, 0), np.int64)
        drawn = (priors.draw_partition_prior(state.sense, rng) for _ in range(steps))
        return [
            (
                State(
                    state.sense, state.typicality, state.priors._replace(strength=a, discount=d), state.habits
                ),
                nothing,
            )
            for a, d in drawn
        ]
    trace, tables, overall = [], Tables.of(seen, state.habits), kind_shares(seen)
    for _ in range(steps):
        blocks, visited, levels = sweep_partition(seen, state, tables, SWEEPS_PER_STEP, rng)
        one, other = blocks.sense[seen.first], blocks.sense[seen.second]
        cell = cell_of(one, other)
        expected = levels[cell] + blocks.typicality[seen.first] + blocks.typicality[seen.second]
        habits, tables = _resample_habits(seen, state.habits, tables, expected, rng)

        observed = np.full(len(levels), 2 * LEVELS)
        observed[cell] = levels[cell] + LEVELS * (one == other)
        present = blocks.size > 0
        drawn_priors = Priors(
            priors.draw_level_prior(np.bincount(observed, minlength=2 * LEVELS + 1)[:-1], rng),
            priors.draw_typicality_prior(blocks.typicality, rng),
            priors.draw_kind_prior(blocks.kinds[present], state.priors.kind, overall, rng),
            *priors.draw_partition_prior(blocks.size[present], rng),
        )
        state = State(without_gaps(blocks.sense), blocks.typicality, drawn_priors, habits)
        trace.append((state, visited))
    return trace


def _resample_habits(
    seen: Observations, habits: Habits, tables: Tables, expected: Ints, rng: np.random.Generator
) -> tuple[Habits, Tables]:
    habits = Habits(*(values.copy() for values in habits))
    work = (
        np.zeros_like(tables.chances),
        np.empty((2, len(habits.careless))),
        np.empty(tables.chances.shape[2]),
    )
    votes.resample_habits(
        seen.patterns, habits, seen.pattern, expected, tables.deviation, tables.exact, *work, rng
    )
    tables = Tables.of(seen, habits)

    # The shared part of the noise moves with the pairs' positions summed out; given them it would crawl.
    shared = habits.shared + rng.uniform(-0.15, 0.15)
    if 0.02 < shared[0] < 0.85:
        proposal = habits._replace(shared=shared)
        proposed = Tables.of(seen, proposal)
        gain = (proposed.table - tables.table)[seen.pattern, expected].sum()
        if gain + 2 * np.log((1 - shared[0]) / (1 - habits.shared[0])) > -rng.standard_exponential():
            return proposal, proposed
    return habits, tables
