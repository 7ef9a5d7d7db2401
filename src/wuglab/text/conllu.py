"""CoNLL-U, whose own sentences and lemmas are taken as they are."""

import re
import unicodedata
from collections import deque
from collections.abc import Collection, Iterator
from itertools import chain, groupby, repeat
from pathlib import Path
from typing import NamedTuple, TextIO

from wuglab.errors import InputError
from wuglab.text.passages import Passage, Token

COLUMNS = 10
SENTENCE_LINES = 100_000
_COMMENT = re.compile(r"#\s*(?:meta::)?(newdoc|text|date|year)(?: id)?\s*(?:=\s*(.*))?$")


class _Sentence(NamedTuple):
    text: str
    tokens: list[Token] | None
    line: int
    date: str
    title: str
    document: int


def conllu_passages(stream: TextIO, path: Path, lemmas: Collection[str], around: int) -> Iterator[Passage]:
    """One for each sentence, with the tokens whose lemma in lower case is among `lemmas`."""
    for _, sentences in groupby(_sentences(stream, path, lemmas), lambda sentence: sentence.document):
        window: deque[_Sentence | None] = deque([None] * 2 * around, 2 * around + 1)
        for arrived in chain(sentences, repeat(None, around)):
            window.append(arrived)
            if own := window[around]:
                texts = [f"{one.text}\n" if one else "" for one in window]
                start = sum(map(len, texts[:around]))
                tokens = own.tokens and [
                    token._replace(start=start + token.start, end=start + token.end) for token in own.tokens
                ]
                end = start + len(own.text)
                yield Passage(
                    "".join(texts), start, end, own.line, own.date, "", own.title, False, True, tokens
                )


def _sentences(stream: TextIO, path: Path, lemmas: Collection[str]) -> Iterator[_Sentence]:
    rows: list[list[str]] = []
    text = date = title = ""
    document = first = 0
    for number, line in enumerate(chain(stream, [""]), 1):
        line = unicodedata.normalize("NFC", line.strip())
        if not line:
            if rows:
                yield _Sentence(*_aligned(rows, text, lemmas), first, date, title, document)
                rows, text = [], ""
        elif line[0] != "#":
            first = first if rows else number
            rows.append(line.split("\t"))
            if len(rows[-1]) != COLUMNS or len(rows) > SENTENCE_LINES:
                message = "CoNLL-U has ten columns with tabs between them, and a blank line after a sentence"
                raise InputError(message, path, number)
        elif comment := _COMMENT.match(line):
            value = comment[2] or ""
            if comment[1] == "text":
                text = value
            elif comment[1] == "newdoc":
                document, title, date = document + 1, value, ""
            else:
                date = value


def _aligned(rows: list[list[str]], text: str, lemmas: Collection[str]) -> tuple[str, list[Token] | None]:
    """The sentence and its wanted tokens. These are None where it has no lemmas."""
    lemmatised = any(row[2] != "_" for row in rows)
    if text and not any(row[2].lower() in lemmas for row in rows):
        return text, [] if lemmatised else None
    # What is written, with the words that each stands for: `zum` is `zu` and `dem`.
    written: list[tuple[list[str], list[list[str]]]] = []
    last = ""
    for row in rows:
        if "-" in row[0]:
            written.append((row, []))
            last = row[0].partition("-")[2]
        elif last and "." not in row[0]:
            written[-1][1].append(row)
            last = "" if row[0] == last else last
        elif "." not in row[0]:
            written.append((row, [row]))
    tokens, end = [], 0
    for row, words in written:
        start = text.find(row[1], end)
        if start < 0 or text[end:start].strip():
            joined = "".join(row[1] + " " * ("SpaceAfter=No" not in row[9]) for row, _ in written).strip()
            return _aligned(rows, joined, lemmas) if joined != text else (text, None)
        end = start + len(row[1])
        tokens += [Token(start, end, word[2], word[3]) for word in words if word[2].lower() in lemmas]
    return text, tokens if lemmatised else None
