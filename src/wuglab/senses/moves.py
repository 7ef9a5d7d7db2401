"""Markov chain moves on the partition, with the levels of all cells summed out.

A cell is a pair of senses. `tally[cell]` is the log likelihood of its pairs at each level, and
`belief[cell]` the posterior over levels that follows. Single uses are Gibbs-sampled. Groups move by
Swendsen-Wang cuts (Barbu and Zhu 2005), which also merge and split senses.
"""

import math
from typing import NamedTuple

import numpy as np

from wuglab.arrays import Floats, Ints
from wuglab.kernels import arithmetic, kernel

LEVELS = 24
"""Loops read this from an array's shape instead: LLVM unrolls a constant loop, but vectorises the other."""
BOND = LEVELS
ODDS = LEVELS + 1
"""A row of the pattern table has log likelihoods by level, then a bond, then the likelihoods themselves."""


class Links(NamedTuple):
    """Neighbour lists of the judged uses. `pattern` is a link's row in the table of log likelihoods."""

    starts: Ints
    neighbour: Ints
    pattern: Ints
    kind: Ints


class Priors(NamedTuple):
    """`level` has log probabilities between (row 0) and inside senses (row 1); `kind` has pseudo-counts."""

    level: Floats
    kind: Floats
    strength: float
    discount: float


class Blocks(NamedTuple):
    """A partition and its cells, and working space for whatever is on the move.

    `slots[:filled[0]]` are the senses in use, and the next slot is empty. `kinds[sense]` counts each kind of
    use, and last, all uses. The mover touches the senses `touched[:filled[1]]`, and `row` is the inverse of
    that list. `sums[row]` is the log likelihood of its links there, by level, followed by their bonds. The
    last row of `sums` is for links inside the mover, and the last of `kinds` for its members.
    """

    sense: Ints
    kinds: Ints
    slots: Ints
    filled: Ints
    tally: Floats
    belief: Floats
    touched: Ints
    row: Ints
    sums: Floats
    scaled: Floats
    saved: Floats
    weights: Floats

    @classmethod
    def allocate(cls, sense: Ints, spare: int, kinds: int) -> "Blocks":
        """With room for `spare` more senses. `sense` is numbered without gaps; kernels fill in the rest."""
        senses = int(sense.max(initial=-1)) + 1
        room = senses + spare
        cells, rows = np.zeros((2, room * (room + 1) // 2, LEVELS)), np.empty((3, room + 1, LEVELS + 1))
        touched, row = np.full((2, room), -1)
        counts = np.zeros((room + 1, kinds + 1), np.int64), np.arange(room), np.array([senses, 0])
        return cls(
            sense.copy(), *counts, cells[0], cells[1], touched, row, rows[0], rows[1], rows[2], np.empty(room)
        )


@arithmetic
def _cell(one: int, other: int) -> int:
    high = max(one, other)
    return high * (high + 1) // 2 + min(one, other)


@arithmetic
def _exponentiate(logs: Floats, into: Floats, count: int) -> float:
    """Turn log weights into probabilities, and return the log of their sum."""
    top, total = -np.inf, 0.0
    for i in range(count):
        top = max(top, logs[i])
    for i in range(count):
        into[i] = math.exp(logs[i] - top) if logs[i] > top - 600 else 0.0
        total += into[i]
    for i in range(count):
        into[i] /= total
    return top + math.log(total)


@arithmetic
def _draw(weights: Floats, count: int, uniform: float) -> int:
    total = 0.0
    for i in range(count):
        total += weights[i]
    left, last = uniform * total, 0
    for i in range(count):
        if weights[i] > 0 and left >= 0:
            left, last = left - weights[i], i
    return last


@arithmetic
def _positive(values: Floats, count: int) -> bool:
    """Whether dividing by these is safe."""
    tiny = 0
    for i in range(count):
        tiny += values[i] < 1e-100
    return tiny == 0


@arithmetic
def _fit(belief: Floats, likelihood: Floats) -> float:
    total = 1e-280
    for level in range(len(belief)):
        total += belief[level] * likelihood[level]
    return total


@arithmetic
def _shift(blocks: Blocks, priors: Priors, one: int, other: int, sums: Floats, sign: float) -> None:
    """Add links to a cell, or take them out."""
    tally, belief = blocks.tally[_cell(one, other)], blocks.belief[_cell(one, other)]
    for level in range(blocks.tally.shape[1]):
        tally[level] += sign * sums[level]
        belief[level] = tally[level] + priors.level[int(one == other), level]
    _exponentiate(belief, belief, len(belief))


@arithmetic
def _enrol(blocks: Blocks, sense: int, sign: float) -> None:
    """Count the mover into a sense or out of it, and keep the senses in use at the front of `slots`."""
    if blocks.kinds[sense, -1] == 0:
        blocks.filled[0] += 1
    for kind in range(blocks.kinds.shape[1]):
        blocks.kinds[sense, kind] += int(sign) * blocks.kinds[-1, kind]
    if blocks.kinds[sense, -1] == 0:
        last = blocks.filled[0] = blocks.filled[0] - 1
        for place in range(last):
            if blocks.slots[place] == sense:
                blocks.slots[place], blocks.slots[last] = blocks.slots[last], sense


@arithmetic
def _gather(members: Ints, group: Ints, links: Links, table: Floats, blocks: Blocks) -> None:
    """Make these uses the mover. They, and no others, have the same number in `group`, unless alone."""
    sums, scaled, row, levels = blocks.sums, blocks.scaled, blocks.row, blocks.tally.shape[1]
    for place in range(blocks.filled[1]):
        row[blocks.touched[place]] = -1
    for level in range(levels):
        sums[-1, level] = 0.0
    for kind in range(blocks.kinds.shape[1]):
        blocks.kinds[-1, kind] = 0
    blocks.kinds[-1, -1], touched = len(members), 0
    # For a use with few links, multiplying likelihoods is safe and spares the exponentials.
    multiply = len(members) == 1 and links.starts[members[0] + 1] - links.starts[members[0]] <= 60
    for member in range(len(members)):
        use = members[member]
        blocks.kinds[-1, links.kind[use]] += 1
        for link in range(links.starts[use], links.starts[use + 1]):
            other, target = links.neighbour[link], len(sums) - 1
            if len(members) == 1 or group[other] != group[use]:
                sense = blocks.sense[other]
                if row[sense] < 0:
                    row[sense], blocks.touched[touched] = touched, sense
                    fresh, product, touched = sums[touched], scaled[touched], touched + 1
                    for level in range(levels + 1):
                        fresh[level], product[level] = 0.0, 1.0
                target = row[sense]
            elif other < use:
                continue
            into, source = sums[target], table[links.pattern[link]]
            for level in range(levels + 1):
                into[level] += source[level]
            if multiply:
                into, source = scaled[target], source[ODDS:]
                for level in range(levels):
                    into[level] *= source[level]
    blocks.filled[1] = touched
    for place in range(touched):
        if not (multiply and _positive(scaled[place], levels)):
            scaled[place, LEVELS] = _exponentiate(sums[place], scaled[place], levels)


@arithmetic
def _opening(blocks: Blocks, priors: Priors) -> float:
    return priors.strength + priors.discount * blocks.filled[0] if blocks.filled[0] else 1.0


@arithmetic
def _move_use(use: int, kind: int, priors: Priors, blocks: Blocks, uniform: float) -> int:
    """Gibbs-sample the sense of a mover that is one use. A negative `uniform` only fills `weights`."""
    home, touched, weights = blocks.sense[use], blocks.filled[1], blocks.weights
    # Most uses stay, so their cells are saved and put back, and divided instead of exponentiated.
    for row in range(touched):
        sense, scaled = blocks.touched[row], blocks.scaled[row]
        belief, saved, total = blocks.belief[_cell(home, sense)], blocks.saved[row], 0.0
        for level in range(len(belief)):
            saved[level] = belief[level]
        if _positive(scaled, len(belief)):
            for level in range(len(belief)):
                belief[level] /= scaled[level]
                total += belief[level]
            total = 1 / total
            for level in range(len(belief)):
                belief[level] *= total
        else:
            for level in range(blocks.tally.shape[1]):
                belief[level] = blocks.tally[_cell(home, sense), level] - blocks.sums[row, level]
                belief[level] += priors.level[int(home == sense), level]
            _exponentiate(belief, belief, len(belief))
    _enrol(blocks, home, -1.0)

    offered, pseudo, top = min(blocks.filled[0] + 1, len(blocks.slots)), 0.0, 1.0
    for other in range(len(priors.kind)):
        pseudo += priors.kind[other]
    for place in range(offered):
        sense = blocks.slots[place]
        size = blocks.kinds[sense, -1]
        weights[place] = size - priors.discount if size else _opening(blocks, priors)
        weights[place] *= (blocks.kinds[sense, kind] + priors.kind[kind]) / (size + pseudo)
    for row in range(touched):
        rescale, top = 1 / top, 0.0
        for place in range(offered):
            belief = blocks.belief[_cell(blocks.slots[place], blocks.touched[row])]
            weights[place] *= rescale * _fit(belief, blocks.scaled[row])
            top = max(top, weights[place])

    target = blocks.slots[_draw(weights, offered, uniform)] if uniform >= 0 else home
    for row in range(touched):
        cell = _cell(home, blocks.touched[row])
        belief, saved, tally = blocks.belief[cell], blocks.saved[row], blocks.tally[cell]
        if target == home:
            for level in range(len(belief)):
                belief[level] = saved[level]
        else:
            for level in range(len(belief)):
                tally[level] -= blocks.sums[row, level]
    for row in range(touched if target != home else 0):
        _shift(blocks, priors, target, blocks.touched[row], blocks.sums[row], 1.0)
    blocks.sense[use] = target
    _enrol(blocks, target, 1.0)
    return offered


@arithmetic
def _settle(sense: int, priors: Priors, blocks: Blocks, sign: float) -> None:
    for row in range(blocks.filled[1]):
        _shift(blocks, priors, sense, blocks.touched[row], blocks.sums[row], sign)
    _shift(blocks, priors, sense, sense, blocks.sums[-1], sign)
    _enrol(blocks, sense, sign)


@arithmetic
def _move_group(members: Ints, grip: float, priors: Priors, blocks: Blocks, uniform: float) -> int:
    """Gibbs-sample the sense of a larger mover, given that its links to the rest carry no bond."""
    home, size, mover, inner = blocks.sense[members[0]], len(members), blocks.kinds[-1], blocks.scaled[-1]
    _settle(home, priors, blocks, -1.0)
    inner[LEVELS] = _exponentiate(blocks.sums[-1], inner, blocks.tally.shape[1])
    offered = min(blocks.filled[0] + 1, len(blocks.slots))
    for place in range(offered):
        sense = blocks.slots[place]
        present, own_row, inside = blocks.kinds[sense, -1], blocks.row[sense], inner
        weight = math.lgamma(present + size - priors.discount) - math.lgamma(
            max(present, 1) - priors.discount
        )
        if present == 0:
            weight += math.log(_opening(blocks, priors))
        if len(priors.kind) > 1:
            pseudo = float(present)
            for kind in range(len(priors.kind)):
                pseudo += priors.kind[kind]
                if mover[kind]:
                    seen = blocks.kinds[sense, kind] + priors.kind[kind]
                    weight += math.lgamma(seen + mover[kind]) - math.lgamma(seen)
            weight += math.lgamma(pseudo) - math.lgamma(pseudo + size)
        if own_row >= 0:  # its links to this sense and its inner ones would share a cell
            inside = blocks.saved[0]
            for level in range(blocks.tally.shape[1]):
                inside[level] = blocks.sums[own_row, level] + blocks.sums[-1, level]
            inside[LEVELS] = _exponentiate(inside, inside, blocks.tally.shape[1])
            weight -= grip * blocks.sums[own_row, BOND]
        weight += inside[LEVELS] + math.log(_fit(blocks.belief[_cell(sense, sense)], inside))
        for row in range(blocks.filled[1]):
            if row != own_row:
                scaled = blocks.scaled[row]
                weight += scaled[LEVELS] + math.log(
                    _fit(blocks.belief[_cell(sense, blocks.touched[row])], scaled)
                )
        blocks.weights[place] = weight
    _exponentiate(blocks.weights, blocks.weights, offered)

    target = blocks.slots[_draw(blocks.weights, offered, uniform)] if uniform >= 0 else home
    _settle(target, priors, blocks, 1.0)
    for member in range(size):
        blocks.sense[members[member]] = target
    return offered


@arithmetic
def _move_sense(
    sense: int, members: Ints, links: Links, table: Floats, priors: Priors, blocks: Blocks, uniform: float
) -> int:
    """Offer a whole sense of two or more uses to the others."""
    size = 0
    for use in range(len(blocks.sense)):
        if blocks.sense[use] == sense:
            members[size], size = use, size + 1
    if size < 2:
        return 0
    _gather(members[:size], blocks.sense, links, table, blocks)
    return _move_group(members[:size], 0.0, priors, blocks, uniform)


@arithmetic
def _build(links: Links, table: Floats, priors: Priors, blocks: Blocks) -> None:
    for use in range(len(blocks.sense)):
        blocks.kinds[blocks.sense[use], -1] += 1
        blocks.kinds[blocks.sense[use], links.kind[use]] += 1
        for link in range(links.starts[use], links.starts[use + 1]):
            other = links.neighbour[link]
            if use < other:
                into, source = (
                    blocks.tally[_cell(blocks.sense[use], blocks.sense[other])],
                    table[links.pattern[link]],
                )
                for level in range(blocks.tally.shape[1]):
                    into[level] += source[level]
    last = len(blocks.slots) - 1
    empty = len(blocks.tally) - len(
        blocks.slots
    )  # the first cell of the last slot, so the first to be filled
    for one in range(last, -1, -1):
        for other in range(one + 1):
            cell = _cell(one, other)
            if one == other or blocks.tally[cell, 0] != 0 or cell == empty:
                _shift(blocks, priors, one, other, priors.level[0], 0.0)
            else:
                for level in range(blocks.tally.shape[1]):
                    blocks.belief[cell, level] = blocks.belief[empty, level]


@kernel
def sweep(
    links: Links,
    table: Floats,
    priors: Priors,
    blocks: Blocks,
    grips: Floats,
    groups: Ints,
    visited: Ints,
    merge: bool,
    rng: np.random.Generator,
) -> None:
    """For each grip, move all bonded groups, then all uses, and note the partition in `visited`.

    A link inside a sense holds with probability 1 - exp(-grip * bond). `groups` is working space.

    `merge` first lets whole senses join others. That has no reverse move, so it is for burn-in only, where
    it frees chains that have cut one sense in two along its noise.
    """
    _build(links, table, priors, blocks)
    sense, group, members = blocks.sense, groups[0], groups[1]
    for slot in range(blocks.filled[0] if merge else 0):
        _move_sense(slot, members, links, table, priors, blocks, rng.random())
    for step in range(len(grips)):
        for use in range(len(sense)):
            group[use] = -1
        end = 0
        for seed in range(len(sense)):
            if group[seed] >= 0:
                continue
            group[seed], members[end] = seed, seed
            head, end = end, end + 1
            while head < end:
                use, head = members[head], head + 1
                for link in range(links.starts[use], links.starts[use + 1]):
                    other, hold = links.neighbour[link], grips[step] * table[links.pattern[link], BOND]
                    if group[other] < 0 and sense[other] == sense[use] and rng.standard_exponential() < hold:
                        group[other], members[end], end = seed, other, end + 1
        start = 0
        for end in range(1, len(sense) + 1):
            if end == len(sense) or group[members[end]] != group[members[start]]:
                if end - start > 1:
                    _gather(members[start:end], group, links, table, blocks)
                    _move_group(members[start:end], grips[step], priors, blocks, rng.random())
                start = end
        for use in range(len(sense)):
            members[0] = use
            _gather(members[:1], group, links, table, blocks)
            _move_use(use, links.kind[use], priors, blocks, rng.random())
            visited[step, use] = sense[use]


@kernel
def conditionals(
    links: Links, table: Floats, priors: Priors, blocks: Blocks, members: Ints, uses: Floats, mergers: Floats
) -> None:
    """Given the rest of the partition, where each use might belong, and which sense each sense might join.

    Both are filled with weights by slot. The first empty slot stands for a new sense.
    """
    _build(links, table, priors, blocks)
    for use in range(len(blocks.sense)):
        members[0] = use
        _gather(members[:1], blocks.sense, links, table, blocks)
        for place in range(_move_use(use, links.kind[use], priors, blocks, -1.0)):
            uses[use, blocks.slots[place]] = blocks.weights[place]
    for sense in range(blocks.filled[0]):
        for place in range(_move_sense(sense, members, links, table, priors, blocks, -1.0)):
            mergers[sense, blocks.slots[place]] = blocks.weights[place]
