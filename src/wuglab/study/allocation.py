"""One budget for many words."""

import heapq
import math
from collections.abc import Mapping

from wuglab.errors import require
from wuglab.sampling.adaptive import posterior_of
from wuglab.stopping.confidence import pace
from wuglab.study.loop import Study


def share_out(studies: Mapping[str, Study], total: int) -> dict[str, int]:
    """How many of `total` further judgments each word should get, so that the mean ARI gains most.

    A word's shortfall is taken to decay exponentially with further judgments, at the pace of
    `stopping.confidence.pace`. Each judgment goes where it removes most. Finished words get none.
    """
    require(total >= 0, "a budget cannot be negative")
    shares = dict.fromkeys(studies, 0)
    queue = []
    for name, study in studies.items():
        if study.size > 1 and not study.verdict().stop:
            rate = 1 / pace(study.word)
            shortfall = max(1 - posterior_of(study).expected_ari, 1e-3)
            queue.append((-shortfall * rate * math.exp(-rate * len(study.pending)), name, rate))
    heapq.heapify(queue)
    for _ in range(total if queue else 0):
        gain, name, rate = queue[0]
        shares[name] += 1
        heapq.heapreplace(queue, (gain * math.exp(-rate), name, rate))
    return shares
