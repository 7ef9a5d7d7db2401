"""How annotators turn a pair's level into votes, and the chain's moves on their habits.

Pairs with the same votes by the same people share a pattern, and likelihoods are computed per pattern.
A vote is a number of half points above the bottom of the scale. Its noise has a fixed variance in all, of
which a part belongs to the pair, so that further votes cannot average it away.
"""

import math
from typing import NamedTuple

import numpy as np

from wuglab.arrays import Floats, Floats32, Ints
from wuglab.kernels import arithmetic, inlined
from wuglab.senses.axis import LEVELS, MAX_DEVIATION, POSITIONS, STEP

CARELESS = np.array([0.002, 0.006, 0.015, 0.03, 0.06, 0.1, 0.16, 0.25, 0.4, 0.55, 0.7, 0.85, 0.98])
"""The shares of random votes that a person can have."""
DEVIATIONS = np.array([1, 4, 6, 4, 1]) / 16
"""The chances that a pair lies -2 to 2 standard deviations from its level."""
COMMON_SPREAD = 1.2
ANCHOR_SPREAD = 0.15
NARROWEST = 0.05
SMALLEST = 1e-18
"""No pattern is less likely than this share of its best case, so that 16 can be multiplied safely."""


class Ballots(NamedTuple):
    """The votes of pattern `p` are `starts[p]:starts[p + 1]` of `annotator` and `vote`.

    `pattern` has one entry per pair. Single votes are sorted by person: those of person `a` are
    `own_starts[a]:own_starts[a + 1]` of `own_pair` and `own_vote`.
    """

    starts: Ints
    annotator: Ints
    vote: Ints
    pattern: Ints
    own_starts: Ints
    own_pair: Ints
    own_vote: Ints


class HabitPrior(NamedTuple):
    """A person's boundaries lie around `common + offsets[person]`, and the common ones around `usual`.

    `spreads[person]` holds the standard deviations of a shift of all their boundaries, and of each one apart
    from that. `careless[person]` has probabilities for `CARELESS`. The boundary
    `anchor`, averaged with each person's `share` of the votes, stays near 0, which ties the axis to the
    scale.
    """

    usual: Floats
    offsets: Floats
    spreads: Floats
    careless: Floats
    share: Floats
    anchor: int


class Habits(NamedTuple):
    """`boundaries[person]`, and last the common ones; indexes to `CARELESS`; deviation as `[steps]`."""

    boundaries: Floats
    careless: Ints
    deviation: Ints


class Tables(NamedTuple):
    """`chances[person, vote, position]`; `likelihood[pattern * LEVELS + level]` up to `exp(scale)`.

    `evidence[person]` is the likelihood of each share of random votes. The rest is working space.
    """

    chances: Floats
    likelihood: Floats32
    scale: Floats
    evidence: Floats
    odds: Floats
    row: Floats
    pair_odds: Floats
    fit: Floats
    cuts: Floats

    @classmethod
    def allocate(cls, ballots: Ballots, habits: Habits) -> "Tables":
        people, cuts, patterns = len(habits.careless), habits.boundaries.shape[1], len(ballots.starts) - 1
        return cls(
            np.empty((people, 2 * cuts + 1, len(POSITIONS))),
            np.empty(patterns * LEVELS, np.float32),
            np.empty(patterns),
            np.zeros((people, len(CARELESS))),
            np.empty(len(POSITIONS)),
            np.empty((2, len(POSITIONS))),
            np.empty(len(ballots.pattern)),
            np.empty((2, people)),
            np.empty(cuts + 2),
        )


@arithmetic
def _sharpness(deviation: int) -> float:
    """What is left of a logistic variance once the pair has had its part."""
    return 1 / math.sqrt(1 - 3 * (deviation * STEP / math.pi) ** 2)


@arithmetic
def tabulate(ballots: Ballots, habits: Habits, tables: Tables) -> None:
    """A half point takes the geometric mean of the chances on its two sides."""
    deviation, points = habits.deviation[0], habits.boundaries.shape[1] + 1
    sharpness, odds, positions = _sharpness(deviation), tables.odds, len(tables.odds)
    row, spread = tables.row[0], tables.row[1][:LEVELS]
    odds[0], factor = math.exp(POSITIONS[0] * sharpness), math.exp(STEP * sharpness)
    for at in range(1, positions):
        odds[at] = odds[at - 1] * factor
    for person in range(len(tables.chances)):
        careless, chances = CARELESS[habits.careless[person]], tables.chances[person]
        for at in range(positions):
            row[at] = 0.0
        for point in range(points):
            cut = math.exp(-habits.boundaries[person, point] * sharpness) if point < points - 1 else 0.0
            whole = chances[2 * point]
            for at in range(positions):
                upto = 1 / (1 + odds[at] * cut)
                whole[at], row[at] = (1 - careless) * (upto - row[at]) + careless / points, upto
            if point:
                half, lower = chances[2 * point - 1], chances[2 * point - 2]
                for at in range(positions):
                    half[at] = math.sqrt(lower[at] * whole[at])
    for pattern in range(len(tables.scale)):
        scale = 0.0
        for at in range(positions):
            row[at] = 1.0
        for vote in range(ballots.starts[pattern], ballots.starts[pattern + 1]):
            single = tables.chances[ballots.annotator[vote], ballots.vote[vote]]
            for at in range(positions):
                row[at] *= single[at]
            if (vote - ballots.starts[pattern]) % 4 == 3:
                scale += rescale(row, positions)
        for level in range(len(spread)):
            spread[level] = SMALLEST
        by_level(row, deviation, 1.0, spread)
        into = tables.likelihood[pattern * LEVELS :]
        for level in range(len(spread)):
            into[level] = spread[level]
        tables.scale[pattern] = scale


@arithmetic
def rescale(weights: Floats, count: int) -> float:
    """Make the weights sum to 1, and return the log of their former sum."""
    total = 1e-300
    for place in range(count):
        total += weights[place]
    inverse = 1 / total
    for place in range(count):
        weights[place] *= inverse
    return math.log(total)


@inlined
def draw(weights: Floats, count: int, uniform: float) -> int:
    total = 0.0
    for place in range(count):
        total += weights[place]
    left, last = uniform * total, 0
    for place in range(count):
        if weights[place] > 0:
            left, last = left - weights[place], place
            if left < 0:
                break
    return last


@arithmetic
def log_likelihood(ballots: Ballots, tables: Tables, levels: Ints) -> float:
    """Of all votes, given each pair's level."""
    total, product = 0.0, 1.0
    for pair in range(len(levels)):
        total += tables.scale[ballots.pattern[pair]]
        product *= tables.likelihood[ballots.pattern[pair] * LEVELS + levels[pair]]
        if product < 1e-200:
            total, product = total + math.log(product), 1.0
    return total + math.log(product)


@inlined
def _chance(cuts: Floats, odds: float, point: int) -> float:
    lower, upper = odds * cuts[point], odds * cuts[point + 1]
    return (lower - upper) / ((1 + lower) * (1 + upper))


@inlined
def _set_cuts(habits: Habits, person: int, cuts: Floats) -> None:
    """A position's odds times `cuts[point]` are the odds of at least that point."""
    cuts[0], cuts[-1], sharpness = 1e100, 0.0, _sharpness(habits.deviation[0])
    for cut in range(len(cuts) - 2):
        cuts[cut + 1] = math.exp(-habits.boundaries[person, cut] * sharpness)


@arithmetic
def _own_fit(ballots: Ballots, habits: Habits, tables: Tables, person: int) -> float:
    """The log likelihood of one person's votes, given where the pairs lie."""
    cuts, careless, total, product = tables.cuts, CARELESS[habits.careless[person]], 0.0, 1.0
    _set_cuts(habits, person, cuts)
    guess = careless / (len(cuts) - 1)
    for row in range(ballots.own_starts[person], ballots.own_starts[person + 1]):
        odds, vote = tables.pair_odds[ballots.own_pair[row]], ballots.own_vote[row]
        chance = (1 - careless) * _chance(cuts, odds, vote >> 1) + guess
        if vote & 1:
            chance = math.sqrt(chance * ((1 - careless) * _chance(cuts, odds, (vote + 1) >> 1) + guess))
        product *= chance
        if product < 1e-200:
            total, product = total + math.log(product), 1.0
    return total + math.log(product)


@arithmetic
def _weigh_care(ballots: Ballots, habits: Habits, tables: Tables, person: int) -> None:
    """`_own_fit` for all shares of random votes at once, up to a factor, into `evidence`."""
    cuts, evidence, start = tables.cuts, tables.evidence[person], ballots.own_starts[person]
    _set_cuts(habits, person, cuts)
    guess = 1 / (len(cuts) - 1)
    for option in range(len(evidence)):
        evidence[option] = 1.0
    for row in range(start, ballots.own_starts[person + 1]):
        odds, vote = tables.pair_odds[ballots.own_pair[row]], ballots.own_vote[row]
        lower = _chance(cuts, odds, vote >> 1)
        if vote & 1:
            upper = _chance(cuts, odds, (vote + 1) >> 1)
            for option in range(len(CARELESS)):
                careless = CARELESS[option]
                both = (lower + careless * (guess - lower)) * (upper + careless * (guess - upper))
                evidence[option] *= math.sqrt(both)
        else:
            for option in range(len(CARELESS)):
                evidence[option] *= lower + CARELESS[option] * (guess - lower)
        if (row - start) & 31 == 31:
            rescale(evidence, len(evidence))
            for option in range(len(evidence)):
                evidence[option] += 1e-150


@arithmetic
def _own_density(ballots: Ballots, prior: HabitPrior, habits: Habits, tables: Tables, person: int) -> float:
    own, common = habits.boundaries[person], habits.boundaries[-1]
    total, squares = 0.0, 0.0
    for cut in range(len(own)):
        if cut and own[cut] < own[cut - 1] + NARROWEST:
            return -np.inf
        gap = own[cut] - common[cut] - prior.offsets[person, cut]
        total, squares = total + gap, squares + gap * gap
    shift, apart = prior.spreads[person, 0] ** 2, prior.spreads[person, 1] ** 2
    distance = (squares - total**2 * shift / (apart + len(own) * shift)) / apart
    return _own_fit(ballots, habits, tables, person) - distance / 2


@arithmetic
def _resample_deviation(
    ballots: Ballots, habits: Habits, tables: Tables, levels: Ints, rng: np.random.Generator
) -> None:
    """With the pairs' positions summed out; given them it would crawl."""
    old = habits.deviation[0]
    new = old + (1 if rng.random() < 0.5 else -1)
    if 1 <= new <= MAX_DEVIATION:
        before = log_likelihood(ballots, tables, levels)
        habits.deviation[0] = new
        tabulate(ballots, habits, tables)
        if log_likelihood(ballots, tables, levels) - before < -rng.standard_exponential():
            habits.deviation[0] = old
            tabulate(ballots, habits, tables)


@inlined
def weigh_deviations(
    ballots: Ballots, tables: Tables, deviation: int, pair: int, level: int, weights: Floats
) -> int:
    """Rate the positions around a level by a pair's votes (-1: it has none). Returns the lowest one."""
    lowest, taps = level + 2 * (MAX_DEVIATION - deviation), len(DEVIATIONS)
    for tap in range(taps):
        weights[tap] = DEVIATIONS[tap]
    if pair >= 0:
        for vote in range(ballots.starts[ballots.pattern[pair]], ballots.starts[ballots.pattern[pair] + 1]):
            single = tables.chances[ballots.annotator[vote], ballots.vote[vote]]
            for tap in range(taps):
                weights[tap] *= single[lowest + tap * deviation]
            if weights[2] < 1e-100:
                rescale(weights, taps)
    return lowest


@arithmetic
def mix_people(share: Floats, tables: Tables, point: int, into: Floats) -> None:
    """The chance of a point at each position, if each person is asked with that probability."""
    for at in range(len(into)):
        into[at] = 0.0
    for person in range(len(share)):
        chances = tables.chances[person, 2 * point]
        for at in range(len(into)):
            into[at] += share[person] * chances[at]


@arithmetic
def by_level(by_position: Floats, deviation: int, weight: float, into: Floats) -> None:
    """Average over a pair's deviation, and add the result with that weight."""
    for tap in range(len(DEVIATIONS)):
        shifted, part = by_position[2 * MAX_DEVIATION + (tap - 2) * deviation :], weight * DEVIATIONS[tap]
        for level in range(len(into)):
            into[level] += part * shifted[level]


@arithmetic
def _place_pairs(
    ballots: Ballots, habits: Habits, tables: Tables, levels: Ints, rng: np.random.Generator
) -> None:
    weights, deviation, taps = tables.row[0], habits.deviation[0], len(DEVIATIONS)
    for pair in range(len(levels)):
        lowest = weigh_deviations(ballots, tables, deviation, pair, levels[pair], weights)
        tables.pair_odds[pair] = tables.odds[lowest + deviation * draw(weights, taps, rng.random())]


@arithmetic
def _shift(boundaries: Floats, first: int, last: int, low: int, high: int, jump: float) -> None:
    for person in range(first, last):
        for cut in range(low, high):
            boundaries[person, cut] += jump


@arithmetic
def resample(
    ballots: Ballots,
    prior: HabitPrior,
    habits: Habits,
    tables: Tables,
    levels: Ints,
    rng: np.random.Generator,
) -> None:
    """Draw each pair's position, move all habits given those, and bring the tables up to date."""
    _place_pairs(ballots, habits, tables, levels, rng)
    boundaries, fit, weights = habits.boundaries, tables.fit, tables.row[0]
    people, cuts, threshold = len(habits.careless), len(prior.usual), 0.0
    for person in range(people):
        _weigh_care(ballots, habits, tables, person)
        for option in range(len(CARELESS)):
            weights[option] = tables.evidence[person, option] * prior.careless[person, option]
        habits.careless[person] = draw(weights, len(CARELESS), rng.random())
        fit[0, person] = _own_density(ballots, prior, habits, tables, person)
        threshold += prior.share[person] * boundaries[person, prior.anchor]

    # The last turn is everybody's, with the common boundaries; the last move shifts all boundaries.
    for turn in range(people + 1):
        first, last, share = (turn, turn + 1, prior.share[turn]) if turn < people else (0, people, 1.0)
        for move in range(cuts + 1):
            low, high = (move, move + 1) if move < cuts else (0, cuts)
            jump = (2 * rng.random() - 1) * min(1.0, 7 / math.sqrt(share * len(ballots.own_pair) + 1))
            moved = threshold + share * jump if low <= prior.anchor < high else threshold
            gain = (threshold**2 - moved**2) / (2 * ANCHOR_SPREAD**2)
            for cut in range(low, high if turn == people else low):
                gap = boundaries[-1, cut] - prior.usual[cut]
                gain += (gap**2 - (gap + jump) ** 2) / (2 * COMMON_SPREAD**2)
            _shift(boundaries, first, turn + 1, low, high, jump)
            for person in range(first, last):
                fit[1, person] = _own_density(ballots, prior, habits, tables, person)
                gain += fit[1, person] - fit[0, person]
            if gain > -rng.standard_exponential():
                threshold = moved
                for person in range(first, last):
                    fit[0, person] = fit[1, person]
            else:
                _shift(boundaries, first, turn + 1, low, high, -jump)
    tabulate(ballots, habits, tables)
    _resample_deviation(ballots, habits, tables, levels, rng)
