"""What a stopping rule is."""

from typing import NamedTuple, Protocol

import numpy as np

from wuglab.sampling import Evidence


class Verdict(NamedTuple):
    """Whether to stop, the statistic behind that, and an estimate of the judgments still needed."""

    stop: bool
    statistic: float
    remaining: int | None = None


class StoppingRule(Protocol):
    def assess(self, study: Evidence, rng: np.random.Generator) -> Verdict:
        """Whether the judgments so far are enough."""
