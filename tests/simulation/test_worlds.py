import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wuglab
from wuglab import InputError, Use, Word
from wuglab.simulation import (
    Machine,
    World,
    bundled_worlds,
    coarse_worlds,
    world_from_model,
    world_from_partition,
)
from wuglab.simulation.bundled import read_worlds, worlds_to_json
from wuglab.simulation.worlds import lognormal_sizes


@pytest.mark.parametrize(
    ("shape", "three", "seven", "largest_of_twenty"),
    [
        (0.1, [98, 1, 1], [94, 1, 1, 1, 1, 1, 1], 81),
        (0.3, [95, 4, 1], [91, 4, 1, 1, 1, 1, 1], 78),
        (0.5, [83, 15, 2], [79, 15, 2, 1, 1, 1, 1], 66),
        (0.7, [74, 20, 6], [69, 20, 6, 2, 1, 1, 1], 56),
        (0.9, [68, 23, 9], [62, 21, 9, 4, 2, 1, 1], 49),
    ],
)
def test_sense_sizes_are_those_of_the_thesis(shape, three, seven, largest_of_twenty):
    assert lognormal_sizes(1, shape) == [100]
    assert lognormal_sizes(3, shape) == three
    assert lognormal_sizes(7, shape) == seven
    assert lognormal_sizes(20, shape)[0] == largest_of_twenty


def test_there_are_25_coarse_designs():
    assert len({world.name for world in coarse_worlds()}) == 25


def test_true_weights_are_binomial_fixed_and_symmetric():
    truth = World.binomial([200, 200], p=0.8).draw(1)
    first, second = np.triu_indices(400, 1)
    weights = truth.weights(first, second)
    inside = truth.labels[first] == truth.labels[second]
    expected = np.array([0.008, 0.096, 0.384, 0.512])
    assert np.bincount(weights[inside])[1:] / inside.sum() == pytest.approx(expected, abs=0.01)
    assert np.bincount(weights[~inside])[1:] / (~inside).sum() == pytest.approx(expected[::-1], abs=0.01)
    assert (truth.weights(second[::-1], first[::-1]) == weights[::-1]).all()
    assert abs(np.corrcoef(weights[inside][1:], weights[inside][:-1])[0, 1]) < 0.02


def test_the_order_of_uses_betrays_no_sense():
    world = World.binomial([5, 5])
    assert np.mean([world.draw(seed).labels for seed in range(400)], 0) == pytest.approx(0.5, abs=0.1)


def two_senses_and_a_stray():
    uses = (
        [Use(f"a{n}", "1") for n in range(8)]
        + [Use(f"b{n}", "2") for n in range(4)]
        + [Use("c", "2"), Use("d")]
    )
    rows = [(f"a{n}", f"a{m}", "x", 3) for n in range(8) for m in range(n)]
    rows += [(f"a{n}", f"b{m}", "x", 2) for n in range(8) for m in range(4)] + [("a0", "c", "x", 1)]
    return Word.from_judgments(rows, uses), np.array([7] * 8 + [3] * 4 + [5, -1])


def test_a_fitted_world_keeps_periods_and_fills_empty_cells_from_their_kind():
    world = world_from_partition(*two_senses_and_a_stray())
    assert world.groupings == ("1", "2")
    assert world.sizes.tolist() == [[8, 0], [0, 4], [0, 1]]
    assert world.cells[0, 0, 2] > 0.95 and world.cells[0, 1, 1] > 0.95
    assert world.cells[1, 1, 2] > 0.9 and world.cells[1, 2, 1] > 0.9
    truth = world.draw(0)
    assert (truth.word.groupings["1"] == (truth.labels == 0)).all()


def test_a_world_from_a_block_model_has_its_blocks_and_distributions():
    word, _ = two_senses_and_a_stray()
    model = wuglab.fit(word, family="binomial")
    world = world_from_model(word, model)
    assert world.sizes.sum(1).tolist() == list(model.sizes)
    assert world.cells == pytest.approx(model.distributions)


@given(st.lists(st.integers(2, 9), min_size=1, max_size=5), st.floats(0.51, 1))
def test_worlds_survive_json(tmp_path_factory, sizes, p):
    world = World.binomial(sizes, p, "Fuß")
    path = tmp_path_factory.getbasetemp() / "worlds.json"
    path.write_text(worlds_to_json([world]), "utf-8")
    (read,) = read_worlds(path)
    assert (read.name, read.sizes.tolist(), read.scale) == (world.name, world.sizes.tolist(), world.scale)
    assert read.cells == pytest.approx(world.cells, abs=1e-3)


def test_newer_worlds_are_refused(tmp_path):
    (tmp_path / "new.json").write_text(json.dumps({"version": 2, "worlds": []}))
    with pytest.raises(InputError, match="newer wuglab"):
        read_worlds(tmp_path / "new.json")


def test_88_worlds_are_bundled():
    assert len(bundled_worlds()) == 88
    with pytest.raises(InputError, match=r"choose from .*plane_nn"):
        bundled_worlds(["plain"])


@pytest.mark.parametrize(
    ("machine", "expected"),
    [
        (Machine(0.6), 0.6),
        (Machine(0.9), 0.9),
        (Machine(-0.5), -0.5),
        (Machine(0), 0),
        (Machine(0.9, True), 0),
    ],
)
def test_machine_scores_have_the_chosen_correlation(machine, expected):
    truth = World.binomial([60, 50, 40], 0.9).draw(3)
    scores = machine.scores(truth, 3)
    correlation = np.corrcoef(scores.score, truth.weights(scores.first, scores.second))[0, 1]
    assert correlation == pytest.approx(expected, abs=0.06)


def test_machine_errors_do_not_average_out_over_a_uses_pairs():
    truth = World.binomial([150, 150], 1).draw(0)
    scores = Machine(0.6).scores(truth, 0)
    table = np.zeros((300, 300))
    table[scores.first, scores.second] = table[scores.second, scores.first] = scores.score
    nearest = (table @ np.eye(2)[truth.labels]).argmax(1)
    assert 0.01 < (nearest != truth.labels).mean() < 0.2


def test_a_large_word_gets_scores_for_some_pairs_of_every_use():
    scores = Machine(pairs=6000).scores(World.binomial([1000, 1000]).draw(0), 0)
    assert len(scores.score) <= 6000 and (scores.first < scores.second).all()
    assert len(np.union1d(scores.first, scores.second)) == 2000
