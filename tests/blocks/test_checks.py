import itertools
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import wuglab
from wuglab.analysis.check import (
    check,
    hold_out,
    link_prediction,
    link_scores,
    predictive_check,
    sampled_weights,
)
from wuglab.arrays import pair_keys
from wuglab.blocks import BlockModel
from wuglab.blocks.description import MAX_BLOCKS
from wuglab.cli import main
from wuglab.formats import read_clusters
from wuglab.report.blocks_figures import block_look, predictive_figure
from wuglab.seeds import stream

EXAMPLES = Path(__file__).parents[2] / "examples" / "data"


def read(path):
    return pd.read_csv(path, sep="\t")


def test_no_judgment_on_a_held_out_pair_remains():
    pairs = list(itertools.permutations("abcdefgh", 2))
    word = wuglab.Word.from_judgments([(a, b, person, 3) for a, b in pairs for person in "xy"])
    rest, held = hold_out(word, 0.25, np.random.default_rng(0))
    assert (len(held.pair), len(rest.judgments)) == (7, 4 * 21)
    assert not set(zip(held.first, held.second)) & set(zip(rest.graph.first, rest.graph.second))


def test_scores_of_a_worked_example():
    predicted = np.array([[0.1, 0.2, 0.3, 0.4]] * 2)
    scores = link_scores(wuglab.Word.from_uses([]), predicted, np.array([4, 1.5]))
    log_loss = -(np.log(0.4) + np.log(0.1 * 0.2) / 2) / 2
    assert scores == pytest.approx((log_loss, 1 - (1.0 + 1.6) / 6, 1 - (1 + 1.5) / 6))


def test_predictive_check_rejects_only_the_wrong_family():
    rng = np.random.default_rng(0)
    pairs = itertools.combinations(range(25), 2)
    word = wuglab.Word.from_judgments([(a, b, "x", 1 + rng.binomial(3, 0.6)) for a, b in pairs])
    right, wrong = (
        [row[-1] for row in predictive_check(word, wuglab.fit(word, name), 0)]
        for name in ("binomial", "geometric")
    )
    assert min(right) > 0.05 > min(wrong)


def test_default_model_predicts_real_pairs_far_better_than_the_papers(shared):
    words = list(wuglab.load(shared / "data" / "dwug-2021").values())[1::4]
    rows = [link_prediction(word, ["default", "paper", "overall"], 0.05, 1, 0) for word in words]
    default, *others = np.mean([[row[3] for row in word] for word in rows], 0)
    assert default < min(others) - 0.1


def test_fit_command(tmp_path):
    data = wuglab.load(EXAMPLES, words=["bank"])
    one, other = data["bank"].ids[:2]
    (tmp_path / "pairs.tsv").write_text(f"lemma\tidentifier1\tidentifier2\nbank\t{one}\t{other}\n")
    out = tmp_path / "out"
    main(["fit", str(EXAMPLES), "--words", "bank", "--pairs", str(tmp_path / "pairs.tsv"), "--out", str(out)])
    model, fits = BlockModel.load(out / "models" / "bank.json"), read(out / "fits.tsv")
    assert model.to_json() == wuglab.fit(data["bank"]).to_json()
    assert fits["description_length"][0] == pytest.approx(model.description_length)
    assert fits["edges"][0] == len(data["bank"].graph.edges.pair)
    assert np.array_equal(read_clusters(out / "clusters", data)["bank"], model.assignment)
    assert read(out / "predictions.tsv").iloc[0, 3:].tolist() == pytest.approx(model.predict(one, other))


def test_check_command(tmp_path):
    main(["check", str(EXAMPLES), "--words", "bank", "--share", "0.2", "--out", str(tmp_path)])
    losses = read(tmp_path / "summary.tsv").set_index("model")["log_loss"]
    assert losses["overall"] > max(losses["default"], losses["bayes"])
    assert len(read(tmp_path / "agreement.tsv")) == 6
    assert (tmp_path / "report.html").read_text("utf-8").count("<figure>") == 3


@pytest.mark.parametrize("judgment", [0, 4])
def test_commands_take_a_word_with_one_judgment(tmp_path, judgment):
    table = tmp_path / "judgments.tsv"
    table.write_text(f"lemma\tidentifier1\tidentifier2\tannotator\tjudgment\nw\ta\tb\tx\t{judgment}\n")
    for command in ("fit", "check"):
        main([command, str(table), "--out", str(tmp_path / command)])
    assert read(tmp_path / "fit" / "fits.tsv")["blocks"][0] == (judgment > 0)
    assert read(tmp_path / "check" / "link_prediction.tsv").empty


def test_reproduce_command(shared, tmp_path):
    data = str(shared / "data" / "dwug-2021")
    main(["reproduce", "blocks", data, "--words", "Festspiel,zersetzen", "--out", str(tmp_path)])
    words = read(tmp_path / "words.tsv")
    assert words["published_blocks"].tolist() == [1, 3]
    assert words["published_dl_binomial"].tolist() == pytest.approx([231.693145, 1238.998763])
    assert (tmp_path / "report.html").read_text("utf-8").count("<figure>") == 6


def test_ten_blocks_have_ten_looks():
    pairs = itertools.combinations(range(50), 2)
    word = wuglab.Word.from_judgments([(a, b, "x", 4 if a % 10 == b % 10 else 1) for a, b in pairs])
    figure = predictive_figure(word, {"paper": wuglab.fit(word, "binomial", "doubled")})
    blocks = [line for line in figure.axes[0].lines if line.get_label().startswith("block")]
    assert len(blocks) == len({(line.get_color(), line.get_marker()) for line in blocks}) == 10
    assert "block 9" in [text.get_text() for text in figure.legends[0].get_texts()]
    assert len({block_look(block) for block in range(-1, MAX_BLOCKS)}) == MAX_BLOCKS + 1


def test_the_page_has_plain_headings_and_whole_numbers(tmp_path):
    main(["check", str(EXAMPLES), "--words", "bank,cell", "--models", "paper", "--out", str(tmp_path)])
    page = (tmp_path / "report.html").read_text("utf-8")
    headings, cells = re.findall(r"<button>(.*?)<", page), re.findall(r"<td[^>]*>(.*?)<", page)
    assert "Words" in headings and not any("_" in text for text in headings + cells)
    assert cells[cells.index("variance of the weights") + 1] == "2"


def test_drawn_graphs_follow_the_model_however_they_are_batched(monkeypatch):
    rng = np.random.default_rng(1)
    pairs = itertools.combinations(range(30), 2)
    word = wuglab.Word.from_judgments([(a, b, "x", 1 + rng.binomial(3, 0.7)) for a, b in pairs])
    model = wuglab.fit(word, "binomial")
    shares = np.bincount(sampled_weights(word, model, rng, 100).astype(int).ravel())[1:] / 43_500
    assert shares == pytest.approx(model.distributions[0, 0], abs=0.01)
    for at_once in (1, 10**9):
        monkeypatch.setattr("wuglab.analysis.check.WEIGHTS_AT_ONCE", at_once)
        _, observed, low, high, _ = predictive_check(word, model, 0)[2]
        assert observed == pytest.approx(word.graph.edges.weight.var())
        assert low < 3 * 0.7 * 0.3 < high < low + 0.2


def test_hidden_pairs_cannot_reach_the_predictions(monkeypatch):
    word = wuglab.load(EXAMPLES, words=["bank"])["bank"]
    _, held = hold_out(word, 0.2, stream(0, "hold out", "bank", 0))
    rows, size = word.judgments, len(word.ids)
    hidden = np.isin(pair_keys(rows.first, rows.second, size), pair_keys(held.first, held.second, size))
    flipped = word.with_judgments(replace(rows, value=np.where(hidden, 5 - rows.value, rows.value)))
    predictions = []
    monkeypatch.setattr(
        "wuglab.analysis.check.link_scores", lambda _, p, __: predictions.append(p) or (0, 0, 0)
    )
    found = [check(one, share=0.2, jobs=1) for one in (word, flipped)]
    assert len(predictions) == 8 and np.array_equal(predictions[:4], predictions[4:])
    assert found[0].fits["bank"]["default"].labels == wuglab.fit(word).labels
