"""Writing results without harming other files."""

import hashlib
import json
import os
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from wuglab.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

MANIFEST = ".wuglab.json"
MANIFEST_VERSION = 1


def file_name(word: str) -> str:
    """A word's name as one harmless part of a path. `urllib.parse.unquote` reverses it."""
    name = "".join(quote(char, safe="") if char in '/\\:*?"<>|%' or char < " " else char for char in word)
    return "%2E" + name[1:] if name.startswith(".") else name


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Output:
    """The files of one command, collected in memory and then written together by `commit`.

    A manifest in the folder records what wuglab wrote. Only those files, unedited, are ever replaced, or
    removed when the same command no longer produces them.
    """

    def __init__(self, folder: str | os.PathLike[str], command: str):
        self.folder, self.command = Path(folder), command
        self._files: dict[str, bytes] = {}
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError("is a file, not a folder for results", self.folder)

    def add(self, path: str, content: str | bytes) -> None:
        """`path` is relative, with `/` between its parts; pass users' words through `file_name`."""
        if not (self.folder / path).resolve().is_relative_to(self.folder.resolve()):
            raise InputError(f"{path!r} would lie outside the folder", self.folder)
        self._files[path] = content.encode() if isinstance(content, str) else content

    def table(self, path: str, table: "pd.DataFrame") -> None:
        """A table for people and their spreadsheets, as TSV."""
        self.add(path, table.to_csv(sep="\t", index=False, lineterminator="\n"))

    def commit(self) -> None:
        written = self._read_manifest()
        for path, content in self._files.items():
            target = self.folder / path
            if target.exists() and not self._is_ours(path, written) and target.read_bytes() != content:
                raise InputError(
                    "wuglab did not write this file as it is now; move it or choose another --out", target
                )
        for path, entry in list(written.items()):
            if entry["command"] == self.command and path not in self._files:
                if self._is_ours(path, written):
                    (self.folder / path).unlink()
                del written[path]
        for path, content in self._files.items():
            written[path] = {"command": self.command, "sha256": _digest(content)}
            self._write(path, content)
        manifest = {"version": MANIFEST_VERSION, "files": written}
        self._write(MANIFEST, json.dumps(manifest, indent=1, sort_keys=True).encode())

    def _read_manifest(self) -> dict[str, dict[str, str]]:
        manifest = self.folder / MANIFEST
        return json.loads(manifest.read_bytes())["files"] if manifest.exists() else {}

    def _is_ours(self, path: str, written: dict[str, dict[str, str]]) -> bool:
        target = self.folder / path
        return (
            path in written and target.is_file() and _digest(target.read_bytes()) == written[path]["sha256"]
        )

    def _write(self, path: str, content: bytes) -> None:
        target = self.folder / path
        target.parent.mkdir(parents=True, exist_ok=True)
        partial = target.with_name(f".wuglab-{os.getpid()}.partial")
        partial.write_bytes(content)
        partial.replace(target)
