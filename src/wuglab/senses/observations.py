"""A word's judgments in the form that the sense model reads."""

from dataclasses import dataclass

import numpy as np

from wuglab.arrays import Bools, Ints, adjacency
from wuglab.data import Word
from wuglab.senses.kinds import kinds_of_use
from wuglab.senses.moves import Links
from wuglab.senses.priors import LEVEL
from wuglab.senses.votes import Patterns

SCALE_WIDTH = 6.6
"""The usual distance between the ends of a scale, in logits."""
GIVE_UP_AFTER = 3
"""A noise use with this many undecided votes is taken to have no sense at all."""


@dataclass(frozen=True, eq=False)
class Observations:
    """The chain runs on the `linked` uses, those with a weighted pair, which it numbers from 0.

    `first`, `second` and `pattern` describe those pairs. `kind`, `decided`, `undecided` (vote counts) and
    `meaningful` (not given up) cover all uses of the word.
    """

    word: Word
    periods: bool
    linked: Ints
    first: Ints
    second: Ints
    pattern: Ints
    patterns: Patterns
    links: Links
    kind: Ints
    kinds: int
    decided: Ints
    undecided: Ints
    meaningful: Bools

    @classmethod
    def of(cls, word: Word, periods: bool, earlier: "Observations | None" = None) -> "Observations":
        graph, scale, size = word.graph, word.scale, len(word.ids)
        edges, votes = graph.edges, graph.votes
        linked, ends = np.unique(np.concatenate((edges.first, edges.second)), return_inverse=True)
        first, second = ends[: len(edges.first)], ends[len(edges.first) :]

        blank = np.isnan(votes.value)
        decided, undecided = (
            np.bincount(graph.first[pairs], minlength=size) + np.bincount(graph.second[pairs], minlength=size)
            for pairs in (votes.pair[~blank], votes.pair[blank])
        )
        edge_of = np.full(len(graph.first), -1)
        edge_of[edges.pair] = np.arange(len(edges.pair))
        kept = ~blank & (edge_of[votes.pair] >= 0)
        annotator, step = votes.annotator[kept], np.rint(2 * (votes.value[kept] - scale.low)).astype(np.int64)
        pattern, starts, rows = _patterns(edge_of[votes.pair[kept]], annotator * 2 * scale.points + step)
        cast = np.bincount(annotator, minlength=max(len(word.judgments.annotators), 1))
        anchor = int(np.ceil(scale.threshold)) - scale.low - 1
        usual = (np.arange(scale.points - 1) - anchor) * SCALE_WIDTH / max(scale.points - 1, 3)
        patterns = Patterns(
            starts, annotator[rows], step[rows], cast / max(cast.sum(), 1), LEVEL, usual, anchor
        )

        kind = (
            earlier.kind if earlier and earlier._has_kinds_of(word, periods) else kinds_of_use(word, periods)
        )
        link_starts, neighbour, edge = adjacency(len(linked), first, second)
        links = Links(link_starts, neighbour, pattern[edge], kind[linked])
        meaningful = ~(graph.noise & (undecided >= GIVE_UP_AFTER))
        kinds = int(kind.max(initial=0)) + 1
        return cls(
            word,
            periods,
            linked,
            first,
            second,
            pattern,
            patterns,
            links,
            kind,
            kinds,
            decided,
            undecided,
            meaningful,
        )

    def _has_kinds_of(self, word: Word, periods: bool) -> bool:
        own = self.word
        return self.periods == periods and own.uses is word.uses and own.machine_scores is word.machine_scores


def _patterns(edge: Ints, code: Ints) -> tuple[Ints, Ints, Ints]:
    """Number the distinct lists of vote codes: each edge's pattern, and patterns' starts and vote rows."""
    counts = np.bincount(edge)
    starts = np.cumsum(counts) - counts
    pattern = np.zeros(len(counts), np.int64)
    longer, place, codes = np.arange(len(counts)), 0, code.max(initial=0) + 1
    while len(longer):
        extended = pattern[longer] * codes + code[starts[longer] + place]
        pattern[longer] = pattern.max() + 1 + np.unique(extended, return_inverse=True)[1]
        place += 1
        longer = longer[counts[longer] > place]
    _, example, pattern = np.unique(pattern, return_index=True, return_inverse=True)
    bounds = np.concatenate(([0], np.cumsum(counts[example])))
    rows = np.arange(bounds[-1]) + np.repeat(starts[example] - bounds[:-1], counts[example])
    return pattern, bounds, rows
