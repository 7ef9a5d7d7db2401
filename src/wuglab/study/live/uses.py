"""The uses of a live study: adding, correcting and dropping them."""

import logging
from dataclasses import replace
from difflib import SequenceMatcher

from wuglab.data import Use, Word
from wuglab.data.display import counted
from wuglab.data.periods import RANK
from wuglab.errors import InputError, require
from wuglab.study.live.database import Database
from wuglab.study.live.records import as_json, as_use, forget_plans

_COMPARED = 300
_COLUMNS = "grouping, context, target_start, target_end, sentence_start, sentence_end, extra"


def store_uses(database: Database, number: int, word: Word, correct: bool | None) -> tuple[int, int]:
    """Store a word's uses, and count those added and corrected. `Store.add` explains `correct`."""
    rows = {row["identifier"]: row for row in database.rows("SELECT * FROM uses WHERE word = ?", number)}
    added = corrected = respelled = 0
    for use in map(word.uses.__getitem__, word.listed):
        named = f"use {use.identifier!r} of {word.name}"
        if (row := rows.get(use.identifier)) is None:
            require(bool(use.context.strip()), f"{named} is new to the study and has no text for annotators")
            database.rows(
                f"INSERT INTO uses (word, identifier, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                *(number, use.identifier, *_cells(use)),
            )
            added += 1
            continue
        old = as_use(row)
        new = _updated(old, use)
        require(
            _alike(old.context, new.context), f"{named} has another text in the study; is this other data?"
        )
        if correct and new != old:
            database.rows(
                f"UPDATE uses SET ({_COLUMNS}) = (?, ?, ?, ?, ?, ?, ?) WHERE id = ?", *_cells(new), row["id"]
            )
            if (new.context, new.target) != (old.context, old.target):
                database.rows("DELETE FROM embeddings WHERE use = ?", row["id"])
            corrected += 1
        elif correct is None and (difference := _difference(old, new)):
            raise InputError(
                f"{named} has {difference}. Import with --correct to take the file's uses, "
                "or with --no-correct to keep the study's"
            )
        elif correct is None:
            respelled += new.context != old.context
    if respelled:
        logging.getLogger("wuglab").warning(
            "%s: the file spells %s differently. The study keeps its own, unless you pass --correct.",
            *(word.name, counted(respelled, "text")),
        )
    return added, corrected


def drop_use(database: Database, word: int, identifier: str, dropped: bool) -> None:
    with database.writing():
        use = database.value(
            "UPDATE uses SET dropped = ? WHERE word = ? AND identifier = ? RETURNING id",
            *(dropped, word, identifier),
        )
        require(use is not None, f"this word has no use {identifier!r}")
        database.rows(
            "UPDATE assignments SET state = 'expired' WHERE state = 'open' AND ? AND ? IN (first, second)",
            *(dropped, use),
        )
        forget_plans(database, word)


def _cells(use: Use) -> tuple[object, ...]:
    absent = (None, None)
    spans = *(use.target or absent), *(use.sentence or absent)
    return use.grouping, use.context, *spans, as_json(dict(use.extra))


def _updated(old: Use, given: Use) -> Use:
    """What a file lacks, as PhiTag's downloads lack periods, stays as it is."""
    stated = {name: text for name, text in given.extra.items() if text.strip()}
    new = replace(old, grouping=given.grouping or old.grouping, extra={**old.extra, **stated})
    if given.context.strip() and given.context != old.context:
        return replace(new, context=given.context, target=given.target, sentence=given.sentence)
    if given.context and given.target and given.target[0] < given.target[1]:
        return replace(new, target=given.target, sentence=given.sentence or old.sentence)
    return new


def _alike(one: str, other: str) -> bool:
    # DURel respells a few historical letters, so a download need not match exactly.
    return one == other or SequenceMatcher(None, one[:_COMPARED], other[:_COMPARED], False).ratio() > 0.6


def _difference(old: Use, new: Use) -> str:
    """The first difference that would change results or what annotators see."""
    compared: dict[str, tuple[object, object]] = {"period": (old.grouping, new.grouping)}
    for name, column in (("date", "date"), ("place among the periods", RANK)):
        compared[name] = old.extra.get(column, ""), new.extra.get(column, "")
    # DURel counts an emoji as two characters.
    if old.context == new.context and max(old.context) <= "\uffff":
        compared["marked span"] = old.target, new.target
    for name, (before, after) in compared.items():
        if before != after:
            return f"the {name} {before!r} in the study, but {after!r} in the file"
    return ""
