"""Block models: the weighted stochastic block model here, and the sense model in `senses`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__all__ = ["BlockModel", "fit", "fit_words"]

if TYPE_CHECKING:
    from wuglab.blocks.model import BlockModel, fit, fit_words


def __getattr__(name: str) -> Any:
    """Resolved on first use, so that the sense model loads none of this."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("wuglab.blocks.model"), name)
