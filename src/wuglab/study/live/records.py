"""The rows of a study file as uses, judgments and words."""

import json
import math
import sqlite3
from dataclasses import replace

from wuglab.data import Judgments, Scale, Use, Word
from wuglab.data.judgments import NO_ROUND
from wuglab.study.live.database import Database

ORIGIN = "study_row"
"""The exported column by which a study knows its own judgments again, under whatever names."""

WORDS = """(SELECT *,
    (SELECT count(*) FROM assignments WHERE state = 'open' AND word = words.id) AS out,
    CASE WHEN closed THEN 'closed'
        WHEN (rule_met OR judged >= ?1) AND judged >= at_least THEN 'finished'
        ELSE 'open' END AS state
    FROM words)"""
"""The words with their `state` and the pairs that are `out`. Its parameter is a word's budget, or None."""

INVITED = "SELECT id, seen FROM people WHERE token_hash NOT NULL AND NOT organiser"

APPEND_JUDGMENT = """INSERT INTO judgments
    (word, pair, person, first, second, value, round, extra, assignment, supersedes, withdrawn)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def as_use(row: sqlite3.Row) -> Use:
    target, sentence = (
        None if row[f"{span}_start"] is None else (row[f"{span}_start"], row[f"{span}_end"])
        for span in ("target", "sentence")
    )
    return Use(row["identifier"], row["grouping"], row["context"], target, sentence, json.loads(row["extra"]))


def use_numbers(database: Database, word: int) -> dict[str, int]:
    """Identifier -> row of `uses`."""
    return {
        row["identifier"]: row["id"]
        for row in database.rows("SELECT identifier, id FROM uses WHERE word = ?", word)
    }


def judgments_after(database: Database, word: int, last: int = 0) -> list[sqlite3.Row]:
    """The judgments that count, oldest first, with the annotator's `name`."""
    return database.rows(
        """SELECT judgment.*, name FROM current_judgments AS judgment JOIN people ON people.id = person
        WHERE judgment.word = ? AND judgment.id > ? ORDER BY judgment.id""",
        word,
        last,
    )


def read_word(database: Database, number: int, scale: Scale, origin: str | None = None) -> Word:
    """A word with its current judgments. With an `origin`, each judgment names the row it came from."""
    with database.reading():
        name, gold = database.rows("SELECT name, gold FROM words WHERE id = ?", number)[0]
        uses = database.rows("SELECT * FROM uses WHERE word = ? ORDER BY id", number)
        rows = judgments_after(database, number)
        scores = database.rows("SELECT first, second, score FROM machine_scores WHERE word = ?", number)
    word = Word.from_uses(map(as_use, uses), name, scale)
    index = {use["id"]: word.index[use["identifier"]] for use in uses}
    extras = [json.loads(row["extra"]) for row in rows]
    columns = dict.fromkeys(column for extra in extras for column in extra)
    extra = {column: [extra.get(column, "") for extra in extras] for column in columns}
    if origin is not None:
        extra[ORIGIN] = [f"{origin}-{row['id']}" for row in rows]
    judgments = Judgments.from_columns(
        [index[row["first"]] for row in rows],
        [index[row["second"]] for row in rows],
        [row["name"] for row in rows],
        [math.nan if row["value"] is None else row["value"] for row in rows],
        [NO_ROUND if row["round"] is None else row["round"] for row in rows],
        extra,
    )
    word = replace(word, judgments=judgments, gold=json.loads(gold))
    if scores:
        word = word.with_machine_scores(
            (word.ids[index[first]], word.ids[index[second]], score) for first, second, score in scores
        )
    return word
