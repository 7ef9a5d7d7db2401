from collections import Counter
from itertools import combinations, pairwise

import networkx as nx
import numpy as np
import pytest

from wuglab import Study
from wuglab.sampling.dwug import Dwug
from wuglab.sampling.walks import PageRank, SearchSpaceWalk

WALKS = ["random", "walk", "pagerank", "mrw", "merw"]
ALL = [*WALKS, "dwug", "dwug-rs"]


def study_of(sampler, size=40, seed=0, **options):
    return Study([f"{use:03}" for use in range(size)], sampler, "correlation", "budget", seed, **options)


def annotate(study, judge, rounds, count=10, once=False):
    """The pairs of each round, as numbers, until the sampler runs dry."""
    batches = []
    while len(batches) < rounds and (pairs := study.ask(count)):
        batches.append([(int(one), int(other)) for one, other in pairs])
        for pair, numbers in zip(pairs, batches[-1]):
            study.tell(*pair, judge(*numbers))
        if once:
            study.close(pairs)
    return batches


def flat(batches):
    return [pair for batch in batches for pair in batch]


def same_sense(one, other):
    return 4


def three_senses(one, other):
    return 4 if one % 3 == other % 3 else 1


def test_random_pairs_are_uniform():
    counts = Counter(map(frozenset, flat(annotate(study_of("random", 6), same_sense, 1000, 3))))
    assert len(counts) == 15
    assert 150 < min(counts.values()) <= max(counts.values()) < 250


@pytest.mark.parametrize(
    ("sampler", "share"), [("walk", 0), ("mrw", 0), ("pagerank", 0.1), (PageRank(0.5), 0.5)]
)
def test_walks_carry_on_across_rounds_unless_they_jump(sampler, share):
    pairs = flat(annotate(study_of(sampler, 100), same_sense, 300, 7))
    jumps = np.mean([before[1] != after[0] for before, after in pairwise(pairs)])
    assert jumps == pytest.approx(share, rel=0.2)


def test_merw_fans_out_and_moves_to_the_last_partner():
    pairs = np.array(flat(annotate(study_of(SearchSpaceWalk(3), 100), same_sense, 12, 5))).reshape(-1, 3, 2)
    assert (pairs[:, :, 0] == pairs[:, :1, 0]).all()
    assert (pairs[1:, 0, 0] == pairs[:-1, -1, 1]).all()


@pytest.mark.parametrize("count", [1, 3, 10])
def test_mrw_alternates_between_new_and_found_uses(count):
    pairs = flat(annotate(study_of("mrw"), same_sense, 78, count))[:78]
    found = {pairs[0][0]}
    for (_, new), (_, back) in zip(pairs[::2], pairs[1::2]):
        assert new not in found and back in found
        found.add(new)
    assert len(found) == 40


@pytest.mark.parametrize("sampler", ["mrw", "dwug"])
def test_an_undecidable_use_is_tried_again_but_not_forever(sampler):
    pairs = flat(annotate(study_of(sampler, 100), lambda *pair: 0 if 7 in pair else 4, 60))
    assert 3 <= sum(7 in pair for pair in pairs) < 25


@pytest.mark.parametrize("sampler", ["walk", "mrw", "merw", "dwug"])
def test_a_new_study_builds_on_the_judgments_of_a_word(sampler):
    earlier = study_of(sampler, 200)
    annotate(earlier, same_sense, 2)
    later = Study(earlier.word, sampler, "correlation", "budget")
    annotate(later, same_sense, 1)
    assert len(later.senses().sizes) == 1
    assert later.senses().sizes[0] > earlier.senses().sizes[0]


@pytest.mark.parametrize("sampler", ALL)
def test_no_pending_pair_is_handed_out_again(sampler):
    study, handed = study_of(sampler, 8), set()
    for _ in range(40):
        batch = set(map(frozenset, study.ask(4)))
        assert not batch & handed
        handed |= batch
    assert len(handed) == 28 or (sampler == "dwug" and handed)


@pytest.mark.parametrize("listed", [True, False])
@pytest.mark.parametrize("sampler", [*WALKS, "dwug-rs"])
def test_samplers_run_dry_only_when_no_pair_is_left(sampler, listed):
    edges = [(f"{one:03}", f"{other:03}") for one, other in nx.gnm_random_graph(40, 50, 1).edges]
    study = study_of(sampler, allowed=edges if listed else None)
    if not listed:
        study.close(set(combinations(study.word.ids, 2)) - set(edges))
    pairs = flat(annotate(study, three_senses, 1000, once=True))
    assert sorted(tuple(sorted(pair)) for pair in pairs) == sorted((int(a), int(b)) for a, b in edges)


@pytest.mark.parametrize("sampler", ["mrw", "dwug"])
def test_every_use_is_reached_quickly_on_a_sparse_list(sampler):
    graph = nx.disjoint_union(nx.barabasi_albert_graph(80, 4, 0), nx.path_graph(20))
    study = study_of(sampler, 100, allowed=[(f"{one:03}", f"{other:03}") for one, other in graph.edges])
    pairs = flat(annotate(study, same_sense, 1000, once=True))
    assert len(set(np.ravel(pairs[:200]))) == 100


@pytest.mark.parametrize("seed", range(5))
def test_dwug_recovers_clean_senses_and_stops_without_a_repeat(seed):
    study = study_of("dwug", 30, seed)
    batches = annotate(study, three_senses, 1000, count=7)
    assert len(batches) < 1000 and max(map(len, batches)) == 7
    assert len(set(map(frozenset, flat(batches)))) == study.spent
    labels = study.senses().assignment
    assert (labels >= 0).all() and study.senses().sizes.min() >= 2
    assert all(len(set(np.flatnonzero(labels == sense) % 3)) == 1 for sense in set(labels))


def test_dwug_compares_each_newcomer_with_each_established_sense():
    study = study_of(Dwug(new_uses=4))
    for pair in combinations(range(6), 2):
        study.tell(*(f"{use:03}" for use in pair), three_senses(*pair))
    met = nx.utils.groups({pair: pair[0] for pair in annotate(study, three_senses, 1, count=99)[0]})
    assert len(met) == 4 and min(met) >= 6
    assert all(sorted(other % 3 for _, other in pairs) == [0, 1, 2] for pairs in met.values())


def test_dwug_does_not_stay_with_two_unrelated_uses():
    study = study_of(Dwug(new_uses=2, walk_pairs=2), 8)
    pairs = flat(annotate(study, lambda *pair: 1, 1000, count=2))
    assert len(pairs) == len(set(map(frozenset, pairs))) == 28


def test_dwug_rs_goes_on_where_dwug_ends():
    plain, extended = (annotate(study_of(name), three_senses, 60) for name in ("dwug", "dwug-rs"))
    assert extended[: len(plain)] == plain
    assert len(plain) < len(extended) == 60
