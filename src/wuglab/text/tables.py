"""Tables of dated texts, read row by row, and tables of forms."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from wuglab.errors import InputError
from wuglab.formats.columns import Given, Kind
from wuglab.formats.dialect import Dialect
from wuglab.formats.files import File
from wuglab.formats.problems import Problems
from wuglab.formats.reading import read_table
from wuglab.formats.table import HEADER_LINES, Header, Row, Table, checked
from wuglab.formats.text import clean, each, unguard
from wuglab.formats.uses import lookalikes
from wuglab.text.corpus import is_wrapped
from wuglab.text.passages import Passage

ROW_CHARACTERS = 20_000_000  # several times the longest novel
TEXTS = Kind(
    "texts",
    (("text",),),
    ("date", "period", "source"),
    {
        **dict.fromkeys(("content", "body", "sentence", "context", "fulltext"), "text"),
        "year": "date",
        "grouping": "period",
        **dict.fromkeys(("id", "identifier", "title"), "source"),
    },
)
FORMS = Kind("forms", (("lemma", "form"),), (), {"word": "lemma", "target": "lemma", "forms": "form"})
_OPENING_QUOTE = re.compile(r'(?:^|\t)"')


def read_forms(path: Path, encoding: str | None) -> dict[str, set[str]]:
    """From the columns `lemma` and `form`. A cell may hold several forms, with commas between them."""
    table = _whole_table(path, FORMS, Dialect({}, encoding))
    for message, line in lookalikes("lemmas", each(clean, table["lemma"]), table):
        raise InputError(f"{message}; spell them alike, or clearly apart", path, line)
    forms: dict[str, set[str]] = {}
    for line, lemma, cell in zip(table.lines, table["lemma"], table["form"]):
        listed = {clean(form) for form in re.split("[,，、]", unguard(cell))} - {""}
        if not (clean(lemma) and listed):
            raise InputError("each row needs a lemma and a form", path, line)
        forms.setdefault(clean(unguard(lemma)), set()).update(listed)
    return forms


def _whole_table(path: Path, kind: Kind, dialect: Dialect) -> Table:
    if not path.is_file():
        raise InputError("no such file", path)
    problems = Problems()
    file = replace(File.on_disk(path, (path.name,)), dialect=dialect)
    table = read_table(file, (kind,), problems, lambda table: 0)
    problems.log()
    return table


def workbook_passages(path: Path, columns: Given, wrapped: bool | None) -> Iterator[Passage]:
    table = _whole_table(path, TEXTS, Dialect(columns))
    for line, *cells in zip(table.lines, *(table[name] for name in ("text", *TEXTS.optional))):
        yield _passage(line, cells, wrapped)


def table_passages(stream: TextIO, path: Path, columns: Given, wrapped: bool | None) -> Iterator[Passage]:
    csv.field_size_limit(max(csv.field_size_limit(), ROW_CHARACTERS))
    lines = iter(partial(stream.readline, ROW_CHARACTERS), "")
    head = list(islice(lines, HEADER_LINES))
    candidates = (
        (number, next(csv.reader([line], delimiter=separator), []), separator)
        for number, line in enumerate(head, 1)
        for separator in "\t;,"
        if len(line) < 20_000
    )
    header = checked(Header.find(candidates, (TEXTS,), columns), TEXTS, str(path))
    width = len(header.names)
    places = [
        header.names.index(name) if name in header.names else None for name in ("text", *TEXTS.optional)
    ]
    body = chain(head[header.line :], lines)
    rows = _tabbed(body, width) if header.separator == "\t" else _quoted(body, header, path)
    for line, cells in rows:
        if not any(map(str.strip, cells)) or cells == header.cells:
            continue
        if len(cells) <= header.names.index("text") or any(map(str.strip, cells[width:])):
            message = f"the header has {width} fields, but this line has {len(cells)}"
            raise InputError(f"{message}; does a text hold a separator?", path, header.line + line)
        chosen = ["" if place is None or place >= len(cells) else cells[place] for place in places]
        yield _passage(header.line + line, chosen, wrapped)


def _passage(line: int, cells: list[str], wrapped: bool | None) -> Passage:
    text = unicodedata.normalize("NFC", cells[0])
    wrapped = "\n" in text and (is_wrapped(text) if wrapped is None else wrapped)
    date, period, title = map(clean, cells[1:])
    return Passage(text, 0, len(text), line, date, period, title, wrapped)


def _quoted(lines: Iterable[str], header: Header, path: Path) -> Iterator[Row]:
    reader, line = csv.reader(lines, delimiter=header.separator, strict=True), 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        message = "a quote is not closed, or is not doubled inside a quoted text"
        raise InputError(message, path, header.line + line) from None


def _tabbed(lines: Iterable[str], width: int) -> Iterator[Row]:
    """Such tables come with and without quoting, and a text may well begin with a quote of its own."""
    record: list[str] = []
    start = tabs = quotes = size = 0
    for number, line in enumerate(lines, 1):
        more = line.count("\t")
        # An open quote goes on, unless both this line and those before it are whole rows.
        if quotes % 2 and size < ROW_CHARACTERS and min(tabs, more) < width - 1:
            record.append(line)
            tabs, quotes, size = tabs + more, quotes + line.count('"'), size + len(line)
            continue
        if record:
            yield start, _cells(record, width)
        record, start, tabs, size = [line], number, more, len(line)
        quotes = line.count('"') if '"' in line and _OPENING_QUOTE.search(line) else 0
    if record:
        yield start, _cells(record, width)


def _cells(record: list[str], width: int) -> list[str]:
    text = "".join(record).removesuffix("\n")
    if '"' in text:
        try:
            if len(cells := next(csv.reader([text], delimiter="\t", strict=True))) == width:
                return cells
        except csv.Error:
            pass
    return text.split("\t")
