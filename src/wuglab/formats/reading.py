"""Release folders."""

import unicodedata
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from wuglab.data import DUREL, Dataset, Use, Word
from wuglab.errors import InputError


def _rows(path):
    lines = [line.rstrip("\r").split("\t") for line in path.read_bytes().decode().split("\n") if line]
    return [dict(zip(lines[0], line)) for line in lines[1:]]


def _span(text):
    return tuple(map(int, text.split(":"))) if text else None


def load(path, words=None, scale=None):
    path = Path(path)
    gold = _rows(path / "gold-senses.tsv") if (path / "gold-senses.tsv").exists() else []
    found = []
    for file in sorted(path.rglob("uses.?sv")):
        name = unicodedata.normalize("NFC", file.parent.name)
        if words and name not in words:
            continue
        uses = [
            Use(
                row["identifier"],
                row.get("grouping", ""),
                row.get("context", ""),
                _span(row.get("indexes_target_token")),
                _span(row.get("indexes_target_sentence")),
                {key: row[key] for key in ("lemma", "pos", "date") if key in row},
            )
            for row in _rows(file)
        ]
        rows = [
            (row["identifier1"], row["identifier2"], row["annotator"], row["judgment"], int(row.get("round", -1)))
            for table in file.parent.glob("judgments.?sv")
            for row in _rows(table)
        ]
        word = Word.from_judgments(rows, uses, name, scale or DUREL)
        found.append(replace(word, gold={r["identifier"]: r["sense"] for r in gold if r["lemma"] == name}))
    if not found:
        raise InputError("no uses or judgments found", path)
    return Dataset(found, path.resolve().name)


def read_clusters(folder, dataset):
    labels = {}
    for file in Path(folder).rglob("*.?sv"):
        name = unicodedata.normalize("NFC", unquote(file.stem))
        if name in dataset:
            given = {row["identifier"]: int(row["cluster"]) for row in _rows(file)}
            labels[name] = np.array([given.get(use, -1) for use in dataset[name].ids], np.int64)
    return labels
