from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from random_words import random_words

from wuglab import Use, Word
from wuglab.analysis import describe, describe_partitions, summarize
from wuglab.cli import main
from wuglab.report.description import description_figures, summary_table
from wuglab.report.figures import figure_bytes

EXAMPLE = Path(__file__).parents[2] / "examples" / "data"
ROWS = [
    ("a", "b", "x", 4),
    ("a", "b", "y", 2),
    ("a", "c", "x", 4),
    ("b", "c", "x", 3),
    ("a", "d", "y", 1),
    ("c", "d", "x", 1),
    ("c", "d", "y", 1),
    ("b", "d", "y", 0),
]
WORKED = Word.from_judgments(ROWS, map(Use, "abcd", "1122")), np.array([0, 0, 0, 1])


def test_a_worked_example():
    described = describe_partitions([WORKED])
    expected = {
        "judged_share": 1,
        "sense_1_share": 0.75,
        "sense_3_share": 0,
        "zero_share": 1 / 8,
        "pair_variance": 0.5,
        "triangle_share": 1,  # abc is 3, 4, 3 and acd is 4, 1, 1
        "triangle_share_annotator": 0,  # x alone has abc as 4, 4, 3
    }
    assert {key: described.summary[key] for key in expected} == pytest.approx(expected)
    assert described.words.filter(like="triangles").iloc[0].tolist() == [2, 1, 1]
    assert described.sense_sizes.groupby("grouping").uses.agg(list).tolist() == [[3, 1], [2], [1, 1]]
    inside = described.distribution.query("kind == 'judgment' and place == 'inside'")
    assert dict(zip(inside.value, inside.share)) == {2: 0.25, 3: 0.25, 4: 0.5}


def test_dwug_en_is_close_to_the_thesis(shared):
    """Table 4 describes version 1.0.0 of the release; later rounds moved these measures little."""
    data = shared / "data" / "dwug_en"
    summary = describe(data, clusters=data / "clusters" / "opt").summary
    thesis = {"pair_variance": 0.26, "pair_variance_median": 0.22, "zero_share": 0.039}
    thesis |= {"rho_judgments_zeros": 0.54, "rho_zeros_deviation": 0.08}
    assert {key: summary[key] for key in thesis} == pytest.approx(thesis, rel=0.03, abs=0.02)


@pytest.mark.filterwarnings("error")
@given(random_words())
def test_any_word_can_be_summarized_and_repeats_change_no_mean(word):
    item = word, np.where(word.graph.placeable, np.arange(len(word.uses)) % 2, -1)
    once, twice = summarize([item]), summarize([item, item])
    assert twice == pytest.approx(once | {"words": 2}, nan_ok=True)


def test_the_command_writes_tables_report_and_figures(tmp_path):
    main(["describe", str(EXAMPLE), "--out", str(tmp_path), "--figures", "svg"])
    assert pd.read_csv(tmp_path / "summary.tsv", sep="\t").words[0] == 4
    assert (tmp_path / "report.html").read_text().count("<figure>") == len([*tmp_path.glob("figures/*")]) == 6


@pytest.mark.filterwarnings("error")
def test_descriptions_side_by_side_even_without_judgments():
    empty = describe(Word.from_uses(["a", "b"], "$_$"))
    both = [describe_partitions([WORKED], "worked"), empty]
    assert summary_table(both).columns.tolist() == ["measure", "worked", "$_$"]
    for figure in description_figures(both).values():
        assert b">$_$" in figure_bytes(figure, "svg")
    assert all(figure_bytes(figure, "svg") for figure in description_figures([empty]).values())


def test_disjoint_pairs_show_no_senses_here_either(caplog):
    word = Word.from_judgments([(2 * pair, 2 * pair + 1, "x", 4) for pair in range(10)])
    found = describe(word)
    assert found.words.senses.isna().all() and found.sense_sizes.empty and "disjoint" in caplog.text
