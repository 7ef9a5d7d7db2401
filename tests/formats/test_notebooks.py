"""Data frames and dicts of words, wherever rows and data sets work."""

import pandas as pd
import pytest
from formats.format_helpers import EXAMPLE, content, contents

import wuglab
from wuglab import InputError, Word
from wuglab.formats import read_pairs, with_gold, with_machine_scores
from wuglab.study import next_round

DATA = wuglab.load(EXAMPLE, ["bank", "cell"])
FRAMES = wuglab.to_pandas(DATA)
SCORES = FRAMES.judgments.dropna(subset="judgment").rename(columns={"judgment": "score"})


def test_a_word_from_the_frames_of_a_whole_data_set():
    word = Word.from_judgments(FRAMES.judgments, FRAMES.uses, name="cell")
    assert content(word) == content(DATA["cell"])
    assert word.judgments.round.tolist() == DATA["cell"].judgments.round.tolist()
    with pytest.raises(InputError, match="several words"):
        Word.from_judgments(FRAMES.judgments)


def test_machine_scores_by_name_or_by_position():
    own = SCORES[SCORES.lemma == "cell"]
    unnamed = own[["identifier1", "identifier2", "score"]].set_axis(["a", "b", "cosine"], axis=1)
    words = [DATA["cell"].with_machine_scores(frame) for frame in (SCORES, own.iloc[:, ::-1], unnamed)]
    for word in (*words, with_machine_scores(dict(DATA), SCORES)["cell"]):
        assert word.machine_scores.score.tolist() == own.score.tolist()
        assert [word.ids[use] for use in word.machine_scores.second] == own.identifier2.tolist()
    with pytest.raises(InputError, match="needs the columns identifier1, identifier2, score"):
        DATA["cell"].with_machine_scores(unnamed.set_axis(["score", "a", "b"], axis=1))


def test_gold_and_pairs_from_frames():
    gold = pd.DataFrame({"lemma": ["bank"], "identifier": DATA["bank"].ids[:1], "sense": ["shore"]})
    assert with_gold(DATA, gold)["bank"].gold == {DATA["bank"].ids[0]: "shore"}
    pairs = pd.DataFrame([DATA["cell"].ids[:2]], columns=["identifier1", "identifier2"])
    assert read_pairs(pairs, DATA) == {"cell": [DATA["cell"].ids[:2]]}
    fresh = {"cell": Word.from_uses(DATA["cell"].uses)}
    assert next_round(fresh, allowed={"cell": pairs}).pairs["cell"][0] in (
        DATA["cell"].ids[:2],
        DATA["cell"].ids[1::-1],
    )


def test_our_own_results_go_back_in():
    result = wuglab.analyze(dict(DATA), "correlation")
    for clusters in (result.clusters, result.uses, result.uses.sample(frac=1, random_state=0)):
        again = wuglab.analyze(list(DATA.values()), clusters=clusters)
        assert again.groupings.change_graded.tolist() == pytest.approx(
            result.groupings.change_graded.tolist()
        )
        assert again.stats.loss.tolist() == result.stats.loss.tolist()
    row = result.uses.iloc[-1]
    assert (row.lemma, row.context) == ("cell", DATA["cell"].uses[-1].context)
    assert row.token.startswith("cell") and row.token in row.sentence in row.context
    assert wuglab.analyze(FRAMES.judgments, "correlation").stats.loss.tolist() == result.stats.loss.tolist()


def test_a_dict_s_keys_name_its_words(tmp_path):
    wuglab.save({"shore": DATA["bank"]}, tmp_path)
    assert contents(wuglab.load(tmp_path)) == {"shore": content(DATA["bank"])}
    with pytest.raises(InputError, match="list or dict of words"):
        wuglab.analyze({"bank": 1})


def test_frames_keep_their_columns_when_they_are_empty():
    empty = wuglab.to_pandas(Word.from_uses(["a", "b"]))
    for frame, full in zip(empty, FRAMES):
        assert set(frame.columns) == set(full.columns)
    assert len(wuglab.from_pandas(*empty)["word"].uses) == 2


def test_results_keep_their_columns_when_no_word_has_senses():
    full = wuglab.analyze(DATA["bank"])
    empty = wuglab.analyze(DATA["bank"].with_judgments(DATA["bank"].judgments.select([0])))
    for table in ("stats", "groupings", "overview", "uses"):
        assert set(getattr(empty, table).columns) == set(getattr(full, table).columns)
    assert "nan" not in empty.summary()
