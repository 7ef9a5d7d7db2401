"""Where a word's uses are drawn, in the report and in figures alike.

Each sense gets a disc. Uses repel their close neighbours and are pulled toward related uses, so one that
is torn between senses drifts out of its disc. The time is linear in uses and pairs.
"""

import math
from collections.abc import Sequence

import numpy as np

from wuglab.arrays import Floats, Ints
from wuglab.clustering import Senses
from wuglab.data import Word
from wuglab.kernels import kernel

_STEPS = 80
_GAP = 1.6
_REACH = 1.5
_GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))


def sense_layout(word: Word, senses: Senses | None) -> Floats:
    """With each branch of the tree in a slice of its sense's disc. Without senses, there is one disc."""
    if senses is None:
        return layout(word, np.zeros(len(word.ids), np.int64))
    levels = senses.tree.levels if senses.tree else ()
    return layout(word, senses.assignment, [level.assignment for level in levels])


def layout(word: Word, labels: Ints, branches: Sequence[Ints] = ()) -> Floats:
    """A point for each use, about one unit from the next. Stray uses share a disc, as do unplaced ones."""
    stray = np.bincount(labels + 1)[labels + 1] == 1
    last = labels.max(initial=0)
    disc = np.unique(np.select([labels < 0, stray], [last + 2, last + 1], labels), return_inverse=True)[1]
    sizes = np.bincount(disc)
    radii = 0.6 * np.sqrt(sizes)
    home = _centres(radii)[disc]
    turn = np.empty(len(disc))
    turn[np.argsort(disc, kind="stable")] = np.arange(len(disc)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
    start = home + 0.6 * np.sqrt(turn) * np.exp(1j * _GOLDEN_ANGLE * turn)
    if branches:
        start[np.lexsort((*reversed(branches), disc))] = start[np.lexsort((np.angle(start - home), disc))]

    edges, scale = word.graph.edges, word.scale
    related = (edges.weight >= scale.threshold) & (labels[edges.first] >= 0) & (labels[edges.second] >= 0)
    use = np.concatenate((edges.first[related], edges.second[related]))
    neighbour = np.concatenate((edges.second[related], edges.first[related]))
    pull = np.tile(edges.weight[related] - scale.threshold + 0.25, 2) ** 2
    apart = sum((branch[use] != branch[neighbour] for branch in branches), np.zeros(len(use)))
    pull *= 0.3 ** np.where(disc[use] == disc[neighbour], apart, 0)
    pull /= np.bincount(use, pull)[use] + 1
    # Forces shrink with the size of a sense, or the rim of a large one would crush its middle.
    softness = 1 / np.maximum(radii[disc], 2)
    x, y = start.real.copy(), start.imag.copy()
    cells, chain = np.empty(4 * len(disc) + 1, np.int64), np.empty(len(disc), np.int64)
    _relax(x, y, home.real.copy(), home.imag.copy(), softness, use, neighbour, pull, cells, chain)
    return np.stack((x, y), axis=1)


def _centres(radii: Floats) -> np.ndarray:
    """Complex numbers: the first disc in the middle, and the others in rings around it."""
    centres = np.zeros(len(radii), np.complex128)
    inner = outer = radii[0] if len(radii) else 0.0
    angle = end = math.nan
    for disc, radius in enumerate(radii[1:].tolist(), 1):
        if not angle + 2 * _half_angle(radius, inner) <= end:
            inner = outer
            angle = -_half_angle(radius, inner)
            end = angle + 2 * math.pi
        half, distance = _half_angle(radius, inner), inner + _GAP + radius
        centres[disc] = distance * np.exp(1j * (angle + half))
        angle += 2 * half
        outer = max(outer, distance + radius)
    return centres


def _half_angle(radius: float, inner: float) -> float:
    return math.asin((radius + _GAP / 2) / (inner + _GAP + radius))


@kernel
def _relax(
    x: Floats,
    y: Floats,
    home_x: Floats,
    home_y: Floats,
    softness: Floats,
    use: Ints,
    neighbour: Ints,
    pull: Floats,
    cells: Ints,
    chain: Ints,
) -> None:
    for step in range(_STEPS):
        heat = 1 - step / _STEPS
        for edge in range(len(use)):
            u, v = use[edge], neighbour[edge]
            force = 0.5 * heat**2 * softness[u] * pull[edge]
            x[u] += force * (x[v] - x[u])
            y[u] += force * (y[v] - y[u])
        for cell in range(len(cells)):
            cells[cell] = -1
        # Each use meets those before it in the nine cells around it, then joins its own cell.
        for u in range(len(x)):
            force = softness[u] * (0.1 + 0.6 * heat * (softness[u] >= 0.5))
            x[u] += force * (home_x[u] - x[u])
            y[u] += force * (home_y[u] - y[u])
            own = math.floor(x[u] / _REACH) * 1009 + math.floor(y[u] / _REACH)
            for near in range(9):
                v = cells[(own + (near // 3 - 1) * 1009 + near % 3 - 1) % len(cells)]
                while v >= 0:
                    dx, dy = x[u] - x[v] + 1e-6, y[u] - y[v]
                    distance = math.sqrt(dx * dx + dy * dy) + 1e-9
                    if distance < _REACH:
                        push = 0.3 * (_REACH - distance) ** 2 / distance
                        x[u] += push * dx
                        y[u] += push * dy
                        x[v] -= push * dx
                        y[v] -= push * dy
                    v = chain[v]
            chain[u] = cells[own % len(cells)]
            cells[own % len(cells)] = u
