"""Word Usage Graphs: senses, change scores and the pairs to judge next."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Resolved on first use, so that `wuglab --help` imports neither numpy nor numba.
_HOMES = {
    "Dataset": "data",
    "InputError": "errors",
    "Scale": "data",
    "Senses": "clustering",
    "Study": "study",
    "Use": "data",
    "Word": "data",
    "analyze": "analysis",
    "cluster": "clustering",
    "fit": "blocks",
    "load": "formats",
}
__all__ = list(_HOMES)

if TYPE_CHECKING:
    from wuglab.analysis import analyze as analyze
    from wuglab.blocks import fit as fit
    from wuglab.clustering import Senses as Senses
    from wuglab.clustering import cluster as cluster
    from wuglab.data import Dataset as Dataset
    from wuglab.data import Scale as Scale
    from wuglab.data import Use as Use
    from wuglab.data import Word as Word
    from wuglab.errors import InputError as InputError
    from wuglab.formats import load as load
    from wuglab.study import Study as Study


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'wuglab' has no attribute {name!r}")
    return getattr(import_module(f"wuglab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
