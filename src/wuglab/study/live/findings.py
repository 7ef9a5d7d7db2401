"""The dashboard's results: `analyze` of the very data that an export would hold."""

import math
from typing import Any, NamedTuple

from wuglab.data import Dataset, Word
from wuglab.formats.anonymity import anonymized
from wuglab.study.live.file import StudyFile
from wuglab.study.live.identities import pseudonyms
from wuglab.study.live.records import as_json
from wuglab.study.steering import Steering, rounded


class Findings(NamedTuple):
    """What a word's first `judgments` show. None where they cannot. Change spans the outer two periods."""

    judgments: int
    senses: int | None
    expected_ari: float | None
    change: float | None
    change_low: float | None
    change_high: float | None


def update_findings(store: StudyFile, steering: Steering) -> bool:
    """Work out the senses, change and reliabilities afresh. False if nothing has changed since last time."""
    with store.reading():
        state = [tuple(row) for row in store.rows("SELECT id, name, edition, judged FROM words")]
        if as_json(state) == as_json(store.get("analysed")):
            return False
        aliases = pseudonyms(store)
        # The order of annotators' names steers the chains, so they are named as in an export.
        dataset = anonymized(store.dataset(), aliases).map(_with_ordered_periods)
    words = _analyze(dataset, steering) if any(judged for *_, judged in state) else {}
    with store.writing():
        store.rows("DELETE FROM findings")
        store.for_each(
            "INSERT INTO findings VALUES (?, ?, ?, ?)",
            ((number, *map(as_json, words[name])) for number, name, *_ in state if name in words),
        )
        store.put("analysed", state)
    return True


def _with_ordered_periods(word: Word) -> Word:
    """Graded change between two periods is the same in either order, so the dashboard need not ask."""
    return word if word.period_order.known else word.with_periods(word.period_order.labels)


def _analyze(dataset: Dataset, steering: Steering) -> dict[str, tuple[object, ...]]:
    """For each word, the columns of the table `findings`."""
    from wuglab.analysis import analyze
    from wuglab.text import common_words, keywords

    analysis = analyze(dataset, steering.strategies()[1], seed=steering.seed, jobs=1)
    changes = {
        (row["lemma"], row["grouping1"], row["grouping2"]): row
        for row in analysis.groupings.to_dict("records")
    }
    common = common_words(dataset.values())
    words: dict[str, tuple[object, ...]] = {}
    for stats in analysis.stats.to_dict("records"):
        word = dataset[stats["lemma"]]
        periods = list(word.groupings) or [""]
        change = changes.get((word.name, periods[0], periods[-1]), {})
        count = _known(stats["senses"])
        findings = Findings(
            len(word.judgments),
            None if count is None else int(count),
            _known(stats.get("expected_ari")),
            *(_known(change.get(f"change_graded{part}")) for part in ("", "_low", "_high")),
        )
        labels = analysis.senses[word.name].assignment
        words[word.name] = (
            findings,
            dict(zip(word.ids, labels.tolist())),
            keywords(word, labels, common=common),
        )
    return words


def _known(cell: Any) -> float | None:
    return rounded(cell if isinstance(cell, (int, float)) else math.nan)
