"""Who takes part in a live study, and their tokens."""

import hashlib
import secrets
import unicodedata
from typing import NamedTuple

from wuglab.errors import InputError, require
from wuglab.study.live.database import Database

MAX_NAME = 100


class Person(NamedTuple):
    id: int
    name: str
    organiser: bool


class Member(NamedTuple):
    """An annotator's record. `access` is invited, revoked, or imported for those known only from files."""

    id: int
    name: str
    access: str
    judgments: int
    seen: float


def _digest(token: str) -> str:
    # A token has 256 random bits, so a fast unsalted hash is enough.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class People:
    def __init__(self, database: Database):
        self._database = database

    def invite(self, name: str, organiser: bool = False, renew: bool = False) -> str:
        """A secret token for this person, which cannot be looked up later.

        With `renew`, it replaces their present token; their judgments stay theirs.
        """
        name = unicodedata.normalize("NFC", name.strip())
        require(0 < len(name) <= MAX_NAME, f"a name has 1 to {MAX_NAME} characters")
        require(
            not any(unicodedata.category(char) in ("Cc", "Cs", "Zl", "Zp") for char in name),
            "a name cannot hold tabs, line breaks or control characters",
        )
        token = secrets.token_hex(32)
        with self._database.writing():
            person = self.enrol(name, organiser)
            require(
                renew or not self._database.value("SELECT token_hash FROM people WHERE id = ?", person),
                f"{name} already has a link; renew it, or choose another name for another person",
            )
            self._database.rows(
                "UPDATE people SET token_hash = ?, revoked = 0 WHERE id = ?", _digest(token), person
            )
        return token

    def enrol(self, name: str, organiser: bool = False) -> int:
        """The number of the person with this name, who is added if new."""
        name = unicodedata.normalize("NFC", name)
        self._database.rows("INSERT OR IGNORE INTO people (name, organiser) VALUES (?, ?)", name, organiser)
        return self._database.value("SELECT id FROM people WHERE name = ? AND organiser = ?", name, organiser)

    def revoke(self, name: str, organiser: bool = False) -> None:
        """End this person's access. Their judgments stay, and their open pairs go back to the pool."""
        with self._database.writing():
            person = self._database.value(
                """UPDATE people SET token_hash = NULL, revoked = 1 WHERE name = ? AND organiser = ?
                RETURNING id""",
                unicodedata.normalize("NFC", name),
                organiser,
            )
            if person is None:
                raise InputError(f"the study has no {'organiser' if organiser else 'annotator'} {name!r}")
            self._database.rows(
                "UPDATE assignments SET expires = 0 WHERE state = 'open' AND person = ?", person
            )

    def identify(self, token: str) -> Person | None:
        row = self._database.row(
            "SELECT id, name, organiser FROM people WHERE token_hash = ?", _digest(token)
        )
        return None if row is None else Person(row["id"], row["name"], bool(row["organiser"]))

    def annotators(self) -> list[Member]:
        rows = self._database.rows(
            """SELECT id, name, iif(revoked, 'revoked', iif(token_hash IS NULL, 'imported', 'invited')),
                coalesce(judged, 0), seen
            FROM people LEFT JOIN (SELECT person, count(*) AS judged FROM current_judgments GROUP BY person)
                ON person = id
            WHERE NOT organiser ORDER BY name"""
        )
        return [Member(*row) for row in rows]
