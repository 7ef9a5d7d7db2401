"""Time and peak memory of each command in a fresh process, start-up and reports included.

python benchmarks/commands.py [RELEASE] [--quick] [--only analyze,fit]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import SHARED

import wuglab
from wuglab import Dataset, Word
from wuglab.formats import save

TIMES = 10
COMMANDS = [
    "analyze {} --method correlation",
    "analyze {}",
    "describe {}",
    "release {}",
    "validate {}",
    "convert {} --to phitag",
    "fit {}",
    "next {} --pairs 50",
    "check {}",
    "study init STUDY {}",
    "simulate --data {} --samplers random,mrw --clusterers correlation",
    "plan --data {}",
]


def larger(word, rng):
    """Ten copies of each use. Each copy of a pair joins two copies at random, so the senses stay."""
    uses = [replace(use, identifier=f"{copy}-{use.identifier}") for copy in range(TIMES) for use in word.uses]
    rows = word.judgments.select(np.tile(np.arange(len(word.judgments)), TIMES))
    low, high = np.minimum(rows.first, rows.second), np.maximum(rows.first, rows.second)
    copy = np.repeat(np.arange(TIMES), len(word.judgments))
    size = len(word.uses)
    partner = (copy + rng.integers(TIMES, size=(size, size))[low, high]) % TIMES
    rows = replace(rows, first=copy * size + low, second=partner * size + high)
    return Word.from_uses(uses, word.name, word.scale).with_judgments(rows)


def copied(word, copy):
    """With a lemma and identifiers of its own, as the annotation tools demand."""
    name = f"{word.name}{copy}"
    uses = [
        replace(use, identifier=f"{copy}-{use.identifier}", extra={**use.extra, "lemma": name})
        for use in word.uses
    ]
    return Word.from_uses(uses, name, word.scale).with_judgments(word.judgments)


def write_inputs(release, folder):
    data, rng = wuglab.load(release), np.random.default_rng(0)
    copies = (copied(word, copy) for word in data.values() for copy in range(TIMES))
    save(Dataset([min(data.values(), key=lambda word: len(word.judgments))]), folder / "one word")
    save(Dataset(copies), folder / "ten times the words")
    save(Dataset(larger(word, rng) for word in data.values()), folder / "ten times as large words")


def measure(command, data, scratch, **environment):
    """Wall seconds, CPU seconds and peak megabytes of one fresh process."""
    out = Path(tempfile.mkdtemp(dir=scratch))
    arguments = [{"{}": data, "STUDY": out / "study.db"}.get(part, part) for part in command.split()]
    if arguments[0] not in ("--help", "validate", "study"):
        arguments += ["--out", out]
    started = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "wuglab", *arguments],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=os.environ | environment,
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {arguments}")
    return np.array([time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", nargs="?", default=SHARED / "data/dwug_en")
    parser.add_argument("--quick", action="store_true", help="without the tenfold data")
    parser.add_argument("--only", help="commands, separated by commas")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # In another process, since a child's peak memory starts at its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_inputs, options.release, folder).result()
        inputs = [folder / "one word", Path(options.release)]
        if not options.quick:
            inputs += [folder / "ten times the words", folder / "ten times as large words"]
        print(f"`--help`: {np.median([measure('--help', None, folder)[0] for _ in range(5)]):.2f} s")
        first = measure("analyze {}", inputs[0], folder, NUMBA_CACHE_DIR=str(folder / "empty cache"))
        print(f"A first `analyze` of one word, with compilation: {first[0]:.1f} s\n")
        print(
            "| command | "
            + " | ".join(data.name for data in inputs)
            + " |\n|---"
            + "|---" * len(inputs)
            + "|"
        )
        for command in COMMANDS:
            if options.only is None or command.split()[0] in options.only.split(","):
                measure(command, inputs[0], folder)  # compiles, if that is still to do
                cells = ["{0:.1f} s, {2:.0f} MB".format(*measure(command, data, folder)) for data in inputs]
                print(f"| `{command.replace('{}', 'DATA')}` | {' | '.join(cells)} |", flush=True)
