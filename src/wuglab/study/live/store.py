"""A live study in one SQLite file."""

import json
import re
import secrets
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, replace
from functools import cached_property, lru_cache
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from wuglab.data import Dataset, Scale, Word
from wuglab.errors import InputError, require, unknown
from wuglab.study.live.database import Database, new_file
from wuglab.study.live.intake import Added, add_word, forget_plans
from wuglab.study.live.people import People
from wuglab.study.live.records import INVITED, WORDS, as_json, read_word
from wuglab.study.live.settings import Settings
from wuglab.study.loop import Pair
from wuglab.study.steering import WordProgress, progress_table

if TYPE_CHECKING:
    import pandas as pd

REOPENED_JUDGMENTS = 50
DEFAULT_ADDRESS = "http://127.0.0.1:8000"
_PRESENTATION = {"title", "guidelines", "overlap", "expiry_minutes", "total"}


class WordStatus(NamedTuple):
    """`state` is open, finished (by rule or budget), exhausted (no pair is left) or closed (by hand)."""

    id: int
    name: str
    state: str
    uses: int
    judgments: int
    out: int
    progress: WordProgress | None
    problem: str


def clean_address(url: str) -> str:
    """The address of a study as browsers write it, without a final slash."""
    parts = re.fullmatch(r"(?ai)(https?://(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?)((?:/[\w.~-]+)*)/?", url)
    if parts is None:
        raise InputError(f"{url!r} is not an address like https://example.org or https://example.org/study")
    origin = parts[1].lower()
    return origin.removesuffix(":443" if origin.startswith("https") else ":80") + parts[2]


@lru_cache(maxsize=8)
def _read_settings(text: str) -> Settings:
    return Settings(**json.loads(text))


class Store(Database):
    """A study file. `Store.create` makes one, and `Store(path)` opens it, also while it is being served."""

    @classmethod
    def create(
        cls,
        path: str | PathLike[str],
        data: Mapping[str, Word],
        allowed: Mapping[str, Iterable[Pair]] | None = None,
        **settings: Any,
    ) -> Self:
        """A new study of these words, with their judgments so far. `settings` are those of `Settings`."""
        chosen = Settings(**settings)
        chosen.strategies()
        require(len(data) > 0, "a study needs at least one word")
        with new_file(Path(path)), cls(path, _new=True) as store, store.writing():
            store._put("identity", secrets.token_hex(4))
            store._put("scale", asdict(next(iter(data.values())).scale))
            store._put("settings", asdict(chosen))
            store._put("address", DEFAULT_ADDRESS)
            store.add(data, allowed)
        return cls(path)

    def _put(self, name: str, value: object) -> None:
        self.rows("INSERT OR REPLACE INTO settings VALUES (?, ?)", name, as_json(value))

    def _get(self, name: str) -> str:
        text = self.value("SELECT value FROM settings WHERE name = ?", name)
        require(text is not None, f"{self.path} was never set up completely; delete it and start again")
        return text

    @cached_property
    def identity(self) -> str:
        """A random name that tells this study's cookies and exports from those of others."""
        return json.loads(self._get("identity"))

    @cached_property
    def scale(self) -> Scale:
        return Scale(**json.loads(self._get("scale")))

    @cached_property
    def people(self) -> People:
        return People(self)

    @property
    def settings(self) -> Settings:
        return _read_settings(self._get("settings"))

    @property
    def address(self) -> str:
        """Where the study was last served. Links begin with it."""
        return json.loads(self._get("address"))

    @address.setter
    def address(self, address: str) -> None:
        self._put("address", clean_address(address))

    def link(self, token: str, address: str | None = None) -> str:
        """A personal link. Browsers never send what follows `#`, so no log or referrer holds the token."""
        return f"{address or self.address}/#{token}"

    def configure(self, **changes: Any) -> None:
        """Change settings. A running server follows at once. A new aim replaces the old targets."""
        aims = changes.keys() & {"goal", "stopping", "target_ari", "change_width"}
        if any(changes[aim] != getattr(self.settings, aim) for aim in aims):
            changes = {"target_ari": None, "change_width": None} | changes
        with self.writing():
            settings = replace(self.settings, **changes)
            self._put("settings", asdict(settings))
            if changes.keys() - _PRESENTATION:
                settings.strategies()
                for (number,) in self.rows("SELECT id FROM words"):
                    settings.check(read_word(self, number, self.scale))
                    forget_plans(self, number)

    def add(self, data: Mapping[str, Word], allowed: Mapping[str, Iterable[Pair]] | None = None) -> Added:
        """Import the words, uses and judgments that the study lacks: all of them, or on an error none.

        With `allowed`, these words are limited to the pairs in it, and to those allowed earlier.
        """
        added: Counter[str] = Counter()
        with self.writing():
            for name, word in data.items():
                require(
                    word.scale == self.scale, f"{name} has the scale {word.scale}, but the study {self.scale}"
                )
                counts = add_word(
                    self, word, None if allowed is None else allowed.get(name, ()), self.identity
                )
                if counts["words"]:
                    self.settings.check(word)
                added.update(counts)
        return Added(**added)

    def _number(self, name: str) -> int:
        number = self.value("SELECT id FROM words WHERE name = ?", unicodedata.normalize("NFC", name))
        if number is None:
            raise unknown("word", name, (row["name"] for row in self.rows("SELECT name FROM words")))
        return number

    def word(self, name: str) -> Word:
        """One word with the judgments that count: the latest answer where there were corrections."""
        return read_word(self, self._number(name), self.scale)

    def dataset(self) -> Dataset:
        """All words, with the annotators' real names."""
        with self.reading():
            numbers = self.rows("SELECT id FROM words")
            words = [read_word(self, number, self.scale, self.identity) for (number,) in numbers]
        return Dataset(words, self.path.stem)

    def export(self, folder: str | PathLike[str], anonymize: bool = True) -> Dataset:
        """Write a release folder, and return what it holds."""
        from wuglab.formats import add_release
        from wuglab.formats.output import Output

        dataset, output = self.dataset(), Output(folder, "study export")
        add_release(output, dataset, anonymize=anonymize)
        output.commit()
        return dataset

    def close_word(self, name: str) -> None:
        """Hand out no more pairs of this word."""
        self.rows("UPDATE words SET closed = 1, at_least = 0 WHERE id = ?", self._number(name))

    def reopen_word(self, name: str, judgments: int = REOPENED_JUDGMENTS) -> None:
        """Collect at least this many more judgments; after them the stopping rule decides again."""
        require(judgments >= 1, "reopen a word for at least one judgment")
        self.rows(
            "UPDATE words SET closed = 0, at_least = judged + ? WHERE id = ?", judgments, self._number(name)
        )

    def senses(self, name: str) -> dict[str, int]:
        """Identifier -> sense, as last worked out. Empty before that."""
        with self.reading():
            number = self._number(name)
            labels = self.value("SELECT senses FROM assessments WHERE word = ?", number)
            identifiers = self.rows("SELECT identifier FROM uses WHERE word = ?", number)
        return dict(zip(sorted(row[0] for row in identifiers), json.loads(labels or "[]")))

    def overview(self) -> list[WordStatus]:
        """Every word as last worked out. This never waits for inference."""
        with self.reading():
            invited = {row[0] for row in self.rows(INVITED)}
            rows = self.rows(
                f"""SELECT word.*, progress, (SELECT count(*) FROM uses WHERE uses.word = word.id) AS uses
                FROM {WORDS} AS word LEFT JOIN assessments ON assessments.word = id ORDER BY name""",
                self.settings.limit,
            )
        words = []
        for row in rows:
            state = row["state"]
            if (
                state == "open"
                and not row["out"]
                and set() < invited <= set(json.loads(row["exhausted_for"]))
            ):
                state = "exhausted"
            progress = WordProgress(**json.loads(row["progress"])) if row["progress"] else None
            counts = row["uses"], row["judged"], row["out"]
            words.append(WordStatus(row["id"], row["name"], state, *counts, progress, row["problem"]))
        return words

    def collected(self) -> int:
        """The judgments that were made in the app, which is what `total` limits."""
        return self.value("SELECT count(*) FROM assignments WHERE state = 'done'")

    def status(self) -> "pd.DataFrame":
        """One row per word, brought up to date."""
        from wuglab.study.live.planner import Planner

        Planner(self).assess()
        return progress_table(
            {"word": word.name, "state": word.state, "uses": word.uses, "judgments": word.judgments}
            | {"pending": word.out}
            | (word.progress._asdict() if word.progress else dict.fromkeys(WordProgress._fields))
            for word in self.overview()
        )

    def __repr__(self) -> str:
        return f"<Store {str(self.path)!r}>"
