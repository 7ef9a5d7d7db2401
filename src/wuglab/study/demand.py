"""What is queued and out in a live study, and who could take it."""

import json
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from wuglab.study.store import Store, word_state

_NOBODY = 0


@dataclass
class Demand:
    """One word at one moment.

    `ready` counts, for each person at work, the queued pairs that they have not had. `pending` holds the
    pairs whose answers are on their way: a queued pair that everyone at work has had is not among them.
    """

    word: int
    edition: int
    judged: int
    is_open: bool
    reopened: bool
    assessed: bool
    exhausted_for: set[int]
    ready: dict[int, int] = field(default_factory=dict)
    pending: set[int] = field(default_factory=set)

    def short(self, low: float) -> list[int]:
        """The people who have fewer than `low` pairs ahead of them and could be given more."""
        return [
            person for person, ready in self.ready.items() if ready < low and person not in self.exhausted_for
        ]


def read_demand(store: Store) -> list[Demand]:
    with store.reading():
        settings = store.settings
        invited = store.rows("SELECT id, seen FROM people WHERE token_hash NOT NULL AND NOT organiser")
        words = store.rows(
            """SELECT id, words.edition, words.judged, closed, rule_met, at_least, exhausted_for,
                (words.edition, words.judged) IS (assessments.edition, assessments.judged) AS assessed
            FROM words LEFT JOIN assessments ON word = id WHERE problem = ''"""
        )
        queue = store.rows("SELECT DISTINCT word, pair FROM queue")
        out = store.rows("SELECT word, pair, person FROM assignments WHERE state = 'open'")
        judged = store.rows(
            "SELECT word, pair, person FROM current_judgments WHERE pair IN (SELECT pair FROM queue)"
        )

    # Someone who stays away must not keep the queue full of pairs that only they could take.
    recently = time.time() - 60 * max(settings.expiry_minutes, 1)
    people = {person for person, seen in invited if seen > recently}
    people = people or {person for person, _ in invited} or {_NOBODY}
    had = defaultdict(set)
    for _, pair, person in (*out, *judged):
        if person in people:
            had[pair].add(person)
    queued, pending = defaultdict(list), defaultdict(set)
    for word, pair in queue:
        queued[word].append(pair)
    for word, pair, _ in out:
        pending[word].add(pair)

    demands, limit = [], settings.limit
    for word in words:
        pairs = queued[word["id"]]
        blocked = Counter(person for pair in pairs for person in had.get(pair, ()))
        demands.append(
            Demand(
                word["id"],
                word["edition"],
                word["judged"],
                is_open=word_state(word, limit) == "open",
                reopened=word["judged"] < word["at_least"],
                assessed=bool(word["assessed"]),
                exhausted_for=set(json.loads(word["exhausted_for"])),
                ready={person: len(pairs) - blocked.get(person, 0) for person in people},
                pending=pending[word["id"]] | {pair for pair in pairs if had.get(pair) != people},
            )
        )
    return demands
