"""Joining several sources of one study, such as the downloads of its rounds, so that nothing counts twice."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wuglab.data import Judgments, MachineScores, Use, Word
from wuglab.data.judgments import NO_ROUND
from wuglab.errors import InputError
from wuglab.formats import limits
from wuglab.formats.durel import respelled
from wuglab.formats.problems import Problems
from wuglab.formats.records import lemma_of
from wuglab.formats.shapes import SLOT
from wuglab.formats.text import clean, shown

_SYSTEM = ("identifier1_system", "identifier2_system")


class Part(NamedTuple):
    """The words of one source, which messages name."""

    source: str
    words: dict[str, Word]
    is_download: bool = False


def join(parts: Sequence[Part], problems: Problems) -> dict[str, Word]:
    """Words are matched by name or lemma, uses by identifier, and annotators by name."""
    judged = [part for part in parts if any(len(word.judgments) for word in part.words.values())]
    if len(judged) == 1 and judged[0].is_download:
        problems.warn(
            "a download holds one round only; if the study had more, name them all", judged[0].source
        )
    if len(parts) == 1:
        return parts[0].words
    versions: dict[str, list[tuple[str, Word]]] = {}
    by_lemma: dict[str, list[Word]] = defaultdict(list)
    # The tools call a word by its lemma, so words with names of their own must be known first.
    named = {word.name: word for part in parts for word in part.words.values() if word.name != lemma_of(word)}
    for word in named.values():
        by_lemma[clean(lemma_of(word))].append(word)
    for source, words, _ in parts:
        for name, word in words.items():
            others = by_lemma.get(clean(lemma_of(word)), ())
            alike = (other.name for other in others if other.name not in words and _share_uses(word, other))
            versions.setdefault(next(alike, name) if name not in named else name, []).append((source, word))
    described = {
        use.identifier for part in parts for word in part.words.values() for use in word.uses if use.context
    }
    for name, ((source, word), *later) in versions.items():
        if not later and described.issuperset(word.ids) and not any(use.context for use in word.uses):
            problems.warn(
                f"is read as the word {shown(name)}; if it judges another's uses, add its lemma", source
            )
    joined = {}
    for name, found in versions.items():
        with problems.caught():
            joined[name] = _join_word(name, found, problems) if len(found) > 1 else found[0][1]
    return joined


def _share_uses(one: Word, other: Word) -> bool:
    return not one.index.keys().isdisjoint(other.ids)


def _join_word(name: str, versions: list[tuple[str, Word]], problems: Problems) -> Word:
    uses: dict[str, Use] = {}
    rows = _Rows(problems)
    scales = [(source, word.scale) for source, word in versions if len(word.judgments)]
    for source, scale in scales:
        if scale != scales[0][1]:
            raise InputError(f"has {shown(name)} on another scale than {scales[0][0]}", source)
    for source, word in versions:
        for use in map(word.uses.__getitem__, word.listed.tolist()):
            uses[use.identifier] = _join_use(uses.get(use.identifier, use), use, source)
        limits.check(len(uses), limits.WORD_USES, "uses of a word", source)
        rows.add(word, source)
    joined = Word.from_uses(uses.values(), name, scales[0][1] if scales else versions[0][1].scale)
    gold = {use: label for _, word in reversed(versions) for use, label in word.gold.items()}
    scores = _join_scores(joined, (word for _, word in versions))
    return replace(joined, judgments=rows.judgments(joined), gold=gold, machine_scores=scores)


def _join_use(known: Use, use: Use, source: str) -> Use:
    def plain(text: str) -> list[str]:
        return respelled(text).split()

    if use is known:
        return use
    for what, old, new in (("text", known.context, use.context), ("period", known.grouping, use.grouping)):
        if old and new and old != new and plain(old) != plain(new):
            message = f"use {shown(use.identifier)} has another {what} than before; is this the same study?"
            raise InputError(message, source)
    # The text that no tool has respelled or trimmed is the author's.
    edited = known.context != use.context and known.context in (
        "",
        respelled(use.context),
        use.context.strip(),
    )
    first, second = (use, known) if edited else (known, use)
    extra = {
        **second.extra,
        **{name: text for name, text in first.extra.items() if text or name not in second.extra},
    }
    return replace(first, grouping=known.grouping or use.grouping, extra=extra)


def _join_scores(joined: Word, versions: Iterable[Word]) -> MachineScores | None:
    scores: dict[tuple[str, str], float] = {}
    for word in versions:
        if (given := word.machine_scores) is not None:
            for first, second, score in zip(given.first, given.second, given.score.tolist()):
                scores[word.ids[first], word.ids[second]] = score
    rows = [(*pair, score) for pair, score in scores.items()]
    return joined.with_machine_scores(rows).machine_scores if rows else None


class _Row(NamedTuple):
    first: str
    second: str
    annotator: str
    value: float | None
    round: int
    extra: dict[str, str]

    @property
    def time(self) -> str:
        return self.extra.get("timestamp", "").strip()

    @property
    def place(self) -> frozenset[str]:
        """DURel's numbers for the two uses, which no other project has."""
        return frozenset(self.extra.get(name, "").strip() for name in _SYSTEM) - {""}

    def is_same_answer(self, other: "_Row") -> bool:
        """Whether both record one answer, even if it was changed in between."""
        if NO_ROUND not in (self.round, other.round) and self.round != other.round:
            return False
        if self.place and other.place:
            return self.place == other.place
        return self.value == other.value and (self.time == other.time or not (self.time and other.time))


class _Rows:
    """The judgments of one word. Each earlier row accounts for one later row, so a source's repeats stay."""

    def __init__(self, problems: Problems):
        self.problems = problems
        self.rows: list[_Row] = []
        self.places: dict[tuple[str, ...], list[int]] = defaultdict(list)

    def add(self, word: Word, source: str) -> None:
        known, matched = len(self.rows), set()
        for row in _rows_of(word):
            places = self.places[(row.annotator, *sorted(row[:2]))]
            earlier = [place for place in places if place < known and place not in matched]
            if earlier and re.fullmatch(rf"{SLOT}\d+", row.annotator):
                raise InputError(
                    "judges pairs of an earlier source again, so it must name annotators", source
                )
            same = next((place for place in earlier if row.is_same_answer(self.rows[place])), None)
            if same is None:
                if earlier:
                    self.problems.warn("has another answer by one person to a pair; both count", source)
                places.append(len(self.rows))
                self.rows.append(row)
                continue
            matched.add(same)
            if row.time > self.rows[same].time:
                self.rows[same] = row
        if matched:
            self.problems.warn("repeats judgments of an earlier source, which count once", source)

    def judgments(self, word: Word) -> Judgments:
        rows = self.rows
        names = dict.fromkeys(name for row in rows for name in row.extra)
        return Judgments.from_columns(
            [word.index[row.first] for row in rows],
            [word.index[row.second] for row in rows],
            [row.annotator for row in rows],
            np.array([row.value for row in rows], np.float64),
            [row.round for row in rows],
            {name: [row.extra.get(name, "") for row in rows] for name in names},
        )


def _rows_of(word: Word) -> Iterable[_Row]:
    given = word.judgments
    numbers = (given.first, given.second, given.annotator, given.value, given.round)
    for first, second, person, value, round_, *extra in zip(
        *(part.tolist() for part in numbers), *given.extra.values()
    ):
        yield _Row(
            word.ids[first],
            word.ids[second],
            given.annotators[person],
            value if value == value else None,
            round_,
            dict(zip(given.extra, extra)),
        )
