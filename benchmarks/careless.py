"""How soon the app marks an annotator who answers at random, and how seldom a careful one.

Three simulated people take turns at the real desks, on words fitted to DWUG, until each has answered 100
pairs. In every second study the third answers at random. The same runs check the interval of agreement.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from common import show
from scipy.stats import binomtest

from wuglab import Dataset, Word
from wuglab.seeds import derive_seed
from wuglab.simulation import PersonalAnnotators, ThesisAnnotators, bundled_worlds
from wuglab.study import Desk, Planner, Store
from wuglab.study.live.agreement import study_agreement
from wuglab.study.live.findings import update_findings

PEOPLE = 3
MODELS = {"personal": PersonalAnnotators(people=PEOPLE), "thesis": ThesisAnnotators(people=PEOPLE)}


class Team:
    def __init__(self, model, words, careless, seed):
        self.rng, self.careless, worlds = np.random.default_rng(seed), careless, bundled_worlds()
        chosen = self.rng.choice(len(worlds), words, replace=False)
        self.truths = {f"w{number}": worlds[number].draw(seed) for number in chosen}
        self.judges = {
            name: model.hire(truth, derive_seed(seed, name)) for name, truth in self.truths.items()
        }

    def dataset(self):
        return Dataset(
            Word.from_uses((replace(use, context="text") for use in truth.word.uses), name)
            for name, truth in self.truths.items()
        )

    def answers(self, word, first, second, person):
        if self.careless and person == PEOPLE - 1:
            return self.rng.integers(1, 5, len(first)).astype(float)
        ends = np.sort([first, second], axis=0)
        return self.judges[word](*ends, np.full(len(first), person), self.rng.random((len(first), 2)))

    def answer(self, task, person):
        first, second = self.truths[task.word].word.pair(task.first.identifier, task.second.identifier)
        (value,) = self.answers(task.word, [first], [second], person)
        return None if np.isnan(value) else value

    def true_alpha(self):
        """Ordinal alpha on very many random pairs, each judged by everyone."""
        votes = []
        for name, truth in self.truths.items():
            first, second = self.rng.integers(len(truth.labels), size=(2, 6000 // len(self.truths)))
            ends = first[first != second], second[first != second]
            votes.append(np.column_stack([self.answers(name, *ends, person) for person in range(PEOPLE)]))
        ranks = pd.DataFrame(np.concatenate(votes)).stack().dropna().rank()
        return 1 - ranks.groupby(level=0).var().mean() / ranks.var()


def run(model, words, careless, answers, seed):
    team = Team(model, words, careless, seed)
    with (
        tempfile.TemporaryDirectory() as folder,
        Store.create(Path(folder) / "study.db", team.dataset(), seed=seed) as store,
    ):
        store.rows("PRAGMA synchronous = OFF")
        desks = [Desk(store, store.people.invite(f"person{number}")) for number in range(PEOPLE)]
        planner = Planner(store)
        for _ in range(answers):
            for person, desk in enumerate(desks):
                while (task := desk.take()) is None and planner.refill():
                    pass
                if task:
                    desk.answer(task.id, team.answer(task, person))
        update_findings(store, store.settings)
        agreement, members = study_agreement(store), store.people.annotators()
        random = store.value("SELECT avg(random) FROM assignments")
    covered = np.nan if agreement.alpha is None else agreement.low <= team.true_alpha() <= agreement.high
    for person, member in enumerate(members):
        yield {
            "random": careless and person == PEOPLE - 1,
            "verdict": member.verdict,
            "marked": member.marked,
            "covered": float(covered),
            "overlap": random,
        }


def share(hits):
    low, high = binomtest(int(hits.sum()), len(hits)).proportion_ci()
    return f"{int(hits.sum())} of {len(hits)} ({low:.1%} to {high:.1%})"


def summary(label, rows):
    return {
        "study": label,
        "random person marked": share(rows.marked[rows.random]),
        "careful person marked": share(rows.marked[~rows.random]),
        "random person called careful": int((rows.verdict[rows.random] == "careful").sum()),
        "alpha in its interval": rows.covered.mean(),
        "random pairs": rows.overlap.mean(),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--studies", type=int, default=30, help="for each row")
    parser.add_argument("--answers", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    parts = {}
    for name, model in MODELS.items():
        for words in (2, 10):
            start = options.seed + len(parts) * options.studies
            parts[f"{name} annotators, {words} words"] = pd.DataFrame(
                row
                for seed in range(start, start + options.studies)
                for row in run(model, words, bool(seed % 2), options.answers, seed)
            )
    parts["all"] = pd.concat(parts.values(), ignore_index=True)
    title = f"After {options.answers} answers each, with 95% intervals"
    show(title, pd.DataFrame(summary(*part) for part in parts.items()))
