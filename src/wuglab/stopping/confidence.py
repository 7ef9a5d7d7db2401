"""Stop when the posterior is sure enough."""

import math
from dataclasses import dataclass

import numpy as np

from wuglab.clustering.bayes import Bayes
from wuglab.data import Word
from wuglab.errors import require
from wuglab.sampling import Evidence
from wuglab.sampling.adaptive import posterior_of
from wuglab.senses.posterior import Posterior
from wuglab.stopping.base import Verdict


def pace(word: Word) -> float:
    """Roughly how many further judgments cut the remaining doubt by a factor of e."""
    return max(len(word.judgments) / 3, len(word.ids) / 2, 1)


@dataclass(frozen=True)
class Confidence:
    """Stop when the `bayes` posterior gives an ARI of `target_ari` or more the probability `certainty`.

    With `change_width`, stop instead when the 90% interval for graded change between the first and the last
    period is at most that wide. The statistic is the expected ARI, or that width.
    """

    target_ari: float = 0.9
    change_width: float | None = None
    certainty: float = 0.9

    def __post_init__(self) -> None:
        require(0 < self.target_ari <= 1, "target_ari lies between 0 and 1")
        require(0 < self.certainty < 1, "certainty lies between 0 and 1")
        require(self.change_width is None or 0 < self.change_width < 1, "change_width lies between 0 and 1")

    def assess(self, study: Evidence, rng: np.random.Generator) -> Verdict:
        verdict = self._verdict(posterior_of(study))
        if not verdict.stop:
            return verdict
        # The short chains are noisy, and the first round in which they pass is likely a lucky one.
        return self._verdict(
            posterior_of(study, study.clusterer if isinstance(study.clusterer, Bayes) else Bayes())
        )

    def _verdict(self, posterior: Posterior) -> Verdict:
        word = posterior.seen.word
        if self.change_width is None:
            statistic = posterior.expected_ari
            doubt, allowed = 1 - float(np.quantile(posterior.ari, 1 - self.certainty)), 1 - self.target_ari
        else:
            periods = list(word.groupings.values())
            require(len(periods) >= 2, f"{word.name} needs two groupings to stop on change")
            low, high, _ = posterior.change(periods[0], periods[-1])
            statistic = doubt = float(np.nan_to_num(high - low))
            allowed = self.change_width
        unjudged = int((posterior.seen.meaningful & ~word.graph.judged).sum()) if len(word.ids) > 1 else 0
        if doubt <= allowed + 1e-9 and unjudged <= len(word.ids) // 2:
            return Verdict(True, statistic, 0)
        return Verdict(
            False,
            statistic,
            max(math.ceil(pace(word) * math.log(max(doubt, 1e-3) / max(allowed, 1e-3))), unjudged, 1),
        )
