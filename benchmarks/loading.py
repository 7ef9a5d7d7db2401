"""Time and memory of `wuglab.load`, beside reading the same tables with pandas and into networkx graphs.

Usage: loading.py [DATA] [--quick]. DATA is a release; the default is ../shared/data/dwug_en if it exists.
"""

import argparse
import csv
import tempfile
import time
import tracemalloc
from dataclasses import replace
from pathlib import Path

import networkx as nx
import pandas as pd

from wuglab.data import Dataset, Word
from wuglab.formats import load, save, to_pandas

ROOT = Path(__file__).resolve().parents[1]


def with_pandas(folder):
    """Text columns only: nothing is checked or joined."""
    options = {"sep": "\t", "quoting": csv.QUOTE_NONE, "dtype": str, "keep_default_na": False}
    return [pd.read_csv(file, **options) for file in folder.glob("data/*/*.csv")]


def with_networkx(folder):
    """The usual script: rows as dictionaries, added to one graph per word."""

    def rows(file):
        with file.open(encoding="utf-8", newline="") as stream:
            yield from csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE)

    graphs = []
    for word in (folder / "data").iterdir():
        graphs.append(graph := nx.Graph())
        graph.add_nodes_from((row["identifier"], row) for row in rows(word / "uses.csv"))
        for row in rows(word / "judgments.csv"):
            pair = row["identifier1"], row["identifier2"]
            if not graph.has_edge(*pair):
                graph.add_edge(*pair, judgments={})
            graph.edges[pair]["judgments"].setdefault(row["annotator"], []).append(float(row["judgment"]))
    return graphs


def enlarged(word, copies):
    uses = [
        replace(use, identifier=f"{copy}-{use.identifier}") for copy in range(copies) for use in word.uses
    ]
    table = to_pandas(word).judgments.fillna({"judgment": 0})
    rows = table[["identifier1", "identifier2", "annotator", "judgment"]].values.tolist()
    judged = [
        (f"{copy}-{one}", f"{copy}-{other}", *rest) for copy in range(copies) for one, other, *rest in rows
    ]
    return Word.from_judgments(judged, uses, word.name)


def seconds(read, folder, repeats):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        read(folder)
        times.append(time.process_time() - start)
    return min(times)


def peak_megabytes(folder):
    tracemalloc.start()
    load(folder)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main():
    real = ROOT.parent / "shared/data/dwug_en"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data", nargs="?", type=Path, default=real if real.exists() else ROOT / "examples/data"
    )
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args()
    words = list(load(options.data).values())[: 4 if options.quick else None]
    repeats = 1 if options.quick else 3
    cases = {
        "as it is": lambda: words,
        "10 times the words": lambda: [
            replace(word, name=f"{word.name}{n}") for word in words for n in range(10)
        ],
        "words 10 times as large": lambda: [enlarged(word, 10) for word in words],
    }
    print("| data | judgments | load (CPU s) | peak (MB) | pandas / load | networkx / load |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, build in cases.items():
        with tempfile.TemporaryDirectory() as temporary:
            folder, dataset = Path(temporary), Dataset(build())
            save(dataset, folder)
            size = sum(len(word.judgments) for word in dataset.values())
            del dataset
            ours, *peers = (seconds(read, folder, repeats) for read in (load, with_pandas, with_networkx))
            ratios = " | ".join(f"{peer / ours:.1f}" for peer in peers)
            print(f"| {name} | {size:,} | {ours:.2f} | {peak_megabytes(folder):.0f} | {ratios} |", flush=True)


if __name__ == "__main__":
    main()
