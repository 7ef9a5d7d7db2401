"""The kernels that look for the partition of least description length, for every family.

A *cell* is a pair of blocks. Its edges are summed in one integer: their number in the high bits, their
values in the low bits. Values and counts are in halves, so one table serves every factorial.
Indexes in hot loops are cast to unsigned, which spares numba's test for negative ones.
"""

import math
from typing import NamedTuple, cast

import numpy as np

from wuglab.arrays import Floats, Ints
from wuglab.kernels import kernel, subkernel

BINOMIAL, POISSON, GEOMETRIC, SIGNED_GEOMETRIC, CATEGORICAL = range(5)
SHIFT = 32
ONE_EDGE = 1 << SHIFT
FROZEN = math.inf
TIE = 1e-6  # nats
OUTSIDE, WAITING, REACHED, SORTED = range(4)
# Subtracting Gumbel noise and taking the least draws from the Boltzmann distribution, with no exponential.
NOISE = np.random.default_rng(0).gumbel(size=8192)
WALK = 4  # steps
FOLLOWER_EDGES = 4  # a use with more edges does not hang on one hub
# Plain numbers as arguments would compile each callee once more.
ALL, ZERO, YES, NO = cast(tuple[int, int, bool, bool], (np.int64(-1), np.int64(0), np.True_, np.False_))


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
    margins: Floats  # per use: roughly the nats by which its block beats the next best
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
    neighbours, halves, margins = state.neighbours, state.halves, state.margins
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
            margins[neighbour] -= 1
            if counts.shape[2]:
                link_counts[neighbour, side, value // 2] += sign
                link_counts[neighbour, side, (value + 1) // 2] += sign
    state.labels[use] = block


@subkernel
def _sweep(
    state: State, count: int, blocks: int, coldness: float, lazy: bool, rng: np.random.Generator
) -> int:
    """Redraw the block of the first `count` uses in the queue. No block empties. Returns the moves made.

    A `lazy` sweep passes over uses whose margin is too wide for a move to be likely.
    """
    family, top, table, labels, sizes = state.family, state.top, state.log_gamma, state.labels, state.sizes
    cells, counts, links, link_counts = state.cells, state.cell_counts, state.links, state.link_counts
    scores, added, queue = state.scores, state.added, state.queue
    filled = moves = ZERO
    margins, heat = state.margins, 1 / coldness
    draw = int(len(NOISE) * rng.random()) if heat else 0
    for block in range(blocks):
        for other in range(block + 1):
            filled += cells[block, other] != 0
    for turn in range(count):
        use = np.uint64(queue[turn])
        if lazy and margins[use] > 3 * heat + 0.5:
            margins[use] *= 0.8
            continue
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
        choice, least, runner_up = ZERO, math.inf, math.inf
        for block in range(blocks):
            if added[block]:
                scores[block] += _totals_length(family, state.total, table, rest + added[block])
                scores[block] -= _totals_length(family, state.total, table, rest)
            draw += 1
            # Ties stay put, so greedy sweeps end.
            score = (
                scores[block] - TIE * (block == own) - heat * NOISE[np.uint64(draw) % np.uint64(len(NOISE))]
            )
            choice = block if score < least else choice
            least = min(score, least)
        for block in range(blocks):
            runner_up = min(runner_up, scores[block] if block != choice else math.inf)
        margins[use] = runner_up - scores[choice]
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
def _settle(state: State, blocks: int, lazy: bool, rng: np.random.Generator) -> None:
    """Move single uses until none gains."""
    count = _enqueue(state, ALL, ALL)
    moves = _sweep(state, count, blocks, FROZEN, NO, rng)
    while moves:
        moves = _sweep(state, count, blocks, FROZEN, lazy, rng)


@subkernel
def _enqueue_followers(state: State, hub: int) -> int:
    """Queue the thinly judged neighbours of a hub, and the next link of the chains that they start."""
    starts, queue = state.starts, state.queue
    count, turn, direct = ZERO, 0, 0
    leader, most = hub, min(FOLLOWER_EDGES, starts[hub + 1] - starts[hub])
    while True:
        for edge in range(starts[leader], starts[leader + 1]):
            use = state.neighbours[edge]
            if starts[use + 1] - starts[use] <= most and use != hub and count + 1 < len(queue):
                queue[count] = use
                count += 1
        if leader == hub:
            direct, most = count, 2
        if turn == direct:
            return count
        leader, turn = queue[turn], turn + 1


@subkernel
def _drag(state: State, blocks: int, rng: np.random.Generator) -> None:
    """Try each hub in each other block, with its followers. Alone it would leave them all misplaced."""
    labels, queue, trail = state.labels, state.queue, state.trail
    length = _length(state, blocks)
    for hub in range(len(labels)):
        count = _enqueue_followers(state, hub)
        queue[count] = hub
        for block in range(blocks if count else 0):
            home = labels[hub]
            if block == home:
                continue
            for turn in range(count + 1):
                trail[turn] = labels[queue[turn]]
            for turn in range(0 if rng.random() < 0.5 else count, count + 1):  # with its company, or ahead
                if labels[queue[turn]] == home and state.sizes[home] > 1:
                    _move(state, queue[turn], block, blocks)
            _sweep(state, count, blocks, FROZEN, NO, rng)
            reached = _length(state, blocks)
            if reached < length - TIE:
                length = reached
                continue
            for turn in range(count + 1):
                if labels[queue[turn]] != trail[turn]:
                    _move(state, queue[turn], trail[turn], blocks)


@subkernel
def _split(state: State, source: int, blocks: int, rng: np.random.Generator) -> None:
    """Open a new block with some uses of `source`, which has at least two.

    The uses are sorted one by one, spreading along edges, so that the high values come to lie inside the
    two parts, or between them; or else so that the new block holds all the low ones.
    """
    starts, labels, order, stage = state.starts, state.labels, state.queue, state.trail
    count = _enqueue(state, source, source)
    root = order[int(rng.random() * count)]
    style, high = rng.random(), 2 * state.top if rng.random() < 0.7 else state.top
    gather, inside = style < 0.25, style < 0.7
    for use in range(len(labels)):
        stage[use] = WAITING if labels[use] == source else OUTSIDE
    _move(state, root, blocks, blocks + 1)
    reached = 0
    for turn in range(count):
        if turn == reached:
            while stage[root] != WAITING:
                root = (root + 1) % len(labels)
            order[reached], reached = root, reached + 1
        pick = turn + int(rng.random() * (reached - turn))
        use, order[pick] = order[pick], order[turn]
        pull = -0.5 if gather else rng.random() - 0.5
        for edge in range(starts[use], starts[use + 1]):
            other, is_high = state.neighbours[edge], state.halves[edge] >= high
            if stage[other] == WAITING:
                order[reached], reached, stage[other] = other, reached + 1, REACHED
            if gather:
                pull += stage[other] != OUTSIDE and not is_high
            elif stage[other] == SORTED:
                pull += 1 if (is_high == inside) == (labels[other] == blocks) else -1
        stage[use] = SORTED
        if pull > 0 and labels[use] == source and state.sizes[source] > 1:
            _move(state, use, blocks, blocks + 1)


@subkernel
def _merge(state: State, blocks: int, rng: np.random.Generator) -> None:
    """Merge one block into another, and give its number to the last one."""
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
    coldness, steps, one, other = 1.3 + 2 * rng.random(), int(24 * rng.random() ** 2), ALL, ALL
    if kind > 0.75:
        coldness, steps = 0.3 + 0.9 * rng.random(), 12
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
    count = _enqueue(state, one, other)
    for step in range(steps if blocks > 1 else 0):
        _sweep(state, count, blocks, coldness * (3 / coldness) ** (step / steps), step > 0, rng)
    _settle(state, blocks, YES, rng)
    return blocks


@kernel
def search(
    state: State, start: Ints, partitions: Ints, lengths: Floats, patience: int, rng: np.random.Generator
) -> None:
    """Fill row B of `partitions` and `lengths` with the best partition found that has B blocks.

    Short walks of splits, merges and reheats set out from the best partition, or from the best with a few
    blocks more or fewer, until `patience` steps in a row bring no record (fewer while the best has under
    four blocks). A negative `patience` only measures `start`.
    """
    uses, most = len(start), len(lengths) - 1
    blocks = ZERO + 1
    for use in range(uses):
        blocks = max(blocks, start[use] + 1)
    for use in range(uses):
        if start[use] >= 0:
            _move(state, use, start[use], blocks)
    if patience >= 0:
        _settle(state, blocks, NO, rng)
    best, failures, steps = blocks, 0, 0
    while True:
        length = _length(state, blocks)
        is_new = abs(length - lengths[blocks]) > TIE
        if steps and is_new and length < min(lengths[blocks] + 6, lengths[best] + 20):
            _drag(state, blocks, rng)
            _settle(state, blocks, NO, rng)
            length = _length(state, blocks)
        if length < lengths[best] - TIE:
            best, failures = blocks, 0
        if length < lengths[blocks] - TIE:
            lengths[blocks] = length
            for use in range(uses):
                partitions[blocks, use] = state.labels[use]
        if failures >= patience * math.sqrt(min(best, 4) / 4) or most == 1:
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
