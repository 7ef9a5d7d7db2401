"""Judgments aggregated into a graph, by the rules of the field's published releases."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wuglab.arrays import Bools, Floats, Ints, grouped_median, pair_keys
from wuglab.data.judgments import Judgments

WEIGHTS = ("median", "mean")
LEAD, MOST_FAIR_TRIES, MOST_TRIES = 4, 12, 20


class Votes(NamedTuple):
    """One value per pair and annotator, sorted by both: the median of that person's judgments."""

    pair: Ints
    annotator: Ints
    value: Floats


class Edges(NamedTuple):
    """The pairs that clusterers read: those with a weight and no noise use. `pair` indexes the graph's."""

    first: Ints
    second: Ints
    weight: Floats
    pair: Ints


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """The judged pairs of `size` uses, sorted, with `first < second`.

    `weight` is the median (or the mean) of a pair's votes, NaN where nobody could decide. `judged` marks the
    uses in some pair, and `noise` those with too many undecided votes. `cast` and `undecided` count each
    use's votes.
    """

    size: int
    first: Ints
    second: Ints
    weight: Floats
    votes: Votes
    judged: Bools
    noise: Bools
    cast: Ints
    undecided: Ints

    @classmethod
    def aggregate(
        cls, size: int, judgments: Judgments, noise_share: float, weights: str = "median"
    ) -> "Graph":
        panel = max(len(judgments.annotators), 1)
        keys = pair_keys(judgments.first, judgments.second, size) * panel + judgments.annotator
        vote_keys, vote_values, _ = grouped_median(keys, judgments.value)
        vote_pairs = vote_keys // panel  # several times faster than divmod
        pairs, weight, counts = grouped_median(vote_pairs, vote_values)
        first = pairs // max(size, 1)
        second = pairs - first * size
        votes = Votes(np.repeat(np.arange(len(pairs)), counts), vote_keys - vote_pairs * panel, vote_values)
        if weights == "mean":
            decided = ~np.isnan(vote_values)
            sums, numbers = (
                np.bincount(votes.pair[decided], part, len(pairs)) for part in (vote_values[decided], None)
            )
            weight = np.divide(sums, numbers, out=np.full(len(pairs), np.nan), where=numbers > 0)

        cast = np.bincount(first, counts, size) + np.bincount(second, counts, size)
        blank = votes.pair[np.flatnonzero(np.isnan(vote_values))]
        undecided = np.bincount(np.concatenate((first[blank], second[blank])), minlength=size)
        judged = cast > 0
        noise = judged & (undecided >= noise_share * cast)
        return cls(size, first, second, weight, votes, judged, noise, cast.astype(np.int64), undecided)

    @cached_property
    def blanks(self) -> Ints:
        """The two ends of each undecided vote, as two rows."""
        pairs = self.votes.pair[np.isnan(self.votes.value)]
        return np.stack((self.first[pairs], self.second[pairs]))

    @cached_property
    def given_up(self) -> Bools:
        """The uses that no sampler asks about again, and that the sense model leaves out.

        Beside uses that people can judge, their undecided votes lead the decided ones by four. Or they are
        noise still, after twelve undecided votes beside such uses or twenty in all.
        """
        decided = self.cast - self.undecided
        clear = (decided >= 2) & (decided > self.undecided)
        fair = np.bincount(self.blanks[clear[self.blanks[::-1]]], minlength=self.size)
        tried_enough = (fair >= MOST_FAIR_TRIES) | (self.undecided >= MOST_TRIES)
        return (fair >= decided + LEAD) | (tried_enough & (self.undecided >= decided))

    @cached_property
    def unsettled(self) -> Bools:
        """The uses that are noise by the field's rule, but on too few votes to be given up."""
        return self.judged & (2 * self.undecided >= self.cast) & ~self.given_up

    @cached_property
    def placeable(self) -> Bools:
        """The uses that get a sense: judged, and not noise."""
        return self.judged & ~self.noise

    @cached_property
    def edges(self) -> Edges:
        kept = np.flatnonzero(~(np.isnan(self.weight) | self.noise[self.first] | self.noise[self.second]))
        return Edges(self.first[kept], self.second[kept], self.weight[kept], kept)

    def __repr__(self) -> str:
        return f"<Graph: {self.size} uses, {len(self.first)} judged pairs, {self.noise.sum()} noise uses>"
