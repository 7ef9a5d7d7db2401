"""Simulated annotators, and how pairs are dealt to them."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from wuglab.arrays import Floats, Ints, pair_keys
from wuglab.errors import require
from wuglab.registry import Registry
from wuglab.seeds import derive_seed
from wuglab.simulation.noise import pick, uniforms
from wuglab.simulation.worlds import TrueGraph

MAX_PEOPLE = 1000

Judge = Callable[[Ints, Ints, Ints, Floats], Floats]
"""From first uses, second uses, people and two uniform numbers each to judgments; NaN is "cannot decide"."""


class Annotators(Protocol):
    """A pool of `people`, of whom the share `careless` answers at random."""

    @property
    def people(self) -> int: ...

    @property
    def careless(self) -> float: ...

    def hire(self, truth: TrueGraph, seed: int) -> Judge:
        """The people who work on one word."""


ANNOTATORS = Registry[Annotators](
    "annotator model",
    "hire",
    {
        "thesis": "wuglab.simulation.annotators:ThesisAnnotators",
        "personal": "wuglab.simulation.personal:PersonalAnnotators",
    },
)


def check_pool(people: int, careless: float) -> None:
    require(1 <= people <= MAX_PEOPLE, f"people must be from 1 to {MAX_PEOPLE}")
    require(0 <= careless <= 1, "careless is a share from 0 to 1")
    require(
        abs(careless * people - round(careless * people)) < 0.1 and not 0 < careless * people < 0.5,
        f"a share of {careless:g} of {people} people is no whole number; set people or careless to fit",
    )


@dataclass(frozen=True)
class ThesisAnnotators:
    """Identical people without memory (Kotchourko 2021, section 5.2).

    With probability `undecided` they cannot decide. Otherwise they add or subtract a Poisson error of mean
    `error`, and the result is clipped to the scale.
    """

    error: float = 0.35
    undecided: float = 1 / 30
    people: int = 5
    careless: float = 0.0

    def __post_init__(self) -> None:
        require(0 <= self.error <= 10, "error must be from 0 to 10")
        require(0 <= self.undecided <= 1, "undecided is a probability from 0 to 1")
        check_pool(self.people, self.careless)

    def hire(self, truth: TrueGraph, seed: int) -> Judge:
        scale = truth.world.scale
        steps = np.arange(scale.points)
        errors = np.array([math.exp(-self.error) * self.error**k / math.factorial(k) for k in steps.tolist()])
        errors[-1] = 1 - errors[:-1].sum()
        answers = np.zeros((scale.points, scale.points))
        for sign in (-1, 1):
            landing = np.clip(steps[:, None] + sign * steps, 0, scale.points - 1)
            np.add.at(answers, (steps[:, None], landing), np.broadcast_to(errors / 2, landing.shape))
        cumulative = answers.cumsum(1)
        undecided = 0 if scale.undecided is None else self.undecided

        def judge(first: Ints, second: Ints, person: Ints, draws: Floats) -> Floats:
            answer = scale.low + pick(cumulative[truth.weights(first, second) - scale.low], draws[:, 0])
            return np.where(draws[:, 1] < undecided, np.nan, answer)

        return judge


class Answers(NamedTuple):
    """Judgments as the columns that `Study.tell_indexes` takes."""

    first: list[int]
    second: list[int]
    values: list[float]
    annotators: list[str]


class Panel:
    """Answers for one run. A pair goes through all people, in an order of its own, before anyone repeats it.

    An answer depends on the seed, the pair and how often it was judged before, and on nothing else.
    The careless people come last in `names`.
    """

    def __init__(self, truth: TrueGraph, annotators: Annotators, seed: int):
        self.names = [f"annotator{person + 1}" for person in range(annotators.people)]
        self._truth = truth
        self._judge = annotators.hire(truth, derive_seed(seed, "people"))
        self._careful = annotators.people - round(annotators.careless * annotators.people)
        self._order_seed, self._noise_seed = derive_seed(seed, "order"), derive_seed(seed, "noise")
        self._asked: Counter[int] = Counter()

    def answer(self, pairs: Ints) -> Answers:
        """One judgment for each row of two use indexes."""
        first, second = pairs.T
        size, people = len(self._truth.labels), len(self.names)
        keys = pair_keys(first, second, size)
        before = []
        for key in keys.tolist():
            before.append(self._asked.get(key, 0))
            self._asked[key] = before[-1] + 1
        turn = np.array(before, np.int64)
        person = uniforms(self._order_seed, keys, people).argsort(1)[np.arange(len(keys)), turn % people]
        draws = uniforms(self._noise_seed, keys + turn * size**2, 2)
        values = self._judge(first, second, person, draws)
        if self._careful < people:
            scale = self._truth.world.scale
            guessed = (person >= self._careful) & ~np.isnan(values)
            values = np.where(guessed, scale.low + np.floor(draws[:, 0] * scale.points), values)
        names = [self.names[number] for number in person.tolist()]
        return Answers(first.tolist(), second.tolist(), values.tolist(), names)
