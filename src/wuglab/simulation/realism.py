"""Observed and simulated graphs, described side by side (Kotchourko 2021, section 7.1)."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from wuglab.analysis.description import summarize
from wuglab.arrays import Ints
from wuglab.data import Word
from wuglab.simulation.annotators import ANNOTATORS, Annotators
from wuglab.simulation.calibration import rejudge
from wuglab.simulation.run import SimulatedStudy
from wuglab.simulation.worlds import World

Partitioned = Sequence[tuple[Word, Ints]]

JUDGMENTS = 500
DESIGNS = {"DWUG": ("dwug", 5), "DiscoWUG": ("random", 1)}
COLUMNS = [
    "senses_mean",
    "senses_median",
    "sense_1_share",
    "sense_2_share",
    "sense_3_share",
    "zero_share",
    "zero_spread",
    "pair_variance",
    "pair_variance_median",
    "rho_zeros_deviation",
    "triangle_share",
]


def realism(worlds: Sequence[World], repeats: int = 1, seed: int = 0) -> pd.DataFrame:
    """The graphs that 500 judgments give in these worlds, for each annotator model.

    As in the thesis, the design `DWUG` is its sampler with five judgments per pair, `DiscoWUG` is random
    pairs with one, and the senses come from correlation clustering.
    """

    def graphs(design: str, model: str) -> Iterator[tuple[Word, Ints]]:
        sampler, per_pair = DESIGNS[design]
        for world in worlds:
            for repeat in range(repeats):
                run = SimulatedStudy(
                    world, sampler, annotators=model, per_pair=per_pair, repeat=repeat, seed=seed
                )
                yield run.advance(JUDGMENTS), run.study.senses().assignment

    rows = [
        {"design": design, "annotator_model": model, **summarize(graphs(design, model))}
        for design in DESIGNS
        for model in ANNOTATORS.names
    ]
    return pd.DataFrame(rows)[["design", "annotator_model", *COLUMNS]]


def annotator_realism(words: Partitioned, seed: int = 0, **models: Annotators) -> pd.DataFrame:
    """Real words, and the same pairs judged again by each built-in annotator model and by `models`.

    All rows have the real design and the given senses, so they differ in the judgments alone.
    """
    people = max(len(word.judgments.annotators) for word, _ in words)
    rows = [{"annotator_model": "observed", **summarize(words)}]
    for name, model in ({name: ANNOTATORS.resolve(name) for name in ANNOTATORS.names} | models).items():
        pool = replace(model, people=people)  # type: ignore[type-var]
        again = ((rejudge(word, labels, pool, seed), labels) for word, labels in words)
        rows.append({"annotator_model": name, **summarize(again)})
    return pd.DataFrame(rows)[["annotator_model", *COLUMNS]]
