"""When to stop judging."""

from wuglab.registry import Registry
from wuglab.stopping.base import StoppingRule, Verdict

STOPPING_RULES = Registry[StoppingRule](
    "stopping rule",
    "assess",
    {
        "confidence": "wuglab.stopping.confidence:Confidence",
        "budget": "wuglab.stopping.budget:Budget",
        "bootstrap-jsd": "wuglab.stopping.bootstrap:BootstrapJSD",
        "gambette": "wuglab.stopping.gambette:Gambette",
    },
)

__all__ = ["STOPPING_RULES", "StoppingRule", "Verdict"]
