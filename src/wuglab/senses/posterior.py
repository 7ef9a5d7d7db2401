"""What the sampled partitions say about a word."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wuglab.arrays import Bools, Floats, Ints, number_by_size
from wuglab.errors import require
from wuglab.measures.change import gain_and_loss, graded_change, sense_frequencies
from wuglab.senses import summary
from wuglab.senses.chain import State, Trace
from wuglab.senses.observations import Observations
from wuglab.senses.outlook import Outlook

SURE_ENOUGH = 0.8
MAX_DISAGREEMENT = 0.03
"""Chains have converged while their estimates of the expected ARI have at most this standard error."""


class ChangeEstimate(NamedTuple):
    """A credible interval for graded change, and the probability of binary change."""

    low: float
    high: float
    binary_probability: float


class Annotator(NamedTuple):
    """`strictness`: how many points lower than the others a person judges, on average.

    `reliability`: the share of their judgments that is not random.
    """

    strictness: float
    reliability: float


@dataclass(frozen=True, eq=False, repr=False)
class Posterior:
    """Samples from the sense model's posterior, chain after chain.

    `draws[use, sample]` covers the uses without judgments too, with senses drawn from the prior, so that
    `expected_ari` and `change` speak of the whole word. Uses that nobody could judge have -1.
    """

    seen: Observations
    chains: tuple[tuple[State, ...], ...]
    draws: Ints

    @classmethod
    def of(cls, seen: Observations, traces: list[Trace], rng: np.random.Generator) -> "Posterior":
        steps = [step for trace in traces for step in trace]
        visited = np.concatenate([partitions for _, partitions in steps])
        # Among otherwise flawless 4s, a few 3s are enough to make a block, but not a sense.
        excess = seen.word.graph.edges.weight - np.ceil(seen.word.scale.threshold)
        blocks = visited.max(initial=0) + 1
        summary.join_close(visited, seen.first, seen.second, excess, np.zeros((blocks, blocks, 2)))
        draws = np.full((len(seen.kind), len(visited)), -1)
        draws[seen.linked] = visited.T
        missing = np.flatnonzero((draws[:, 0] < 0) & seen.meaningful)
        priors = [state.priors for state, partitions in steps for _ in partitions]
        summary.complete(
            draws,
            seen.kind,
            np.array([prior.kind for prior in priors]),
            np.array([(prior.strength, prior.discount) for prior in priors]),
            np.empty((blocks + min(len(missing), 200), len(priors[0].kind) + 2)),
            rng.random((len(visited), len(missing))),
            missing,
        )
        return cls(seen, tuple(tuple(state for state, _ in trace) for trace in traces), draws)

    def revised(self, assignment: Ints, draws: Ints) -> "Posterior":
        """With a partition and draws that a person has corrected."""
        revised = Posterior(self.seen, self.chains, np.ascontiguousarray(draws))
        vars(revised)["assignment"] = assignment
        return revised

    @cached_property
    def assignment(self) -> Ints:
        """The point partition: every judged use has its most probable sense.

        So has a use with machine scores but no judgment, if that sense is probable enough.
        """
        word = self.seen.word
        placeable, scores = word.graph.placeable, word.machine_scores
        labels = np.full(len(placeable), -1)
        if not placeable.any():
            return labels
        labels[placeable] = summary.consensus(self.draws[placeable])
        if scores is not None:
            scored = np.setdiff1d(np.append(scores.first, scores.second), np.flatnonzero(word.graph.judged))
            membership = summary.compare(self.draws[self.seen.meaningful], labels[self.seen.meaningful])[0]
            membership = membership[np.cumsum(self.seen.meaningful)[scored] - 1, :-1]
            labels[scored] = np.where(membership.max(1) >= SURE_ENOUGH, membership.argmax(1), -1)
        return number_by_size(labels)

    @cached_property
    def samples(self) -> Ints:
        """Sampled partitions, one per row. Uses without a sense have -1."""
        return np.where(self.assignment >= 0, self.draws.T, -1)

    @cached_property
    def membership(self) -> Floats:
        """Each use's probability of each sense, and last, of some other. NaN for uses without a sense."""
        placed = self.assignment >= 0
        membership = np.full((len(placed), self.assignment.max(initial=-1) + 2), np.nan)
        if placed.any():
            membership[placed] = summary.compare(self.draws[placed], self.assignment[placed])[0]
        return membership

    @cached_property
    def ari(self) -> Floats:
        """The ARI of the point partition with each sample. Unjudged uses join the largest sense."""
        meaningful = self.seen.meaningful
        return summary.compare(self.draws[meaningful], np.maximum(self.assignment[meaningful], 0))[1]

    @property
    def expected_ari(self) -> float:
        return float(self.ari.mean())

    @cached_property
    def sense_counts(self) -> dict[int, float]:
        """The probability of each number of senses among the judged uses."""
        everyone = np.ones(len(self.draws), np.bool_)
        counts = np.count_nonzero(sense_frequencies(self.samples, everyone, self._senses), axis=1)
        return {
            int(count): times / len(counts)
            for count, times in enumerate(np.bincount(counts).tolist())
            if times
        }

    @property
    def disagreement(self) -> float:
        """The standard error of `expected_ari`, from the differences between chains."""
        means = self.ari.reshape(len(self.chains), -1).mean(1)
        return float(means.std(ddof=1) / np.sqrt(len(means)))

    @property
    def converged(self) -> bool:
        return self.disagreement <= MAX_DISAGREEMENT

    @cached_property
    def annotators(self) -> dict[str, Annotator]:
        word, habits = self.seen.word, [state.habits for chain in self.chains for state in chain]
        careless = np.mean([1 / (1 + np.exp(-habit.careless)) for habit in habits], 0)
        boundaries = np.mean([habit.boundaries for habit in habits], 0)
        # Everybody is imagined on the same pairs, spread evenly over the whole scale.
        usual = self.seen.patterns.usual
        positions = np.linspace(usual[0] - 2, usual[-1] + 2, 25)[:, None, None]
        points = (1 / (1 + np.exp(boundaries - positions))).sum(2).mean(0)
        strictness = points @ self.seen.patterns.share - points
        return {
            name: Annotator(float(strictness[number]), float(1 - careless[number]))
            for number, name in enumerate(word.judgments.annotators)
        }

    def change(self, earlier: Bools, later: Bools, level: float = 0.9) -> ChangeEstimate:
        """Change between two groups of uses, such as two of `word.groupings`. NaN if one has no senses."""
        require(0 < level < 1, "the level of an interval lies between 0 and 1")
        if not ((earlier & self.seen.meaningful).any() and (later & self.seen.meaningful).any()):
            return ChangeEstimate(np.nan, np.nan, np.nan)
        before, after = (sense_frequencies(self.draws.T, period, self._senses) for period in (earlier, later))
        low, high = np.quantile(graded_change(before, after), [(1 - level) / 2, (1 + level) / 2])
        gain, loss = gain_and_loss(before, after, int(earlier.sum()), int(later.sum()))
        return ChangeEstimate(float(low), float(high), float((gain | loss).mean()))

    def predict(self, first: Ints, second: Ints) -> Floats:
        """For each pair of use indexes, the probability of each point of the scale in one more vote."""
        return np.mean([outlook.predict(first, second) for outlook in self.outlooks(60)], 0)

    def outlooks(self, count: int) -> list[Outlook]:
        """Views from that many of the sampled states, for choosing pairs."""
        states = [state for chain in self.chains for state in chain]
        return [Outlook.of(self.seen, state) for state in states[:: -max(len(states) // count, 1)][:count]]

    @property
    def _senses(self) -> int:
        return int(self.draws.max(initial=0)) + 1

    def __repr__(self) -> str:
        return f"<Posterior: {self.draws.shape[1]} samples in {len(self.chains)} chains>"
