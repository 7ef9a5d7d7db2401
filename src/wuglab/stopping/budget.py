"""Stop when the money is spent."""

from dataclasses import dataclass

import numpy as np

from wuglab.errors import require
from wuglab.sampling import Evidence
from wuglab.stopping.base import Verdict


@dataclass(frozen=True)
class Budget:
    """Stop after a fixed number of judgments, "cannot decide" and repeats included."""

    judgments: int = 500

    def __post_init__(self) -> None:
        require(self.judgments >= 0, "a budget cannot be negative")

    def assess(self, study: Evidence, rng: np.random.Generator) -> Verdict:
        return Verdict(study.spent >= self.judgments, study.spent, max(self.judgments - study.spent, 0))
