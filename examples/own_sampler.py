"""A sampler of one's own, as examples/grid.toml uses it."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Hubs:
    """Compares the least judged uses with the first few uses."""

    hubs: int = 5
    ignores_clustering = True

    def sample(self, study, count, rng):
        given = study.word.judgments
        judged = np.bincount(np.concatenate((given.first, given.second)), minlength=study.size)
        others = self.hubs + np.argsort(judged[self.hubs :] + rng.random(study.size - self.hubs))[:count]
        return np.column_stack((rng.integers(self.hubs, size=len(others)), others))
