import itertools
import json

import numpy as np
import pytest
from scipy import stats
from scipy.special import gammaln, softmax

import wuglab
from wuglab.blocks import BlockModel, ensemble
from wuglab.blocks.families import FAMILIES, fitted_curves
from wuglab.measures.partitions import adjusted_rand

TRUTH = np.repeat([0, 1, 2], [20, 12, 8])
IDS = [f"u{use:02}" for use in range(41)]  # the last is never judged


def planted(judgments=600, inside=(4, 4, 4, 3), between=(1, 1, 1, 2), **settings):
    rng = np.random.default_rng(0)
    pairs = [rng.choice(40, 2, replace=False) for _ in range(judgments)]
    rows = [(IDS[a], IDS[b], "x", rng.choice(inside if TRUTH[a] == TRUTH[b] else between)) for a, b in pairs]
    return wuglab.Word.from_judgments(rows, IDS, **settings)


@pytest.fixture(scope="module")
def model():
    return wuglab.fit(planted())


def test_default_model_recovers_blocks_and_predicts_them(model):
    assert model.assignment.tolist() == [*TRUTH, -1]
    assert model.description_length == min(model.lengths[family] for family in FAMILIES)
    assert model.predict("u00", "u01") == pytest.approx([0, 0, 0.25, 0.75], abs=0.08)
    assert model.predict("u00", "u25") == pytest.approx([0.75, 0.25, 0, 0], abs=0.08)
    assert np.array_equal(model.predict("u00", "u25"), model.predict("u25", "u00"))
    assert np.triu(model.counts.sum(-1)).sum() == len(planted().graph.edges.pair)


@pytest.mark.parametrize("family", [None, "binomial"])
def test_an_unseen_use_may_be_in_any_block(family):
    model = wuglab.fit(planted(), family)
    unseen = model.predict("u00", "u40")
    assert np.array_equal(unseen, model.predict("u00", "not in the word"))
    assert 0.2 < unseen[2:].sum() < 0.7
    assert model.predict("new", "newer").sum() == pytest.approx(1)


def test_the_family_follows_the_shape_of_the_weights():
    two_peaks = wuglab.fit(planted(inside=(2, 4), between=(2, 4)))
    assert (two_peaks.family, len(two_peaks.sizes)) == ("categorical", 1)
    lengths = wuglab.fit(planted()).lengths
    assert lengths["signed-geometric"] < lengths["geometric"]


def test_curves_are_the_named_distributions():
    counts, values = np.array([6e6, 2e6, 1e6, 1e6]), np.arange(3)
    named = {
        "binomial": stats.binom(3, 0.7 / 3),
        "poisson": stats.poisson(0.7),
        "geometric": stats.geom(1 / 1.7, -1),
    }
    for family, law in named.items():
        assert fitted_curves(family, counts) == pytest.approx([*law.pmf(values), law.sf(2)], abs=1e-6)
    mirrored = fitted_curves("signed-geometric", counts[::-1])
    assert mirrored[::-1] == pytest.approx(fitted_curves("geometric", counts))


def test_the_chain_matches_the_enumerated_posterior():
    rows = [
        ("a", "b", "x", 4),
        ("a", "c", "x", 1),
        ("b", "c", "x", 1),
        ("c", "d", "x", 4),
        ("a", "d", "x", 2),
    ]
    word = wuglab.Word.from_judgments(rows)
    drawn = ensemble.sample_ensemble(word, np.zeros(4, np.int64), np.random.default_rng(0), samples=2000)
    classes, bands = ensemble.CLASSES, np.array([2, 1, 2, 1])
    band_prior = ensemble.DEGREE_PRIOR * np.array([0.5, 2.5, 2.5]) / 5.5

    def evidence(counts, prior):
        return np.sum(gammaln(counts + prior).sum(-1) - gammaln((counts + prior).sum(-1)))

    states, logs = np.array(list(itertools.product(range(classes), repeat=4))), []
    lower = np.tril_indices(classes)
    for state in states:
        cells, in_band = np.zeros((classes, classes, 4)), np.zeros((classes, 3))
        low, high = np.sort([state[drawn.first], state[drawn.second]], 0)
        np.add.at(cells, (high, low, drawn.weight.astype(int) - 1), 1)
        np.add.at(in_band, (state, bands), 1)
        logs.append(
            evidence(cells[lower], drawn.prior[(lower[0] == lower[1]).astype(int)])
            + evidence(in_band, band_prior)
            + evidence(in_band.sum(1), ensemble.CLASS_PRIOR / classes)
        )
    for one, other in itertools.combinations(range(4), 2):
        together = np.mean(drawn.samples[:, one] == drawn.samples[:, other])
        assert together == pytest.approx(softmax(logs) @ (states[:, one] == states[:, other]), abs=0.015)


WORDS = {
    "planted": planted(200),
    "no uses": wuglab.Word.from_uses([]),
    "unjudged": wuglab.Word.from_uses(["a", "b"]),
    "undecided": wuglab.Word.from_judgments([("a", "b", "x", 0)]),
    "one pair": wuglab.Word.from_judgments([("a", "b", "x", 1)]),
    "two points": planted(99, (1,), (0,), scale=wuglab.Scale(0, 1, 0.5, None)),
    "eleven points": planted(99, (8, 9.5, 10), (0, 3), scale=wuglab.Scale(0, 10, 5, None)),
}


@pytest.mark.parametrize("settings", [{}, {"coding": "doubled"}, {"family": "poisson"}])
@pytest.mark.parametrize("name", WORDS)
def test_models_load_back_whole(name, settings, tmp_path):
    model = wuglab.fit(WORDS[name], **settings)
    model.save(tmp_path / "model.json")
    loaded = BlockModel.load(tmp_path / "model.json")
    first, second = np.triu_indices(len(model.ids) + 2, 1)
    pairs = np.maximum(first - 2, -1), second - 2
    predicted = model.predict_indexes(*pairs)
    assert np.array_equal(loaded.predict_indexes(*pairs), predicted)
    assert predicted.sum(1) == pytest.approx(1) and predicted.min() > 0
    assert loaded.to_json() == model.to_json() == wuglab.fit(WORDS[name], **settings).to_json()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "upgrade wuglab"),
        ({"format": "other"}, "not a wuglab block model"),
        ({"assignment": [9] * 41}, "out of range"),
        ({"ids": ["a"]}, "shape"),
        ({"scale": 3}, "not a readable"),
        ({"ensemble": {"samples": []}}, "lacks"),
    ],
)
def test_damaged_files_are_refused(model, change, message, tmp_path):
    (tmp_path / "model.json").write_text(json.dumps(json.loads(model.to_json()) | change))
    with pytest.raises(wuglab.InputError, match=f"model.json.*{message}"):
        BlockModel.load(tmp_path / "model.json")


@pytest.mark.parametrize("settings", [{"family": "normal"}, {"coding": "tripled"}])
def test_unknown_names_are_refused(settings):
    with pytest.raises(wuglab.InputError, match="choose from"):
        wuglab.fit(planted(9), **settings)
    with pytest.raises(wuglab.InputError, match="choose from"):
        wuglab.cluster(planted(9), "wsbm", **settings)


def test_warm_starts_follow_a_growing_study():
    senses = None
    for judgments in range(10, 601, 10):
        senses = wuglab.cluster(planted(judgments), "wsbm", seed=judgments, start=senses)
    cold = wuglab.cluster(planted(), "wsbm")
    assert senses.details["description_length"] == pytest.approx(cold.details["description_length"])
    assert adjusted_rand(senses.assignment[:40], TRUTH) == 1


def test_max_blocks_binds_a_start_too():
    word = planted()
    assert len(wuglab.cluster(word, "wsbm", start=wuglab.cluster(word, "wsbm"), max_blocks=2).sizes) == 2
