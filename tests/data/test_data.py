import math
from statistics import median

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wuglab.arrays import grouped_median
from wuglab.data import DUREL, Dataset, Scale, Use, Word
from wuglab.errors import InputError

ROWS = st.lists(
    st.tuples(st.permutations("abcd"), st.sampled_from("xyz"), st.sampled_from([0, 0, 1, 2, 2.5, 3, 4]))
)


@settings(max_examples=150)
@given(ROWS)
def test_aggregation_follows_the_published_rules(rows):
    given = {}
    for uses, annotator, value in rows:
        given.setdefault(tuple(sorted(uses[:2])), {}).setdefault(annotator, []).append(value)

    def middle(values):
        return median([value for value in values if value] or [0])

    votes = {pair: [middle(values) for values in people.values()] for pair, people in given.items()}
    word = Word.from_judgments([(*uses[:2], *rest) for uses, *rest in rows], list("abcde"))
    graph = word.graph
    pairs = [(word.ids[first], word.ids[second]) for first, second in zip(graph.first, graph.second)]
    assert list(zip(pairs, np.nan_to_num(graph.weight))) == [
        (pair, middle(votes[pair])) for pair in sorted(votes)
    ]
    for position, use in enumerate(word.ids):
        cast = [vote for pair in votes if use in pair for vote in votes[pair]]
        assert graph.noise[position] == (0 < len(cast) <= 2 * cast.count(0))
        assert graph.placeable[position] == (len(cast) > 2 * cast.count(0))


@settings(max_examples=150)
@given(
    st.lists(
        st.tuples(
            st.sampled_from([-3, 0, 1, 1, 1, 2**60]),
            st.sampled_from([math.nan, -32.25, -32, -1, 0.1, 1e-20, 2.25, 4, 31.25, 31.75, 500]),
        ),
        max_size=5,
    )
)
def test_grouped_median_of_any_numbers(rows):
    keys, medians, counts = grouped_median(
        np.array([row[0] for row in rows], np.int64), np.array([row[1] for row in rows], float)
    )
    groups = {key: [value for other, value in rows if other == key] for key in sorted(dict(rows))}
    assert (keys.tolist(), counts.tolist()) == (list(groups), [len(group) for group in groups.values()])
    expected = [
        median([value for value in group if value == value] or [math.nan]) for group in groups.values()
    ]
    np.testing.assert_allclose(medians, expected, atol=1e-12)


def test_scales_from_text():
    assert Scale.parse("1-4") == DUREL
    assert Scale.parse("1 - 5:3.5") == Scale(1, 5, 3.5, 0)
    assert Scale.parse("-2-2") == Scale(-2, 2, 0, None)
    for text in ("four", "4-1", "0-1000", "1-4:9"):
        with pytest.raises(InputError):
            Scale.parse(text)


def test_display_is_short_and_keeps_text_as_text():
    use = Use("<i>", "<u>", "<script>" + "x" * 500 + " bank", (509, 513))
    word = Word.from_judgments([("<i>", "0", "anna", 4)], [use, *map(str, range(99))], "<s>")
    assert repr(word) == "<Word '<s>': 100 uses, 1 judgment by 1 annotator>"
    assert len(repr(use)) < 120 and "bank" in repr(use)
    html = word._repr_html_() + Dataset([word], "<q>")._repr_html_()
    assert "<b>bank</b>" in html and "90 more" in html
    assert not any(tag in html for tag in ("<i>", "<u>", "<s>", "<q>", "<script>"))
