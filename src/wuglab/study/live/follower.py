"""One word of a study file, followed in memory so that inference continues from where it was."""

import json
import math
import sqlite3
from collections import defaultdict
from collections.abc import Iterable

from wuglab.study.live.records import as_json, judgments_after, read_word, use_numbers
from wuglab.study.live.schema import pair_ends, pair_number
from wuglab.study.live.store import Store
from wuglab.study.loop import Pair
from wuglab.study.steering import Steering, ask_distinct


class Follower:
    """The `Study` of one edition of a word. Pairs are numbers here, as in the file."""

    def __init__(self, store: Store, word: int, steering: Steering):
        self._store, self._word = store, word
        with store.reading():
            self.edition, limited, memory = store.rows(
                "SELECT edition, limited, memory FROM words WHERE id = ?", word
            )[0]
            self._numbers = use_numbers(store, word)
            allowed = [row[0] for row in store.rows("SELECT pair FROM allowed WHERE word = ?", word)]
            judgments = judgments_after(store, word)
            evidence = read_word(store, word, store.scale)
        self._identifiers = {number: identifier for identifier, number in self._numbers.items()}
        self._index = {number: evidence.index[name] for number, name in self._identifiers.items()}
        self.study = steering.study(evidence, self._named(allowed) if limited else None)
        self.study.memory = json.loads(memory)
        self.judged_by: dict[int, set[int]] = defaultdict(set)
        self._last = 0
        self._note(judgments)

    def catch_up(self) -> None:
        """Take in the judgments that were appended since."""
        rows = judgments_after(self._store, self._word, self._last)
        self.study.tell_indexes(
            [self._index[row["first"]] for row in rows],
            [self._index[row["second"]] for row in rows],
            [math.nan if row["value"] is None else row["value"] for row in rows],
            [row["name"] for row in rows],
        )
        self._note(rows)

    def expect(self, pending: Iterable[int], people: Iterable[int]) -> None:
        """Count on answers to `pending`, and rule out those and the pairs that all `people` have had."""
        waiting = self._named(pending)
        spent = set.intersection(*(self.judged_by[person] for person in people))
        self.study.release()
        self.study.reopen()
        self.study.hold(waiting)
        self.study.close(waiting + self._named(spent))

    def ask(self, count: int) -> list[int]:
        pairs = ask_distinct(self.study, count)
        return [pair_number(self._numbers[one], self._numbers[other]) for one, other in pairs]

    def save(self, rule_met: bool) -> bool:
        """Store the verdict and the sampler's notes. False if a correction or import has overtaken them."""
        return bool(
            self._store.rows(
                "UPDATE words SET rule_met = ?, memory = ? WHERE id = ? AND edition = ? RETURNING 1",
                *(rule_met, as_json(self.study.memory), self._word, self.edition),
            )
        )

    def _note(self, judgments: list[sqlite3.Row]) -> None:
        for row in judgments:
            self.judged_by[row["person"]].add(row["pair"])
            self._last = row["id"]

    def _named(self, pairs: Iterable[int]) -> list[Pair]:
        return [(self._identifiers[one], self._identifiers[other]) for one, other in map(pair_ends, pairs)]
