"""Adding words, uses and judgments from files to a study."""

import json
import sqlite3
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from wuglab.data import Word
from wuglab.data.judgments import NO_ROUND
from wuglab.errors import require
from wuglab.formats.anonymity import ORIGIN
from wuglab.study.live.file import StudyFile
from wuglab.study.live.identities import PSEUDONYM, Arrivals, fingerprint
from wuglab.study.live.records import APPEND_JUDGMENT, VECTOR, as_json, as_stored, forget_plans, use_numbers
from wuglab.study.live.schema import pair_number
from wuglab.study.live.uses import store_uses
from wuglab.study.loop import Pair


class Added(NamedTuple):
    """What an import brought. `corrections` are of answers and of uses; `known` judgments were there."""

    words: int = 0
    uses: int = 0
    judgments: int = 0
    corrections: int = 0
    known: int = 0


class _Incoming(NamedTuple):
    name: str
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


class Intake:
    """One import, inside a transaction. `Store.add` explains the arguments."""

    def __init__(self, store: StudyFile, data: Mapping[str, Word], correct: bool | None, site: str | None):
        self._store, self._correct = store, correct
        self._arrivals, self._fingerprint = Arrivals(store, data, site), fingerprint(data)

    def add(self, word: Word, allowed: Iterable[Pair] | None) -> Counter[str]:
        """Store what is new in `word`, and count it by the fields of `Added`."""
        store, name = self._store, unicodedata.normalize("NFC", word.name)
        added = Counter(
            words=len(store.rows("INSERT OR IGNORE INTO words (name) VALUES (?) RETURNING 1", name))
        )
        number, gold = store.rows("SELECT id, gold FROM words WHERE name = ?", name)[0]
        store.rows(
            "UPDATE words SET gold = ? WHERE id = ?", as_json(json.loads(gold) | dict(word.gold)), number
        )
        added["uses"], corrected_uses = store_uses(store, number, word, self._correct)
        numbers = use_numbers(store, number)
        uses = [numbers[identifier] for identifier in word.ids]
        stored = store.rows(
            """SELECT judgments.*, name FROM judgments JOIN people ON people.id = person
            WHERE judgments.word = ? ORDER BY judgments.id""",
            number,
        )
        incoming, recognised = self._incoming(word, uses, stored)
        added.update(self._add_judgments(number, stored, recognised, incoming))
        added["known"] = len(word.judgments) - added["judgments"] - added["corrections"]
        added["corrections"] += corrected_uses
        self._add_hints(number, word, uses)
        if allowed is not None:
            store.rows("UPDATE words SET limited = 1 WHERE id = ?", number)
            store.for_each(
                "INSERT OR IGNORE INTO allowed VALUES (?, ?)",
                ((number, pair_number(*(uses[end] for end in word.pair(*pair)))) for pair in allowed),
            )
        further = word.machine_scores, word.embeddings, allowed
        if added.total() > added["known"] or any(part is not None for part in further):
            forget_plans(store, number)
        return added

    def _add_hints(self, number: int, word: Word, uses: list[int]) -> None:
        """Machine scores and vectors replace earlier ones, which may come from another model."""
        store = self._store
        if (scores := word.machine_scores) is not None:
            store.rows("DELETE FROM machine_scores WHERE word = ?", number)
            store.for_each(
                "INSERT INTO machine_scores VALUES (?, ?, ?, ?)",
                (
                    (number, uses[first], uses[second], score)
                    for first, second, score in zip(scores.first, scores.second, scores.score.tolist())
                ),
            )
        if word.embeddings is not None:
            store.rows("DELETE FROM embeddings WHERE use IN (SELECT id FROM uses WHERE word = ?)", number)
            store.for_each(
                "INSERT INTO embeddings VALUES (?, ?)",
                (
                    (use, vector.astype(VECTOR).tobytes())
                    for use, vector in zip(uses, word.embeddings)
                    if not np.isnan(vector[0])
                ),
            )

    def _incoming(
        self, word: Word, uses: list[int], stored: list[sqlite3.Row]
    ) -> tuple[list[_Incoming], set[int]]:
        """The judgments of `word` but for those known by their origin, and the stored rows of these."""
        # With the pair, because a file restored from a backup reuses the numbers of rows that it lost.
        holders = {}
        for old in stored:
            for origin in (f"{self._store.identity}-{old['id']}", json.loads(old["extra"]).get(ORIGIN)):
                holders[origin, old["pair"]] = old
        judged = {(old["name"], old["pair"]) for old in stored}
        given, incoming, recognised = word.judgments, [], set()
        for row in range(len(given)):
            extra = {column: values[row] for column, values in given.extra.items()}
            first, second = uses[given.first[row]], uses[given.second[row]]
            name, pair = given.annotators[given.annotator[row]], pair_number(first, second)
            exported = bool(extra.get(ORIGIN))
            if not exported and self._fingerprint:
                extra[ORIGIN] = f"{self._fingerprint}-{row}"
            holder = holders.get((extra.get(ORIGIN, ""), pair))
            if holder and (exported or PSEUDONYM.fullmatch(holder["name"])):
                recognised.add(holder["id"])
            # Other layouts lose the column, but not the pseudonyms.
            elif exported or (self._arrivals.own.get(name), pair) not in judged:
                round_ = None if given.round[row] == NO_ROUND else int(given.round[row])
                value = as_stored(float(given.value[row]))
                person = self._arrivals.person(name)
                incoming.append(_Incoming(name, pair, person, first, second, value, round_, extra))
        return incoming, recognised

    def _add_judgments(
        self, word: int, stored: list[sqlite3.Row], recognised: set[int], incoming: list[_Incoming]
    ) -> Counter[str]:
        """Each stored row accounts for one incoming row, so that repeats within a file are all kept."""
        unmatched = defaultdict(list)
        superseded = {row["supersedes"] for row in stored}
        for row in stored:
            if not row["withdrawn"] and row["id"] not in recognised:
                unmatched[row["person"], row["pair"]].append(row)
        new = []
        for judgment in incoming:
            rows = unmatched[judgment.person, judgment.pair]
            if same := next(filter(judgment.repeats, rows), None):
                rows.remove(same)
            else:
                new.append(judgment)
        counts: Counter[str] = Counter()
        for judgment in new:
            # An imported answer that this file no longer holds was changed in the tool that it came from.
            rows = unmatched[judgment.person, judgment.pair]
            imported = (row for row in rows if row["assignment"] is None and row["id"] not in superseded)
            earlier = next((row["id"] for row in imported if judgment.shares_round(row)), None)
            if earlier and self._correct is False:
                continue
            require(
                not earlier or bool(self._correct) or not self._arrivals.is_doubtful(judgment.name),
                f"{judgment.name} gave another answer in the study. If this file numbers other people, "
                "import it with --site NAME; if it corrects their answers, with --correct",
            )
            superseded.add(earlier)
            self._store.rows(
                APPEND_JUDGMENT, word, *judgment[1:-1], as_json(judgment.extra), None, earlier, False
            )
            counts["corrections" if earlier else "judgments"] += 1
        return counts
