"""A grid: every combination of worlds, annotators and strategies."""

from collections import Counter
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from wuglab.clustering import CLUSTERERS, Clusterer
from wuglab.errors import require
from wuglab.sampling import SAMPLERS, Sampler
from wuglab.simulation.annotators import ANNOTATORS, Annotators
from wuglab.simulation.labels import label
from wuglab.simulation.machine import Machine
from wuglab.simulation.replay import ReplayWorld
from wuglab.simulation.run import Row, checkpoints_to, heading, ignores_clustering, simulate_study
from wuglab.simulation.worlds import World, coarse_worlds
from wuglab.stopping import STOPPING_RULES, StoppingRule

MAX_RUNS = 1_000_000
MAX_JUDGMENTS = 10_000_000
MAX_PER_PAIR = 100
REGISTRIES: dict[str, Any] = {
    "samplers": SAMPLERS,
    "clusterers": CLUSTERERS,
    "stopping": STOPPING_RULES,
    "annotators": ANNOTATORS,
}


@dataclass(frozen=True)
class Task:
    """The runs that share one annotation sequence: one for each of the `clusterers`."""

    world: World | ReplayWorld
    sampler: Sampler
    clusterers: tuple[Clusterer, ...]
    stopping: tuple[StoppingRule, ...]
    annotators: Annotators
    per_pair: int
    machine: Machine | None
    repeat: int
    checkpoints: tuple[int, ...]
    round_size: int
    seed: int

    def runs(self) -> list["Task"]:
        return [replace(self, clusterers=(clusterer,)) for clusterer in self.clusterers]

    def heading(self) -> Row:
        """The columns that name its first run."""
        return heading(
            self.world,
            self.sampler,
            self.clusterers[0],
            self.annotators,
            self.per_pair,
            self.machine,
            self.repeat,
        )

    def simulate(self) -> list[list[Row]]:
        """The rows of each run. Strategies are copied, so that one with a state starts afresh."""
        rows = simulate_study(
            self.world,
            deepcopy(self.sampler),
            deepcopy(self.clusterers),
            checkpoints=self.checkpoints,
            stopping=deepcopy(self.stopping),
            annotators=deepcopy(self.annotators),
            per_pair=self.per_pair,
            round_size=self.round_size,
            machine=self.machine,
            repeat=self.repeat,
            seed=self.seed,
        )
        length = len(self.checkpoints)
        return [rows[start : start + length] for start in range(0, len(rows), length)]


@dataclass(frozen=True)
class Grid:
    """What to compare: every combination of the lists is run.

    Parameters
    ----------
    worlds
        Words whose true senses are known. A replay has its real annotators and no simulated machine.
    samplers, clusterers, annotators
        Names or objects.
    stopping
        Rules that watch every run, and end none.
    judgments_per_pair
        How many people judge each pair.
    machines
        Simulated models whose scores a study starts with, or `None`.
    repeats
        Runs per combination.
    budget, checkpoints
        Judgments per run, and the numbers of judgments at which it is scored: by default the thesis's.
    round_size
        Judgments that are asked for before any is answered.
    seed
        The same seed gives the same results.

    Examples
    --------
    >>> Grid(samplers=["random", "mrw"], budget=60).points
    (10, 20, 30, 40, 50, 60)
    """

    worlds: Sequence[World | ReplayWorld] = field(default_factory=coarse_worlds)
    samplers: Sequence[str | Sampler] = ("random", "mrw", "adaptive")
    clusterers: Sequence[str | Clusterer] = ("correlation", "bayes")
    stopping: Sequence[str | StoppingRule] = ()
    annotators: Sequence[str | Annotators] = ("thesis",)
    judgments_per_pair: Sequence[int] = (1,)
    machines: Sequence[Machine | None] = (None,)
    repeats: int = 2
    budget: int | None = None
    checkpoints: Sequence[int] | None = None
    round_size: int = 10
    seed: int = 0

    def __post_init__(self) -> None:
        for name in ("worlds", *REGISTRIES, "judgments_per_pair", "machines"):
            require(isinstance(getattr(self, name), list | tuple | range), f"{name} must be a list")
        names: dict[str, Sequence[Any]] = {
            key: [label(registry, one) for one in self._resolved(key)] for key, registry in REGISTRIES.items()
        }
        names["worlds"] = [world.name + " (replay)" * isinstance(world, ReplayWorld) for world in self.worlds]
        names["machines"] = [machine.name if machine else "none" for machine in self.machines]
        names["judgments_per_pair"] = self.judgments_per_pair
        runs = self.repeats
        for key, listed in names.items():
            if key != "stopping":
                require(bool(listed), f"{key} must not be empty")
                runs *= len(listed)
            for name, count in Counter(listed).items():
                require(count == 1, f"{key} lists {name!r} twice; each needs a name of its own")
        require(self.repeats >= 1, "repeats must be at least 1")
        require(runs <= MAX_RUNS, f"the grid has {runs} runs, and the limit is {MAX_RUNS}")
        require(self.round_size >= 1, "round_size must be at least 1")
        require(
            all(1 <= count <= MAX_PER_PAIR for count in self.judgments_per_pair),
            f"judgments_per_pair must be from 1 to {MAX_PER_PAIR}",
        )
        points = self.points
        require(
            bool(points) and 1 <= points[0] <= points[-1] <= MAX_JUDGMENTS,
            f"checkpoints and budget must be from 1 to {MAX_JUDGMENTS}",
        )

    @property
    def points(self) -> tuple[int, ...]:
        """The checkpoints in force. With neither checkpoints nor a budget they end at 500."""
        if self.checkpoints is None:
            return checkpoints_to(500 if self.budget is None else self.budget)
        if self.budget is None:
            return tuple(sorted(set(self.checkpoints)))
        return (*sorted({point for point in self.checkpoints if point < self.budget}), self.budget)

    def tasks(self) -> Iterator[Task]:
        samplers, clusterers, rules, models = map(self._resolved, REGISTRIES)
        fixed = self.points, self.round_size, self.seed
        for world in self.worlds:
            conditions = (
                [(models[0], None)] if isinstance(world, ReplayWorld) else product(models, self.machines)
            )
            for (model, machine), per_pair, repeat, sampler in product(
                conditions, self.judgments_per_pair, range(self.repeats), samplers
            ):
                task = Task(world, sampler, clusterers, rules, model, per_pair, machine, repeat, *fixed)
                yield from [task] if ignores_clustering(sampler) else task.runs()

    def _resolved(self, key: str) -> tuple[Any, ...]:
        return tuple(map(REGISTRIES[key].resolve, getattr(self, key)))
