"""The block model: its search against graph-tool, its predictions, and its time on large graphs.

python benchmarks/blocks.py PATH/TO/dwug-2021 [--peer PYTHON_WITH_GRAPH_TOOL] [--quick]
"""

import argparse
import json
import subprocess
from pathlib import Path

import numpy as np
from common import timed

import wuglab
from wuglab.analysis.check import MODELS, link_prediction
from wuglab.blocks.description import CodedGraph
from wuglab.formats import read_clusters
from wuglab.measures.partitions import adjusted_rand
from wuglab.seeds import stream


def table(header, rows):
    for row in (header, ["---"] * len(header), *rows):
        print("|", " | ".join(map(str, row)), "|")
    print(flush=True)


def graph_tool_fit(peer, word, seed):
    """The description length of graph-tool's partition, its CPU seconds and its version."""
    graph, edges = CodedGraph(word, "doubled"), word.graph.edges
    place = np.cumsum(graph.placeable) - 1
    task = {
        "seed": seed,
        "size": graph.size,
        "edges": np.column_stack((place[edges.first], place[edges.second])).tolist(),
        "values": (graph.halves // 2).tolist(),
    }
    script = Path(__file__).with_name("graph_tool_peer.py")
    run = subprocess.run(
        [peer, script], input=json.dumps(task), stdout=subprocess.PIPE, text=True, check=True
    )
    answer = json.loads(run.stdout)
    return graph.length("binomial", np.array(answer["labels"])[place]), answer["seconds"], answer["version"]


def search(data, published, options):
    def ours(name, seed=options.seed):
        model, seconds = timed(wuglab.fit, data[name], "binomial", "doubled", seed)
        return model.description_length, seconds

    def row(label, names, results):
        lengths, seconds = np.array([result[:2] for result in results]).T
        reached = sum(length <= bar[name] + 1e-5 for name, length in zip(names, lengths))
        return label, len(names), f"{lengths.sum():.0f}", reached, f"{1000 * seconds.mean():.1f}"

    bar = {name: CodedGraph(data[name], "doubled").length("binomial", published[name]) for name in data}
    rows = [("published partitions", len(data), f"{sum(bar.values()):.0f}", len(data), "")]
    for seed in range(options.seed, options.seed + options.seeds):
        rows.append(row(f"wuglab, seed {seed}", data, [ours(name, seed) for name in data]))
    if options.peer:
        sample = stream(options.seed, "sample").permutation(list(data))[: options.sample].tolist()
        # In turns, so that both meet the same load on the machine.
        theirs, mine = zip(*((graph_tool_fit(options.peer, data[n], options.seed), ours(n)) for n in sample))
        rows += [
            row("wuglab, sample", sample, mine),
            row(f"graph-tool {theirs[0][2]}, sample", sample, theirs),
        ]
    table(["binomial, doubled", "graphs", "sum of lengths", "at or below published", "ms per graph"], rows)
    if options.peer:
        ratio = sum(result[1] for result in theirs) / sum(result[1] for result in mine)
        print(f"wuglab is {ratio:.0f} times as fast as graph-tool with the paper's settings.\n")


def prediction(data, options):
    rows = []
    for model in options.models.split(","):
        scores = [
            row[3:]
            for word in data.values()
            for row in link_prediction(word, [model], 0.05, options.repeats, options.seed)
        ]
        by_repeat = np.reshape(scores, (len(data), options.repeats, 3)).mean(0)
        each = ", ".join(f"{loss:.3f}" for loss in by_repeat[:, 0])
        rows.append((model, *(f"{score:.3f}" for score in by_repeat.mean(0)), each))
    table(
        ["5% of pairs held out", "log loss", "IME of a draw", "IME of the median", "log loss by repeat"], rows
    )


def planted(uses, judgments, rng):
    """Eight senses of falling size, and judgments on random pairs."""
    truth = rng.choice(8, uses, p=0.7 ** np.arange(8) / (0.7 ** np.arange(8)).sum())
    first = rng.integers(uses, size=judgments)
    second = (first + rng.integers(1, uses, judgments)) % uses
    values = 1 + rng.binomial(3, np.where(truth[first] == truth[second], 0.9, 0.1))
    ids = [f"{use:05}" for use in range(uses)]
    rows = [(ids[a], ids[b], "simulated", value) for a, b, value in zip(first, second, values)]
    return truth, rows, ids


def scaling(options):
    rows = []
    for uses, judgments in [(100, 1000), (1000, 20_000), (5000, 100_000)][: 2 if options.quick else 3]:
        truth, told, ids = planted(uses, judgments, stream(options.seed, "planted"))
        before, word = (wuglab.Word.from_judgments(part, ids) for part in (told[:-10], told))
        start, cold = timed(wuglab.cluster, before, "wsbm")
        _, warm = timed(wuglab.cluster, word, "wsbm", start=start)
        model, default = timed(wuglab.fit, word)
        times = (f"{1000 * seconds:.1f}" for seconds in (cold, warm, default))
        rows.append((uses, judgments, *times, f"{adjusted_rand(truth, model.assignment):.3f}"))
    table(["uses", "judgments", "wsbm, ms", "warm start, ms", "default model, ms", "its ARI"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", type=Path, help="the paper's 88 graphs, with its partitions in clusters/blocks"
    )
    parser.add_argument("--peer", help="a Python interpreter that has graph-tool")
    parser.add_argument("--sample", type=int, help="graphs to give graph-tool (default 30, quick 2)")
    parser.add_argument("--repeats", type=int, help="of link prediction (default 5, quick 1)")
    parser.add_argument("--models", default=",".join(MODELS))
    parser.add_argument("--parts", default="search,prediction,scaling")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--seeds", type=int, default=8, help="of the search, counted from --seed")
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    options.sample = options.sample or (2 if options.quick else 30)
    options.repeats = options.repeats or (1 if options.quick else 5)
    data = wuglab.load(options.data)
    wuglab.fit(next(iter(data.values())))  # compiles or loads the kernels
    if "search" in options.parts:
        search(data, read_clusters(options.data / "clusters" / "blocks", data), options)
    if "prediction" in options.parts:
        prediction(data.select(list(data)[:: 8 if options.quick else 1]), options)
    if "scaling" in options.parts:
        scaling(options)
