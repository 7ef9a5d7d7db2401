"""One table, saved in the many ways in which people save it."""

import io
from datetime import time, timedelta

import openpyxl
import pytest
from formats.format_helpers import EXPECTED, JUDGMENTS, USES, changed, content, plain, quoted, write
from hypothesis import given, settings
from hypothesis import strategies as st

from wuglab.errors import InputError
from wuglab.formats import load, validate


def workbook(*sheets):
    book = openpyxl.Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def decimal_comma(rows):
    return [[cell.replace("2.5", "2,5") for cell in row] for row in rows]


SAVED = {
    "plain": plain,
    "crlf": lambda rows: plain(rows, "\r\n"),
    "cr": lambda rows: plain(rows, "\r"),
    "doubled cr": lambda rows: plain(rows, "\r\r\n"),
    "no final newline": lambda rows: plain(rows)[:-1],
    "bom": lambda rows: plain(rows).encode("utf-8-sig"),
    "utf-16": lambda rows: quoted(rows).encode("utf-16"),
    "utf-16 big-endian": lambda rows: ("\ufeff" + plain(rows)).encode("utf-16-be"),
    "quoted tabs": quoted,
    "all quoted": lambda rows: quoted(rows, quoting=1),
    "commas": lambda rows: quoted(rows, ","),
    "semicolons": lambda rows: "sep=;\r\n" + quoted(decimal_comma(rows), ";"),
    "title": lambda rows: plain([["Identifier", "study 7"], [""], *rows]),
    "empty rows": lambda rows: plain([rows[0], [""], rows[1], ["  "], [""] * 6, *rows[2:], [""]]),
    "header as words": lambda rows: plain(
        [[f"{name.replace('_', ' ').title()} " for name in rows[0]], *rows[1:]]
    ),
    "columns reversed": lambda rows: plain([row[::-1] for row in rows]),
    "index column": lambda rows: quoted([[str(number or ""), *row] for number, row in enumerate(rows)], ","),
    "trailing separator": lambda rows: plain([rows[0], *([*row, ""] for row in rows[1:])]),
    "files joined": lambda rows: "\ufeff" + plain(rows[:2]) + "\ufeff" + plain([rows[0], *rows[2:]]),
    "workbook": lambda rows: workbook([["Our study"], [], *rows]),
}


@pytest.mark.parametrize("way", SAVED)
def test_every_way_of_saving_gives_the_same_word(tmp_path, way):
    extension = "xlsx" if way == "workbook" else "CSV"
    write(
        tmp_path / "bank",
        {f"uses.{extension}": SAVED[way](USES), f"Judgments.{extension}": SAVED[way](JUDGMENTS)},
    )
    dataset = load(tmp_path)
    assert content(dataset["bank"]) == EXPECTED
    assert dataset.notes == ()


def contexts(folder, text):
    (word,) = load(write(folder, {"uses.tsv": text}) / "uses.tsv").values()
    return [word.uses[position].context for position in word.listed]


def use_rows(texts, last=True):
    return [
        ["identifier", "context", *["pos"] * last],
        *([f"u{n}", text, *["NN"] * last] for n, text in enumerate(texts)),
    ]


@settings(max_examples=300)
@given(st.lists(st.text('"""ab ,;\'\\\u2028\x0b\x85', max_size=5), min_size=1, max_size=5), st.booleans())
def test_stray_quotes_never_lose_or_merge_a_row(tmp_path_factory, texts, last):
    read = contexts(tmp_path_factory.getbasetemp(), plain(use_rows(texts, last)))
    assert len(read) == len(texts)
    for text, found in zip(texts, read):
        # Without spans, a text that is exactly what a spreadsheet would write may be read as such.
        assert found == text or text == '"' + found.replace('"', '""') + '"'


@settings(max_examples=200)
@given(
    st.lists(st.text('"ab é,;\n', max_size=6), min_size=1, max_size=5), st.sampled_from("\t,;"), st.booleans()
)
def test_quoted_text_comes_back_exactly(tmp_path_factory, texts, delimiter, everything):
    text = quoted(use_rows(texts), delimiter, quoting=int(everything))
    assert contexts(tmp_path_factory.getbasetemp(), text) == texts


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*'\t\n\r",;-0123ab \0', "\ufeff", "é"]), max_size=40), st.binary(max_size=2))
def test_any_bytes_give_words_or_a_message(tmp_path_factory, body, tail):
    folder = tmp_path_factory.getbasetemp()
    for header in (JUDGMENTS[0][:4], USES[0][2:]):
        file = write(folder, {"any.csv": (plain([header]) + "".join(body)).encode() + tail}) / "any.csv"
        try:
            loaded = len(load(file)) > 0
        except InputError as error:
            loaded = False
            assert str(file) in str(error)
        assert validate(file).ok == loaded


def test_stray_quotes_in_rows_without_their_last_fields(tmp_path):
    rows = [["identifier", "context", "pos", "date"], ["a", '"One', "NN"], ["b", 'two"', "NN", "1900"]]
    assert contexts(tmp_path, plain(rows)) == ['"One', 'two"']


@pytest.mark.parametrize(
    ("stored", "spans", "expected"),
    [
        ('"A ""big"" bank"', ["8:12", "0:12"], 'A "big" bank'),
        ('"A ""big"" bank"', ["11:15", "0:16"], '"A ""big"" bank"'),
        ('"A bank, sir"', ["3:7", "0:13"], '"A bank, sir"'),
        ('"A bank, sir"', ["2:6", "0:11"], "A bank, sir"),
        ('"A bank"', ["", ""], '"A bank"'),
    ],
)
def test_spans_tell_whether_quotes_are_text(tmp_path, stored, spans, expected):
    assert contexts(tmp_path, plain([USES[0], ["bank", "1", "a", stored, *spans]])) == [expected]


def test_a_very_long_quoted_context(tmp_path):
    text = 'a "b" ' * 50_000
    assert contexts(tmp_path, quoted(use_rows([text]))) == [text]


def test_typed_cells_of_a_workbook(tmp_path):
    uses = [USES[0], ["bank", 1.0, 12, "x" * 60, time(12, 14), timedelta(hours=0, minutes=59)]]
    uses.append(["bank", 2, 13.0, "x" * 60, timedelta(hours=25, minutes=30), "0:50:00"])
    write(
        tmp_path,
        {"bank_uses.xlsx": workbook(uses), "bank_judgments.xlsx": workbook([JUDGMENTS[0], [12, 13, 0, 3]])},
    )
    assert content(load(tmp_path)["bank"]) == (
        [("12", "1", "x" * 60, (12, 14), (0, 59)), ("13", "2", "x" * 60, (25, 30), (0, 50))],
        [("12", "13", "0", 3.0)],
    )


@pytest.mark.parametrize(
    ("name", "saved", "line", "cause"),
    [
        ("t.csv", plain(JUDGMENTS).encode("cp1252"), 3, "not UTF-8"),
        ("t.csv", "", None, "empty"),
        ("t.csv", JUDGMENTS[:1], None, "no rows"),
        ("t.csv", JUDGMENTS[1:], None, "no header"),
        ("t.csv", [row[:3] + row[4:] for row in JUDGMENTS], 1, "missing column 'judgment'"),
        ("t.csv", [[*row, row[3]] for row in JUDGMENTS], 1, "two columns"),
        ("t.csv", changed(JUDGMENTS, 2, "comment", "a\tb"), 3, "has 7"),
        ("t.csv", plain(JUDGMENTS)[:-14], 4, "has 2"),
        ("t.csv", quoted(JUDGMENTS, ",").replace("hard", '"hard, very'), 3, "quote"),
        ("t.csv", changed(JUDGMENTS, 3, "lemma", "Bank."), 4, "differ only in spelling"),
        ("t.xlsx", b"not a workbook", None, "damaged"),
        ("t.xlsx", workbook(JUDGMENTS, JUDGMENTS), None, "one sheet"),
        ("t.xls", b"\xd0\xcf\x11\xe0", None, "does not read"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_bad_table_names_its_cause(tmp_path, name, saved, line, cause):
    with pytest.raises(InputError, match=cause) as raised:
        load(write(tmp_path, {name: saved}) / name)
    assert (raised.value.file, raised.value.line) == (str(tmp_path / name), line)
