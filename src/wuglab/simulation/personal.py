"""Annotators with a personal bias, on uses of which some are hard."""

from dataclasses import dataclass, fields

import numpy as np

from wuglab.arrays import Floats, Ints
from wuglab.errors import require
from wuglab.seeds import stream
from wuglab.simulation.annotators import Judge, check_pool
from wuglab.simulation.worlds import TrueGraph


@dataclass(frozen=True)
class PersonalAnnotators:
    """A judgment is an impression of the pair plus three Gaussian errors, rounded and clipped to the scale.

    - The impression is the mean weight between the two senses, moved away from the middle of the scale by
      the factor `contrast`, plus the share `nuance` of the pair's own departure from that mean. The weights
      of a fitted world already hold the errors of real people, which would otherwise count twice.
    - `bias` is the spread of a person's strictness, the same for all pairs of a word.
    - `reading` is the spread of how one person reads one use, the same for all pairs with that use.
    - `slip` is the spread of the rest, new for each judgment.
    - `hardness` is the variance of a gamma factor of mean 1 on each use's variance of reading and slip.
    - "Cannot decide" has the rate `undecided`, times the mean of two gamma factors, one for each use, of
      mean 1 and variance `obscurity`. So it falls mostly on a few uses.

    The defaults are `fit_annotators` on DWUG EN 3.0.0 (Schlechtweg, Dubossarsky, Hengchen, McGillivray
    and Tahmasebi), and so rest on the judgments of its annotators.
    """

    contrast: float = 1.2
    nuance: float = 0.317
    bias: float = 0.41
    reading: float = 0.348
    slip: float = 0.609
    hardness: float = 0.608
    undecided: float = 0.052
    obscurity: float = 18.9
    people: int = 5
    careless: float = 0.0

    def __post_init__(self) -> None:
        check_pool(self.people, self.careless)
        for field in fields(self):
            require(0 <= getattr(self, field.name) < np.inf, f"{field.name} must be a number from 0 up")

    def hire(self, truth: TrueGraph, seed: int) -> Judge:
        from scipy.special import ndtri

        scale, size = truth.world.scale, len(truth.labels)
        means = truth.world.cells @ np.arange(scale.low, scale.high + 1)
        middle = (scale.low + scale.high) / 2
        shared = middle + self.contrast * (means - middle) - self.nuance * means
        bias = self.bias * stream(seed, "bias").standard_normal(self.people)
        hardness = _factors(self.hardness, size, stream(seed, "hardness"))
        reading = stream(seed, "reading").standard_normal((self.people, size)) * self.reading * hardness**0.5
        obscurity = _factors(self.obscurity, size, stream(seed, "obscurity"))
        obscurity *= 0 if scale.undecided is None else self.undecided

        def judge(first: Ints, second: Ints, person: Ints, draws: Floats) -> Floats:
            senses = truth.labels[first], truth.labels[second]
            impression = shared[senses] + self.nuance * truth.weights(first, second)
            slip = self.slip * np.sqrt((hardness[first] + hardness[second]) / 2) * ndtri(draws[:, 0])
            answer = impression + bias[person] + reading[person, first] + reading[person, second] + slip
            decided = draws[:, 1] < np.exp(-(obscurity[first] + obscurity[second]) / 2)
            return np.where(decided, np.rint(answer).clip(scale.low, scale.high), np.nan)

        return judge


def _factors(variance: float, count: int, rng: np.random.Generator) -> Floats:
    """By quantiles, so that a small change of the variance changes the factors little."""
    from scipy.special import gammaincinv

    return gammaincinv(1 / variance, rng.random(count)) * variance if variance > 1e-9 else np.ones(count)
