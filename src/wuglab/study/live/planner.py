"""Keeps a few pairs of every open word queued, and each word's senses and verdict up to date."""

import logging
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from wuglab.clustering import Clusterer
from wuglab.errors import InputError
from wuglab.seeds import derive_seed
from wuglab.study.live.database import StorageError
from wuglab.study.live.demand import Demand, read_demand
from wuglab.study.live.desk import expire_assignments
from wuglab.study.live.file import StudyFile
from wuglab.study.live.findings import update_findings
from wuglab.study.live.follower import Follower
from wuglab.study.live.overlap import RANDOM_SHARE
from wuglab.study.live.overview import Outlook
from wuglab.study.live.records import as_json
from wuglab.study.steering import Steering

SHALLOWEST, DEEPEST = 10, 40
"""Queued pairs per word. Each was chosen without the answers to those before it, so fewer is better."""
_BACKLOG = 10
_POLL_SECONDS = 0.02
_ASSESSING_SHARE = 0.15
_FINDINGS_SHARE, _FINDINGS_PAUSE = 0.25, 2.0

log = logging.getLogger("wuglab")


class Planner:
    """The inference side of a live study. `steering` replaces the stored one, to use your own objects."""

    def __init__(self, store: StudyFile, steering: Steering | None = None):
        self.store, self._steering = store, steering
        self._followers: dict[int, Follower] = {}
        self._depth: dict[int, float] = {}
        self._shares: dict[int, int] = {}
        self._assessed_at: dict[int, float] = defaultdict(float)
        self._next_assessment = 0.0
        self._learned: tuple[Steering, Clusterer | None] | None = None

    @property
    def steering(self) -> Steering:
        return self._steering or self.store.settings

    def prepare(self) -> None:
        """Queue pairs until everyone at work has enough, and bring all words up to date."""
        while self.refill():
            pass
        self.assess()

    def assess(self) -> None:
        """Bring the senses and verdicts of all words up to date."""
        self._learn(self.store)
        for demand in read_demand(self.store):
            if not demand.assessed:
                self._assess(demand)

    def run(self, stop: threading.Event) -> None:
        """Work until `stop` is set."""
        threading.Thread(target=self._keep_findings, args=(stop,), daemon=True).start()
        seen, looked = None, 0.0
        while not stop.is_set():
            try:
                # The version changes when another connection writes.
                version = self.store.value("PRAGMA data_version")
                if version != seen or time.monotonic() > looked + 0.5:
                    if self.refill() | self._assess_oldest():
                        seen = None
                        continue
                    seen, looked = version, time.monotonic()
                stop.wait(_POLL_SECONDS)
            except StorageError as error:
                log.error("%s", error)
                stop.wait(5)

    def _keep_findings(self, stop: threading.Event) -> None:
        """Beside the queues, since all words together can take a minute."""
        with StudyFile(self.store.path) as store:
            pause = _FINDINGS_PAUSE
            while not stop.wait(pause):
                started = time.monotonic()
                try:
                    self._learn(store, serving=True)
                    pause = max((time.monotonic() - started) * (1 / _FINDINGS_SHARE - 1), _FINDINGS_PAUSE)
                except Exception as error:
                    expected = isinstance(error, (InputError, StorageError))
                    log.error("cannot update the dashboard: %s", error, exc_info=not expected)
                    pause = 60

    def _learn(self, store: StudyFile, serving: bool = False) -> None:
        """Update the findings, and keep what they say about annotators for choosing pairs and stopping."""
        steering = self._steering or store.settings
        unknown = self._learned is None or self._learned[0] != steering
        if clusterer := update_findings(store, steering, anyway=serving and unknown):
            self._learned = steering, None if clusterer == steering.strategies()[1] else clusterer

    def refill(self) -> bool:
        """Top up the word whose queue is shortest. False if none needs it."""
        expire_assignments(self.store)
        demands = [demand for demand in read_demand(self.store) if demand.is_open]
        wanting = [demand for demand in demands if self._short(demand)]
        total = self.store.settings.total
        if total is not None:
            left = total - self.store.collected()
            if left > 0 and wanting and not any(map(self._share, wanting)):
                self._share_out(demands, left)
            wanting = list(filter(self._share, wanting)) if left > 0 else []
        if not wanting:
            return False
        demand = min(wanting, key=lambda demand: min(demand.ready[person] for person in self._short(demand)))
        people = self._short(demand)
        ready = min(demand.ready[person] for person in people)
        # Deepen a queue that ran dry, or when others are waiting their turn; let it sink back otherwise.
        depth = self._depth.get(demand.word, SHALLOWEST)
        behind = sum(other.word in self._depth for other in wanting) > _BACKLOG
        pressed = demand.word in self._depth and (behind or not any(demand.ready.values()))
        depth = min(1.5 * depth, DEEPEST) if pressed else max(0.9 * depth, SHALLOWEST)
        self._depth[demand.word] = depth
        count = max(round(depth) - ready, 1)
        if total is not None:
            count = min(count, self._share(demand))
            self._shares[demand.word] = max(self._shares.get(demand.word, 0) - count, 0)
        self._queue(demand, count, people)
        return True

    def _short(self, demand: Demand) -> list[int]:
        return demand.short(self._depth.get(demand.word, SHALLOWEST) / 2)

    def _share(self, demand: Demand) -> int:
        return SHALLOWEST if demand.reopened else self._shares.get(demand.word, 0)

    def _share_out(self, demands: list[Demand], left: int) -> None:
        """Once someone runs short over all words, divide the next small part of the total."""
        from wuglab.study.allocation import share_out

        ready = {person: sum(demand.ready[person] for demand in demands) for person in demands[0].ready}
        usable: list[Demand] = []
        for person in sorted(ready, key=ready.__getitem__):
            if ready[person] < SHALLOWEST / 2 + len(ready) and not usable:
                usable = [demand for demand in demands if person not in demand.exhausted_for]
        if not usable:
            return
        studies = {str(demand.word): self._follow(demand, demand.ready).study for demand in usable}
        shares = share_out(studies, min(left, SHALLOWEST * len(usable)))
        # A word that has just met its rule gets no share, but still needs the visit that closes it.
        self._shares = {
            int(word): shares[word] or int(study.size < 2 or study.verdict().stop)
            for word, study in studies.items()
        }

    def _assess_oldest(self) -> bool:
        """Refresh one word for the dashboard, which may take only a part of the planner's time."""
        started = time.monotonic()
        if started < self._next_assessment:
            return False
        stale = [demand for demand in read_demand(self.store) if not demand.assessed]
        if oldest := min(stale, key=lambda demand: self._assessed_at[demand.word], default=None):
            self._assess(oldest)
        self._next_assessment = started + max((time.monotonic() - started) / _ASSESSING_SHARE, 0.2)
        return oldest is not None

    def _follow(self, demand: Demand, people: Iterable[int]) -> Follower:
        follower = self._followers.get(demand.word)
        steering, learned = self.steering, self._learned
        clusterer = learned[1] if learned and learned[0] == steering else None
        if follower is None or follower.is_behind(clusterer) or not follower.catch_up():
            follower = self._followers[demand.word] = Follower(self.store, demand.word, steering, clusterer)
        follower.expect(demand.pending, people)
        return follower

    def _queue(self, demand: Demand, count: int, people: list[int]) -> None:
        """Queue `count` pairs for `people`, unless the word turns out to be finished."""
        store, word, settings = self.store, demand.word, self.store.settings
        with self._failures_noted(word):
            follower = self._follow(demand, people)
            stop = self.steering.verdict(follower.study).stop
            asking = demand.reopened or not stop
            pairs = follower.ask(count) if asking else []
            repeated = (settings.overlap - RANDOM_SHARE) / (1 - RANDOM_SHARE)
            twice = [pair for pair in pairs if derive_seed(settings.seed, "twice", pair) < repeated * 2**63]
            with store.writing():
                if not follower.save(stop):
                    return
                store.for_each(
                    "INSERT INTO queue VALUES (NULL, ?, ?)", ((word, pair) for pair in pairs + twice)
                )
                if asking and not pairs:
                    store.rows(
                        "UPDATE words SET exhausted_for = ? WHERE id = ? AND judged = ?",
                        *(as_json(sorted(demand.exhausted_for.union(people))), word, follower.study.spent),
                    )
            if not asking:
                self._assess(demand)

    def _assess(self, demand: Demand) -> None:
        with self._failures_noted(demand.word):
            follower = self._follow(demand, demand.ready)
            study = follower.study
            outlook = Outlook.of(study, self.steering.verdict(study))
            self._assessed_at[demand.word] = time.monotonic()
            with self.store.writing():
                if follower.save(outlook.stop):
                    self.store.rows(
                        "INSERT OR REPLACE INTO assessments VALUES (?, ?, ?, ?)",
                        *(demand.word, follower.edition, study.spent, as_json(outlook._asdict())),
                    )

    @contextmanager
    def _failures_noted(self, word: int) -> Iterator[None]:
        """One word's failure must not halt the others. The dashboard shows it."""
        try:
            yield
        except StorageError:
            raise
        except Exception as error:
            problem = str(error) or repr(error)
            name = self.store.value("UPDATE words SET problem = ? WHERE id = ? RETURNING name", problem, word)
            log.error("cannot work on %s: %s", name, problem, exc_info=not isinstance(error, InputError))
