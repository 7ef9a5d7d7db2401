import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

from wuglab import InputError, Use, Word
from wuglab.text import common_words, keywords
from wuglab.text.collocates import _keyness

FILLERS = ["morning", "people", "yellow", "street", "window", "winter", "garden", "letter"]


def word_of(texts, name="bank"):
    spans = [(text.index(name), text.index(name) + len(name)) for text in texts]
    return Word.from_uses([Use(f"{i:03}", "", text, spans[i]) for i, text in enumerate(texts)], name)


def planted(seed, name="bank", cues=("Danube", "credit")):
    rng = np.random.default_rng(seed)
    labels = np.repeat([0, 1], [40, 20])
    texts = [
        f"{' '.join(rng.choice(FILLERS, 4))} between {name} {cues[label] * (rng.random() < 0.7)}"
        for label in labels
    ]
    return word_of(texts, name), labels


@given(st.integers(0, 1000))
def test_planted_cues_come_first_in_their_usual_spelling(seed):
    found = keywords(*planted(seed))
    assert (found[0][0], found[1][0]) == ("Danube", "credit")
    assert "between" not in found[0] + found[1]


def test_random_senses_rarely_get_keywords():
    word, labels = planted(0)
    shuffles = (np.random.default_rng(seed).permutation(labels) for seed in range(50))
    assert sum(any(keywords(word, shuffled).values()) for shuffled in shuffles) <= 10


def test_keyness_is_the_g_statistic():
    expected = chi2_contingency([[9, 11], [3, 77]], correction=False, lambda_="log-likelihood").statistic
    assert _keyness(np.array([9.0]), 20, np.array([3.0]), 80) == pytest.approx([expected])


def test_an_only_sense_needs_the_common_words():
    words = [planted(1, name, (cue, cue))[0] for name, cue in (("bank", "credit"), ("cell", "prison"))]
    assert common_words(words) == set()
    common = common_words([*words, planted(2, "plane")[0]])
    assert common == {*FILLERS, "between"}
    assert keywords(words[0], [0] * 60) == {0: []}
    assert keywords(words[0], [0] * 60, common=common) == {0: ["credit"]}


def test_other_scripts():
    chinese = word_of(["渔民下海", "老渔民下海了", "他下海经商", "教授下海经商去"], "下海")
    assert keywords(chinese, [0, 0, 1, 1]) == {0: ["渔民"], 1: ["经商"]}
    hindi = word_of(["सोना महँगा", "यह सोना महँगा", "बिस्तर सोना", "बिस्तर पर सोना"], "सोना")
    assert keywords(hindi, [0, 0, 1, 1]) == {0: ["महँगा"], 1: ["बिस्तर"]}


def test_repeats_unplaced_uses_and_missing_texts_give_nothing():
    word = word_of(["bank robber"] * 3 + ["bank loans", "bank holiday", "river bank", "the river bank"])
    assert keywords(word, [0, 0, 0, 1, 1, -1, -1]) == {0: [], 1: []}
    assert keywords(Word.from_uses(["a", "b"]), [0, 1]) == {0: [], 1: []}
    with pytest.raises(InputError, match="one label"):
        keywords(word, [0])


def test_neighbouring_sentences_lend_no_keywords():
    texts = ["A bank loan. Rivers", "A bank loan fee. Rivers", "A bank of sand. No", "A bank sand dune. Yes"]
    uses = [Use(str(i), "", text, (2, 6), (0, text.index("."))) for i, text in enumerate(texts)]
    assert keywords(Word.from_uses(uses), [0, 0, 1, 1]) == {0: ["loan"], 1: ["sand"]}


def test_a_dominant_sense_gets_the_words_that_only_it_has():
    texts = [f"{filler} bank {cue}" for filler in FILLERS for cue in ("loan", "near")] + ["near bank river"]
    assert keywords(word_of(texts), [0] * 16 + [1], 1, common=FILLERS) == {0: ["loan"], 1: []}
