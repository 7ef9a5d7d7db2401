"""Senses with their uncertainty."""

from dataclasses import dataclass

import numpy as np

from wuglab.clustering.base import Senses
from wuglab.data import Word
from wuglab.errors import require
from wuglab.senses import chain
from wuglab.senses.observations import Observations
from wuglab.senses.posterior import Posterior

BURN_IN = 16
MERGING = range(3, 10, 2)
STARTS = (24, 8, 16, 5)
"""Chains start from random partitions with different numbers of senses."""


@dataclass(frozen=True)
class Bayes:
    """The posterior of the sense model in `wuglab.senses`, by Markov chain Monte Carlo.

    Each of `chains` chains takes `steps` steps of four sweeps after its burn-in. While they disagree they
    run on for twice as long, at most `retries` times. With `periods`, senses may be more frequent in one
    period than in another; without, change is underestimated wherever a use's sense is in doubt.
    """

    chains: int = 4
    steps: int = 24
    retries: int = 1
    periods: bool = True

    def __post_init__(self) -> None:
        require(self.chains >= 2, "bayes needs at least 2 chains to check convergence")
        require(self.steps >= 1 and self.retries >= 0, "bayes needs at least 1 step and 0 retries")

    def cluster(self, word: Word, rng: np.random.Generator, start: Senses | None = None) -> Senses:
        earlier = start.posterior if start is not None and start.ids == word.ids else None
        seen = Observations.of(word, self.periods, earlier.seen if earlier else None)
        before, now = (len(earlier.seen.word.judgments) if earlier else 0), len(word.judgments)
        if earlier and earlier.seen.word.scale == word.scale and now / 2 < before <= now:
            ends = [earlier.chains[number % len(earlier.chains)][-1] for number in range(self.chains)]
            states = [state.carried(earlier.seen, seen) for state in ends]
            burn_in, merging = 1 + int(BURN_IN * (1 - before / now)), range(0)
        else:
            states = [chain.State.scattered(seen, STARTS[number % 4], rng) for number in range(self.chains)]
            burn_in, merging = BURN_IN, MERGING

        for attempt in range(self.retries + 1):
            traces = [
                chain.run(seen, state, burn_in + (self.steps << attempt), rng, merging)[burn_in:]
                for state in states
            ]
            posterior = Posterior.of(seen, traces, rng)
            if attempt == self.retries or posterior.converged:
                break
            states, burn_in, merging = [trace[-1][0] for trace in traces], 0, range(0)
        return Senses(word.ids, posterior.assignment, posterior=posterior)
