"""Knowing people and judgments again after they have left a study and come back, or reached another one."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping

from wuglab.data import Word
from wuglab.formats.anonymity import ORIGIN
from wuglab.formats.text import digest
from wuglab.study.live.file import StudyFile

NUMBERED = re.compile(r"annotator\d+")
"""A name that any anonymised file may give to anyone."""
PSEUDONYM = re.compile(r"annotator\d+-[0-9a-f]{8}")
UNNAMED = "[name]"
"""Stands for someone who has not judged yet, and so has no number."""
_UNMISTAKABLE = 50
"""Judgments that two groups of people would never make alike, row for row."""


def pseudonyms(store: StudyFile) -> dict[str, str]:
    """Real name -> the name in anonymous exports, which never changes and is like no other study's."""
    rows = store.rows(
        """SELECT name, start FROM people
        LEFT JOIN (SELECT person, min(id) AS start FROM judgments GROUP BY person) ON person = id
        WHERE NOT organiser ORDER BY start IS NULL, start, id"""
    )
    return {
        name: name
        if PSEUDONYM.fullmatch(name)
        else f"annotator{number}-{store.identity}"
        if start
        else UNNAMED
        for number, (name, start) in enumerate(rows, 1)
    }


def fingerprint(data: Mapping[str, Word]) -> str | None:
    """The same wherever these judgments are imported, so that sites with a common pilot do not double it.

    It leaves out the names, since it is exported.
    """
    tables = [(word.name, word.ids, word.judgments) for word in data.values()]
    if sum(len(rows) for *_, rows in tables) < _UNMISTAKABLE:
        return None
    columns = ("first", "second", "annotator", "value", "round")
    content = [(name, ids, [getattr(rows, part).tolist() for part in columns]) for name, ids, rows in tables]
    return digest(repr(content))[:8]


class Arrivals:
    """Who the annotators of an import are in the study. `site` tells them from others of the same name."""

    def __init__(self, store: StudyFile, data: Mapping[str, Word], site: str | None):
        self._store, self._site = store, site
        self.own = {
            alias: name for name, alias in pseudonyms(store).items() if alias.endswith(store.identity)
        }
        self._sources: dict[str, set[str]] = defaultdict(set)
        for word in data.values():
            given = word.judgments
            for person, origin in zip(given.annotator.tolist(), given.extra.get(ORIGIN, ())):
                if origin:
                    self._sources[given.annotators[person]].add(origin.partition("-")[0])
        self._people: dict[str, int] = {}

    def person(self, name: str) -> int:
        if name not in self._people:
            self._people[name] = self._store.people.enrol(self._local(name))
        return self._people[name]

    def is_doubtful(self, name: str) -> bool:
        """Whether nothing but a number says that this is the study's person of that name."""
        return bool(NUMBERED.fullmatch(name)) and not (self._site or self._sources[name])

    def _local(self, name: str) -> str:
        if name in self.own:
            return self.own[name]
        if self._site and not PSEUDONYM.fullmatch(name):
            return f"{name} ({self._site})"
        if NUMBERED.fullmatch(name) and (sources := self._sources[name]):
            stored = self._store.rows(
                f"""SELECT DISTINCT substr(coalesce(json_extract(extra, '$.{ORIGIN}'), ?), 1, 8)
                FROM judgments JOIN people ON people.id = person WHERE name = ?""",
                *(self._store.identity, unicodedata.normalize("NFC", name)),
            )
            if stored and not sources & {row[0] for row in stored}:
                return f"{name}-{min(sources)}"
        return name
