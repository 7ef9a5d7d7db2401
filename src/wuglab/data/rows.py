"""Data frames in place of rows, without importing pandas."""

from collections.abc import Iterable, Sequence
from typing import Any

from wuglab.data.use import Use, read_span
from wuglab.errors import require

PAIR = ("identifier1", "identifier2")
TARGET, SENTENCE = "indexes_target_token", "indexes_target_sentence"
USE_FIELDS = ("identifier", "grouping", "context", TARGET, SENTENCE)
# "Cannot decide", for which some scales have no number.
UNDECIDED = object()


def is_frame(rows: object) -> bool:
    return hasattr(rows, "itertuples")


def as_rows(
    rows: Iterable[Any], columns: Sequence[str], word: str | None = None, optional: Sequence[str] = ()
) -> list[Any]:
    """The rows themselves, or those of a data frame, with None for what is missing.

    A frame's columns are found by name, or else by position. Of several lemmas, only `word` is kept.
    """
    if not is_frame(rows):
        return list(rows)
    frame: Any = rows
    if any(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()
    if "lemma" in frame.columns:
        if frame["lemma"].nunique() > 1:
            frame = frame[frame["lemma"] == word]
            require(len(frame) > 0, f"the frame holds several words, and none is called {word!r}")
        frame = frame.drop(columns="lemma")
    if set(columns).issubset(frame.columns):
        frame = frame[[*columns, *(name for name in optional if name in frame.columns)]]
    else:
        require(
            len(frame.columns) == len(columns)
            and all(name not in columns or name == wanted for name, wanted in zip(frame.columns, columns)),
            f"the frame needs the columns {', '.join(columns)}, but has {', '.join(map(str, frame.columns))}",
        )
    return list(frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None))


def frame_uses(frame: Any, word: str) -> list[Use]:
    """From the columns of a release's uses."""
    names = [name for name in frame.columns if name not in ("identifier", "lemma")]
    uses = []
    for row in as_rows(frame, ("identifier",), word, names):
        extra = dict(zip(("identifier", *map(str, names)), map(cell_text, row)))
        identifier, grouping, context, target, sentence = (extra.pop(name, "") for name in USE_FIELDS)
        uses.append(Use(identifier, grouping, context, read_span(target), read_span(sentence), extra))
    return uses


def frame_judgments(frame: Any, word: str) -> list[tuple[Any, ...]]:
    """Rows for `Word.from_judgments`. NaN is a skipped answer, unless the column `undecided` is true."""
    optional = [name for name in ("round", "undecided") if name in frame.columns]
    rows = []
    for *names, value, further in (
        (*row[:4], dict(zip(optional, row[4:])))
        for row in as_rows(frame, (*PAIR, "annotator", "judgment"), word, optional)
    ):
        if value is not None or further.get("undecided"):
            round_ = [] if further.get("round") is None else [further["round"]]
            rows.append((*map(cell_text, names), UNDECIDED if value is None else value, *round_))
    return rows


def cell_text(value: object) -> str:
    """A typed cell as a text file would hold it."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
