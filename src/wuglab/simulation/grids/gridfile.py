"""Grids from TOML files and command options. All is checked before any world is fitted."""

import logging
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any, get_type_hints

from wuglab.clustering import CLUSTERERS, DEFAULT_CLUSTERER
from wuglab.data import Dataset
from wuglab.errors import InputError, require, unknown
from wuglab.formats import load
from wuglab.parallel import map_threads
from wuglab.simulation.annotators import ANNOTATORS
from wuglab.simulation.bundled import bundled_worlds
from wuglab.simulation.calibration import fit_annotators
from wuglab.simulation.fitted import judged_words, partitioned, world_from_partition
from wuglab.simulation.grids.entries import checked, name_and_settings, strategy
from wuglab.simulation.grids.grid import REGISTRIES, Grid
from wuglab.simulation.machine import Machine
from wuglab.simulation.replay import ReplayWorld
from wuglab.simulation.worlds import World, coarse_worlds

Entries = Sequence[str | dict]
KEYS: dict[str, Any] = {
    "worlds": Entries,
    "data": str,
    "words": Sequence[str],
    "scale": str,
    **dict.fromkeys(REGISTRIES, Entries),
    "judgments_per_pair": Sequence[int],
    "machines": Entries,
    "repeats": int,
    "budget": int,
    "checkpoints": Sequence[int],
    "round_size": int,
    "seed": int,
}
WORLD_KEYS: dict[str, dict[str, Any]] = {
    "coarse": {"senses": Sequence[int], "shapes": Sequence[float], "p": float, "uses": int},
    "bundled": {},
    "fitted": {"method": str},
    "replay": {"references": Sequence[str]},
}
SOURCE_KEYS = ("worlds", "data", "words", "scale", "annotators")
FITTED = "fitted"


def read_grid(path: str | Path | None = None, *, jobs: int | None = None, **options: Any) -> Grid:
    """The grid in a TOML file. Python files and modules that it names are run.

    Parameters
    ----------
    path
        The file. Paths in it are relative to it.
    jobs
        The number of threads that fit worlds to data; by default one per core.
    **options
        Keys of such a file, which replace its values.

    Examples
    --------
    >>> read_grid("examples/grid.toml", repeats=1).repeats
    1
    """
    settings = {}
    if path is not None:
        try:
            settings = _parsed(tomllib.loads(Path(path).read_text("utf-8-sig")), Path(path).parent)
            require(bool(settings), f"the grid file is empty; its keys are {', '.join(KEYS)}")
        except UnicodeDecodeError:
            raise InputError("a grid file must be saved as UTF-8", path) from None
        except (tomllib.TOMLDecodeError, InputError) as error:
            raise InputError(str(error), path) from None
    if "data" in options and not {"fitted", "replay"} & dict(settings.get("worlds", ())).keys():
        settings.pop("worlds", None)
    return _built(settings | _parsed(options, Path()), jobs)


def _parsed(values: Mapping[str, Any], folder: Path) -> dict[str, Any]:
    """Strategies and machines as objects, and worlds as (kind, settings)."""
    settings = checked(values, KEYS, "key")
    readers: dict[str, Any] = {
        key: partial(strategy, registry, folder=folder) for key, registry in REGISTRIES.items()
    }
    readers |= {
        "worlds": _world_entry,
        "machines": _machine,
        "annotators": partial(_annotators, folder=folder),
    }
    for key in readers:
        if key in settings:
            require(key == "stopping" or bool(settings[key]), f"{key} must not be empty")
            settings[key] = [readers[key](entry) for entry in settings[key]]
    if "data" in settings:
        settings["data"] = folder / settings["data"]
    _outline(settings)
    return settings


def _outline(settings: Mapping[str, Any]) -> Grid:
    """The grid without the parts that need data."""
    return Grid(**{key: settings[key] for key in settings if key not in SOURCE_KEYS})


def _world_entry(entry: str | Mapping[str, Any]) -> tuple[str, dict[str, Any]]:
    kind, settings = name_and_settings(entry, "kind of world")
    if kind not in WORLD_KEYS:
        raise unknown("kind of world", kind, WORLD_KEYS)
    settings = checked(settings, WORLD_KEYS[kind], f"setting of {kind} worlds")
    for method in [*settings.get("references", ()), settings.get("method", DEFAULT_CLUSTERER)]:
        CLUSTERERS.resolve(method)
    require(all(value != [] for value in settings.values()), f"{kind} worlds have an empty list")
    if kind == "coarse":
        coarse_worlds(**settings)
    return kind, settings


def _machine(entry: str | Mapping[str, Any]) -> Machine | None:
    if not isinstance(entry, str):
        return Machine(**checked(entry, get_type_hints(Machine), "setting of a machine"))
    if entry != "none":
        raise unknown("machine", entry, ["none", "a table such as {correlation = 0.6}"])
    return None


def _annotators(entry: str | Mapping[str, Any], folder: Path) -> Any:
    name, _ = name_and_settings(entry, ANNOTATORS.kind)
    if ":" not in name and name not in (*ANNOTATORS.names, FITTED):
        raise unknown(ANNOTATORS.kind, name, [*ANNOTATORS.names, FITTED])
    require(
        name != FITTED or entry == FITTED, f'"{FITTED}" annotators have no settings; write the name alone'
    )
    return FITTED if name == FITTED else strategy(ANNOTATORS, entry, folder)


def _built(settings: Mapping[str, Any], jobs: int | None) -> Grid:
    grid = _outline(settings)
    kinds = settings.get("worlds", [("fitted" if "data" in settings else "coarse", {})])
    models = settings.get("annotators", grid.annotators)
    needs_data = bool({"fitted", "replay"} & dict(kinds).keys()) or FITTED in models
    require(not needs_data or "data" in settings, "fitted worlds, fitted annotators and replays need `data`")
    require(needs_data or "data" not in settings, 'nothing reads `data`; add "fitted" or "replay" to worlds')
    require(needs_data or "scale" not in settings, "`scale` goes with `data`")
    require(
        needs_data or "bundled" in dict(kinds) or "words" not in settings,
        "`words` goes with `data` or with bundled worlds",
    )
    dataset = (
        load(settings["data"], settings.get("words"), settings.get("scale")) if needs_data else Dataset([])
    )
    for note in dataset.notes:
        logging.getLogger("wuglab").warning(note)
    senses = cache(lambda method: partitioned(dataset, method, grid.seed, jobs))

    worlds: list[World | ReplayWorld] = []
    for kind, choices in kinds:
        if kind == "coarse":
            worlds += coarse_worlds(**choices)
        elif kind == "bundled":
            worlds += bundled_worlds(settings.get("words"))
        elif kind == "fitted":
            worlds += [
                world_from_partition(*item) for item in senses(choices.get("method", DEFAULT_CLUSTERER))
            ]
        else:
            worlds += map_threads(
                partial(ReplayWorld.of, **choices, seed=grid.seed), judged_words(dataset), jobs
            )
    models = [
        fit_annotators(senses(DEFAULT_CLUSTERER), grid.seed) if one == FITTED else one for one in models
    ]
    return replace(grid, worlds=worlds, annotators=models)
