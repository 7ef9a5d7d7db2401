"""A study in rounds of files, for teams that annotate in DURel or PhiTag. It keeps no state of its own."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any

from wuglab.data import Dataset, Word
from wuglab.errors import require
from wuglab.parallel import Progress, map_threads
from wuglab.study.loop import Pair, Study
from wuglab.study.steering import Steering, WordProgress, ask_distinct, progress_table

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_PAIRS = 100
MAX_PAIRS = 100_000

PairsByWord = Mapping[str, Iterable[Pair]]


@dataclass(frozen=True, repr=False)
class Round:
    """The `pairs` to judge next, by word, and a `progress` table with one row per word."""

    dataset: Dataset
    pairs: dict[str, list[Pair]]
    progress: "pd.DataFrame"

    def save(self, folder: str | PathLike[str], layout: str = "durel") -> None:
        """Write the files to upload to `durel` or `phitag`, and `progress.tsv`."""
        from wuglab.formats import Output, add_instances, add_uses

        output = Output(folder, "next")
        for name, pairs in self.pairs.items():
            word = self.dataset[name]
            add_instances(output, word, pairs, layout)
            if pairs and not len(word.judgments) and all(use.context for use in word.uses):
                add_uses(output, word, layout)
        output.table("progress.tsv", self.progress)
        output.commit()

    def summary(self) -> str:
        table = self.progress
        lines = [f"{row.word}: {row.note}" for row in table.itertuples() if row.note]
        lines.append(
            f"{table.stop.sum()} of {len(table)} words can stop. {table.pairs.sum()} pairs to judge next."
        )
        if table.remaining.notna().all() and not table.stop.all():
            lines[-1] += f" About {table.remaining.sum()} judgments remain in all."
        return "\n".join(lines)

    def __repr__(self) -> str:
        return f"<Round: {sum(map(len, self.pairs.values()))} pairs of {len(self.pairs)} words>"


@dataclass
class _Plan:
    study: Study
    progress: WordProgress
    pending: int
    room: int
    notes: list[str]
    pairs: list[Pair] = field(default_factory=list)

    def ask(self, count: int) -> None:
        count = min(count, self.room)
        found = ask_distinct(self.study, count)
        self.pairs += found
        self.room = self.room - count if len(found) == count else 0
        if count and not self.pairs:
            self.notes.append(
                "no pair is left to ask" + (" until those still out are judged" if self.pending else "")
            )


def next_round(
    dataset: Dataset,
    pairs: int | None = None,
    *,
    total: int | None = None,
    uploaded: PairsByWord | None = None,
    allowed: PairsByWord | None = None,
    repeats: bool = False,
    jobs: int | None = None,
    progress: Progress | None = None,
    **steering: Any,
) -> Round:
    """At most `pairs` pairs per unfinished word, and at most `total` in all. See `Steering` for the rest.

    `uploaded` holds the pairs that the tool has already; those without a judgment count as still out.
    A tool cannot be told whom to ask, so a judged pair is not proposed again, unless `repeats` is set and
    some annotator has not had it. With `allowed`, no other pairs are proposed.
    """
    chosen = Steering(**steering)
    chosen.strategies()
    for count in (pairs, total):
        require(count is None or 0 <= count <= MAX_PAIRS, f"a round has 0 to {MAX_PAIRS:,} pairs")
    require(len(dataset) > 0, "there are no words")
    for word in dataset.values():
        chosen.check(word)
    most = next(count for count in (pairs, total, DEFAULT_PAIRS) if count is not None)
    team = len({name for word in dataset.values() for name in word.judgments.annotators})

    def prepare(word: Word) -> _Plan:
        study = chosen.study(word, None if allowed is None else allowed.get(word.name, ()))
        judges = _judges(word)
        listed = {_ordered(pair) for pair in (uploaded or {}).get(word.name, ())}
        out, notes = sorted(listed - judges.keys()), []
        if out and len(listed) == study.size * (study.size - 1) // 2:
            # DURel lists every pair when a project has no list of its own.
            out, notes = [], ["its instances file lists every pair, so none counts as still out"]
        study.hold(out)
        study.close(out + [pair for pair, names in judges.items() if not repeats or len(names) >= team])
        state = chosen.progress(study)
        left = most if chosen.limit is None else max(chosen.limit - study.spent - len(out), 0)
        return _Plan(study, state, len(out), 0 if state.stop else min(most, left), notes)

    plans = dict(zip(dataset, list(map_threads(prepare, list(dataset.values()), jobs, progress))))
    if total is None:
        _ask(plans, dict.fromkeys(plans, most), jobs)
    else:
        _share(plans, total, jobs)
    table = progress_table(
        {"word": name, "uses": plan.study.size, "judgments": plan.study.spent, "pending": plan.pending}
        | plan.progress._asdict()
        | {"pairs": len(plan.pairs), "note": "; ".join(plan.notes)}
        for name, plan in plans.items()
    )
    return Round(dataset, {name: plan.pairs for name, plan in plans.items()}, table)


def _ask(plans: dict[str, _Plan], counts: dict[str, int], jobs: int | None) -> None:
    list(map_threads(lambda name: plans[name].ask(counts[name]), list(counts), jobs))


def _share(plans: dict[str, _Plan], total: int, jobs: int | None) -> None:
    """What a word cannot use, for lack of room or of pairs, is shared out again."""
    from wuglab.study.allocation import share_out

    while left := total - sum(len(plan.pairs) for plan in plans.values()):
        shares = share_out({name: plan.study for name, plan in plans.items() if plan.room}, left)
        if not any(shares.values()):
            break
        _ask(plans, shares, jobs)


def _ordered(pair: Pair) -> Pair:
    return min(pair), max(pair)


def _judges(word: Word) -> dict[Pair, set[int]]:
    judges = defaultdict(set)
    rows = word.judgments
    for first, second, annotator in zip(rows.first.tolist(), rows.second.tolist(), rows.annotator.tolist()):
        judges[_ordered((word.ids[first], word.ids[second]))].add(annotator)
    return judges
