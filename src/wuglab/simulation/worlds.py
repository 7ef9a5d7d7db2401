"""Words whose true senses are known: weighted stochastic block models (Kotchourko 2021, section 5.1)."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wuglab.arrays import Floats, Ints, pair_keys
from wuglab.data import DUREL, Scale, Use, Word
from wuglab.errors import require
from wuglab.seeds import derive_seed, stream
from wuglab.simulation.noise import pick, uniforms

COARSE_SENSES = (1, 3, 7, 10, 20)
COARSE_SHAPES = (0.1, 0.3, 0.5, 0.7, 0.9)
MAX_USES = 100_000
MAX_SENSES = 1_000


@dataclass(frozen=True, eq=False, repr=False)
class World:
    """`sizes[s, g]` uses have sense `s` and lie in `groupings[g]`.

    A pair of uses of the senses `s` and `t` has one fixed true weight, drawn from the distribution
    `cells[s, t]` over the points of the scale.
    """

    name: str
    sizes: Ints
    cells: Floats
    groupings: tuple[str, ...] = ("",)
    scale: Scale = DUREL

    def __post_init__(self) -> None:
        senses = len(self.sizes)
        require(
            self.sizes.shape == (senses, len(self.groupings)) and bool((self.sizes >= 0).all()),
            f"{self.name}: sizes must count the uses of each sense and grouping",
        )
        require(2 <= self.sizes.sum() <= MAX_USES, f"{self.name}: a world has 2 to {MAX_USES} uses")
        require(
            self.cells.shape == (senses, senses, self.scale.points)
            and bool((self.cells >= 0).all())
            and np.allclose(self.cells.sum(-1), 1)
            and np.allclose(self.cells, self.cells.transpose(1, 0, 2)),
            f"{self.name}: cells must hold one distribution over the scale for each pair of senses",
        )

    @classmethod
    def binomial(cls, sizes: Sequence[int], p: float = 0.99, name: str = "world") -> "World":
        """True weights are 1 + Binomial(3, p) inside a sense and 1 + Binomial(3, 1 - p) across senses."""
        require(0.5 < p <= 1, f"p must be above 0.5 and at most 1, not {p}")
        require(1 <= len(sizes) <= MAX_SENSES, f"a world has 1 to {MAX_SENSES} senses")
        require(min(sizes) >= 1, "every sense needs a use")
        inside = binomial_weights(p, DUREL)
        cells = np.where(np.eye(len(sizes), dtype=bool)[:, :, None], inside, inside[::-1])
        return cls(name, np.array(sizes, np.int64)[:, None], cells)

    @property
    def senses(self) -> int:
        return int(self.sizes.any(1).sum())

    def draw(self, seed: int) -> "TrueGraph":
        """One complete graph. Senses are shuffled over the identifiers, so that order betrays nothing."""
        slots = stream(seed, "senses").permutation(np.repeat(np.arange(self.sizes.size), self.sizes.ravel()))
        labels, periods = np.divmod(slots, len(self.groupings))
        digits = len(str(len(slots) - 1))
        uses = [Use(f"u{use:0{digits}}", self.groupings[period]) for use, period in enumerate(periods)]
        word = replace(Word.from_uses(uses, self.name, self.scale), noise_share=1.0)
        return TrueGraph(self, word, labels, derive_seed(seed, "weights"))

    def __repr__(self) -> str:
        return f"<World {self.name!r}: sense sizes {self.sizes.sum(1).tolist()}>"


@dataclass(frozen=True, eq=False, repr=False)
class TrueGraph:
    """The uses of a world as a `word` without judgments, and their true senses as `labels`."""

    world: World
    word: Word
    labels: Ints
    seed: int

    def weights(self, first: Ints, second: Ints) -> Ints:
        """The true weights of these pairs."""
        uniform = uniforms(self.seed, pair_keys(first, second, len(self.labels)))[:, 0]
        return self.world.scale.low + pick(self._cumulative[self.labels[first], self.labels[second]], uniform)

    @cached_property
    def _cumulative(self) -> Floats:
        return self.world.cells.cumsum(-1)


def binomial_weights(p: float, scale: Scale) -> Floats:
    """The binomial distribution over the points of a scale."""
    trials = scale.points - 1
    return np.array([math.comb(trials, k) * p**k * (1 - p) ** (trials - k) for k in range(scale.points)])


def lognormal_sizes(senses: int, shape: float, uses: int = 100) -> list[int]:
    """The thesis's sense sizes: uses are dealt out by the log-normal density until 5% or fewer are left."""
    require(1 <= senses <= min(uses, MAX_SENSES), f"senses must be from 1 to {min(uses, MAX_SENSES)}")
    require(0.01 <= shape <= 10, f"a shape must be from 0.01 to 10, not {shape}")
    ranks = np.arange(1, senses + 1)
    density = np.exp(-(np.log(ranks) ** 2) / (2 * shape**2)) / (ranks * shape * math.sqrt(2 * math.pi))
    dealt = np.zeros(senses)
    while (left := uses - dealt.sum()) > 0.05 * uses:
        dealt += density * left
    rest = np.maximum(dealt[1:].astype(int), 1).tolist()
    require(sum(rest) < uses, f"{uses} uses are too few for {senses} senses of shape {shape}")
    return [uses - sum(rest), *rest]


def coarse_worlds(
    senses: Iterable[int] = COARSE_SENSES,
    shapes: Sequence[float] = COARSE_SHAPES,
    p: float = 0.99,
    uses: int = 100,
) -> list[World]:
    """The thesis's 25 designs, or variations of them. A lower `p` blurs the senses."""
    changed = ("" if p == 0.99 else f"-p{p:g}") + ("" if uses == 100 else f"-n{uses}")
    return [
        World.binomial(lognormal_sizes(count, shape, uses), p, f"coarse-{count}-{shape:g}{changed}")
        for count in senses
        for shape in shapes
    ]
