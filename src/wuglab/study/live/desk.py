"""One annotator's work: take a pair, answer, undo. Nothing here waits for inference."""

import json
import math
import sqlite3
import time
from datetime import UTC, datetime
from typing import NamedTuple

from wuglab.data import Use
from wuglab.errors import InputError, require
from wuglab.seeds import derive_seed
from wuglab.study.live.records import APPEND_JUDGMENT, WORDS, as_json, as_use
from wuglab.study.live.schema import pair_ends
from wuglab.study.live.store import Store

MAX_COMMENT = 2000
STINT = 25
"""Pairs of one word in a row: enough to settle into it, few enough that everyone meets many words."""
_SEEN_EVERY = 30

# `turn` orders a person's assignments by their last event, whatever the clock does.
_NEXT_TURN = "(SELECT coalesce(max(turn), 0) + 1 FROM assignments)"
_WITH_ROOM = f"{WORDS} AS wanted WHERE state = 'open' AND (?1 IS NULL OR judged + out < max(?1, at_least))"


class NotYours(InputError):
    """The assignment does not exist, or belongs to someone else."""


class Task(NamedTuple):
    """A pair to judge. After an undo, `previous` is the answer taken back (NaN for "cannot decide")."""

    id: int
    word: str
    first: Use
    second: Use
    previous: float | None = None
    comment: str = ""


class Tally(NamedTuple):
    """One person's judgments, the assignment that undo would reopen, and the state of all words."""

    judged: int
    last: int | None
    words_done: int
    words: int


def expire_assignments(store: Store) -> None:
    """Put overdue pairs back into the pool."""
    overdue, now = "state = 'open' AND expires < ?", time.time()
    if store.row(f"SELECT 1 FROM assignments WHERE {overdue}", now):
        with store.writing():
            store.rows(
                f"INSERT INTO queue (word, pair) SELECT word, pair FROM assignments WHERE {overdue}", now
            )
            store.rows(f"UPDATE assignments SET state = 'expired' WHERE {overdue}", now)


class Desk:
    """The study as the holder of `token` sees it."""

    def __init__(self, store: Store, token: str):
        person = store.people.identify(token)
        if person is None or person.organiser:
            raise InputError("this is not the token of an annotator of the study")
        self.store, self.person = store, person

    def take(self) -> Task | None:
        """The pair to judge now, which stays the same until it is answered. None if no pair is ready."""
        store, now = self.store, time.time()
        with store.writing():
            store.rows(
                "UPDATE people SET seen = ?1 WHERE id = ?2 AND seen < ?3",
                now,
                self.person.id,
                now - _SEEN_EVERY,
            )
            assignment = store.row(
                "SELECT * FROM assignments WHERE state = 'open' AND person = ? ORDER BY turn DESC LIMIT 1",
                self.person.id,
            )
            if assignment is None:
                expire_assignments(store)
                assignment = self._assign()
            elif assignment["expires"] < self._deadline() - _SEEN_EVERY or assignment["expires"] < now:
                self._mark(assignment["id"], "open")
            return None if assignment is None else self._task(assignment)

    def answer(self, task: int, judgment: float | None, comment: str = "") -> None:
        """Record a judgment durably; None means "cannot decide", as 0 does on the default scale.

        The same answer again changes nothing, and another one is a correction. Late answers count.
        """
        value = math.nan if judgment is None else self.store.scale.read(judgment)
        stored = None if math.isnan(value) else value
        comment = " ".join(comment.replace("\0", " ").split())
        require(len(comment) <= MAX_COMMENT, f"a comment has at most {MAX_COMMENT} characters")
        with self.store.writing():
            assignment = self._own(task)
            latest = self._latest(assignment)
            if (
                latest
                and not latest["withdrawn"]
                and (latest["value"], _comment(latest)) == (stored, comment)
            ):
                return
            self._append(assignment, stored, comment, latest, withdrawn=False)
            self._mark(task, "done")
            if assignment["state"] == "expired":
                self.store.rows(
                    "DELETE FROM queue WHERE id = (SELECT max(id) FROM queue WHERE word = ? AND pair = ?)",
                    assignment["word"],
                    assignment["pair"],
                )

    def undo(self, task: int) -> None:
        """Withdraw the answer to a task, which becomes the next one to judge."""
        with self.store.writing():
            assignment = self._own(task)
            latest = self._latest(assignment)
            if latest and not latest["withdrawn"]:
                self._append(assignment, latest["value"], _comment(latest), latest, withdrawn=True)
                self._mark(task, "open")

    def tally(self) -> Tally:
        with self.store.reading():
            mine = "FROM assignments WHERE state = 'done' AND person = ?"
            judged = self.store.value(f"SELECT count(*) {mine}", self.person.id)
            last = self.store.value(f"SELECT id {mine} ORDER BY turn DESC LIMIT 1", self.person.id)
            done, words = self.store.rows(
                f"SELECT sum(state != 'open'), count(*) FROM {WORDS}", self.store.settings.limit
            )[0]
        return Tally(judged, last, done, words)

    def more_is_coming(self) -> bool:
        """Whether pairs for this person are being prepared, so that waiting a moment is worthwhile."""
        return not self._total_is_spent() and bool(
            self.store.row(
                f"""SELECT 1 FROM {_WITH_ROOM} AND problem = ''
                AND ?2 NOT IN (SELECT value FROM json_each(exhausted_for)) LIMIT 1""",
                self.store.settings.limit,
                self.person.id,
            )
        )

    def _total_is_spent(self) -> bool:
        total = self.store.settings.total
        promised = "SELECT count(*) FROM assignments WHERE state IN ('open', 'done')"
        return total is not None and self.store.value(promised) >= total

    def _assign(self) -> sqlite3.Row | None:
        if self._total_is_spent():
            return None
        store, person, settings = self.store, self.person.id, self.store.settings
        present, stint = store.rows("SELECT word, stint FROM people WHERE id = ?", person)[0]
        # The person's present word until the stint is over, and otherwise the least served one.
        queued = store.row(
            f"""SELECT * FROM queue WHERE id = (
                SELECT (
                    SELECT id FROM queue WHERE queue.word = wanted.id AND NOT EXISTS (
                        SELECT 1 FROM current_judgments WHERE person = ?2 AND pair = queue.pair)
                    ORDER BY id LIMIT 1
                ) AS ready
                FROM {_WITH_ROOM} AND ready NOT NULL
                ORDER BY (wanted.id IS ?3) * ?4, judged + {STINT} * out, wanted.id LIMIT 1)""",
            *(settings.limit, person, present, -1 if stint < STINT else 1),
        )
        if queued is None:
            return None
        word, pair = queued["word"], queued["pair"]
        store.rows("DELETE FROM queue WHERE id = ?", queued["id"])
        store.rows(
            "UPDATE people SET word = ?, stint = ? WHERE id = ?",
            word,
            stint + 1 if word == present else 1,
            person,
        )
        ends = pair_ends(pair)
        first, second = ends[::-1] if derive_seed(settings.seed, "order", pair, person) % 2 else ends
        return store.row(
            f"""INSERT INTO assignments VALUES (NULL, ?, ?, ?, ?, ?, 'open', {_NEXT_TURN}, ?)
            ON CONFLICT (person, pair) DO UPDATE
                SET state = 'open', turn = excluded.turn, expires = excluded.expires
            RETURNING *""",
            *(word, pair, person, first, second, self._deadline()),
        )

    def _task(self, assignment: sqlite3.Row) -> Task:
        first, second = (
            self.store.rows(
                "SELECT uses.*, name FROM uses JOIN words ON words.id = word WHERE uses.id = ?",
                assignment[end],
            )[0]
            for end in ("first", "second")
        )
        task = Task(assignment["id"], first["name"], as_use(first), as_use(second))
        if latest := self._latest(assignment):
            value = math.nan if latest["value"] is None else latest["value"]
            return task._replace(previous=value, comment=_comment(latest))
        return task

    def _own(self, task: int) -> sqlite3.Row:
        assignment = self.store.row(
            "SELECT * FROM assignments WHERE id = ? AND person = ?", str(task), self.person.id
        )
        if assignment is None:
            raise NotYours(f"this pair was not given to {self.person.name}")
        return assignment

    def _latest(self, assignment: sqlite3.Row) -> sqlite3.Row | None:
        return self.store.row(
            "SELECT * FROM judgments WHERE pair = ? AND assignment = ? ORDER BY id DESC LIMIT 1",
            *(assignment[column] for column in ("pair", "id")),
        )

    def _append(
        self,
        assignment: sqlite3.Row,
        value: float | None,
        comment: str,
        latest: sqlite3.Row | None,
        withdrawn: bool,
    ) -> None:
        extra = {"comment": comment, "timestamp": datetime.now(UTC).isoformat(timespec="seconds")}
        self.store.rows(
            APPEND_JUDGMENT,
            *(assignment[column] for column in ("word", "pair", "person", "first", "second")),
            *(value, None, as_json(extra), assignment["id"], latest and latest["id"], withdrawn),
        )

    def _mark(self, assignment: int, state: str) -> None:
        self.store.rows(
            f"UPDATE assignments SET state = ?, turn = {_NEXT_TURN}, expires = ? WHERE id = ?",
            *(state, self._deadline(), assignment),
        )

    def _deadline(self) -> float:
        return time.time() + 60 * self.store.settings.expiry_minutes


def _comment(judgment: sqlite3.Row) -> str:
    return json.loads(judgment["extra"])["comment"]
