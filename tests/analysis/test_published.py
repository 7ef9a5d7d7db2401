"""With the published partitions, every published cell is reproduced."""

import csv
import json
import math

import pytest

from wuglab.cli import main


def read(path, *keys):
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return {tuple(row[key] for key in keys): row for row in rows}


def same(published, ours):
    if published in ("nan", "None"):
        return ours == ""
    if published.startswith("["):
        return json.loads(published) == json.loads(ours)
    try:
        return math.isclose(float(published), float(ours), abs_tol=1e-9)
    except ValueError:
        return published == ours


@pytest.mark.parametrize(("release", "words"), [("dwug_en", 46), ("nordiachange", 40)])
def test_every_published_cell(shared, tmp_path, release, words):
    data = shared / "data" / release
    main(["analyze", str(data), "--clusters", str(data / "clusters" / "opt"), "--out", str(tmp_path)])
    for table, keys in (
        ("stats", ["lemma"]),
        ("stats_groupings", ["lemma", "grouping"]),
        ("stats_agreement", ["data"]),
    ):
        published = read(next((data / "stats").rglob(f"{table}.?sv")), *keys)
        ours = read(tmp_path / "stats" / f"{table}.tsv", *keys)
        assert len(published) >= words
        assert ours.keys() == published.keys()
        wrong = [
            (key, column, cell, ours[key].get(column))
            for key, row in published.items()
            for column, cell in row.items()
            if column not in ours[key] or not same(cell, ours[key][column])
        ]
        assert not wrong, (len(wrong), sorted({cell[1] for cell in wrong})[:20], wrong[:5])
