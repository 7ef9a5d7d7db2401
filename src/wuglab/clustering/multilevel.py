"""Multilevel search for the partition with the greatest weight inside its clusters.

Correlation clustering and Louvain share these moves. A graph is `(starts, neighbours, weights)`, laid out
as by `arrays.adjacency`, and labels lie below its size.
"""

import numpy as np

from wuglab.arrays import Floats, Ints
from wuglab.kernels import arithmetic, kernel

Lists = tuple[Ints, Ints, Floats]
Rooms = tuple[Lists, Lists]
Scratch = tuple[Ints, Floats]

TINY = 1e-9
"""Gains below this are rounding error."""

_NEGLIGIBLE_SHARE = 1e-4


def agglomerate(graph: Lists, labels: Ints, mass: Floats, crowding: float, rng: np.random.Generator) -> Ints:
    """Louvain's scheme: move nodes, make each cluster a node, and repeat. See `_move_nodes` for the goal."""
    size, scratch = len(labels), _scratch_for(len(labels))
    home, groups = np.arange(size), labels.copy()
    _seed(int(rng.integers(2**32)))
    while True:
        _move_nodes(size, graph, groups, mass, crowding, scratch)
        smaller = _room_for(graph)
        fewer = _contract(size, graph, groups, smaller, scratch)
        home = groups[home]
        if fewer == size:
            return home
        mass = np.asarray(np.bincount(groups, mass), np.float64)
        size, graph, groups = fewer, smaller, np.arange(fewer)


class Climber:
    """Iterated local search on one graph. `edges` numbers the edge of each entry in its neighbour lists."""

    def __init__(self, graph: Lists, edges: Ints, rng: np.random.Generator):
        size = len(graph[0]) - 1
        shaken = graph[0], graph[1], np.empty_like(graph[2])
        rooms = _room_for(graph), _room_for(graph)
        self._arrays = graph, shaken, edges, np.empty(len(edges) // 2), rooms, _scratch_for(size)
        self.descents = 0
        _seed(int(rng.integers(2**32)))

    def climb(
        self, labels: Ints, shake: float, patience: int = 0, limit: int = 1, goal: float = np.inf
    ) -> None:
        """Improve `labels` in place. See `_climb`."""
        self.descents += _climb(labels, shake, patience, limit, goal, *self._arrays)


def _scratch_for(size: int) -> Scratch:
    """Working rows for the kernels. They leave the first row of each array zeroed."""
    return np.zeros((12, size + 1), np.int64), np.zeros((3, size + 1))


def _room_for(graph: Lists) -> Lists:
    """Space for a contraction of `graph`."""
    return np.empty_like(graph[0]), np.empty_like(graph[1]), np.empty_like(graph[2])


@kernel
def _seed(seed: int) -> None:
    """Seed the calling thread's generator, which is numba's own and not numpy's."""
    np.random.seed(seed)


@arithmetic
def _below(limit: int) -> int:
    return int(np.random.random() * limit)


@arithmetic
def _shuffled(order: Ints, size: int) -> None:
    for node in range(size):
        place = _below(node + 1)
        order[node] = order[place]
        order[place] = node


@kernel
def _move_nodes(
    size: int, graph: Lists, labels: Ints, mass: Floats, crowding: float, scratch: Scratch
) -> float:
    """Move single nodes to their best cluster until none gains, and return the gain.

    Two nodes in one cluster earn their edge's weight less `crowding` times the product of their masses.
    """
    starts, neighbours, weights = graph
    ints, floats = scratch
    listed, near, queue, queued, members, vacant = ints[0], ints[1], ints[2], ints[3], ints[4], ints[5]
    pull, load = floats[0], floats[1]
    _shuffled(queue, size)
    for node in range(size):
        members[node], load[node], queued[node] = 0, 0.0, 1
    for node in range(size):
        members[labels[node]] += 1
        load[labels[node]] += mass[node]
    vacancies = 0
    for label in range(size):
        if members[label] == 0:
            vacant[vacancies] = label
            vacancies += 1

    gain, head, waiting = 0.0, 0, size
    while waiting:
        node = queue[head]
        head = head + 1 if head + 1 < size else 0
        waiting -= 1
        queued[node] = 0
        count = 0
        for arc in range(starts[node], starts[node + 1]):
            label = labels[neighbours[arc]]
            near[count] = label
            count += 1 - listed[label]
            listed[label] = 1
            pull[label] += weights[arc]
        own, price = labels[node], crowding * mass[node]
        load[own] -= mass[node]
        staying = pull[own] - price * load[own]
        best, most, ties = own, staying, 1
        if most < -TINY and vacancies:
            best, most = vacant[vacancies - 1], 0.0
        for position in range(count):
            label = near[position]
            earned = pull[label] - price * load[label]
            listed[label], pull[label] = 0, 0.0
            if earned > most + TINY:
                best, most, ties = label, earned, 1
            elif earned > most - TINY and best != own:
                ties += 1
                if _below(ties) == 0:
                    best = label
        load[best] += mass[node]
        if best == own:
            continue
        gain += most - staying
        labels[node] = best
        if members[best] == 0:
            vacancies -= 1
        members[best] += 1
        members[own] -= 1
        if members[own] == 0:
            vacant[vacancies] = own
            vacancies += 1
        for arc in range(starts[node], starts[node + 1]):
            other = neighbours[arc]
            if not queued[other] and (weights[arc] < 0 or labels[other] != best):
                queue[(head + waiting) % size] = other
                queued[other] = 1
                waiting += 1
    return gain


@kernel
def _contract(size: int, graph: Lists, groups: Ints, into: Lists, scratch: Scratch) -> int:
    """Write the graph of the groups to `into`, renumber `groups` to match, and return their number."""
    starts, neighbours, weights = graph
    new_starts, new_neighbours, new_weights = into
    ints, floats = scratch
    listed, near, number, last, previous, pull = ints[0], ints[1], ints[2], ints[3], ints[4], floats[0]
    for node in range(size):
        number[node], last[node] = -1, -1
    new_size = 0
    for node in range(size):
        if number[groups[node]] < 0:
            number[groups[node]] = new_size
            new_size += 1
        group = number[groups[node]]
        groups[node], previous[node], last[group] = group, last[group], node
    arcs = 0
    new_starts[0] = 0
    for group in range(new_size):
        count, node = 0, last[group]
        while node >= 0:
            for arc in range(starts[node], starts[node + 1]):
                other = groups[neighbours[arc]]
                near[count] = other
                count += 1 - listed[other]
                listed[other] = 1
                pull[other] += weights[arc]
            node = previous[node]
        for position in range(count):
            other = near[position]
            if other != group:
                new_neighbours[arcs], new_weights[arcs] = other, pull[other]
                arcs += 1
            listed[other], pull[other] = 0, 0.0
        new_starts[group + 1] = arcs
    return new_size


@arithmetic
def _refine(size: int, graph: Lists, labels: Ints, rival: Ints, groups: Ints, scratch: Scratch) -> int:
    """Gather nodes that attract each other and are together in both partitions. Returns the merges."""
    starts, neighbours, weights = graph
    ints, floats = scratch
    near, order, alone, pull = ints[1], ints[2], ints[3], floats[0]
    _shuffled(order, size)
    for node in range(size):
        groups[node], alone[node] = node, 1
    merges = 0
    for turn in range(size):
        node = order[turn]
        if not alone[node]:
            continue
        count = 0
        for arc in range(starts[node], starts[node + 1]):
            other = neighbours[arc]
            if labels[other] == labels[node] and rival[other] == rival[node]:
                near[count] = groups[other]
                pull[groups[other]] += weights[arc]
                count += 1
        best, most = node, 0.0
        for position in range(count):
            group = near[position]
            if pull[group] > TINY:
                appeal = pull[group] * (0.5 + np.random.random())
                if appeal > most:
                    best, most = group, appeal
            pull[group] = 0.0
        if best != node:
            groups[node], alone[best] = best, 0
            merges += 1
    return merges


@arithmetic
def _descend(size: int, graph: Lists, labels: Ints, rival: Ints, rooms: Rooms, scratch: Scratch) -> float:
    """Move nodes, then ever larger groups of them, as in Leiden (Traag et al. 2019). Returns the gain.

    No group spans two clusters of `rival`, so that whatever it does differently can move as one piece.
    """
    ints, floats = scratch
    number, groups, home, level_labels, level_rival = ints[2], ints[6], ints[7], ints[8], ints[9]
    for node in range(size):
        home[node], level_labels[node], level_rival[node] = node, labels[node], rival[node]
    room, spare = rooms
    nodes, gain = size, 0.0
    while True:
        gain += _move_nodes(nodes, graph, level_labels, floats[2], 0.0, scratch)
        if not _refine(nodes, graph, level_labels, level_rival, groups, scratch):
            break
        _contract(nodes, graph, groups, room, scratch)
        graph, room, spare = room, spare, room
        for node in range(size):
            home[node] = groups[home[node]]
        for node in range(nodes):
            number[node] = -1
        group = 0
        for node in range(nodes):
            if groups[node] == group:  # its first member
                label = level_labels[node]
                if number[label] < 0:
                    number[label] = group
                level_labels[group], level_rival[group] = number[label], level_rival[node]
                group += 1
        nodes = group
    for node in range(size):
        labels[node] = level_labels[home[node]]
    return gain


@arithmetic
def _weight_inside(size: int, graph: Lists, labels: Ints) -> float:
    starts, neighbours, weights = graph
    total = 0.0
    for node in range(size):
        for arc in range(starts[node], starts[node + 1]):
            total += weights[arc] * (labels[node] == labels[neighbours[arc]])
    return total / 2


@kernel
def _climb(
    labels: Ints, shake: float, patience: int, limit: int, goal: float,
    graph: Lists, shaken: Lists, edges: Ints, factors: Floats, rooms: Rooms, scratch: Scratch,
) -> int:  # fmt: skip
    """Descend on weights scaled at random by up to 1 +- `shake`, then on the true ones; keep it if no worse.

    Ends after more than `patience` rounds in a row without gain, after `limit` descents, or when the weight
    inside clusters reaches `goal`. Returns the number of descents.
    """
    size, trial, no_rival = len(labels), scratch[0][10], scratch[0][11]
    value, descents, stale = _weight_inside(size, graph, labels), 0, 0
    negligible = TINY  # on a large graph, a new round is worth more than the last crumbs of this one
    for arc in range(len(edges)):
        negligible += _NEGLIGIBLE_SHARE * abs(graph[2][arc]) / 2
    while stale <= patience and descents < limit and value < goal:
        for node in range(size):
            trial[node] = labels[node]
        rival = labels if descents else no_rival
        if shake > 0:
            reach = shake * np.random.random()
            for edge in range(len(factors)):
                factors[edge] = 1 + reach * (2 * np.random.random() - 1)
            for arc in range(len(edges)):
                shaken[2][arc] = graph[2][arc] * factors[edges[arc]]
            _descend(size, shaken, trial, no_rival, rooms, scratch)
        descents += 2
        while _descend(size, graph, trial, rival, rooms, scratch) > negligible:
            descents += 1
        reached = _weight_inside(size, graph, trial)
        stale = 0 if reached > value + TINY else stale + 1
        if reached > value - TINY:
            value = reached
            for node in range(size):
                labels[node] = trial[node]
    return descents
