"""Fitting `PersonalAnnotators` to real judgments, by the method of simulated moments (McFadden 1989).

Each setting has a statistic that grows with it. The real design, that is who judged which pair, is judged
again in fitted worlds, and the settings are moved until the simulated statistics meet the observed ones.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from wuglab.arrays import Floats, Ints, number_by_size
from wuglab.data import Judgments, Word
from wuglab.errors import require
from wuglab.seeds import derive_seed, stream
from wuglab.simulation.annotators import MAX_PEOPLE, Annotators
from wuglab.simulation.fitted import world_from_partition
from wuglab.simulation.personal import PersonalAnnotators
from wuglab.simulation.worlds import TrueGraph

ROUNDS = 6
NUDGE = 0.15
SIMULATED_JUDGMENTS = 50_000
MAX_COPIES = 20
MIN_REPEATED_PAIRS = 100
# Lowest, first and highest value; then the floor under the observed statistic that misfit is relative to.
RANGES = {
    "contrast": (0.5, 1.2, 3.0, 0.1),
    "nuance": (0.01, 0.5, 1.0, 0.1),
    "bias": (0.01, 0.3, 3.0, 0.05),
    "reading": (0.01, 0.3, 3.0, 0.05),
    "slip": (0.01, 0.5, 3.0, 0.1),
    "hardness": (0.01, 0.5, 10.0, 0.05),
    "undecided": (1e-5, 0.05, 1.0, 0.005),
    "obscurity": (0.01, 5.0, 50.0, 0.002),
}


def rejudge(word: Word, labels: Ints, annotators: Annotators, seed: int = 0) -> Word:
    """The word with each person's vote on each pair simulated anew, in the world fitted to `labels`.

    Uses without a sense stand in the largest one. Real people map to the pool by their number.
    """
    seed = derive_seed(seed, word.name)
    truth = TrueGraph(world_from_partition(word, labels), word, np.maximum(number_by_size(labels), 0), seed)
    graph = word.graph
    first, second, person = (
        graph.first[graph.votes.pair],
        graph.second[graph.votes.pair],
        graph.votes.annotator,
    )
    draws = stream(seed, "rejudge").random((len(person), 2))
    values = annotators.hire(truth, seed)(first, second, person % annotators.people, draws)
    rounds = np.zeros_like(person)
    return word.with_judgments(Judgments(first, second, person, values, rounds, word.judgments.annotators))


def fit_annotators(words: Iterable[tuple[Word, Ints]], seed: int = 0) -> PersonalAnnotators:
    """The annotator model for these words, each with its partition into senses."""
    from scipy.optimize import least_squares

    items = [(word, labels) for word, labels in words if (labels >= 0).sum() >= 2]
    repeated = sum(len(_disagreements(word)[0]) for word, _ in items)
    require(
        repeated >= MIN_REPEATED_PAIRS,
        f"fitting annotators needs {MIN_REPEATED_PAIRS} pairs that two people judged; there are {repeated}",
    )
    observed = _moments(items)
    lowest, start, highest, floor = np.array(list(RANGES.values())).T
    copies = min(-(-SIMULATED_JUDGMENTS // sum(len(word.judgments) for word, _ in items)), MAX_COPIES)
    people = min(max(len(word.judgments.annotators) for word, _ in items), MAX_PEOPLE)

    def misfit(logs: Floats) -> Floats:
        model = PersonalAnnotators(**dict(zip(RANGES, np.exp(logs))), people=people)
        simulated = _moments(
            (rejudge(word, labels, model, derive_seed(seed, copy)), labels)
            for copy in range(copies)
            for word, labels in items
        )
        return (simulated - observed) / np.maximum(np.abs(observed), floor)

    def slopes(logs: Floats) -> Floats:
        """Judgments are whole numbers, so only a large nudge shows the slope."""
        here = misfit(logs)
        return np.column_stack([misfit(logs + nudge) - here for nudge in NUDGE * np.eye(len(logs))]) / NUDGE

    best = least_squares(misfit, np.log(start), slopes, np.log([lowest, highest]), max_nfev=ROUNDS, ftol=0.01)
    fitted: dict[str, Any] = {name: float(f"{value:.3g}") for name, value in zip(RANGES, np.exp(best.x))}
    return PersonalAnnotators(**fitted)


def _moments(words: Iterable[tuple[Word, Ints]]) -> Floats:
    """One statistic for each setting, in the order of `RANGES`."""
    sums: dict[str, Floats] = defaultdict(lambda: np.zeros(2))
    for word, labels in words:
        graph, votes = word.graph, word.graph.votes
        pair, couple, gap = _disagreements(word)
        ends, square = np.concatenate((graph.first[pair], graph.second[pair])), gap**2
        sums["slip"] += square.sum(), len(gap)
        sums["bias"] += _products(gap, couple)
        sums["reading"] += _products(
            np.tile(_centred(gap, couple), 2), np.tile(couple, 2) * graph.size + ends
        )
        sums["hardness"] += _products(np.tile(_centred(square, couple), 2), ends)

        first, second, weight, _ = graph.edges
        one, other = np.sort(np.maximum(labels, 0)[np.stack((first, second))], 0)
        residual = _centred(weight, one * graph.size + other)
        between = weight - residual - (word.scale.low + word.scale.high) / 2
        sums["nuance"] += float(residual @ residual), len(weight)
        sums["contrast"] += float(between @ between), len(weight)

        blank = np.isnan(votes.value).astype(float)
        voted = np.concatenate((graph.first[votes.pair], graph.second[votes.pair]))
        sums["undecided"] += blank.sum(), len(blank)
        sums["obscurity"] += _products(np.tile(blank - blank.mean(), 2), voted)
    return np.array([sums[name][0] / max(sums[name][1], 1) for name in RANGES])


def _disagreements(word: Word) -> tuple[Ints, Ints, Floats]:
    """For each pair that two people decided: the pair, a number for these two, and their difference.

    Studies judge disputed pairs again, so further votes would overstate disagreement.
    """
    votes = word.graph.votes
    decided = ~np.isnan(votes.value)
    pair, person, value = votes.pair[decided], votes.annotator[decided], votes.value[decided]
    _, starts, counts = np.unique(pair, return_index=True, return_counts=True)
    one = starts[counts > 1]
    return (
        pair[one],
        person[one] * len(word.judgments.annotators) + person[one + 1],
        value[one] - value[one + 1],
    )


def _centred(values: Floats, groups: Ints) -> Floats:
    _, member, counts = np.unique(groups, return_inverse=True, return_counts=True)
    return values - (np.bincount(member, values) / counts)[member]


def _products(values: Floats, groups: Ints) -> Floats:
    """Each value times the mean of the others in its group: the sum and the number of these products."""
    _, member, counts = np.unique(groups, return_inverse=True, return_counts=True)
    products = np.bincount(member, values) ** 2 - np.bincount(member, values**2)
    several = counts > 1
    return np.array([(products[several] / (counts[several] - 1)).sum(), counts[several].sum()])
