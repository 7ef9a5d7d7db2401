"""The kernels that look for the partition of least description length, for every family.

A *cell* is a pair of blocks. Its edges are summed in one integer: their number in the high bits, their
values in the low bits. Values and counts are in halves, so one table serves every factorial.
Indexes in hot loops are cast to unsigned, which spares numba's test for negative ones.
"""

import math
from typing import NamedTuple

import numpy as np

from wuglab.arrays import Floats, Ints
from wuglab.kernels import kernel, subkernel

BINOMIAL, POISSON, GEOMETRIC, SIGNED_GEOMETRIC, CATEGORICAL = range(5)
SHIFT = 32
ONE_EDGE = 1 << SHIFT
FROZEN = math.inf
TIE = 1e-6  # nats
WALK = 4  # steps
FOLLOWER_EDGES = 4  # a use with more edges does not hang on one hub
# Plain numbers as arguments would compile each callee once more.
ALL, ZERO = np.int64(-1), np.int64(0)


class State(NamedTuple):
    """A graph and a partition of it. The two `counts` have no values unless the family is categorical."""

    family: int
    top: int
    total: int  # the sum of all values
    log_gamma: Floats  # of half the index
    starts: Ints
    neighbours: Ints
    halves: Ints  # the value of the edge to each neighbour
    labels: Ints
    sizes: Ints
    cells: Ints  # blocks x blocks
    cell_counts: Ints  # blocks x blocks x values
    links: Ints  # uses x blocks: the edges from a use into a block, summed like a cell
    link_counts: Ints  # uses x blocks x values
    scores: Floats  # scratch, per block
    added: Ints  # scratch, per block
    queue: Ints  # scratch, per use
    trail: Ints  # scratch, per use


@subkernel
def _log_choose(table: Floats, chosen: int, others: int) -> float:
    return table[np.uint64(chosen + others + 2)] - table[np.uint64(chosen + 2)] - table[np.uint64(others + 2)]


@subkernel
def _cell_length(family: int, top: int, table: Floats, cell: int) -> float:
    """A cell's part of the length, but for the terms per edge and the categorical counts."""
    if cell == 0:
        return 0.0
    edges, total = 2 * (cell >> SHIFT), cell & (ONE_EDGE - 1)
    if family == CATEGORICAL:
        return table[edges + top + 1] - table[top + 1]
    if family == POISSON:
        return total / 2 * (table[edges + 2] - table[edges]) - table[total + 2]
    others = edges - 2
    if family == BINOMIAL:
        others = top * edges - total
    elif family == SIGNED_GEOMETRIC:
        total = min(total, top * edges - total)
    return _log_choose(table, total, others)


@subkernel
def _totals_length(family: int, total: int, table: Floats, filled: int) -> float:
    if family == CATEGORICAL or filled == 0:
        return 0.0
    return _log_choose(table, total, 2 * filled - 2)


@subkernel
def _length(state: State, blocks: int) -> float:
    table, uses = state.log_gamma, len(state.labels)
    length = _log_choose(table, 2 * (blocks - 1), 2 * (uses - blocks)) + table[2 * uses + 2] + math.log(uses)
    length += _log_choose(table, len(state.neighbours), blocks * (blocks + 1) - 2)
    filled = ZERO
    for one in range(blocks):
        length -= table[2 * state.sizes[one] + 2]
        for other in range(one + 1):
            filled += state.cells[one, other] != 0
            length += _cell_length(state.family, state.top, table, state.cells[one, other])
            for value in range(state.cell_counts.shape[2]):
                length -= table[state.cell_counts[one, other, value] + 1] - table[1]
    return length + _totals_length(state.family, state.total, table, filled)


@subkernel
def _move(state: State, use: int, block: int, blocks: int) -> None:
    """Put a use into a block. It may come from none (-1)."""
    cells, counts, links, link_counts = state.cells, state.cell_counts, state.links, state.link_counts
    neighbours, halves = state.neighbours, state.halves
    for sign in range(-1, 2, 2):
        side = block if sign > 0 else state.labels[use]
        if side < 0:
            continue
        state.sizes[side] += sign
        for other in range(blocks):
            cells[side, other] = cells[other, side] = cells[side, other] + sign * links[use, other]
            for value in range(counts.shape[2]):
                count = counts[side, other, value] + sign * link_counts[use, other, value]
                counts[side, other, value] = counts[other, side, value] = count
        for edge in range(state.starts[use], state.starts[use + 1]):
            neighbour, value = np.uint64(neighbours[np.uint64(edge)]), halves[np.uint64(edge)]
            links[neighbour, side] += sign * (ONE_EDGE + value)
            if counts.shape[2]:
                link_counts[neighbour, side, value // 2] += sign
                link_counts[neighbour, side, (value + 1) // 2] += sign
    state.labels[use] = block


@subkernel
def _sweep(state: State, count: int, blocks: int, coldness: float, rng: np.random.Generator) -> int:
    """Redraw the block of the first `count` uses in the queue. No block empties. Returns the moves made."""
    family, top, table, labels, sizes = state.family, state.top, state.log_gamma, state.labels, state.sizes
    cells, counts, links, link_counts = state.cells, state.cell_counts, state.links, state.link_counts
    scores, added, queue = state.scores, state.added, state.queue
    filled = moves = ZERO
    for block in range(blocks):
        for other in range(block + 1):
            filled += cells[block, other] != 0
    for turn in range(count):
        use = np.uint64(queue[turn])
        own = labels[use]
        if own >= 0 and sizes[own] == 1:
            continue
        for block in range(blocks):
            others = 2 * (sizes[block] - (block == own))
            scores[block] = table[np.uint64(others + 2)] - table[np.uint64(others + 4)]
            added[block] = 0
        for other in range(blocks):
            link = links[use, other]
            if link == 0:
                continue
            for block in range(blocks):
                # The cell without this use's edges, which are in it only if one side is its own block.
                inside = (block == own) | (other == own)
                far = np.uint64(other if block == own else block)
                cell = cells[other, block] - inside * links[use, far]
                change = _cell_length(family, top, table, cell + link) - _cell_length(
                    family, top, table, cell
                )
                for value in range(counts.shape[2]):
                    before = counts[other, block, value] - inside * link_counts[use, far, value] + 1
                    change += (
                        table[np.uint64(before)] - table[np.uint64(before + link_counts[use, other, value])]
                    )
                scores[block] += change
                added[block] += cell == 0
        rest = filled - (added[own] if own >= 0 else 0)
        choice, least = ZERO, math.inf
        for block in range(blocks):
            if added[block]:
                scores[block] += _totals_length(family, state.total, table, rest + added[block])
                scores[block] -= _totals_length(family, state.total, table, rest)
            score = scores[block] - TIE * (block == own)  # ties stay put, so greedy sweeps end
            if score < least:
                choice, least = block, score
        if coldness < FROZEN:
            mass = 0.0
            for block in range(blocks):
                excess = coldness * (scores[block] - least)
                mass += 1.0 if block == choice else math.exp(-excess) if excess < 9 else 0.0
                scores[block] = mass
            if mass > 1:
                mass *= rng.random()
                choice = 0
                while scores[choice] < mass:
                    choice += 1
        if choice != own:
            _move(state, queue[turn], choice, blocks)
            filled = rest + added[choice]
            moves += 1
    return moves


@subkernel
def _enqueue(state: State, one: int, other: int) -> int:
    """Queue the uses of two blocks, or all uses if `one` is negative."""
    count = 0
    for use in range(len(state.labels)):
        if one < 0 or state.labels[use] == one or state.labels[use] == other:
            state.queue[count] = use
            count += 1
    return count


@subkernel
def _anneal(
    state: State, count: int, blocks: int, coldness: float, steps: int, rng: np.random.Generator
) -> None:
    """Cool the queued uses from `coldness`, then move all uses until none gains."""
    for step in range(steps):
        _sweep(state, count, blocks, coldness * (3 / coldness) ** (step / steps), rng)
    count = _enqueue(state, ALL, ALL)
    while _sweep(state, count, blocks, FROZEN, rng):
        pass


@subkernel
def _drag(state: State, blocks: int, rng: np.random.Generator) -> None:
    """Try each hub in each other block, with its thinly judged neighbours free to follow.

    Alone, a hub cannot move: the neighbours that hang on it would all be misplaced.
    """
    starts, labels, queue, trail = state.starts, state.labels, state.queue, state.trail
    length = _length(state, blocks)
    for hub in range(len(labels)):
        count = ZERO
        for edge in range(starts[hub], starts[hub + 1]):
            use = state.neighbours[edge]
            if starts[use + 1] - starts[use] <= min(FOLLOWER_EDGES, starts[hub + 1] - starts[hub]):
                queue[count] = use
                count += 1
        queue[count] = hub
        for block in range(blocks if count else 0):
            if block == labels[hub] or state.sizes[labels[hub]] == 1:
                continue
            for turn in range(count + 1):
                trail[turn] = labels[queue[turn]]
            _move(state, hub, block, blocks)
            _sweep(state, count, blocks, FROZEN, rng)
            reached = _length(state, blocks)
            if reached < length - TIE:
                length = reached
                continue
            for turn in range(count + 1):
                if labels[queue[turn]] != trail[turn]:
                    _move(state, queue[turn], trail[turn], blocks)


@subkernel
def _split(state: State, source: int, blocks: int, rng: np.random.Generator) -> None:
    """Open a new block with some uses of `source`, which has at least two."""
    starts, neighbours, labels, sizes = state.starts, state.neighbours, state.labels, state.sizes
    count = _enqueue(state, source, source)
    seed = state.queue[int(rng.random() * count)]
    if rng.random() < 0.35:  # one use, often a hub, and the uses that it is related to
        for _ in range(8 if rng.random() < 0.5 else 0):
            rival = state.queue[int(rng.random() * count)]
            if starts[rival + 1] - starts[rival] > starts[seed + 1] - starts[seed]:
                seed = rival
        _move(state, seed, blocks, blocks + 1)
        for edge in range(starts[seed], starts[seed + 1]):
            if labels[neighbours[edge]] == source and sizes[source] > 1 and state.halves[edge] > state.top:
                _move(state, neighbours[edge], blocks, blocks + 1)
        return
    # Two random halves, sorted so that the highest values lie inside them, or else between them.
    _move(state, seed, blocks, blocks + 1)
    inside, highest = rng.random() < 0.6, 2 * state.top if rng.random() < 0.7 else state.top
    for turn in range(4 * count):
        use = state.queue[turn % count]
        pull = rng.random() - 0.5
        for edge in range(starts[use], starts[use + 1] if turn >= count else 0):
            side = int(labels[neighbours[edge]] == blocks) - int(labels[neighbours[edge]] == source)
            pull += side if (state.halves[edge] >= highest) == inside else -side
        block = blocks if pull > 0 else source
        if block != labels[use] and sizes[labels[use]] > 1:
            _move(state, use, block, blocks + 1)


@subkernel
def _merge(state: State, blocks: int, rng: np.random.Generator) -> None:
    """Dissolve a block into the others, and give its number to the last one."""
    labels = state.labels
    gone = int(rng.random() * blocks)
    host = (gone + 1 + int(rng.random() * (blocks - 1))) % blocks
    for use in range(len(labels)):
        if labels[use] == gone:
            _move(state, use, host, blocks)
    for use in range(len(labels)):
        if labels[use] == blocks - 1:
            _move(state, use, gone, blocks)


@subkernel
def _shake(state: State, blocks: int, growth: float, rng: np.random.Generator) -> int:
    """Reheat, split (with probability `growth`) or merge, and cool down. Returns the number of blocks."""
    kind = rng.random() if blocks > 1 else 0.0
    coldness, steps, one, other = 1 + 2 * rng.random(), int(16 * rng.random()), ALL, ALL
    if kind > 0.8:
        coldness, steps = 0.3 + 0.5 * rng.random(), np.int64(12)
    elif kind < growth and blocks < len(state.sizes):
        # Small blocks are split as often as large ones in half of the tries.
        one, other = int(rng.random() * blocks), blocks
        if rng.random() < 0.5:
            one = state.labels[int(rng.random() * len(state.labels))]
        while state.sizes[one] == 1:
            one = (one + 1) % blocks
        _split(state, one, blocks, rng)
        blocks += 1
    else:
        _merge(state, blocks, rng)
        blocks -= 1
    _anneal(state, _enqueue(state, one, other), blocks, coldness, steps if blocks > 1 else ZERO, rng)
    return blocks


@kernel
def search(
    state: State, start: Ints, partitions: Ints, lengths: Floats, patience: int, rng: np.random.Generator
) -> None:
    """Fill row B of `partitions` and `lengths` with the best partition found that has B blocks.

    Short walks of splits, merges and reheats set out from the best partition, or from the best with a few
    blocks more or fewer, until `patience` steps in a row bring no record. A negative `patience` only
    measures `start`.
    """
    uses, most = len(start), len(lengths) - 1
    blocks = np.int64(1)
    for use in range(uses):
        blocks = max(blocks, start[use] + 1)
    for use in range(uses):
        if start[use] >= 0:
            _move(state, use, start[use], blocks)
    if patience >= 0:
        _anneal(state, ZERO, blocks, FROZEN, ZERO, rng)
    best, failures, steps = blocks, 0, 0
    while True:
        length = _length(state, blocks)
        is_new = abs(length - lengths[blocks]) > TIE
        if steps and is_new and length < min(lengths[blocks] + 10, lengths[best] + 40):
            _drag(state, blocks, rng)
            _anneal(state, ZERO, blocks, FROZEN, ZERO, rng)
            length = _length(state, blocks)
        if length < lengths[best] - TIE:
            best, failures = blocks, 0
        if length < lengths[blocks] - TIE:
            lengths[blocks] = length
            for use in range(uses):
                partitions[blocks, use] = state.labels[use]
        if failures >= patience or most == 1:
            return
        if steps % WALK == 0:
            level = best - 1 + int(3.2 * rng.random())
            if level > most or lengths[level] > lengths[best] + 60 * rng.random():
                level = best
            for use in range(uses):
                if state.labels[use] != partitions[level, use]:
                    _move(state, use, partitions[level, use], max(blocks, level))
            blocks = level
        blocks = _shake(state, blocks, 0.55 if blocks <= best else 0.25, rng)
        failures, steps = failures + 1, steps + 1
