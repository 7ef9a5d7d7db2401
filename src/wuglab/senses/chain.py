"""One Markov chain over the sense model's unknowns."""

from typing import NamedTuple

import numpy as np

from wuglab.arrays import Floats, Ints
from wuglab.errors import require
from wuglab.senses import moves, priors, votes
from wuglab.senses.moves import BOND, LEVELS, ODDS, Blocks, Priors
from wuglab.senses.observations import Observations
from wuglab.senses.votes import Habits

MAX_SENSES = 500
SWEEPS_PER_STEP = 4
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
            np.empty((len(habits.careless), LEVELS, 2 * len(habits.common) + 1)),
            np.empty((LEVELS, LEVELS)),
            np.empty((patterns, LEVELS)),
            np.zeros((patterns, ODDS + LEVELS)),
        )
        votes.tabulate(seen.patterns, habits, *tables)
        return tables


class State(NamedTuple):
    """Values of all unknowns. `sense` covers the linked uses, and its numbers have no gaps."""

    sense: Ints
    priors: Priors
    habits: Habits

    @classmethod
    def scattered(cls, seen: Observations, senses: int, rng: np.random.Generator) -> "State":
        """A random start with about that many senses."""
        people, usual = len(seen.patterns.share), seen.patterns.usual
        careless = np.full(people, votes.CAREFUL_LOGIT)
        return cls(
            without_gaps(rng.integers(senses, size=len(seen.linked))),
            Priors(priors.USUAL_LEVEL_PRIOR, 64 * kind_shares(seen), 0.2, 0.24),
            Habits(np.tile(usual, (people, 1)), usual.copy(), careless, np.array([0.2])),
        )

    def carried(self, old: Observations, new: Observations) -> "State":
        """This state for later observations of the same uses. Newcomers start in the largest sense."""
        sense = np.full(len(new.word.ids), np.bincount(self.sense, minlength=1).argmax())
        sense[old.linked] = self.sense
        known = {name: row for row, name in enumerate(old.word.judgments.annotators)}
        rows = [known.get(name, -1) for name in new.word.judgments.annotators] or [-1]
        habits = self.habits._replace(
            boundaries=np.vstack((self.habits.boundaries, np.sort(self.habits.common)))[rows],
            careless=np.append(self.habits.careless, votes.CAREFUL_LOGIT)[rows],
        )
        kind = self.priors.kind if new.kind is old.kind else 64 * kind_shares(new)
        return State(without_gaps(sense[new.linked]), self.priors._replace(kind=kind), habits)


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


def sweep_partition(
    seen: Observations,
    state: State,
    table: Floats,
    sweeps: int,
    rng: np.random.Generator,
    merge: bool = False,
) -> tuple[Blocks, Ints]:
    """Move the uses only. Returns the blocks, and the partition after each sweep."""
    size, senses = len(state.sense), int(state.sense.max(initial=0))
    require(senses < MAX_SENSES, f"{seen.word.name} has over {MAX_SENSES} senses; use the method correlation")
    blocks = Blocks.allocate(state.sense, 12 + senses // 2, len(state.priors.kind))
    # A link's bond is the log odds by which it speaks for one sense.
    between, inside = (state.priors.level - np.log(priors.WIDTH)).argmax(1)
    table[:, BOND] = np.maximum(table[:, inside] - table[:, between], 0)
    grips, groups = 1.1 * rng.random(sweeps) ** 1.5, np.empty((2, size), np.int64)
    visited = np.empty((sweeps, size), np.int64)
    moves.sweep(seen.links, table, state.priors, blocks, grips, groups, visited, merge, rng)
    return blocks, visited


def run(
    seen: Observations, state: State, steps: int, rng: np.random.Generator, merging: range = range(0)
) -> Trace:
    """The steps in `merging` belong to burn-in; see `moves.sweep`."""
    trace, tables, overall = [], Tables.of(seen, state.habits), kind_shares(seen)
    for step in range(steps):
        blocks, visited = sweep_partition(seen, state, tables.table, SWEEPS_PER_STEP, rng, step in merging)
        one, other = blocks.sense[seen.first], blocks.sense[seen.second]
        cell = cell_of(one, other)
        inside, levels = np.full((2, len(blocks.tally)), -1)
        inside[cell] = one == other
        judged = np.flatnonzero(inside >= 0)
        level_prior, levels[judged] = priors.draw_levels(blocks.tally[judged], inside[judged] == 1, rng)
        habits, tables = _resample_habits(seen, state.habits, tables, levels[cell], rng)

        kinds = blocks.kinds[blocks.slots[: blocks.filled[0]]]
        kind_prior = priors.draw_kind_prior(kinds[:, :-1], state.priors.kind, overall, rng)
        drawn = Priors(level_prior, kind_prior, *priors.draw_partition_prior(kinds[:, -1], rng))
        state = State(without_gaps(blocks.sense), drawn, habits)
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
        gain = (proposed.table[seen.pattern, expected] - tables.table[seen.pattern, expected]).sum()
        if gain + 2 * np.log((1 - shared[0]) / (1 - habits.shared[0])) > -rng.standard_exponential():
            return proposal, proposed
    return habits, tables
