"""Finished runs, kept on disk under a fingerprint of all that decides their result."""

import json
import logging
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import wuglab
from wuglab.errors import InputError
from wuglab.simulation.grids.fingerprint import fingerprint
from wuglab.simulation.grids.grid import Task
from wuglab.simulation.replay import ReplayWorld
from wuglab.simulation.run import Row

FILE = ".wuglab-runs.sqlite"
VERSION = 1
UNSAVED = (
    "Runs with %s are not saved for resuming, since a change to it would go unnoticed. "
    "Define it at the top level of a .py file, with settings that can be pickled."
)


class SavedRuns:
    """A run is found again only while its world, settings, strategies and wuglab's own code are unchanged."""

    def __init__(self, database: sqlite3.Connection):
        self._database = database
        sources = sorted(Path(wuglab.__file__).parent.rglob("*.py"))
        self._code = fingerprint([source.read_bytes() for source in sources])
        self._known: dict[int, tuple[Any, str | None]] = {}

    def get(self, run: Task) -> list[Row] | None:
        found = self._database.execute("SELECT rows FROM runs WHERE key = ?", [self._key(run)]).fetchone()
        return json.loads(found[0]) if found else None

    def put(self, run: Task, rows: list[Row]) -> None:
        if key := self._key(run):
            self._database.execute("REPLACE INTO runs VALUES (?, ?)", [key, json.dumps(rows)])

    def _key(self, run: Task) -> str | None:
        parts = (run.world, run.sampler, *run.clusterers, *run.stopping, run.annotators)
        prints = [self._fingerprint(part) for part in parts]
        settings = (run.per_pair, run.machine, run.repeat, run.checkpoints, run.round_size, run.seed)
        return None if None in prints else fingerprint(repr((self._code, settings, prints)))

    def _fingerprint(self, part: Any) -> str | None:
        if id(part) not in self._known:  # holding the part keeps its id from being reused
            self._known[id(part)] = part, fingerprint(_content(part))
            if self._known[id(part)][1] is None:
                logging.getLogger("wuglab").warning(UNSAVED, type(part).__name__)
        return self._known[id(part)][1]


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


def _content(part: Any) -> Any:
    """A replay without the cached properties of its word, which come and go."""
    return replace(part, word=replace(part.word)) if isinstance(part, ReplayWorld) else part
