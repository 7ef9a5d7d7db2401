"""Small tables, and words reduced to plain values that tests can compare."""

import csv
import io
from pathlib import Path

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "data"

USES = [
    ["lemma", "grouping", "identifier", "context", "indexes_target_token", "indexes_target_sentence"],
    ["bank", "1", "007", '"The bank, he said', "5:9", "0:18"],
    ["bank", "1", "NA", "Ufer; bank größer 病毒", "6:10", "0:20"],
    ["bank", "2", "c 3", 'a bank holiday"', "2:6", "0:15"],
]
JUDGMENTS = [
    ["identifier1", "identifier2", "annotator", "judgment", "comment", "lemma"],
    ["007", "NA", "anna", "4", "", "bank"],
    ["NA", "c 3", "björn", "2.5", "hard", "bank"],
    ["c 3", "007", "anna", "0", "", "bank"],
]
EXPECTED = (
    [
        ("007", "1", '"The bank, he said', (5, 9), (0, 18)),
        ("NA", "1", "Ufer; bank größer 病毒", (6, 10), (0, 20)),
        ("c 3", "2", 'a bank holiday"', (2, 6), (0, 15)),
    ],
    [("007", "NA", "anna", 4.0), ("NA", "c 3", "björn", 2.5), ("007", "c 3", "anna", None)],
)


def plain(rows, end="\n"):
    return "".join("\t".join(row) + end for row in rows)


def quoted(rows, delimiter="\t", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter, **dialect).writerows(rows)
    return text.getvalue()


def write(folder, files):
    """`files` maps paths to rows, text or bytes."""
    for name, content in files.items():
        content = plain(content) if isinstance(content, list) else content
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def changed(rows, row, column, value):
    rows = [list(cells) for cells in rows]
    rows[row][rows[0].index(column)] = value
    return rows


def content(word):
    rows = word.judgments
    judgments = [
        (
            *sorted((word.ids[first], word.ids[second])),
            rows.annotators[who],
            None if value != value else value,
        )
        for first, second, who, value in zip(rows.first, rows.second, rows.annotator, rows.value.tolist())
    ]
    return [
        (use.identifier, use.grouping, use.context, use.target, use.sentence) for use in word.uses
    ], judgments


def contents(dataset):
    return {name: content(word) for name, word in dataset.items()}


def snapshot(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }
