"""Replaying a real word: only judgments that people made can be asked for, each once."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from wuglab.arrays import Ints, pair_keys
from wuglab.clustering import cluster
from wuglab.data import Judgments, Word
from wuglab.errors import require
from wuglab.seeds import stream
from wuglab.simulation.annotators import Answers

REFERENCES = ("correlation", "bayes")


@dataclass(frozen=True, eq=False, repr=False)
class ReplayWorld:
    """A real word, and by name the partitions of all its judgments that runs are scored against."""

    word: Word
    references: Mapping[str, Ints]

    @classmethod
    def of(cls, word: Word, references: Sequence[str] = REFERENCES, seed: int = 0) -> "ReplayWorld":
        require(word.graph.placeable.sum() >= 2, f"{word.name} has too few judged uses to replay")
        return cls(word, {method: cluster(word, method, seed).assignment for method in references})

    @property
    def name(self) -> str:
        return self.word.name

    @property
    def senses(self) -> int:
        """By the first reference."""
        return int(next(iter(self.references.values())).max()) + 1

    def __repr__(self) -> str:
        return f"<ReplayWorld {self.name!r}: {len(self.word.judgments)} judgments>"


class Recording:
    """Answers for one run. The judgments on a pair come in an order that depends on the seed alone."""

    def __init__(self, word: Word, seed: int):
        self.word = replace(word, judgments=Judgments.from_columns(), noise_share=1.0)
        given = word.judgments
        keys = pair_keys(given.first, given.second, len(word.ids))
        rows = stream(seed, "replay").permutation(np.lexsort((given.value, given.annotator, keys)))
        self._left: dict[tuple[int, int], list[tuple[float, str]]] = defaultdict(list)
        for key, value, person in zip(
            *(column[rows].tolist() for column in (keys, given.value, given.annotator))
        ):
            self._left[divmod(key, len(word.ids))].append((value, given.annotators[person]))

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """All pairs that were judged."""
        return [(self.word.ids[first], self.word.ids[second]) for first, second in self._left]

    def answer(self, pairs: Ints) -> Answers:
        """One judgment for each row of two use indexes that has one left."""
        answers = Answers([], [], [], [])
        for first, second in np.sort(pairs).tolist():
            if left := self._left.get((first, second)):
                value, annotator = left.pop()
                answers.first.append(first)
                answers.second.append(second)
                answers.values.append(value)
                answers.annotators.append(annotator)
        return answers

    def used_up(self, pairs: Ints) -> list[tuple[str, str]]:
        """Those of these pairs that have no judgment left."""
        ids = self.word.ids
        return [
            (ids[one], ids[other])
            for one, other in np.sort(pairs).tolist()
            if not self._left.get((one, other))
        ]
