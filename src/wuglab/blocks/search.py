"""The kernels that look for the partition of least description length, for every family.

A *cell* is a pair of blocks. Its edges are summed in one integer: their number in the high bits, their
values in the low bits. Values and counts are in halves, so one table serves every factorial.
Indexes in hot loops are cast to unsigned, which spares numba's test for negative ones.
"""

import math
from typing import NamedTuple, cast

import numpy as np

from wuglab.arrays import Floats, Ints
from wuglab.kernels import arithmetic, inlined, kernel

BINOMIAL, POISSON, GEOMETRIC, SIGNED_GEOMETRIC, CATEGORICAL = range(5)
SHIFT = 32
ONE_EDGE = 1 << SHIFT
FROZEN = math.inf
TIE = 1e-6  # nats
OUTSIDE, WAITING, REACHED, SORTED = range(4)
FREE, TOUCHED, HELD = range(3)
# Subtracting Gumbel noise and taking the least draws from the Boltzmann distribution, with no exponential.
NOISE = np.random.default_rng(0).gumbel(size=8192)
WALK = 6  # steps
FOLLOWER_EDGES = 4  # a use with more edges does not hang on one hub
DRAGGED_EDGES = 2500  # on a larger graph, one round of drags tries only some of the hubs
CHAIN = 8  # the most hubs that are dragged together
# Nats above the best at which a result is worth a drag, and at which a drag, walk or merge is given up.
PROMISING, LOST_DRAG, LOST_WALK, LOST_MERGE = 12, 30, 80, 400
NOTABLE = 2e-4  # nats per edge. Large graphs set smaller records for ever.
# Plain numbers as arguments would compile each callee once more.
ALL, ZERO = cast(tuple[int, int], (np.int64(-1), np.int64(0)))
YES, NO = cast(tuple[bool, bool], (np.True_, np.False_))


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
    seconds: Ints  # per use: that next best block, when it was last looked at
    costs: Floats  # blocks x values in halves x blocks: what one more edge adds to a cell's length
    scores: Floats  # scratch, per block
    added: Ints  # scratch, per block
    queue: Ints  # scratch, per use
    trail: Ints  # scratch, per use
    touched: Ints  # scratch, per use
    marks: Ints  # per use: FREE, but during a drag


@inlined
def _degree(state: State, use: int) -> int:
    return state.starts[use + 1] - state.starts[use]


@arithmetic
def _log_choose(table: Floats, chosen: int, others: int) -> float:
    return table[np.uint64(chosen + others + 2)] - table[np.uint64(chosen + 2)] - table[np.uint64(others + 2)]


@inlined
def _cell_length(family: int, top: int, table: Floats, cell: int) -> float:
    """A cell's part of the length, but for the terms per edge and the categorical counts."""
    edges, total = 2 * (cell >> SHIFT), cell & (ONE_EDGE - 1)
    if family == BINOMIAL:
        return _log_choose(table, total, top * edges - total)
    if family == CATEGORICAL:
        return table[np.uint64(edges + top + 1)] - table[np.uint64(top + 1)]
    if cell == 0:
        return 0.0
    if family == POISSON:
        return total / 2 * (table[edges + 2] - table[edges]) - table[total + 2]
    if family == SIGNED_GEOMETRIC:
        total = min(total, top * edges - total)
    return _log_choose(table, total, edges - 2)


@arithmetic
def _totals_length(family: int, total: int, table: Floats, filled: int) -> float:
    if family == CATEGORICAL or filled == 0:
        return 0.0
    return _log_choose(table, total, 2 * filled - 2)


@arithmetic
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


@inlined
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
            if links[use, other] == 0:
                continue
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


@inlined
def _score_sizes(state: State, own: int, blocks: int) -> None:
    """Start each block's score: what the length gains if one use joins it, having left `own`."""
    for block in range(blocks):
        others = np.uint64(2 * (state.sizes[block] - (block == own)) + 2)
        state.scores[block] = state.log_gamma[others] - state.log_gamma[others + np.uint64(2)]
        state.added[block] = 0


@inlined
def _score_exactly(state: State, family: int, use: int, blocks: int, filled: int) -> int:
    """Add the use's edges to the scores. Returns how many of the `filled` cells are so without it."""
    top, table, own = state.top, state.log_gamma, state.labels[use]
    cells, counts, links, link_counts = state.cells, state.cell_counts, state.links, state.link_counts
    scores, added, row = state.scores, state.added, np.uint64(use)
    for other in range(blocks):
        link = links[row, other]
        if link == 0:
            continue
        for block in range(blocks):
            # The cell without this use's edges, which are in it only if one side is its own block.
            inside = (block == own) | (other == own)
            far = np.uint64(other if block == own else block)
            cell = cells[other, block] - inside * links[row, far]
            change = _cell_length(family, top, table, cell + link) - _cell_length(family, top, table, cell)
            for value in range(counts.shape[2] if family == CATEGORICAL else 0):
                before = counts[other, block, value] - inside * link_counts[row, far, value] + 1
                change += table[np.uint64(before)] - table[np.uint64(before + link_counts[row, other, value])]
            scores[block] += change
            added[block] += cell == 0
    rest = filled - (added[own] if own >= 0 else 0)
    for block in range(blocks):
        if added[block]:
            scores[block] += _totals_length(family, state.total, table, rest + added[block])
            scores[block] -= _totals_length(family, state.total, table, rest)
    return rest


@arithmetic
def _tabulate_costs(state: State, blocks: int) -> None:
    family, top, table, counts = state.family, state.top, state.log_gamma, state.cell_counts
    for one in range(blocks):
        for other in range(one + 1):
            cell = state.cells[one, other]
            before = _cell_length(family, top, table, cell)
            for value in range(2 * top + 1):
                cost = _cell_length(family, top, table, cell + ONE_EDGE + value) - before
                for side in range(2 if counts.shape[2] else 0):
                    count = counts[one, other, (value + side) // 2]
                    cost += (table[count + 1] - table[count + 3]) / 2
                state.costs[one, value, other] = state.costs[other, value, one] = cost


@inlined
def _score_roughly(state: State, use: int, blocks: int) -> None:
    """Add each edge as if it were the use's only one: close where cells are large, and linear in blocks."""
    scores, costs = state.scores, state.costs
    for edge in range(state.starts[use], state.starts[use + 1]):
        across = np.uint64(state.labels[np.uint64(state.neighbours[np.uint64(edge)])])
        value = np.uint64(state.halves[np.uint64(edge)])
        for block in range(blocks):
            scores[block] += costs[across, value, block]


@inlined
def _choose(scores: Floats, blocks: int, own: int, heat: float, draw: int) -> int:
    """Ties stay put, so greedy sweeps end."""
    choice, least = ZERO, math.inf
    for block in range(blocks):
        noise = NOISE[np.uint64(draw + block) % np.uint64(len(NOISE))]
        score = scores[block] - TIE * (block == own) - heat * noise
        choice = block if score < least else choice
        least = min(score, least)
    return choice


@arithmetic
def _sweep(
    state: State, count: int, blocks: int, coldness: float, lazy: bool, rough: bool, rng: np.random.Generator
) -> int:
    """Redraw the block of the first `count` uses in the queue. No block empties. Returns the moves made.

    A `lazy` sweep passes over uses whose margin is too wide for a move to be likely. A `rough` one estimates
    the scores if there are many large blocks; when frozen, it checks each move exactly.
    """
    scores, margins, heat = state.scores, state.margins, 1 / coldness
    filled = moves = ZERO
    draw = int(len(NOISE) * rng.random()) if heat else 0
    rough = rough and blocks > 4 and count > 30 * blocks
    if rough:
        _tabulate_costs(state, blocks)
    for block in range(blocks):
        for other in range(block + 1):
            filled += state.cells[block, other] != 0
    for turn in range(count):
        use = state.queue[turn]
        row = np.uint64(use)
        if lazy and margins[row] > 3 * heat + 0.5:
            margins[row] *= 0.8
            continue
        choice = own = state.labels[row]
        if own >= 0 and state.sizes[own] == 1:
            continue
        draw, rest = draw + blocks, filled
        if rough:
            _score_sizes(state, own, blocks)
            _score_roughly(state, use, blocks)
            choice = _choose(scores, blocks, own, heat, draw)
        if not rough or (not heat and choice != own):
            _score_sizes(state, own, blocks)
            if state.family == BINOMIAL:  # the commonest family gets a copy without branches
                rest = _score_exactly(state, ZERO + BINOMIAL, use, blocks, filled)
            else:
                rest = _score_exactly(state, state.family, use, blocks, filled)
            choice = _choose(scores, blocks, own, heat, draw)
        second, runner_up = ZERO, math.inf
        for block in range(blocks):
            score = scores[block] if block != choice else math.inf
            second = block if score < runner_up else second
            runner_up = min(runner_up, score)
        margins[row], state.seconds[row] = runner_up - scores[choice], second
        if choice != own:
            _move(state, use, choice, blocks)
            filled = rest + state.added[choice]
            moves += 1
    return moves


@arithmetic
def _enqueue(state: State, one: int, other: int) -> int:
    """Queue the uses of two blocks, or all uses if `one` is negative."""
    count = 0
    for use in range(len(state.labels)):
        if one < 0 or state.labels[use] == one or state.labels[use] == other:
            state.queue[count] = use
            count += 1
    return count


@arithmetic
def _settle(state: State, blocks: int, hasty: bool, rng: np.random.Generator) -> None:
    """Move single uses until none gains. A `hasty` one may overlook a few."""
    count = _enqueue(state, ALL, ALL)
    moves = _sweep(state, count, blocks, FROZEN, hasty and rng.random() < 0.7, hasty, rng)
    while moves:
        moves = _sweep(state, count, blocks, FROZEN, hasty, hasty, rng)


@inlined
def _enqueue_around(state: State, hub: int, most: int) -> int:
    """Queue a hub's neighbours that have at `most` so many edges, and the thin uses behind its followers."""
    starts, queue = state.starts, state.queue
    count, turn, direct, leader = ZERO, 0, 0, hub
    while True:
        if leader == hub or _degree(state, leader) <= FOLLOWER_EDGES:
            for edge in range(starts[leader], starts[leader + 1]):
                use = state.neighbours[edge]
                if _degree(state, use) <= most and state.marks[use] != HELD and count < len(queue):
                    queue[count] = use
                    count += 1
        if leader == hub:
            direct, most = count, 2
        if turn == direct:
            return count
        leader, turn = queue[turn], turn + 1


@inlined
def _loosest(state: State, count: int, blocks: int) -> int:
    """Of the first `count` touched uses, the unmoved hub that its block holds least firmly, or -1."""
    loosest, least = ALL, math.inf
    for turn in range(count):
        use = state.touched[turn]
        unmoved = state.marks[use] != HELD and state.labels[use] == state.trail[use]
        if unmoved and _degree(state, use) > 2 and state.seconds[use] < blocks:
            hold = state.margins[use] / _degree(state, use)
            if hold < least:
                loosest, least = use, hold
    return loosest


@arithmetic
def _drag(
    state: State, hub: int, block: int, blocks: int, hubs: int, length: float, rng: np.random.Generator
) -> float:
    """Force a hub into a block and let its followers adapt. Alone it would leave them all misplaced.

    While that does not beat `length`, the hub that it has loosened most goes next, up to `hubs` in all, since
    a clique gains only by moving as one. A failed drag is undone. Returns the new length.
    """
    labels, trail, touched, marks = state.labels, state.trail, state.touched, state.marks
    touched[0], trail[hub], changed = hub, labels[hub], ZERO + 1
    with_company, reached = rng.random() < 0.5, math.inf
    for link in range(hubs):
        home, marks[hub] = labels[hub], HELD
        most = len(labels) if link + 1 < hubs else min(FOLLOWER_EDGES, _degree(state, hub))
        count = _enqueue_around(state, hub, most)
        if state.sizes[home] == 1 or (hubs == 1 and count == 0):
            break
        _move(state, hub, block, blocks)
        for turn in range(count):
            use = state.queue[turn]
            if marks[use] == FREE:
                touched[changed], trail[use], marks[use], changed = use, labels[use], TOUCHED, changed + 1
            follows = with_company and labels[use] == home and _degree(state, use) <= FOLLOWER_EDGES
            if follows and state.sizes[home] > 1:
                _move(state, use, block, blocks)
        _sweep(state, count, blocks, FROZEN, NO, NO, rng)
        reached, hub = _length(state, blocks), _loosest(state, changed, blocks)
        if hub < 0 or not length - TIE <= reached <= length + LOST_DRAG:
            break
        block = state.seconds[hub]
    failed = reached >= length - TIE
    for turn in range(changed):
        use = touched[turn]
        marks[use] = FREE
        if failed and labels[use] != trail[use]:
            _move(state, use, trail[use], blocks)
    return length if failed else reached


@arithmetic
def _drag_all(state: State, blocks: int, hubs: int, rng: np.random.Generator) -> None:
    """Try each hub in each other block. With many blocks: in its next best, and in two at random."""
    length, uses = _length(state, blocks), len(state.labels)
    first, edges = int(rng.random() * uses), 0
    for turn in range(uses):
        hub = (first + turn) % uses
        edges += _degree(state, hub)
        if edges > DRAGGED_EDGES:
            break
        for shift in range(1, min(blocks, 4) if _degree(state, hub) > min(hubs, 2) else 0):
            block = (state.labels[hub] + shift) % blocks
            if blocks > 4:
                block = state.seconds[hub] if shift == 1 else int(rng.random() * blocks)
            if state.labels[hub] != block < blocks:
                length = _drag(state, hub, block, blocks, hubs, length, rng)
    _settle(state, blocks, YES, rng)


@arithmetic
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


@arithmetic
def _merge(state: State, blocks: int, rng: np.random.Generator) -> None:
    """Merge a block into another, mostly the next best of one of its uses. The last takes its number."""
    labels = state.labels
    gone = int(rng.random() * blocks)
    host = (gone + 1 + int(rng.random() * (blocks - 1))) % blocks
    for _ in range(30 if len(state.neighbours) and rng.random() < 0.8 else 0):
        use = state.neighbours[int(rng.random() * len(state.neighbours))]
        if labels[use] == gone and gone != state.seconds[use] < blocks:
            host = state.seconds[use]
            break
    for use in range(len(labels)):
        if labels[use] == gone:
            _move(state, use, host, blocks)
    for use in range(len(labels)):
        if labels[use] == blocks - 1:
            _move(state, use, gone, blocks)


@arithmetic
def _shake(state: State, blocks: int, growth: float, record: float, rng: np.random.Generator) -> int:
    """Reheat, split (with probability `growth`) or merge, and cool down. Returns the number of blocks."""
    kind = rng.random() if blocks > 1 else 0.0
    coldness, steps = 1.3 + 2 * rng.random(), int((14 if blocks > 1 else 30) * rng.random() ** 2)
    one = other = ALL
    if kind > 0.75:
        coldness, steps = 0.3 + 0.9 * rng.random(), 9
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
        if _length(state, blocks) > record + LOST_MERGE:
            return blocks
    count = _enqueue(state, one, other)
    for step in range(steps if blocks > 1 else 0):
        _sweep(state, count, blocks, coldness * (3 / coldness) ** (step / steps), step > 0, YES, rng)
    _settle(state, blocks, YES, rng)
    return blocks


@arithmetic
def _restore(state: State, partition: Ints, blocks: int) -> None:
    """`blocks` must cover both the present partition and the restored one."""
    for use in range(len(partition)):
        if partition[use] >= 0 and state.labels[use] != partition[use]:
            _move(state, use, partition[use], blocks)


@kernel
def search(
    state: State, start: Ints, partitions: Ints, lengths: Floats, patience: int, rng: np.random.Generator
) -> float:
    """Leave the best partition found in the state's labels, and return its length.

    Row B of `partitions` and `lengths` keeps the best with B blocks. Short walks of splits, merges and
    reheats set out from the best of all, or from the best with a few blocks more or fewer, until `patience`
    steps in a row bring no notable record. A negative `patience` only measures `start`.
    """
    most, blocks = len(lengths) - 1, ZERO + 1
    for use in range(len(start)):
        blocks = max(blocks, start[use] + 1)
    _restore(state, start, blocks)
    if patience < 0:
        return _length(state, blocks)
    _settle(state, blocks, NO, rng)
    best, notable, failures, steps = blocks, math.inf, 0, 0
    chained = np.zeros(most + 1, np.bool_)  # whether chains of hubs were tried on each row
    while True:
        length = _length(state, blocks)
        # Drags are slow, so they wait while records come without them.
        is_new = steps > 0 and abs(length - lengths[blocks]) > TIE
        if is_new and length < lengths[best] + PROMISING and failures >= patience // 20:
            _drag_all(state, blocks, ZERO + 1, rng)
            length = _length(state, blocks)
        if length < lengths[blocks] - TIE:
            best = blocks if length < lengths[best] - TIE else best
            lengths[blocks], chained[blocks] = length, False
            for use in range(len(start)):
                partitions[blocks, use] = state.labels[use]
        if length < notable - TIE - NOTABLE * len(state.neighbours) / 2:
            notable, failures = length, 0
        if failures >= patience * (2 if best == 1 else 1) or most == 1:
            break
        stuck = False
        if steps % min(WALK, 2 * best) == 0 or length > lengths[best] + LOST_WALK:
            level = best - 1 + int(3.2 * rng.random())
            if level > most or lengths[level] > lengths[best] + 60 * rng.random():
                level = best
            _restore(state, partitions[level], max(blocks, level))
            blocks = level
            stuck = failures > 30 and not chained[level] and lengths[level] < lengths[best] + PROMISING
        if stuck:
            chained[blocks] = True
            _drag_all(state, blocks, ZERO + CHAIN, rng)
        else:
            blocks = _shake(state, blocks, 0.55 if blocks <= best else 0.25, lengths[best], rng)
        failures, steps = failures + 1, steps + 1
    _restore(state, partitions[best], max(blocks, best))
    _settle(state, best, NO, rng)
    return _length(state, best)
