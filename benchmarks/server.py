"""The annotation app under load: how long people wait, and how much of the sampler's saving is left.

Simulated annotators work over HTTP against `wuglab study serve` on a loopback port. They are far quicker
than people, who need ten seconds or more per pair.
"""

import argparse
import http.client
import re
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from common import THESIS_SAMPLERS

from wuglab import Dataset, Word, cluster
from wuglab.simulation import SimulatedStudy, ThesisAnnotators, coarse_worlds
from wuglab.simulation.annotators import Panel
from wuglab.simulation.scores import score
from wuglab.study import Planner, Store

FILLER = "Some words stand around the marked one, as they would in a real passage. " * 3
LONGEST_RUN = 900
TARGET_ARI = 0.95


class Population:
    """True graphs, their words with texts that name each use, and the thesis's annotator for each."""

    def __init__(self, worlds, seed):
        self.truths = {f"w{number}": world.draw(seed + number) for number, world in enumerate(worlds)}
        self._panels = {name: Panel(truth, ThesisAnnotators(), seed) for name, truth in self.truths.items()}
        self._turn = threading.Lock()

    def dataset(self):
        def word(name, uses):
            texts = (f"word [{name} {number}] {FILLER}" for number in range(len(uses)))
            return Word.from_uses(
                (replace(use, context=text, target=(0, 4)) for use, text in zip(uses, texts)), name
            )

        return Dataset(word(name, truth.word.uses) for name, truth in self.truths.items())

    def answer(self, page):
        (name, one), (_, other) = re.findall(r"\[(w\d+) (\d+)\]", page)
        with self._turn:
            (value,) = self._panels[name].answer(np.array([[int(one), int(other)]])).values
        return "undecided" if np.isnan(value) else int(value)


@contextmanager
def served(path):
    script = f"import signal; signal.alarm({LONGEST_RUN + 60}); from wuglab.cli import main; main()"
    command = [sys.executable, "-c", script, "study", "serve", str(path), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield int(re.search(r"127\.0\.0\.1:(\d+)", process.stdout.readline())[1])
        finally:
            process.terminate()


def annotate(port, token, population, pause, pairs, seed):
    """The seconds from each answer to the next pair, and the number of errors."""
    rng, waits, deadline = np.random.default_rng(seed), [], time.monotonic() + LONGEST_RUN
    headers = {"content-type": "application/x-www-form-urlencoded"}
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=30)) as connection:

        def send(path, form=None):
            connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
            response = connection.getresponse()
            if response.status >= 400:
                raise http.client.HTTPException(response.status)
            if cookie := response.getheader("set-cookie"):
                headers["cookie"] = cookie.partition(";")[0]
            return response.read().decode()

        try:
            send("/join", {"link": token})
            time.sleep(rng.uniform(0, pause))
            form = None
            while len(waits) <= pairs and time.monotonic() < deadline:
                started = time.perf_counter()
                page = send("/annotate", form)
                while "Preparing pairs" in page and time.monotonic() < deadline:
                    page = send("/annotate")
                if not (task := re.search(r'name="task" value="(\d+)"', page)):
                    break
                waits.append(time.perf_counter() - started)
                form = {"task": task[1], "judgment": population.answer(page)}
                time.sleep(pause * rng.uniform(0.5, 1.5))
        except (OSError, http.client.HTTPException):
            return waits, 1
    return waits, 0


def run_study(population, annotators, pause, pairs_each, **settings):
    """All waits, the errors, the judgments per second, and the words as judged."""
    with (
        tempfile.TemporaryDirectory() as folder,
        Store.create(Path(folder) / "study.db", population.dataset(), **settings) as store,
    ):
        tokens = [store.people.invite(f"person{number}") for number in range(annotators)]
        # As in a study that was started before its annotators came.
        Planner(store).prepare()
        with served(store.path) as port, ThreadPoolExecutor(annotators) as pool:
            time.sleep(3)
            started = time.perf_counter()
            jobs = [
                pool.submit(annotate, port, token, population, pause, pairs_each, seed)
                for seed, token in enumerate(tokens)
            ]
            waits, errors = zip(*(job.result() for job in jobs))
            rate = store.collected() / (time.perf_counter() - started)
        return np.concatenate(waits), sum(errors), rate, store.dataset()


def latency(quick, seed):
    worlds = (coarse_worlds(senses=(3, 7, 10, 20), uses=200) * 3)[:50]
    print("50 annotators, 50 words of 200 uses, default settings\n")
    print("| pause per pair | judgments | per second | median | 95th percentile | 99th | errors |")
    print("|---|---|---|---|---|---|---|")
    for pause in (1,) if quick else (2, 0.5, 0.25, 0):
        waits, errors, rate, _ = run_study(Population(worlds, seed), 50, pause, 15 if quick else 100)
        times = " | ".join(f"{1000 * wait:.0f} ms" for wait in np.percentile(waits, (50, 95, 99)))
        print(f"| {pause} s | {len(waits) - 50} | {rate:.0f} | {times} | {errors} |", flush=True)


def judgments_needed(mean_ari, checkpoints):
    """Where the mean ARI first reaches the target, interpolated between checkpoints."""
    before = (0, 0.0)
    for judgments in checkpoints:
        ari = mean_ari(judgments)
        if ari >= TARGET_ARI:
            return np.interp(TARGET_ARI, (before[1], ari), (before[0], judgments))
        before = (judgments, ari)
    return np.nan


def saving(quick, seed):
    worlds = list(coarse_worlds(senses=(3, 7, 10, 20)))[:: 3 if quick else 1]
    budget = 400

    def offline(sampler, clusterer, checkpoints):
        runs = [SimulatedStudy(world, sampler, clusterer, seed=seed) for world in worlds]

        def mean_ari(judgments):
            for run in runs:
                run.advance(judgments)
            return np.mean([run.scores()["ari"] for run in runs])

        return judgments_needed(mean_ari, checkpoints)

    def live(annotators, pause, words_at_once):
        judged = []
        for start in range(0, len(worlds), words_at_once):
            population = Population(worlds[start : start + words_at_once], seed + start)
            _, errors, _, words = run_study(
                population, annotators, pause, budget * len(worlds), stopping="budget", budget=budget
            )
            assert not errors
            judged += [(words[name], truth.labels) for name, truth in population.truths.items()]

        def mean_ari(judgments):
            early = [
                word.with_judgments(word.judgments.select(np.arange(len(word.judgments)) < judgments))
                for word, _ in judged
            ]
            early = [replace(word, noise_share=1.0) for word in early]
            return np.mean(
                [
                    score(word, cluster(word), {"truth": truth})["ari"]
                    for word, (_, truth) in zip(early, judged)
                ]
            )

        return judgments_needed(mean_ari, checkpoints)

    checkpoints = range(100, budget + 1, 20)
    baseline = np.nanmin(
        [offline(sampler, "correlation", range(100, 2001, 25)) for sampler in THESIS_SAMPLERS]
    )
    ideal = offline("adaptive", "bayes", checkpoints)
    print(f"\nJudgments until the mean ARI of {len(worlds)} coarse worlds reaches {TARGET_ARI}\n")
    print("| study | judgments | share of the saving |\n|---|---|---|")
    print(f"| best thesis sampler, with correlation | {baseline:.0f} | 0% |")
    print(f"| adaptive, rounds of 10, no server | {ideal:.0f} | 100% |", flush=True)
    crowds = [(5, 0.1, len(worlds))] if quick else [(1, 0.02, 20), (5, 0.1, 20), (50, 1, 20), (50, 1, 1)]
    for annotators, pause, words_at_once in crowds:
        needed = live(annotators, pause, words_at_once)
        kept = (baseline - needed) / (baseline - ideal)
        print(
            f"| server, {annotators} annotators on {words_at_once} words | {needed:.0f} | {kept:.0%} |",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=("latency", "saving"))
    options = parser.parse_args()
    for part in (latency, saving):
        if options.only in (None, part.__name__):
            part(options.quick, options.seed)
