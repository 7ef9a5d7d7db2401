import numpy as np
import pytest

from wuglab.clustering import CLUSTERERS, Senses
from wuglab.sampling import SAMPLERS
from wuglab.stopping import STOPPING_RULES, Verdict
from wuglab.testing import check_clusterer, check_sampler, check_stopping_rule


@pytest.mark.parametrize("name", SAMPLERS.names)
def test_samplers_keep_the_contract(name):
    check_sampler(name)


@pytest.mark.parametrize("name", CLUSTERERS.names)
def test_clusterers_keep_the_contract(name):
    check_clusterer(name)


@pytest.mark.parametrize("name", STOPPING_RULES.names)
def test_stopping_rules_keep_the_contract(name):
    check_stopping_rule(name)


class Strategy:
    def __init__(self, **members):
        self.__dict__.update(members)


def random_pairs(study, count, rng):
    return SAMPLERS.resolve("random").sample(study, count, rng)


def keeps_an_array(study, count, rng):
    study.memory["seen"] = np.zeros(2)
    return random_pairs(study, count, rng)


def peeks_at_senses(study, count, rng):
    return random_pairs(study, count, np.random.default_rng([rng.integers(99), len(study.senses().sizes)]))


@pytest.mark.parametrize(
    ("sample", "complaint"),
    [
        (lambda study, count, rng: np.array([[0, 0]]), "paired with itself"),
        (lambda study, count, rng: np.array([[0, study.size]]), "does not exist"),
        (lambda study, count, rng: np.array([[0, 1]]), "one pair only"),
        (lambda study, count, rng: np.array([[0, 1]] * count), "more than twice"),
        (lambda study, count, rng: random_pairs(study, count + 1, rng), "more pairs"),
        (lambda study, count, rng: random_pairs(study, count, np.random.default_rng()), "two sequences"),
        (lambda study, count, rng: rng.permutation(study.size)[None, :2], "closed or not allowed"),
        (keeps_an_array, "JSON"),
        (peeks_at_senses, "depend on the clusterer"),
    ],
)
def test_faulty_samplers_are_caught(sample, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_sampler(Strategy(sample=sample, ignores_clustering=True))


@pytest.mark.parametrize(
    ("labels", "complaint"),
    [
        (lambda word: Senses(word.ids, np.zeros(len(word.ids), int)), "without judgments has a sense"),
        (
            lambda word: Senses.of(word, np.random.default_rng().integers(0, 5, len(word.ids))),
            "two partitions",
        ),
        (
            lambda word: Senses.of(word, np.full(len(word.ids), word.graph.weight.argmax())),
            "no uses: ValueError",
        ),
    ],
)
def test_faulty_clusterers_are_caught(labels, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_clusterer(Strategy(cluster=lambda word, rng, start: labels(word)))


@pytest.mark.parametrize(
    ("assess", "complaint"),
    [
        (lambda study, rng: Verdict(True, 1.0), "before any judgment"),
        (lambda study, rng: Verdict(False, np.random.default_rng().random()), "two verdicts"),
        (lambda study, rng: False, "not a Verdict"),
    ],
)
def test_faulty_stopping_rules_are_caught(assess, complaint):
    with pytest.raises(AssertionError, match=complaint):
        check_stopping_rule(Strategy(assess=assess))
