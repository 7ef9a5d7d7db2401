"""Finished runs, kept on disk under a fingerprint of all that decides their result."""

import copy
import hashlib
import inspect
import json
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import cloudpickle
import joblib

import wuglab
from wuglab.errors import InputError
from wuglab.simulation.grid import Task
from wuglab.simulation.replay import ReplayWorld
from wuglab.simulation.run import Row

FILE = ".wuglab-runs.sqlite"
VERSION = 1


class SavedRuns:
    """A run is found again only while its world, settings, strategies and wuglab's own code are unchanged."""

    def __init__(self, database: sqlite3.Connection):
        self._database = database
        sources = sorted(Path(wuglab.__file__).parent.rglob("*.py"))
        self._code = _digest(*(source.read_bytes() for source in sources))
        self._known: dict[int, tuple[Any, str]] = {}

    def get(self, run: Task) -> list[Row] | None:
        found = self._database.execute("SELECT rows FROM runs WHERE key = ?", [self._key(run)]).fetchone()
        return json.loads(found[0]) if found else None

    def put(self, run: Task, rows: list[Row]) -> None:
        self._database.execute("REPLACE INTO runs VALUES (?, ?)", [self._key(run), json.dumps(rows)])

    def _key(self, run: Task) -> str:
        parts = (run.world, run.sampler, *run.clusterers, *run.stopping, run.annotators)
        for part in parts:
            if id(part) not in self._known:  # holding the part keeps its id from being reused
                self._known[id(part)] = (
                    part,
                    _world_print(part) if part is run.world else _strategy_print(part),
                )
        settings = (run.per_pair, run.machine, run.repeat, run.checkpoints, run.round_size, run.seed)
        return _digest(repr((self._code, settings, [self._known[id(part)][1] for part in parts])).encode())


@contextmanager
def saved_runs(folder: Path) -> Iterator[SavedRuns]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(folder / FILE, isolation_level=None)) as database:
            if database.execute("PRAGMA user_version").fetchone()[0] > VERSION:
                raise InputError(
                    "a newer wuglab saved these runs; upgrade or choose another folder", folder / FILE
                )
            database.execute(f"PRAGMA user_version = {VERSION}")
            database.execute("CREATE TABLE IF NOT EXISTS runs (key TEXT PRIMARY KEY, rows TEXT NOT NULL)")
            yield SavedRuns(database)
    except sqlite3.Error as error:
        raise InputError(f"cannot keep finished runs here: {error}", folder / FILE) from None


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"\0".join(parts)).hexdigest()


def _world_print(world: Any) -> str:
    # `replace` leaves cached properties behind.
    return str(
        joblib.hash(replace(world, word=replace(world.word)) if isinstance(world, ReplayWorld) else world)
    )


def _strategy_print(strategy: Any) -> str:
    """Its settings and code. The pickle, which is never loaded, holds the code of a script's own classes."""
    copy.copy(strategy)  # the first copy leaves a note on the class, which would change later pickles
    pickled = cloudpickle.dumps(strategy)
    # cloudpickle tags each such class with a random number of 32 digits.
    tag = rb"(?<=\x94)\x8c [0-9a-f]{12}4[0-9a-f]{3}[89ab][0-9a-f]{15}\x94N"
    parts = [re.sub(tag, b"", pickled) if b"_make_skeleton_class" in pickled else pickled]
    for ancestor in type(strategy).__mro__:
        if ancestor.__module__ != "__main__":
            with suppress(OSError, TypeError):
                parts.append(Path(inspect.getfile(ancestor)).read_bytes())
    return _digest(*parts)
