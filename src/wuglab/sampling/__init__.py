"""Which pairs to judge next."""

from wuglab.registry import Registry
from wuglab.sampling.base import Evidence, Sampler

SAMPLERS = Registry[Sampler](
    "sampler",
    "sample",
    {
        "adaptive": "wuglab.sampling.adaptive:Adaptive",
        "random": "wuglab.sampling.walks:RandomPairs",
        "walk": "wuglab.sampling.walks:RandomWalk",
        "pagerank": "wuglab.sampling.walks:PageRank",
        "mrw": "wuglab.sampling.walks:ModifiedWalk",
        "merw": "wuglab.sampling.walks:SearchSpaceWalk",
        "dwug": "wuglab.sampling.dwug:Dwug",
        "dwug-rs": "wuglab.sampling.dwug:DwugRandom",
    },
)

__all__ = ["SAMPLERS", "Evidence", "Sampler"]
