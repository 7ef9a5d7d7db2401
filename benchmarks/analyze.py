"""Time and peak memory of `wuglab analyze` and `wuglab describe`, start-up and report included.

python benchmarks/analyze.py [RELEASE] [--quick]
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

import wuglab
from wuglab import Dataset, Word
from wuglab.formats import save

TIMES = 10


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


def write_inputs(release, folder):
    data, rng = wuglab.load(release), np.random.default_rng(0)
    copies = (replace(word, name=f"{name}{copy}") for name, word in data.items() for copy in range(TIMES))
    save(Dataset([min(data.values(), key=lambda word: len(word.judgments))]), folder / "one word")
    save(Dataset(copies), folder / "ten times the words")
    save(Dataset(larger(word, rng) for word in data.values()), folder / "ten times as large words")


def measure(command, data, out):
    """Wall seconds, CPU seconds and peak megabytes of one fresh process."""
    started = time.perf_counter()
    arguments = [sys.executable, "-m", "wuglab", *command.split(), data, "--out", out]
    process = subprocess.Popen(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {arguments}")
    return np.array([time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("release", nargs="?", default=Path(__file__).parents[2] / "shared/data/dwug_en")
    parser.add_argument("--quick", action="store_true", help="only analyze with correlation")
    options = parser.parse_args()
    commands = ["analyze --method correlation", *([] if options.quick else ["analyze", "describe"])]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        # In another process, since a child's peak memory starts at its parent's.
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write_inputs, options.release, folder).result()
        print("| command | data | wall s | CPU s | MB | CPU ratio | memory ratio |\n" + "|---" * 7 + "|")
        for command in commands:
            out = folder / command
            measure(command, folder / "one word", out)  # compiles, if that is still to do
            base = measure(command, options.release, out)
            for name in ("one word", None, "ten times the words", "ten times as large words"):
                wall, cpu, memory = measure(command, folder / name, out) if name else base
                print(
                    f"| `{command}` | {name or Path(options.release).name} | {wall:.1f} | {cpu:.1f} "
                    f"| {memory:.0f} | {cpu / base[1]:.1f} | {memory / base[2]:.1f} |",
                    flush=True,
                )
