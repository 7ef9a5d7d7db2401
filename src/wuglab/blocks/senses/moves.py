"""Markov chain moves on the partition, with the levels of all cells summed out.

A cell is a pair of senses. `tally[cell]` is the log likelihood of its pairs at each level, and
`belief[cell]` the posterior over levels that follows. Single uses are Gibbs-sampled together with their
typicality. Groups move by Swendsen-Wang cuts (Barbu and Zhu 2005), which also merge and split senses.
"""

import math
from typing import NamedTuple

import numpy as np

from wuglab.arrays import Floats, Ints
from wuglab.kernels import arithmetic, kernel

LEVELS = 16
LOWEST_LEVEL = -8
TYPICALITIES = 4
LEAST_TYPICAL = -2
REACH = LEVELS + TYPICALITIES - 1
"""Positions that a level and one typicality can add up to."""
POSITIONS = REACH + TYPICALITIES - 1
"""Positions of a pair on the axis: a level and two typicalities, each counted from its lowest."""
LOWEST_POSITION = LOWEST_LEVEL + 2 * LEAST_TYPICAL


class Links(NamedTuple):
    """Neighbour lists of the judged uses. `pattern` is a link's row in the table of log likelihoods."""

    starts: Ints
    neighbour: Ints
    pattern: Ints
    kind: Ints


class Priors(NamedTuple):
    """`level` has log probabilities between (row 0) and inside senses (row 1); `kind` has pseudo-counts."""

    level: Floats
    typicality: Floats
    kind: Floats
    strength: float
    discount: float


class Blocks(NamedTuple):
    """A partition and its cells. `slots[:count[0]]` are the senses in use, and the next one is empty."""

    sense: Ints
    typicality: Ints
    size: Ints
    kinds: Ints
    slots: Ints
    count: Ints
    tally: Floats
    belief: Floats


class Scratch(NamedTuple):
    """What a moving use or group has with each sense that it touches; `row` maps a sense to its row."""

    touched: Ints
    row: Ints
    links: Floats
    saved: Floats
    scaled: Floats
    bonds: Floats
    weights: Floats
    kinds: Ints
    group: Ints
    members: Ints


def allocate(sense: Ints, typicality: Ints, room: int, kinds: int) -> tuple[Blocks, Scratch]:
    """Space for up to `room` senses. `sense` is numbered without gaps, and the kernels fill in the rest."""
    cells = room * (room + 1) // 2
    blocks = Blocks(
        sense,
        typicality,
        np.zeros(room, np.int64),
        np.zeros((room, kinds), np.int64),
        np.arange(room),
        np.array([sense.max(initial=-1) + 1]),
        np.zeros((cells, LEVELS)),
        np.empty((cells, LEVELS)),
    )
    scratch = Scratch(
        np.empty(room, np.int64),
        np.full(room, -1),
        np.empty((room + 1, REACH)),
        np.empty((room, LEVELS)),
        np.empty(REACH),
        np.empty(room),
        np.empty(room * TYPICALITIES),
        np.empty(kinds, np.int64),
        np.empty(len(sense), np.int64),
        np.empty(len(sense), np.int64),
    )
    return blocks, scratch


@arithmetic
def _cell(one: int, other: int) -> int:
    high = max(one, other)
    return high * (high + 1) // 2 + min(one, other)


@arithmetic
def _normalise(values: Floats, count: int) -> None:
    """Turn the first `count` log weights into probabilities."""
    top = -np.inf
    for i in range(count):
        top = max(top, values[i])
    total = 0.0
    for i in range(count):
        values[i] = math.exp(values[i] - top) if values[i] > top - 600 else 0.0
        total += values[i]
    for i in range(count):
        values[i] /= total


@arithmetic
def _draw(weights: Floats, count: int, uniform: float) -> int:
    total = 0.0
    for i in range(count):
        total += weights[i]
    left, last = uniform * total, 0
    for i in range(count):
        if weights[i] > 0:
            left, last = left - weights[i], i
            if left < 0:
                break
    return last


@arithmetic
def _shift(blocks: Blocks, priors: Priors, one: int, other: int, links: Floats, sign: float) -> None:
    """Add links to a cell, or take them out."""
    cell, inside = _cell(one, other), int(one == other)
    for level in range(LEVELS):
        blocks.tally[cell, level] += sign * links[level]
        blocks.belief[cell, level] = blocks.tally[cell, level] + priors.level[inside, level]
    _normalise(blocks.belief[cell], LEVELS)


@arithmetic
def _resize(blocks: Blocks, sense: int, change: int) -> None:
    """Change a sense's size, and keep the senses in use at the front of `slots`."""
    if blocks.size[sense] == 0:
        blocks.count[0] += 1
    blocks.size[sense] += change
    if blocks.size[sense] == 0:
        last = blocks.count[0] = blocks.count[0] - 1
        for place in range(last):
            if blocks.slots[place] == sense:
                blocks.slots[place], blocks.slots[last] = blocks.slots[last], sense


@arithmetic
def _touch(scratch: Scratch, sense: int, touched: int) -> int:
    scratch.row[sense], scratch.touched[touched], scratch.bonds[touched] = touched, sense, 0.0
    for position in range(REACH):
        scratch.links[touched, position] = 0.0
    return touched + 1


@arithmetic
def _new_sense_weight(blocks: Blocks, priors: Priors) -> float:
    return priors.strength + priors.discount * blocks.count[0] if blocks.count[0] else 1.0


@arithmetic
def _prior_weights(blocks: Blocks, priors: Priors, kind: int, weights: Floats) -> int:
    """The prior of one more use for each slot and typicality. Returns the number of slots on offer."""
    offered = min(blocks.count[0] + 1, len(blocks.slots))
    pseudo = 0.0
    for other in range(len(priors.kind)):
        pseudo += priors.kind[other]
    for place in range(offered):
        sense = blocks.slots[place]
        size = blocks.size[sense]
        weight = size - priors.discount if size else _new_sense_weight(blocks, priors)
        weight *= (blocks.kinds[sense, kind] + priors.kind[kind]) / (size + pseudo)
        for shift in range(TYPICALITIES):
            weights[place * TYPICALITIES + shift] = weight * priors.typicality[shift]
    return offered


@arithmetic
def _move_use(
    use: int, links: Links, table: Floats, priors: Priors, blocks: Blocks, scratch: Scratch, uniform: float
) -> int:
    """Gibbs-sample one use's sense and typicality. A negative `uniform` only fills `scratch.weights`."""
    home, own, kind = blocks.sense[use], blocks.typicality[use], links.kind[use]
    sums, belief, weights, scaled = scratch.links, blocks.belief, scratch.weights, scratch.scaled
    touched = 0
    for link in range(links.starts[use], links.starts[use + 1]):
        other = links.neighbour[link]
        if scratch.row[blocks.sense[other]] < 0:
            touched = _touch(scratch, blocks.sense[other], touched)
        into, source = (
            sums[scratch.row[blocks.sense[other]]],
            table[links.pattern[link], blocks.typicality[other] :],
        )
        for position in range(REACH):
            into[position] += source[position]

    # Most uses stay, so their cells are saved and put back instead of being computed twice.
    for row in range(touched):
        cell, inside = _cell(home, scratch.touched[row]), int(home == scratch.touched[row])
        for level in range(LEVELS):
            scratch.saved[row, level] = belief[cell, level]
            belief[cell, level] = (
                blocks.tally[cell, level] - sums[row, level + own] + priors.level[inside, level]
            )
        _normalise(belief[cell], LEVELS)
    _resize(blocks, home, -1)
    blocks.kinds[home, kind] -= 1

    offered = _prior_weights(blocks, priors, kind, weights)
    top = 1.0
    for row in range(touched):
        for position in range(REACH):
            scaled[position] = sums[row, position]
        _normalise(scaled, REACH)
        rescale, top = 1 / top, 0.0
        for place in range(offered):
            levels = belief[_cell(blocks.slots[place], scratch.touched[row])]
            for shift in range(TYPICALITIES):
                fit = 1e-150
                for level in range(LEVELS):
                    fit += levels[level] * scaled[level + shift]
                weights[place * TYPICALITIES + shift] *= fit * rescale
                top = max(top, weights[place * TYPICALITIES + shift])

    target, shift = home, own
    if uniform >= 0:
        choice = _draw(weights, offered * TYPICALITIES, uniform)
        target, shift = blocks.slots[choice // TYPICALITIES], choice % TYPICALITIES
    for row in range(touched):
        sense = scratch.touched[row]
        scratch.row[sense] = -1
        cell = _cell(home, sense)
        for level in range(LEVELS):
            if target == home and shift == own:
                belief[cell, level] = scratch.saved[row, level]
            else:
                blocks.tally[cell, level] -= sums[row, level + own]
    if target != home or shift != own:
        for row in range(touched):
            _shift(blocks, priors, target, scratch.touched[row], sums[row, shift:], 1.0)
    blocks.sense[use], blocks.typicality[use] = target, shift
    blocks.kinds[target, kind] += 1
    _resize(blocks, target, 1)
    return offered


@arithmetic
def _log_fit(belief: Floats, links: Floats, more: Floats, share: float) -> float:
    """The log predictive probability of `links + share * more` in a cell."""
    top = -np.inf
    for level in range(LEVELS):
        if belief[level] > 0:
            top = max(top, links[level] + share * more[level])
    total = 0.0
    for level in range(LEVELS):
        if belief[level] > 0:
            total += belief[level] * math.exp(links[level] + share * more[level] - top)
    return top + math.log(total)


@arithmetic
def _place_group(
    size: int, touched: int, sense: int, priors: Priors, blocks: Blocks, scratch: Scratch, sign: int
) -> None:
    for row in range(touched):
        _shift(blocks, priors, sense, scratch.touched[row], scratch.links[row], float(sign))
    _shift(blocks, priors, sense, sense, scratch.links[-1], float(sign))
    for kind in range(len(priors.kind)):
        blocks.kinds[sense, kind] += sign * scratch.kinds[kind]
    _resize(blocks, sense, sign * size)


@arithmetic
def _move_group(
    members: Ints,
    links: Links,
    table: Floats,
    bond: Floats,
    grip: float,
    priors: Priors,
    blocks: Blocks,
    scratch: Scratch,
    uniform: float,
) -> int:
    """Gibbs-sample the sense of a group, given that its links to the rest carry no bond."""
    home, group, size = blocks.sense[members[0]], scratch.group[members[0]], len(members)
    inner, weights = scratch.links[-1], scratch.weights
    for level in range(LEVELS):
        inner[level] = 0.0
    for kind in range(len(priors.kind)):
        scratch.kinds[kind] = 0
    touched = 0
    for member in range(size):
        use = members[member]
        scratch.kinds[links.kind[use]] += 1
        for link in range(links.starts[use], links.starts[use + 1]):
            other, into = links.neighbour[link], inner
            if scratch.group[other] != group:
                if scratch.row[blocks.sense[other]] < 0:
                    touched = _touch(scratch, blocks.sense[other], touched)
                into = scratch.links[scratch.row[blocks.sense[other]]]
                scratch.bonds[scratch.row[blocks.sense[other]]] += grip * bond[links.pattern[link]]
            elif other < use:
                continue
            source = table[links.pattern[link], blocks.typicality[use] + blocks.typicality[other] :]
            for level in range(LEVELS):
                into[level] += source[level]
    _place_group(size, touched, home, priors, blocks, scratch, -1)

    offered = min(blocks.count[0] + 1, len(blocks.slots))
    for place in range(offered):
        sense = blocks.slots[place]
        present = blocks.size[sense]
        weight = math.lgamma(present + size - priors.discount) - math.lgamma(
            max(present, 1) - priors.discount
        )
        if present == 0:
            weight += math.log(_new_sense_weight(blocks, priors))
        if len(priors.kind) > 1:
            pseudo = float(present)
            for kind in range(len(priors.kind)):
                pseudo += priors.kind[kind]
                if scratch.kinds[kind]:
                    seen = blocks.kinds[sense, kind] + priors.kind[kind]
                    weight += math.lgamma(seen + scratch.kinds[kind]) - math.lgamma(seen)
            weight += math.lgamma(pseudo) - math.lgamma(pseudo + size)
        if scratch.row[sense] < 0:
            weight += _log_fit(blocks.belief[_cell(sense, sense)], inner, inner, 0.0)
        else:
            weight -= scratch.bonds[scratch.row[sense]]
        for row in range(touched):
            other = scratch.touched[row]
            belief = blocks.belief[_cell(sense, other)]
            weight += _log_fit(belief, scratch.links[row], inner, 1.0 if other == sense else 0.0)
        weights[place] = weight
    _normalise(weights, offered)

    target = blocks.slots[_draw(weights, offered, uniform)] if uniform >= 0 else home
    _place_group(size, touched, target, priors, blocks, scratch, 1)
    for row in range(touched):
        scratch.row[scratch.touched[row]] = -1
    for member in range(size):
        blocks.sense[members[member]] = target
    return offered


@arithmetic
def _build(links: Links, table: Floats, priors: Priors, blocks: Blocks) -> None:
    for use in range(len(blocks.sense)):
        blocks.size[blocks.sense[use]] += 1
        blocks.kinds[blocks.sense[use], links.kind[use]] += 1
        for link in range(links.starts[use], links.starts[use + 1]):
            other = links.neighbour[link]
            if use < other:
                into = blocks.tally[_cell(blocks.sense[use], blocks.sense[other])]
                source = table[links.pattern[link], blocks.typicality[use] + blocks.typicality[other] :]
                for level in range(LEVELS):
                    into[level] += source[level]
    empty = len(blocks.tally) - 2  # between the last two slots
    for one in range(len(blocks.slots) - 1, -1, -1):
        for other in range(one + 1):
            cell = _cell(one, other)
            if blocks.tally[cell, 0] != 0 or one == other or one == len(blocks.slots) - 1:
                _shift(blocks, priors, one, other, table[0], 0.0)
            else:
                for level in range(LEVELS):
                    blocks.belief[cell, level] = blocks.belief[empty, level]


@kernel
def sweep(
    links: Links,
    table: Floats,
    bond: Floats,
    priors: Priors,
    blocks: Blocks,
    scratch: Scratch,
    grips: Floats,
    visited: Ints,
    levels: Ints,
    rng: np.random.Generator,
) -> None:
    """For each grip, move all bonded groups, then all uses, and note the partition in `visited`.

    A link inside a sense is bonded with probability 1 - exp(-grip * bond). At the end, `levels` gets a
    draw of each cell's level.
    """
    _build(links, table, priors, blocks)
    sense, group, members = blocks.sense, scratch.group, scratch.members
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
                    other, hold = links.neighbour[link], grips[step] * bond[links.pattern[link]]
                    if group[other] < 0 and sense[other] == sense[use] and hold > 0:  # noqa: SIM102
                        if rng.random() > math.exp(-hold):
                            group[other], members[end], end = seed, other, end + 1
        start = 0
        for end in range(1, len(sense) + 1):
            if end == len(sense) or group[members[end]] != group[members[start]]:
                if end - start > 1:
                    moving = members[start:end]
                    _move_group(
                        moving, links, table, bond, grips[step], priors, blocks, scratch, rng.random()
                    )
                start = end
        for use in range(len(sense)):
            _move_use(use, links, table, priors, blocks, scratch, rng.random())
        for use in range(len(sense)):
            visited[step, use] = sense[use]
    for cell in range(len(levels)):
        levels[cell] = _draw(blocks.belief[cell], LEVELS, rng.random())


@kernel
def conditionals(
    links: Links,
    table: Floats,
    bond: Floats,
    priors: Priors,
    blocks: Blocks,
    scratch: Scratch,
    uses: Floats,
    mergers: Floats,
) -> None:
    """Given the rest of the partition, where each use might belong, and which sense each sense might join.

    Both are filled with weights by slot. The first empty slot stands for a new sense.
    """
    _build(links, table, priors, blocks)
    senses = blocks.count[0]
    for use in range(len(blocks.sense)):
        scratch.group[use] = blocks.sense[use]
        for place in range(_move_use(use, links, table, priors, blocks, scratch, -1.0)):
            for shift in range(TYPICALITIES):
                uses[use, blocks.slots[place]] += scratch.weights[place * TYPICALITIES + shift]
    for sense in range(senses):
        size = 0
        for use in range(len(blocks.sense)):
            if blocks.sense[use] == sense:
                scratch.members[size], size = use, size + 1
        if size > 1:
            members = scratch.members[:size]
            for place in range(_move_group(members, links, table, bond, 0.0, priors, blocks, scratch, -1.0)):
                mergers[sense, blocks.slots[place]] = scratch.weights[place]
