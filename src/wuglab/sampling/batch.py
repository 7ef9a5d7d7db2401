"""Drawing random pairs among those that a study still accepts."""

from collections.abc import Callable, Sequence
from itertools import chain, repeat

import numpy as np

from wuglab.arrays import Ints, adjacency
from wuglab.sampling.base import Evidence

_BLIND_TRIES = 4


class Batch:
    """The pairs of one request. None is pending, and `step` and `leap` add none twice.

    A batch that is not `careful` assumes that no pair is closed, which spares a look-up per pair.
    """

    def __init__(self, study: Evidence, rng: np.random.Generator, careful: bool = True):
        self.pairs: list[tuple[int, int]] = []
        self.everyone = range(study.size)
        self._study, self._rng = study, rng
        self._uniform = chain.from_iterable(rng.random(32).tolist() for _ in repeat(None))
        allowed = study.allowed
        self._lists = None if allowed is None else adjacency(study.size, allowed[:, 0], allowed[:, 1])
        self.careful = careful or allowed is not None
        self._accepted: dict[int, list[int]] = {}
        self._taken: set[tuple[int, int]] = set()
        for one, other in study.pending.tolist():
            self.block(one, other)

    def chance(self, probability: float) -> bool:
        return probability > 0 and next(self._uniform) < probability

    def pick(self, uses: Sequence[int]) -> int:
        return uses[int(next(self._uniform) * len(uses))]

    def block(self, one: int, other: int) -> None:
        self._taken.add((one, other))
        self._taken.add((other, one))

    def partners(self, use: int, among: Sequence[int]) -> list[int]:
        """Those of `among` that `use` may still be paired with."""
        if self.careful:
            if use not in self._accepted:
                self._accepted[use] = self._accepted_partners(use).tolist()
            wanted = among if isinstance(among, range) else set(among)
            among = [other for other in self._accepted[use] if other in wanted]
        return [other for other in among if other != use and (use, other) not in self._taken]

    def step(self, use: int, among: Sequence[int], back: bool = False) -> int | None:
        """Pair `use` with a uniform partner from `among`, if there is one, and return that partner.

        With `back`, the partner may be the use that a walk has just come from, so that this pair is
        judged twice. On a list of allowed pairs it never is: there may be no second judgment to be had.
        """
        for _ in range(_BLIND_TRIES if among and not self.careful else 0):
            other = self.pick(among)
            if other != use and ((use, other) not in self._taken or (back and self._came(other, use))):
                return self._add(use, other)
        partners = self.partners(use, among)
        if back and not (partners or self.careful):
            partners = [other for other in among if self._came(other, use)]
        return self._add(use, self.pick(partners)) if partners else None

    def leap(self, starts: Sequence[int], among: Sequence[int]) -> int | None:
        """`step` from a uniform one of those `starts` that have a partner."""
        if not (starts and among):
            return None
        if (other := self.step(self.pick(starts), among)) is not None:
            return other
        for start in self._rng.permutation(starts).tolist():
            if (other := self.step(start, among)) is not None:
                return other
        return None

    def fill(self, count: int, add_pair: Callable[[], int | None]) -> Ints:
        """Call `add_pair` until there are `count` pairs or it finds none, and return the pairs."""
        while len(self.pairs) < count and add_pair() is not None:
            pass
        return np.array(self.pairs, np.int64).reshape(-1, 2)

    def _add(self, use: int, other: int) -> int:
        self.pairs.append((use, other))
        self.block(use, other)
        return other

    def _came(self, origin: int, use: int) -> bool:
        return self.pairs[-1:] == [(origin, use)] and self.pairs[-2:-1] != [(use, origin)]

    def _accepted_partners(self, use: int) -> Ints:
        if self._lists is not None:
            starts, neighbours, _ = self._lists
            return neighbours[starts[use] : starts[use + 1]]
        size = self._study.size
        return np.flatnonzero(self._study.may_ask(np.full(size, use), np.arange(size)))
