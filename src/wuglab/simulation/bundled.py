"""Worlds as JSON, and the fitted worlds that come with the package."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path

import numpy as np

from wuglab.data import Scale
from wuglab.errors import InputError, unknown
from wuglab.simulation.worlds import World

BUNDLE = Path(__file__).with_name("dwug-2021.json")
VERSION = 1
PARTS = 10_000


def worlds_to_json(worlds: Iterable[World], credit: str = "") -> str:
    """One line per world. `cells` lists the upper triangle by rows, in parts of 10,000."""
    lines = [
        json.dumps(
            {
                "name": world.name,
                "scale": list(asdict(world.scale).values()),
                "groupings": world.groupings,
                "sizes": world.sizes.tolist(),
                "cells": np.rint(world.cells[np.triu_indices(len(world.sizes))] * PARTS).astype(int).tolist(),
            },
            ensure_ascii=False,
            separators=(",", ":"),
        )
        for world in worlds
    ]
    return (
        f'{{"version":{VERSION},\n"credit":{json.dumps(credit)},\n"worlds":[\n' + ",\n".join(lines) + "\n]}\n"
    )


def read_worlds(path: str | Path) -> list[World]:
    """The worlds in a file that `worlds_to_json` wrote."""
    try:
        stored = json.loads(Path(path).read_bytes())
        if stored["version"] > VERSION:
            raise ValueError(f"its version {stored['version']} needs a newer wuglab")
        return [_world(**entry) for entry in stored["worlds"]]
    except (KeyError, TypeError, ValueError) as error:
        raise InputError(f"cannot read worlds from it: {error}", path) from None


def bundled_worlds(words: Iterable[str] | None = None) -> list[World]:
    """Worlds fitted to 88 German and English graphs of DWUG (Schlechtweg et al. 2021), or some of them."""
    worlds = {world.name: world for world in read_worlds(BUNDLE)}
    try:
        return [worlds[name] for name in (worlds if words is None else words)]
    except KeyError as missing:
        raise unknown("word", missing.args[0], worlds) from None


def _world(
    name: str, scale: list[int], groupings: list[str], sizes: list[list[int]], cells: list[list[int]]
) -> World:
    parts = np.array(cells, float)
    full = np.empty((len(sizes), len(sizes), parts.shape[-1]))
    upper = np.triu_indices(len(sizes))
    full[upper] = full[upper[::-1]] = parts / parts.sum(-1, keepdims=True)
    return World(name, np.array(sizes, np.int64), full, tuple(groupings), Scale(*scale))
