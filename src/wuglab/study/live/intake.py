"""Adding words, uses and judgments from files to a study."""

import json
import math
import sqlite3
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from wuglab.data import Word
from wuglab.data.judgments import NO_ROUND
from wuglab.errors import require
from wuglab.study.live.database import Database
from wuglab.study.live.people import People
from wuglab.study.live.records import APPEND_JUDGMENT, ORIGIN, as_json, use_numbers
from wuglab.study.live.schema import pair_number
from wuglab.study.loop import Pair

_COMPARED = 300


class Added(NamedTuple):
    """What an import brought. `known` counts the judgments that the study had already."""

    words: int = 0
    uses: int = 0
    judgments: int = 0
    corrections: int = 0
    known: int = 0


class _Incoming(NamedTuple):
    pair: int
    person: int
    first: int
    second: int
    value: float | None
    round: int | None
    extra: dict[str, str]

    def repeats(self, row: sqlite3.Row) -> bool:
        """Whether a stored judgment of this person and pair is the same one."""
        times = self.extra.get("timestamp"), json.loads(row["extra"]).get("timestamp")
        return (
            self.value == row["value"] and self.shares_round(row) and (not all(times) or times[0] == times[1])
        )

    def shares_round(self, row: sqlite3.Row) -> bool:
        return None in (self.round, row["round"]) or self.round == row["round"]


def add_word(database: Database, word: Word, allowed: Iterable[Pair] | None, origin: str) -> Counter[str]:
    """Store what is new in `word`, and count it by the fields of `Added`. Runs inside a transaction."""
    name = unicodedata.normalize("NFC", word.name)
    added = Counter(
        words=len(database.rows("INSERT OR IGNORE INTO words (name) VALUES (?) RETURNING 1", name))
    )
    number, gold = database.rows("SELECT id, gold FROM words WHERE name = ?", name)[0]
    database.rows(
        "UPDATE words SET gold = ? WHERE id = ?", as_json(json.loads(gold) | dict(word.gold)), number
    )
    added["uses"] = _add_uses(database, number, word)
    numbers = use_numbers(database, number)
    uses = [numbers[identifier] for identifier in word.ids]
    added.update(_add_judgments(database, number, list(_incoming(database, word, uses, origin))))
    added["known"] = len(word.judgments) - added["judgments"] - added["corrections"]
    if (scores := word.machine_scores) is not None:
        database.rows("DELETE FROM machine_scores WHERE word = ?", number)
        database.for_each(
            "INSERT INTO machine_scores VALUES (?, ?, ?, ?)",
            (
                (number, uses[first], uses[second], score)
                for first, second, score in zip(scores.first, scores.second, scores.score.tolist())
            ),
        )
    if allowed is not None:
        database.rows("UPDATE words SET limited = 1 WHERE id = ?", number)
        database.for_each(
            "INSERT OR IGNORE INTO allowed VALUES (?, ?)",
            ((number, pair_number(*(uses[end] for end in word.pair(*pair)))) for pair in allowed),
        )
    if added["uses"] or added["judgments"] or added["corrections"] or scores or allowed is not None:
        forget_plans(database, number)
    return added


def forget_plans(database: Database, word: int) -> None:
    """Drop what was derived from a word's earlier state, so that it is worked out afresh."""
    database.rows(
        """UPDATE words SET edition = edition + 1, rule_met = 0, exhausted_for = '[]', memory = '{}',
        problem = '' WHERE id = ?""",
        word,
    )
    database.rows("DELETE FROM queue WHERE word = ?", word)
    database.rows("DELETE FROM assessments WHERE word = ?", word)


def _add_uses(database: Database, number: int, word: Word) -> int:
    stored = {
        row[0]: row[1] for row in database.rows("SELECT identifier, context FROM uses WHERE word = ?", number)
    }
    for use in word.uses:
        # DURel respells a few historical letters, so a download need not match exactly.
        if use.context and (known := stored.get(use.identifier, use.context)) != use.context:
            require(
                SequenceMatcher(None, known[:_COMPARED], use.context[:_COMPARED], autojunk=False).ratio()
                > 0.6,
                f"use {use.identifier!r} of {word.name} has another text in the study; is this other data?",
            )
    new = [word.uses[position] for position in word.listed if word.ids[position] not in stored]
    for use in new:
        require(
            bool(use.context.strip()),
            f"use {use.identifier!r} of {word.name} is new to the study and has no text for annotators",
        )
    absent = (None, None)
    database.for_each(
        "INSERT INTO uses VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (
            (
                *(number, use.identifier, use.grouping, use.context),
                *(*(use.target or absent), *(use.sentence or absent), as_json(dict(use.extra))),
            )
            for use in new
        ),
    )
    return len(new)


def _incoming(database: Database, word: Word, uses: list[int], origin: str) -> Iterator[_Incoming]:
    given = word.judgments
    people: dict[str, int] = {}
    for row in range(len(given)):
        extra = {column: values[row] for column, values in given.extra.items()}
        study, _, stored = extra.get(ORIGIN, "").partition("-")
        first, second = uses[given.first[row]], uses[given.second[row]]
        pair = pair_number(first, second)
        # A file restored from a backup may lack rows that it once exported.
        if study == origin and database.value("SELECT pair FROM judgments WHERE id = ?", stored) == pair:
            continue
        name = given.annotators[given.annotator[row]]
        if name not in people:
            people[name] = People(database).enrol(name)
        value, round_ = float(given.value[row]), int(given.round[row])
        yield _Incoming(
            pair,
            people[name],
            first,
            second,
            None if math.isnan(value) else value,
            None if round_ == NO_ROUND else round_,
            extra,
        )


def _add_judgments(database: Database, word: int, incoming: list[_Incoming]) -> Counter[str]:
    """Each stored row accounts for one incoming row, so that repeats within a file are all kept."""
    unmatched = defaultdict(list)
    superseded = set()
    for row in database.rows("SELECT * FROM judgments WHERE word = ? ORDER BY id", word):
        superseded.add(row["supersedes"])
        if not row["withdrawn"]:
            unmatched[row["person"], row["pair"]].append(row)
    new = []
    for judgment in incoming:
        stored = unmatched[judgment.person, judgment.pair]
        if same := next(filter(judgment.repeats, stored), None):
            stored.remove(same)
        else:
            new.append(judgment)
    counts: Counter[str] = Counter()
    for judgment in new:
        # An imported answer that this file no longer holds was changed in the tool that it came from.
        stored = unmatched[judgment.person, judgment.pair]
        imported = (row for row in stored if row["assignment"] is None and row["id"] not in superseded)
        earlier = next((row["id"] for row in imported if judgment.shares_round(row)), None)
        superseded.add(earlier)
        database.rows(APPEND_JUDGMENT, word, *judgment[:-1], as_json(judgment.extra), None, earlier, False)
        counts["corrections" if earlier else "judgments"] += 1
    return counts
