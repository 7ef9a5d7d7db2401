"""How annotators turn a pair's relatedness into votes, and the chain's moves on their habits.

Pairs with the same votes by the same people share a pattern, and likelihoods are computed per pattern.
A vote is a step of half a point from the bottom of the scale. The noise of a vote has a fixed variance in
all; `shared` is the part of it that belongs to the pair, which further votes cannot average away.
"""

import math
from typing import NamedTuple

import numpy as np

from wuglab.arrays import Floats, Ints
from wuglab.kernels import arithmetic, kernel

BIAS_SPREAD = 0.5
BOUNDARY_SPREAD = 0.3
COMMON_SPREAD = 0.6
ANCHOR_SPREAD = 0.15
CAREFUL_LOGIT = -5.0
CARELESS_SHARE = 0.04


class Patterns(NamedTuple):
    """The votes of pattern `p` are `starts[p]:starts[p + 1]`. `share` is each annotator's part of all votes.

    `axis` holds the positions that a pair can take. `usual` holds the expected boundaries between the
    scale's points, of which number `anchor` is the threshold.
    """

    starts: Ints
    annotator: Ints
    step: Ints
    share: Floats
    axis: Floats
    usual: Floats
    anchor: int


class Habits(NamedTuple):
    """Boundaries per annotator and in common, the logit of a random vote, and `shared` as `[value]`."""

    boundaries: Floats
    common: Floats
    careless: Floats
    shared: Floats


@arithmetic
def _logistic(value: float) -> float:
    return 1 / (1 + math.exp(-value))


@arithmetic
def _vote_chances(
    boundaries: Floats, careless: float, shared: float, position: float, chances: Floats
) -> None:
    """The probability of each step at one position. A half step takes the geometric mean of its sides."""
    points, sharpness, below = len(boundaries) + 1, 1 / math.sqrt(1 - shared), 0.0
    for point in range(points):
        upto = _logistic((boundaries[point] - position) * sharpness) if point < points - 1 else 1.0
        chances[2 * point], below = (1 - careless) * (upto - below) + careless / points, upto
        if point:
            chances[2 * point - 1] = math.sqrt(chances[2 * point - 2] * chances[2 * point])


@kernel
def tabulate(
    patterns: Patterns, habits: Habits, chances: Floats, deviation: Floats, exact: Floats, table: Floats
) -> None:
    """Fill the likelihood tables.

    `chances[annotator, position, step]` and `exact[pattern, position]` are for a pair that sits exactly at a
    position. `deviation[expected, position]` spreads a pair around its expected one, and
    `table[pattern, expected]` is the log likelihood with that summed out. See `moves.ODDS` for the rest
    of its row.
    """
    shared, axis, positions = habits.shared[0], patterns.axis, len(patterns.axis)
    for person in range(len(chances)):
        careless = _logistic(habits.careless[person])
        for at in range(positions):
            _vote_chances(habits.boundaries[person], careless, shared, patterns.axis[at], chances[person, at])
    for expected in range(positions):
        below = 0.0
        for at in range(positions - 1):
            upto = _logistic(((axis[at] + axis[at + 1]) / 2 - axis[expected]) / math.sqrt(shared))
            deviation[expected, at], below = upto - below, upto
        deviation[expected, -1] = 1 - below
    for pattern in range(len(table)):
        row, scale = exact[pattern], 0.0
        for at in range(positions):
            row[at] = 1.0
        for vote in range(patterns.starts[pattern], patterns.starts[pattern + 1]):
            top = 0.0
            for at in range(positions):
                row[at] *= chances[patterns.annotator[vote], at, patterns.step[vote]]
                top = max(top, row[at])
            if top < 1e-100:
                scale += math.log(top)
                for at in range(positions):
                    row[at] /= top
        for expected in range(positions):
            likelihood = table[pattern, positions + 1 + expected] = _dot(deviation[expected], row) + 1e-300
            table[pattern, expected] = scale + math.log(likelihood)


@arithmetic
def _dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for at in range(len(one)):
        total += one[at] * other[at]
    return total


@arithmetic
def _log_density(patterns: Patterns, habits: Habits, counts: Floats, person: int, chances: Floats) -> float:
    """One annotator's votes and the prior of their habits."""
    own, logit = habits.boundaries[person], habits.careless[person]
    mean, squares = 0.0, 0.0
    for cut in range(len(own)):
        if cut and own[cut] < own[cut - 1] + 0.05:
            return -np.inf
        mean += (own[cut] - habits.common[cut]) / len(own)
        squares += (own[cut] - habits.common[cut]) ** 2
    distance = (squares - len(own) * mean**2) / BOUNDARY_SPREAD**2 + mean**2 / BIAS_SPREAD**2
    density = -(3 + len(own)) / 2 * math.log1p(distance / 3)  # Student's t: some people are far out
    careful = (1 - CARELESS_SHARE) * math.exp(-((logit - CAREFUL_LOGIT) ** 2) / 2)
    density += math.log(careful + CARELESS_SHARE / 2 * math.exp(-(logit**2) / 8) + 1e-300)
    careless = _logistic(logit)
    for at in range(len(patterns.axis)):
        row = counts[person, at]
        if _dot(row, row):
            _vote_chances(own, careless, habits.shared[0], patterns.axis[at], chances)
            for step in range(len(chances)):
                if row[step]:
                    density += row[step] * math.log(chances[step])
    return density


@arithmetic
def _anchor_density(threshold: float, usual: float) -> float:
    """Ties the axis to the scale: the average annotator's threshold stays near its usual place."""
    return -(((threshold - usual) / ANCHOR_SPREAD) ** 2) / 2


@kernel
def resample_habits(
    patterns: Patterns,
    habits: Habits,
    pattern: Ints,
    expected: Ints,
    deviation: Floats,
    exact: Floats,
    counts: Floats,
    density: Floats,
    chances: Floats,
    rng: np.random.Generator,
) -> None:
    """Draw each pair's true position, then take Metropolis steps on the boundaries and carelessness.

    `counts` arrives as zeros; it, `density` and `chances` are working space.
    """
    for pair in range(len(pattern)):
        prior, row = deviation[expected[pair]], exact[pattern[pair]]
        left, at = rng.random() * _dot(prior, row), 0
        while at < len(row) - 1 and left >= prior[at] * row[at]:
            left, at = left - prior[at] * row[at], at + 1
        for vote in range(patterns.starts[pattern[pair]], patterns.starts[pattern[pair] + 1]):
            counts[patterns.annotator[vote], at, patterns.step[vote]] += 1

    boundaries, anchor, cuts = habits.boundaries, patterns.anchor, len(patterns.usual)
    people, usual = len(boundaries), patterns.usual[anchor]
    votes, threshold = len(pattern), 0.0
    for person in range(people):
        density[0, person] = _log_density(patterns, habits, counts, person, chances)
        threshold += patterns.share[person] * boundaries[person, anchor]

    # Move `cuts` is a shift of all boundaries and the two after it change carelessness.
    # Person -1 stands for everybody, with the common boundaries.
    for person in range(-1, people):
        first, last = (0, people) if person < 0 else (person, person + 1)
        share = 1.0 if person < 0 else patterns.share[person]
        for move in range(cuts if person < 0 else cuts + 3):
            jump = (2 * rng.random() - 1) * (
                min(0.8, 7 / math.sqrt(share * votes + 1)) if move <= cuts else 1.5
            )
            if move == cuts + 2:
                jump *= 5
            low, high = (move, move + 1) if move < cuts else (0, cuts if move == cuts else 0)
            moved = share * jump if low <= anchor < high else 0.0
            gain = _anchor_density(threshold + moved, usual) - _anchor_density(threshold, usual)
            if person < 0:
                offset = habits.common[move] - patterns.usual[move]
                gain -= ((offset + jump) ** 2 - offset**2) / (2 * COMMON_SPREAD**2)
            _nudge(habits, person, first, last, low, high, jump)
            for other in range(first, last):
                density[1, other] = _log_density(patterns, habits, counts, other, chances)
                gain += density[1, other] - density[0, other]
            if math.log(1 - rng.random()) < gain:
                threshold += moved
                for other in range(first, last):
                    density[0, other] = density[1, other]
            else:
                _nudge(habits, person, first, last, low, high, -jump)


@arithmetic
def _nudge(habits: Habits, person: int, first: int, last: int, low: int, high: int, jump: float) -> None:
    if low == high:
        habits.careless[person] += jump
    for cut in range(low, high):
        if person < 0:
            habits.common[cut] += jump
        for other in range(first, last):
            habits.boundaries[other, cut] += jump
