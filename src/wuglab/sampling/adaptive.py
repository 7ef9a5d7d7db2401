"""Ask what the posterior most needs to know."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from wuglab.arrays import Floats, Ints, pair_keys
from wuglab.clustering.bayes import Bayes
from wuglab.errors import require, unknown
from wuglab.sampling.base import Evidence
from wuglab.sampling.candidates import propose
from wuglab.sampling.gains import Valuation
from wuglab.senses.posterior import Posterior

GOALS = ("senses", "change")
RUNNING = Bayes(chains=2, steps=2, retries=0)
"""Short chains that continue from round to round."""
LARGE_BATCH = 50
LONGER = Bayes(chains=2, steps=6, retries=0)
"""A large batch must cover more doubts than four states show, and can afford to."""
MAX_LISTED = 4000
"""Of a list of allowed pairs, at most this many are scored in a round, beyond four per pair asked for."""
REPEAT_WORTH = 0.4
"""Another vote on a judged pair shares its error, so it is worth this much of a fresh pair."""
SECOND_LOOK = 0.15
"""What remains of a question's gain while another pair that answers it is still out."""


@dataclass(frozen=True)
class Adaptive:
    """The pairs with the largest expected gain under the `bayes` posterior (see `sampling.gains`).

    `goal="change"` aims at graded change between the first and the last period instead of the senses.
    The sampler keeps a posterior of its own, so it works with any clusterer.
    """

    goal: str = "senses"
    ignores_clustering: ClassVar[bool] = True

    def __post_init__(self) -> None:
        if self.goal not in GOALS:
            raise unknown("goal", self.goal, GOALS)

    def sample(self, study: Evidence, count: int, rng: np.random.Generator) -> Ints:
        chains = RUNNING if count < LARGE_BATCH else LONGER
        posterior = posterior_of(study, chains)
        periods = None
        if self.goal == "change":
            groupings = list(study.word.groupings.values())
            require(len(groupings) >= 2, f"{study.word.name} needs two groupings to aim at change")
            periods = groupings[0], groupings[-1]
        valuations = [
            Valuation(outlook, periods) for outlook in posterior.outlooks(chains.chains * chains.steps)
        ]
        answerable = _answerable(posterior)
        first, second = _candidates(study, valuations, answerable, count, rng)

        gains = np.mean([valuation.gains(first, second) for valuation in valuations], 0)
        gains[:2] += 1e-6
        judgments = study.word.judgments
        judged = np.sort(pair_keys(judgments.first, judgments.second, study.size))
        keys = pair_keys(first, second, study.size)
        repeats = judged.searchsorted(keys, "right") - judged.searchsorted(keys)
        gains *= (
            answerable[first] * answerable[second] * REPEAT_WORTH**repeats * rng.uniform(0.98, 1, len(keys))
        )

        pairs = np.column_stack((first, second))
        return pairs[_choose(pairs, gains, study.pending, posterior.assignment, count)]


def posterior_of(study: Evidence, chains: Bayes = RUNNING) -> Posterior:
    posterior = study.senses(chains).posterior
    assert posterior is not None
    return posterior


def _answerable(posterior: Posterior) -> Floats:
    """For each use, the chance that it lets an annotator decide; zero once it is given up."""
    seen = posterior.seen
    return seen.meaningful * (seen.decided + 3) / (seen.decided + seen.undecided + 3)


def _candidates(
    study: Evidence, valuations: list[Valuation], answerable: Floats, count: int, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    size, pending, listed = study.size, study.pending, study.allowed

    def usable(first: Ints, second: Ints) -> Ints:
        kept = study.may_ask(first, second) & (answerable[first] * answerable[second] > 0)
        keys = np.unique(pair_keys(first[kept], second[kept], size))
        return keys[~np.isin(keys, pair_keys(pending[:, 0], pending[:, 1], size))] if len(pending) else keys

    wanted = count + len(pending)
    keys = usable(*np.hstack([propose(valuation, answerable, wanted, rng) for valuation in valuations[::2]]))
    if listed is None and len(keys) < 2 * count:  # a small word, or most of its pairs are closed
        listed = (
            np.column_stack(np.triu_indices(size, 1))
            if size < 300
            else rng.integers(size, size=(20 * wanted, 2))
        )
    if listed is not None:
        if len(listed) > (limit := MAX_LISTED + 4 * wanted):
            doubt = (valuations[0].doubt * answerable)[listed].sum(1)
            listed = listed[np.argsort(-doubt * rng.random(len(listed)))[:limit]]
        keys = np.union1d(keys, usable(listed[:, 0], listed[:, 1]))
    return np.divmod(keys, size)


def _choose(pairs: Ints, gains: Floats, pending: Ints, senses: Ints, count: int) -> list[int]:
    """Greedily, discounting the questions that pending and chosen pairs already put."""
    everything = np.concatenate((pairs, pending))
    one, other = senses[everything.T] + 1
    mergers = np.unique(pair_keys(one, other, len(senses) + 1), return_inverse=True)[1]
    questions = np.vstack((everything.T, len(senses) + mergers))
    open_ = SECOND_LOOK ** np.bincount(
        questions[:, len(pairs) :].ravel(), minlength=questions.max(initial=0) + 1
    )
    questions = np.ascontiguousarray(questions[:, : len(pairs)])
    best_answer = np.full(len(open_), 1e-300)
    np.maximum.at(best_answer, questions, gains)

    chosen: list[int] = []
    scores = (gains * open_[questions]).sum(0)
    while len(chosen) < min(count, len(pairs)):
        best = int(scores.argmax())
        asked = questions[:, best]
        # Discounts only lower scores, so a score is refreshed when it comes out on top.
        fresh = gains[:, best] @ open_[asked]
        if fresh < scores[best] * (1 - 1e-9):
            stale = np.flatnonzero(scores > fresh)
            scores[stale] = (gains[:, stale] * open_[questions[:, stale]]).sum(0)
            continue
        chosen.append(best)
        scores[best] = -1
        open_[asked] *= 1 - (1 - SECOND_LOOK) * gains[:, best] / best_answer[asked]
    return chosen
