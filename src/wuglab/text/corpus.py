"""The files of a corpus, and their plain text as a stream of passages."""

import bz2
import gzip
import io
import json
import logging
import lzma
import os
import re
import unicodedata
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from wuglab.data.display import counted
from wuglab.errors import InputError
from wuglab.formats.text import clean
from wuglab.text.passages import REACH, Passage

CHUNK = 1 << 19  # characters
KINDS = {".txt": "text", ".text": "text", ".md": "text", "": "text", ".conllu": "conllu", ".conll": "conllu"}
KINDS |= {".tsv": "table", ".csv": "table", ".tab": "table", ".xlsx": "table"}
_PACKERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
_ABOUT = re.compile(r"(readme|licen[cs]e|copying)\b", re.IGNORECASE)
_DATE = re.compile(r"(?<!\d)(1\d{3}|20\d\d)(?:-(1\d{3}|20\d\d)|-\d\d-\d\d)?(?!\d)")
_STOP = re.compile(r"[.!?।؟][\"'”’»]? |[。！？].")

log = logging.getLogger("wuglab")


@dataclass(frozen=True)
class CorpusFile:
    """`source` is its path within the corpus. `period` and `date` are what that path tells, if anything."""

    path: Path
    source: str
    kind: str
    period: str
    date: str

    @contextmanager
    def open(self, encoding: str | None) -> Iterator[tuple[TextIO, Callable[[], int]]]:
        """Its text, and a function that tells how many bytes of the file have been read."""
        unpack = _PACKERS.get(self.path.suffix.lower(), lambda stream: stream)
        try:
            with self.path.open("rb") as raw, unpack(raw) as stream:
                encoding = encoding or json.detect_encoding(stream.peek(4)[:4])
                try:
                    with io.TextIOWrapper(stream, encoding) as text:
                        yield text, raw.tell
                except UnicodeError:
                    message = f"is not {encoding} text; name its encoding, such as --encoding cp1252"
                    raise InputError(message, self.path, self._bad_line(unpack, encoding)) from None
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            raise InputError(f"cannot be read: {getattr(error, 'strerror', 0) or error}", self.path) from None

    def _bad_line(self, unpack: Callable[..., Any], encoding: str) -> int | None:
        line = 1
        with self.path.open("rb") as raw, io.TextIOWrapper(unpack(raw), encoding, "replace") as text:
            while chunk := text.read(CHUNK):
                good, bad, _ = chunk.partition("\ufffd")
                line += good.count("\n")
                if bad:
                    return line
        return None


def corpus_files(corpus: Path) -> list[CorpusFile]:
    """One file, or those of a folder, in which each file or subfolder is a period."""
    if not corpus.exists():
        raise InputError("no such file or folder", corpus)
    paths = list(_walk(corpus, set())) if corpus.is_dir() else [corpus]
    files, others = [], []
    for path in paths:
        parts = [clean(os.fsencode(part).decode(errors="replace")) for part in path.parts]
        parts = parts[len(corpus.parts) :] or parts[-1:]
        name, kind = _name_and_kind(parts[-1])
        if not kind or not path.is_file():
            others.append(path)
            continue
        names = [*parts[:-1], name]
        alone = path == corpus and kind != "text"  # so its rows or documents tell the periods
        files.append(CorpusFile(path, "/".join(parts), kind, "" if alone else names[0], _date(names)))
    readable = "wuglab reads .txt, .tsv, .csv, .xlsx and .conllu, also packed as .gz, .bz2 or .xz"
    if not files:
        raise InputError(f"holds no text; {readable}", corpus)
    if others:
        log.warning("Left out %s, such as %s: %s.", counted(len(others), "file"), others[0], readable)
    return files


def _date(names: list[str]) -> str:
    """The innermost date that fits the outer ones, so that `1900/1234.txt` is of 1900."""
    date, years = "", range(10_000)
    for match in filter(None, map(_DATE.search, names)):
        if (first := int(match[1])) in years:
            # A single year may stand for its decade or century.
            last = int(match[2] or first + (99 if not first % 100 else 9 if not first % 10 else 0))
            date, years = match[0], range(first, last + 1)
    return date


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$", "__MACOSX")) or _ABOUT.match(path.name):
            continue
        if not path.is_dir():
            yield path
        elif path.resolve() not in seen:
            yield from _walk(path, seen)


def _name_and_kind(name: str) -> tuple[str, str | None]:
    stem, suffix = os.path.splitext(name)
    if suffix.lower() in _PACKERS:
        stem, suffix = os.path.splitext(stem)
    return stem, KINDS.get(suffix.lower())


def is_wrapped(sample: str) -> bool:
    """Whether lines end at a margin, as in a book, and not with their sentences or paragraphs."""
    lines = [line.rstrip() for line in sample[:50_000].split("\n")]
    breaks = [(line, following) for line, following in pairwise(lines) if line and following]
    if not breaks:
        return False
    lengths = np.array([len(line) for line, _ in breaks])
    unfinished = np.mean([line[-1].isalnum() or line[-1] in ",-，" for line, _ in breaks])
    stops_inside = np.mean([bool(_STOP.search(line)) for line, _ in breaks])
    even = np.mean(lengths >= 0.8 * np.quantile(lengths, 0.9))
    continued = np.mean([following.lstrip()[0].islower() for _, following in breaks])
    return bool(unfinished >= 0.5 and stops_inside >= 0.1 and (even >= 0.6 or continued >= 0.4))


def _composed(text: str) -> str:
    """Line by line, since one loose accent sends its whole string down the slow path."""
    if text.isascii():
        return text
    return "\n".join([unicodedata.normalize("NFC", line) for line in text.split("\n")])


def text_passages(stream: TextIO, around: int, wrapped: bool | None) -> Iterator[Passage]:
    """Overlapping, so that no result depends on where a chunk ends."""
    margin = 2 * (around + 1) * REACH
    text, start, line = "", 0, 1
    while True:
        chunk = stream.read(CHUNK)
        text = _composed(text + chunk)
        wrapped = is_wrapped(text) if wrapped is None else wrapped
        last = len(chunk) < CHUNK
        end = len(text) if last else max(len(text) - margin, start)
        yield Passage(text, start, end, line, wrapped=wrapped)
        if last:
            return
        dropped = max(end - margin, 0)
        line += text.count("\n", 0, dropped)
        text, start = text[dropped:], end - dropped
