"""Correlation clustering against igraph's Leiden and PyPI's correlation-clustering, in CPU time.

    python benchmarks/correlation.py [--quick] [--peer-python PATH]

PATH is an interpreter that has correlation-clustering. That package needs about a minute per graph, so it
runs on a seeded sample, and wuglab is timed on the same sample.
"""

import argparse
import csv
import json
import random
import resource
import subprocess
from pathlib import Path

import igraph
import numpy as np
from common import SHARED, timed

import wuglab
from wuglab.clustering.correlation.signed import SignedGraph
from wuglab.data import Judgments

# The package anneals in a pool of processes, so their time counts too. Its imports do not.
PEER = """
import json, os, sys
import networkx, numpy
from correlation_clustering.correlation import cluster_correlation_search
graph = networkx.Graph()
graph.add_weighted_edges_from(json.load(sys.stdin))
before = sum(os.times()[:4])
_, statistics = cluster_correlation_search(graph, rng=numpy.random.default_rng(0))
import multiprocessing
for child in multiprocessing.active_children():
    child.join()
print(json.dumps([float(statistics["loss"]), sum(os.times()[:4]) - before]))
"""


def ours(word, seed=0):
    senses, seconds = timed(wuglab.cluster, word, "correlation", seed)
    return senses.details["loss"], seconds


def leiden(word, runs, iterations=5):
    """The best of several runs on the constant Potts model at resolution 0, which has the same optimum."""
    signed = SignedGraph.of(word)
    graph = igraph.Graph(signed.size, np.c_[signed.first, signed.second].tolist())
    settings = {"weights": signed.weight.tolist(), "resolution": 0, "n_iterations": iterations}
    random.seed(0)
    found = [timed(graph.community_leiden, "CPM", **settings) for _ in range(runs)]
    return min(signed.loss(np.array(run.membership)) for run, _ in found), sum(
        seconds for _, seconds in found
    )


def pypi_peer(word, python):
    signed = SignedGraph.of(word)
    edges = json.dumps(list(zip(signed.first.tolist(), signed.second.tolist(), signed.weight.tolist())))
    done = subprocess.run([python, "-c", PEER], input=edges, text=True, stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout.splitlines()[-1])


def large_word(uses, judgments):
    """Random pairs from 30 senses of falling size; one judgment in five is a uniform guess."""
    rng = np.random.default_rng(0)
    shares = 1 / np.arange(1, 31) ** 1.5
    sense = rng.choice(30, uses, p=shares / shares.sum())
    first = rng.integers(0, uses, judgments)
    second = (first + rng.integers(1, uses, judgments)) % uses
    value = np.where(sense[first] == sense[second], 3, 1) + rng.integers(0, 2, judgments)
    value = np.where(rng.random(judgments) < 0.2, rng.integers(1, 5, judgments), value)
    word = wuglab.Word.from_uses(map(str, range(uses)))
    return word.with_judgments(Judgments.from_columns(first, second, ["a"] * judgments, value))


def compare(title, results, optima=None):
    """`results` maps a solver to (loss, seconds) per graph. The first solver is the yardstick for time."""
    print(f"\n{title}\n")
    print("| solver | optimal on | total loss | ms per graph | time ratio |\n|---|---|---|---|---|")
    yardstick = np.mean(next(iter(results.values())), 0)[1]
    for solver, rows in results.items():
        loss, seconds = np.transpose(rows)
        optimal = "" if optima is None else f"{np.isclose(loss, optima).sum()} of {len(optima)}"
        mean = seconds.mean()
        times = f"{1000 * mean:,.1f} | {mean / yardstick:,.1f}"
        print(f"| {solver} | {optimal} | {loss.sum():,.1f} | {times} |", flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--shared", type=Path, default=SHARED)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--peer-python")
    parser.add_argument("--peer-graphs", type=int, default=6)
    options = parser.parse_args()

    with open(options.shared / "reference" / "correlation-optima.tsv", encoding="utf-8") as file:
        rows = csv.DictReader(file, delimiter="\t")
        best = {row["word"]: float(row["loss"]) for row in rows if row["dataset"] == "dwug-2021"}
    words = list(wuglab.load(options.shared / "data" / "dwug-2021").values())[:: 8 if options.quick else 1]
    wuglab.cluster(words[0], "exact", time_limit=1)  # compiles and imports

    results = {f"wuglab, seed {seed}": [ours(word, seed) for word in words] for seed in range(3)}
    results |= {
        f"igraph Leiden, best of {runs}": [leiden(word, runs) for word in words] for runs in (1, 10, 100)
    }
    compare(f"{len(words)} DWUG graphs with proven optima", results, [best[word.name] for word in words])

    # The limit is on the wall clock, so it leaves room for a busy machine.
    proofs = [timed(wuglab.cluster, word, "exact", time_limit=4) for word in words]
    proven = sum(senses.details["proven"] and seconds <= 1 for senses, seconds in proofs)
    print(f"\n`exact` proves {proven} of {len(words)} optima within a second each.")

    large = large_word(*((2_000, 40_000) if options.quick else (10_000, 200_000)))
    results = {"wuglab": [ours(large)]}
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    results["igraph Leiden, best of 10"] = [leiden(large, 10)]
    results["igraph Leiden, until stable"] = [leiden(large, 1, iterations=-1)]
    compare(
        f"{len(large.ids):,} uses, {len(large.judgments):,} judgments (peak memory {peak:.0f} MB)", results
    )

    if options.peer_python:
        sample = random.Random(0).sample(words, 1 if options.quick else options.peer_graphs)
        results = {
            "wuglab": [ours(word) for word in sample],
            "correlation-clustering": [pypi_peer(word, options.peer_python) for word in sample],
        }
        compare(", ".join(word.name for word in sample), results, [best[word.name] for word in sample])


if __name__ == "__main__":
    main()
