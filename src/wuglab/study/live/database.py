"""A study file as an SQLite database: versions, transactions and storage errors."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, Self

from wuglab.errors import InputError, require
from wuglab.study.live.schema import APPLICATION_ID, MIGRATIONS

_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full or failing",
    sqlite3.SQLITE_BUSY: "another program keeps the file locked",
    sqlite3.SQLITE_READONLY: "the file or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "the file or its folder cannot be opened for writing",
    sqlite3.SQLITE_CORRUPT: "the file is damaged",
}


class StorageError(OSError):
    """The study file could not be read or written. The step that failed left no trace in it."""


@contextmanager
def new_file(path: Path) -> Iterator[None]:
    """Claim a path for a file that only its owner can read, and give it up if filling the file fails."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        path.touch(0o600, exist_ok=False)
    except FileExistsError:
        raise InputError("already exists; choose another name", path) from None
    try:
        yield
    except BaseException:
        for suffix in ("", "-wal", "-shm", "-journal"):
            Path(f"{path}{suffix}").unlink(missing_ok=True)
        raise


class Database:
    """One connection, which threads take turns to use. A finished `writing` block is on the disk."""

    def __init__(self, path: str | PathLike[str], *, _new: bool = False):
        self.path = Path(path)
        require(
            sqlite3.sqlite_version_info >= (3, 35),
            f"a study needs SQLite 3.35 or newer, but this Python has {sqlite3.sqlite_version}",
        )
        if not self.path.is_file():
            raise InputError("there is no such study file; `wuglab study init` makes one", path)
        self._turn = threading.RLock()
        with self._errors():
            self._connection = sqlite3.connect(
                self.path.resolve(), timeout=20, isolation_level=None, check_same_thread=False
            )
        self._connection.row_factory = sqlite3.Row
        try:
            self._prepare(_new)
        except BaseException:
            self.close()
            raise

    def _prepare(self, new: bool) -> None:
        if not new and self.value("PRAGMA application_id") != APPLICATION_ID:
            raise InputError("is not a wuglab study file", self.path)
        version = self.value("PRAGMA user_version")
        if version > len(MIGRATIONS):
            raise InputError(
                f"comes from a newer wuglab (file version {version}; this one reads up to "
                f"{len(MIGRATIONS)}). Upgrade wuglab; the file was not changed",
                self.path,
            )
        for pragma in ("journal_mode = WAL", "synchronous = FULL", "fullfsync = ON", "foreign_keys = ON"):
            self.rows(f"PRAGMA {pragma}")
        if version < len(MIGRATIONS):
            with self.writing():
                # Read again: another process may have migrated while this one waited for the lock.
                for migration in MIGRATIONS[self.value("PRAGMA user_version") :]:
                    for statement in migration:
                        self.rows(statement)
                self.rows(f"PRAGMA application_id = {APPLICATION_ID}")
                self.rows(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def rows(self, sql: str, *values: object) -> list[sqlite3.Row]:
        with self._turn, self._errors():
            return self._connection.execute(sql, values).fetchall()

    def row(self, sql: str, *values: object) -> sqlite3.Row | None:
        return next(iter(self.rows(sql, *values)), None)

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        row = self.row(sql, *values)
        return None if row is None else row[0]

    def for_each(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self._turn, self._errors():
            self._connection.executemany(sql, rows)

    def writing(self) -> AbstractContextManager[None]:
        """A block whose changes are all kept or all dropped. An inner block joins the outer one."""
        return self._transaction("BEGIN IMMEDIATE")

    def reading(self) -> AbstractContextManager[None]:
        """A block that sees the file as it was at one moment."""
        return self._transaction("BEGIN")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        with self._turn, self._errors():
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute(begin)
            with self._connection:
                yield

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_NOTADB:
                raise InputError("is not a wuglab study file", self.path) from None
            if code not in _CAUSES:
                raise
            raise StorageError(f"{self.path}: {_CAUSES[code]}; this step changed nothing") from error

    def backup(self, path: str | PathLike[str]) -> None:
        """Write a consistent copy to a new file. Annotation may go on meanwhile."""
        with new_file(Path(path)), closing(sqlite3.connect(path)) as copy, self._turn, self._errors():
            self._connection.backup(copy)

    def close(self) -> None:
        with self._turn:
            self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
