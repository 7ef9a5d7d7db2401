import csv
import itertools
import math
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wuglab
from wuglab.blocks.description import CodedGraph
from wuglab.blocks.families import FAMILIES, PAPER_FAMILIES
from wuglab.formats import read_clusters


def random_word(seed, size, values=(1, 2, 3, 4)):
    """A connected graph with two noisy groups."""
    rng = np.random.default_rng(seed)
    group = rng.integers(2, size=size)
    rows = [
        (a, b, "x", rng.choice(values) if rng.random() < 0.3 else 4 if group[a] == group[b] else 1)
        for a, b in itertools.combinations(range(size), 2)
        if b == a + 1 or rng.random() < 0.8
    ]
    return wuglab.Word.from_judgments(rows)


def partitions(size):
    if size == 1:
        return [[0]]
    return [[*rest, block] for rest in partitions(size - 1) for block in range(max(rest) + 2)]


def code_words(word, labels, family, top):
    """How many equally likely messages the code tells apart, in exact arithmetic."""
    size, blocks, edges = len(labels), max(labels) + 1, word.graph.edges
    cells = defaultdict(list)
    for a, b, weight in zip(edges.first, edges.second, edges.weight):
        cells[frozenset((labels[a], labels[b]))].append(round((weight - 1) * top / 3))
    count = size * math.comb(size - 1, blocks - 1) * math.factorial(size)
    count //= math.prod(math.factorial(labels.count(block)) for block in range(blocks))
    count *= math.comb(blocks * (blocks + 1) // 2 + len(edges.pair) - 1, len(edges.pair))
    if family != "categorical":
        count *= math.comb(len(cells) - 1 + sum(map(sum, cells.values())), len(cells) - 1)
    for values in cells.values():
        many, total = len(values), sum(values)
        if family == "binomial":
            count *= math.comb(top * many, total) / math.prod(math.comb(top, x) for x in values)
        elif family == "poisson":
            count *= many**total * math.prod(map(math.factorial, values)) / math.factorial(total)
        elif family == "categorical":  # each value predicted from those before it
            count *= math.prod(
                (i + (top + 1) / 2) / (values[:i].count(x) + 0.5) for i, x in enumerate(values)
            )
        else:
            total = total if family == "geometric" else min(total, top * many - total)
            count *= math.comb(many + total - 1, total)
    return count


@given(st.integers(0, 999), st.sampled_from(partitions(5)), st.sampled_from(FAMILIES), st.booleans())
def test_length_equals_the_counted_code(seed, labels, family, doubled):
    word = random_word(seed, 5, (1, 1.5, 2.5, 3, 4) if doubled else (1, 2, 3, 4))
    length = CodedGraph(word, "doubled" if doubled else "scale").length(family, np.array(labels))
    assert length == pytest.approx(math.log(code_words(word, labels, family, 6 if doubled else 3)))


@pytest.mark.parametrize("family", FAMILIES)
def test_half_points_count_as_if_half_were_rounded_each_way(family):
    halves, rounded = (
        CodedGraph(wuglab.Word.from_judgments([("a", "b", "x", one), ("b", "c", "x", other)]))
        for one, other in ((2.5, 2.5), (2, 3))
    )
    labels = np.zeros(3, np.int64)
    assert halves.length(family, labels) == pytest.approx(rounded.length(family, labels))


@pytest.mark.parametrize("coding", ["scale", "doubled"])
@pytest.mark.parametrize("family", FAMILIES)
def test_search_finds_the_optimum_of_tiny_graphs(family, coding):
    for seed in range(4):
        word = random_word(seed, 7, (1, 2, 2.5, 3, 4))
        graph, model = CodedGraph(word, coding), wuglab.fit(word, family, coding)
        least = min(graph.length(family, np.array(labels)) for labels in partitions(7))
        assert model.description_length == pytest.approx(least)
        assert graph.length(family, model.assignment) == pytest.approx(least)


@pytest.mark.parametrize("family", FAMILIES)
def test_no_single_move_improves_a_result(family):
    word = random_word(1, 30, (1, 2, 2.5, 3, 4))
    graph, model = CodedGraph(word, "doubled"), wuglab.fit(word, family, "doubled")
    for use, block in itertools.product(range(30), range(len(model.sizes))):
        moved = model.assignment.copy()
        moved[use] = block
        assert graph.length(family, moved) > model.description_length - 1e-5


@pytest.fixture(scope="module")
def paper(shared):
    data = wuglab.load(shared / "data" / "dwug-2021")
    with open(shared / "reference" / "block-fits.tsv", encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    labels = read_clusters(shared / "data" / "dwug-2021" / "clusters" / "blocks", data)
    assert len(rows) == 88
    return [(data[row["word"]], labels[data[row["word"]].name], row) for row in rows]


def test_lengths_of_the_published_partitions_equal_graph_tools(paper):
    for (word, labels, row), family in itertools.product(paper, PAPER_FAMILIES):
        length = CodedGraph(word, "doubled").length(family, labels)
        assert length == pytest.approx(float(row[f"dl_{family}"]), abs=1e-5, rel=0)


def test_search_matches_or_beats_the_published_partitions(paper):
    ours = np.array([wuglab.fit(word, "binomial", "doubled").description_length for word, _, _ in paper])
    assert (ours <= np.array([float(row["dl_binomial"]) for _, _, row in paper]) + 1e-5).sum() >= 87
    assert ours.sum() <= 59_900


@pytest.mark.parametrize("family", ["binomial", "categorical"])
def test_a_large_graph_with_many_blocks_is_recovered_and_measured_exactly(family):
    rng = np.random.default_rng(3)
    pairs = [pair for pair in rng.integers(420, size=(12_000, 2)) if pair[0] != pair[1]]
    rows = [(f"{a:03}", f"{b:03}", "x", 1 + rng.binomial(3, 0.1 if (a - b) % 7 else 0.9)) for a, b in pairs]
    word = wuglab.Word.from_judgments(rows)
    graph, model = CodedGraph(word), wuglab.fit(word, family)
    assert model.description_length == pytest.approx(graph.length(family, model.assignment))
    assert model.description_length <= graph.length(family, np.arange(420) % 7) + 1e-6
