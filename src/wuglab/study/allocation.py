"""One budget for many words."""

import heapq
import math
from collections.abc import Mapping

from wuglab.errors import require
from wuglab.sampling.running import running_posterior
from wuglab.stopping.confidence import Confidence
from wuglab.study.loop import Study


def share_out(studies: Mapping[str, Study], total: int) -> dict[str, int]:
    """How many of `total` further judgments each word should get, so that the words' doubt falls most.

    Doubt is measured as each study's stopping rule does: about the senses, or about change. It is taken to
    fall by the same share with each judgment, and more slowly in a word that has many uses or judgments.
    Each judgment goes where it removes most. Finished words get none.
    """
    require(total >= 0, "a budget cannot be negative")
    shares = dict.fromkeys(studies, 0)
    queue = []
    for name, study in studies.items():
        if study.size > 1 and not study.verdict().stop:
            rate = 1 / max(study.spent / 3, study.size / 2)
            doubt = max(_rule(study).doubt(running_posterior(study)), 1e-3)
            queue.append((-doubt * rate * math.exp(-rate * len(study.pending)), name, rate))
    heapq.heapify(queue)
    for _ in range(total if queue else 0):
        gain, name, rate = queue[0]
        shares[name] += 1
        heapq.heapreplace(queue, (gain * math.exp(-rate), name, rate))
    return shares


def _rule(study: Study) -> Confidence:
    if isinstance(study.stopping, Confidence):
        return study.stopping
    return Confidence(change_width=0.1 if getattr(study.sampler, "goal", "") == "change" else None)
