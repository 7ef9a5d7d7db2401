"""Multilevel search for the partition with the greatest weight inside its clusters.

A graph is `(starts, neighbours, weights)` as from `arrays.adjacency`, and labels lie below its size.
"""

import numpy as np

from wuglab.arrays import Floats, Ints
from wuglab.kernels import kernel, subkernel

Lists = tuple[Ints, Ints, Floats]
Scratch = tuple[Ints, Floats]

TINY = 1e-9


def scratch_for(size: int) -> Scratch:
    """Working rows for the kernels. They leave the first row of each array zeroed."""
    return np.zeros((10, size + 1), np.int64), np.zeros((3, size + 1))


def room_for(graph: Lists) -> Lists:
    """Space for a contraction of `graph`."""
    return np.empty_like(graph[0]), np.empty_like(graph[1]), np.empty_like(graph[2])


@kernel
def seed_kernels(seed: int) -> None:
    """Seed the calling thread's generator, which is numba's own and not numpy's."""
    np.random.seed(seed)


@subkernel
def _below(limit: int) -> int:
    return int(np.random.random() * limit)


@subkernel
def _shuffled(order: Ints, size: int) -> None:
    for node in range(size):
        place = _below(node + 1)
        order[node] = order[place]
        order[place] = node


@kernel
def move_nodes(size: int, graph: Lists, labels: Ints, mass: Floats, scratch: Scratch) -> float:
    """Move single nodes to their best cluster until none gains, and return the gain.

    Two nodes in one cluster earn their edge's weight less the product of their masses.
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
        own = labels[node]
        load[own] -= mass[node]
        staying = pull[own] - mass[node] * load[own]
        best, most, ties = own, staying, 1
        if most < -TINY and vacancies:
            best, most = vacant[vacancies - 1], 0.0
        for position in range(count):
            label = near[position]
            earned = pull[label] - mass[node] * load[label]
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
def contract(size: int, graph: Lists, groups: Ints, into: Lists, scratch: Scratch) -> int:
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
