from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp
from sklearn.metrics import adjusted_rand_score

import wuglab
from wuglab import Scale, Use, Word
from wuglab.clustering.bayes import Bayes
from wuglab.senses import chain, priors, summary
from wuglab.senses.moves import LEVELS, Priors
from wuglab.senses.observations import Observations
from wuglab.senses.outlook import Outlook
from wuglab.simulation import Machine, SimulatedStudy, ThesisAnnotators, World

QUICK = Bayes(chains=2, steps=10, retries=0)
TINY = [
    ("a", "b", "x", 4),
    ("a", "b", "y", 3),
    ("b", "c", "x", 3),
    ("a", "c", "y", 2),
    ("c", "d", "x", 2),
    ("d", "e", "y", 4),
    ("b", "e", "x", 3.5),
    ("a", "e", "y", 1),
]


def partitions(size):
    if size == 1:
        return [(0,)]
    return [(*labels, new) for labels in partitions(size - 1) for new in range(max(labels) + 2)]


def canonical(labels):
    first = {}
    return tuple(first.setdefault(label, len(first)) for label in labels)


def log_joint(labels, seen, table, prior):
    """The model written out: uses are seated one by one, and each cell's level is summed out."""
    total = 0.0
    for use, sense in enumerate(labels):
        earlier = [other for other in range(use) if labels[other] == sense]
        if use:
            weight = (
                len(earlier) - prior.discount
                if earlier
                else prior.strength + prior.discount * len(set(labels[:use]))
            )
            total += np.log(weight / (use + prior.strength))
        alike = sum(seen.kind[other] == seen.kind[use] for other in earlier)
        total += np.log((alike + prior.kind[seen.kind[use]]) / (len(earlier) + prior.kind.sum()))
    cells = {}
    for one, other, pattern in zip(seen.first, seen.second, seen.pattern):
        cells.setdefault(frozenset((labels[one], labels[other])), []).append(table[pattern, :LEVELS])
    return total + sum(logsumexp(sum(rows) + prior.level[2 - len(cell)]) for cell, rows in cells.items())


def tiny_state(periods, seed):
    uses = [Use(name, period) for name, period in zip("abcde", periods)]
    seen, rng = Observations.of(Word.from_judgments(TINY, uses), True), np.random.default_rng(seed)
    prior = Priors(priors.USUAL_LEVEL_PRIOR, np.array([0.7, 1.5])[: seen.kinds], 0.6, 0.3)
    state = chain.State.scattered(seen, 3, rng)._replace(priors=prior)
    return seen, state, chain.Tables.of(seen, state.habits).table, rng


def distance(counts, log_weights):
    exact = np.exp(np.array(list(log_weights.values())) - logsumexp(list(log_weights.values())))
    return np.abs(exact - [counts[labels] / counts.total() for labels in log_weights]).sum() / 2


@pytest.mark.parametrize("periods", ["11111", "11212"])
def test_chain_frequencies_match_the_enumerated_posterior(periods):
    seen, state, table, rng = tiny_state(periods, 0)
    _, visited = chain.sweep_partition(seen, state, table, 60_000, rng)
    exact = {labels: log_joint(labels, seen, table, state.priors) for labels in partitions(5)}
    assert distance(Counter(map(canonical, visited.tolist())), exact) < 0.015


def test_chain_that_learns_its_priors_matches_the_enumerated_posterior(monkeypatch):
    seen, state, table, rng = tiny_state("11111", 1)
    monkeypatch.setattr(chain, "_resample_habits", lambda seen, habits, tables, *_: (habits, tables))
    state = state._replace(priors=state.priors._replace(kind=np.ones(1)))
    flat = Priors(np.full((2, LEVELS), 0.0), np.ones(1), 1.0, 0.0)
    no_links = replace(seen, first=[], second=[], pattern=[])
    grid = [
        (weight, flat._replace(strength=strength, discount=discount))
        for discount, strengths, weights in zip(
            priors._DISCOUNTS, priors._STRENGTHS, priors._PARTITION_WEIGHTS
        )
        for strength, weight in zip(strengths, weights)
    ]
    exact = {}
    for labels in partitions(5):
        seating = logsumexp([weight + log_joint(labels, no_links, table, prior) for weight, prior in grid])
        by_level = [
            log_joint(labels, seen, table, flat._replace(level=level)) for level in priors.LEVEL_PRIORS[::1]
        ]
        exact[labels] = (
            seating + logsumexp(by_level + priors._LEVEL_WEIGHTS) - log_joint(labels, no_links, table, flat)
        )
    trace = chain.run(seen, state, 5000, rng)
    assert distance(Counter(canonical(row) for _, visited in trace for row in visited.tolist()), exact) < 0.04


def test_conditionals_match_the_joint():
    seen, state, table, _ = tiny_state("11212", 0)
    state = state._replace(sense=np.array([0, 0, 0, 1, 1]))
    outlook = Outlook.of(seen, state)
    for use in range(5):
        options = [tuple(np.where(np.arange(5) == use, sense, state.sense)) for sense in range(3)]
        joint = np.array([log_joint(labels, seen, table, state.priors) for labels in options])
        assert outlook.membership[use] == pytest.approx(np.exp(joint - logsumexp(joint)))
    merged, apart = (log_joint(labels, seen, table, state.priors) for labels in [(0,) * 5, (0, 0, 0, 1, 1)])
    assert outlook.mergers[1, 0] == pytest.approx(1 / (1 + np.exp(apart - merged)))


@given(st.lists(st.lists(st.integers(0, 3), min_size=7, max_size=7), min_size=2, max_size=5))
def test_ari_of_each_sample_is_sklearns(rows):
    labels, samples = np.array(canonical(rows[0])), np.array(rows[1:])
    membership, ari = summary.compare(samples.T.copy(), labels)
    assert ari == pytest.approx([adjusted_rand_score(labels, sample) for sample in samples])
    assert membership.sum(1) == pytest.approx(1)


def doubt_after(rows):
    """The probability that `new` lies outside the only sense."""
    core = [(a, b, person, 4) for a, b in combinations("abcdef", 2) for person in "vw"]
    senses = wuglab.cluster(Word.from_judgments(core + rows), steps=200)
    return 1 - senses.posterior.membership[senses.ids.index("new"), 0]


def test_agreeing_votes_count_for_more_than_one_but_less_than_separate_pairs():
    one = doubt_after([("new", "a", "p", 2)])
    three = doubt_after([("new", "a", person, 2) for person in "pqr"])
    separate = doubt_after([("new", use, person, 2) for use, person in zip("abc", "pqr")])
    assert one + 0.1 < three < separate


def test_rare_senses_are_found_and_not_lumped():
    run = SimulatedStudy(World.binomial([36, 1, 1, 1, 1]), "random")
    senses = wuglab.cluster(run.advance(3000))
    assert adjusted_rand_score(run.truths["truth"], senses.assignment) == 1
    assert max(senses.posterior.sense_counts, key=senses.posterior.sense_counts.get) == 5
    assert senses.posterior.converged and senses.expected_ari > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_one_sense_stays_whole(seed):
    word = SimulatedStudy(World.binomial([100], 0.9), "mrw", seed=seed).advance(400)
    assert len(wuglab.cluster(word, QUICK).sizes) == 1


def test_noise_does_not_cut_a_dense_sense_in_two():
    run = SimulatedStudy(World.binomial([330, 150, 60], 0.85), "random", round_size=1000)
    senses = wuglab.cluster(run.advance(10_000), QUICK)
    assert adjusted_rand_score(run.truths["truth"], senses.assignment) > 0.98


@pytest.mark.parametrize(("across", "sizes"), [(3, [20]), (2, [14, 6])])
def test_closely_related_groups_are_one_sense(across, sizes):
    rows = [(a, b, "x", 4 if (a < 6) == (b < 6) else across) for a, b in combinations(range(20), 2)]
    assert wuglab.cluster(Word.from_judgments(rows), QUICK).sizes.tolist() == sizes


def test_a_strict_annotator_makes_no_sense_of_their_own():
    rng, uses = np.random.default_rng(0), [f"u{number:02}" for number in range(40)]
    rows = [(*rng.choice(uses[:32], 2, replace=False), person, 4) for person in "ab" * 100]
    rows += [(*rng.choice(uses[:32], 2, replace=False), "strict", rng.choice([2, 2, 3])) for _ in range(60)]
    rows += [(use, rng.choice(uses[:32]), "strict", rng.choice([2, 2, 3])) for use in uses[32:] * 4]
    word = Word.from_judgments(rows)
    senses = wuglab.cluster(word)
    assert len(senses.sizes) == 1 < len(wuglab.cluster(word, "correlation").sizes)
    assert (
        senses.posterior.annotators["strict"].strictness > 0.3 > senses.posterior.annotators["a"].strictness
    )


def test_a_random_annotator_is_found_out():
    panel = ThesisAnnotators(people=4, careless=0.25)
    word = SimulatedStudy(World.binomial([40, 20]), "mrw", annotators=panel).advance(600)
    reliability = sorted(person.reliability for person in wuglab.cluster(word).posterior.annotators.values())
    assert reliability[0] < 0.5 and reliability[1] > 0.85


def test_change_interval_narrows_around_the_truth():
    world = replace(World.binomial([45, 15]), sizes=np.array([[30, 15], [0, 15]]), groupings=("1", "2"))
    run = SimulatedStudy(world, "mrw", QUICK)
    run.advance(60)
    early = run.scores()
    run.advance(600)
    late = run.scores()
    assert late["change_high"] - late["change_low"] < (early["change_high"] - early["change_low"]) / 3
    assert late["change_low"] - 1e-9 <= late["true_change"] <= late["change_high"] + 1e-9
    assert run.study.senses().posterior.change(*run.study.word.groupings.values()).binary_probability > 0.95


def test_a_start_does_not_bring_its_periods_along():
    word = Word.from_judgments(TINY, [Use(name, period) for name, period in zip("abcde", "11212")])
    blind = wuglab.cluster(word, start=wuglab.cluster(word, QUICK), periods=False, steps=2)
    assert blind.posterior.seen.kinds == 1


def test_chains_that_disagree_say_so():
    posterior = wuglab.cluster(
        SimulatedStudy(World.binomial([20, 20]), "random").advance(400), QUICK
    ).posterior
    draws = posterior.draws.copy()
    draws[:, : draws.shape[1] // 2] = 0
    assert posterior.converged and not replace(posterior, draws=draws).converged


def test_another_scale_works():
    rows = [(a, b, "x", int((a < "e") == (b < "e"))) for a, b in combinations("abcdefgh", 2)]
    senses = wuglab.cluster(Word.from_judgments(rows, scale=Scale(0, 1, 0.5, None)))
    assert senses.assignment.tolist() == [0] * 4 + [1] * 4
    assert senses.posterior.predict(np.array([0, 0]), np.array([1, 7])).argmax(1).tolist() == [1, 0]


def test_misleading_scores_on_every_pair_do_not_outvote_people():
    run = SimulatedStudy(World.binomial([40, 20]), "mrw", machine=Machine(0.95, misleading=True))
    senses = wuglab.cluster(run.advance(250))
    assert adjusted_rand_score(run.truths["truth"], senses.assignment) > 0.9


def test_machine_scores_count_on_any_scale():
    word = SimulatedStudy(World.binomial([40, 20]), "mrw", machine=Machine(0.8)).advance(70)
    rescaled = replace(word.machine_scores, score=np.exp(word.machine_scores.score) + 100)
    plain, helped, same = (
        wuglab.cluster(replace(word, machine_scores=scores))
        for scores in (None, word.machine_scores, rescaled)
    )
    assert helped.expected_ari == same.expected_ari > plain.expected_ari + 0.1
    unjudged = ~word.graph.judged
    assert (helped.assignment[unjudged] >= 0).any() and (plain.assignment[unjudged] < 0).all()
