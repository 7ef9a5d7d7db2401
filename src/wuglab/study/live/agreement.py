"""How well the annotators of a live study agree."""

from typing import NamedTuple

import numpy as np

from wuglab.data import Word
from wuglab.study.live.store import Store
from wuglab.study.steering import rounded


class AnnotatorAgreement(NamedTuple):
    """The share of "cannot decide", and Spearman's correlation with the others' mean on `shared` pairs."""

    undecided: float
    shared: int
    spearman: float | None


class Agreement(NamedTuple):
    """Krippendorff's ordinal alpha over the `pairs` that two or more people decided."""

    alpha: float | None
    pairs: int
    annotators: dict[str, AnnotatorAgreement]


def study_agreement(store: Store) -> Agreement:
    from wuglab.measures.agreement import Ratings

    with store.reading():
        people = store.rows(
            """SELECT name, avg(value IS NULL) FROM current_judgments JOIN people ON people.id = person
            GROUP BY person"""
        )
        # Only the shared pairs are read, since they are a small part of a study.
        rows = store.rows(
            """SELECT pair || 'a', pair || 'b', name, value
            FROM current_judgments JOIN people ON people.id = person
            WHERE value NOT NULL AND pair IN (
                SELECT pair FROM current_judgments WHERE value NOT NULL
                GROUP BY pair HAVING min(person) < max(person))"""
        )
    annotators = {name: AnnotatorAgreement(undecided, 0, None) for name, undecided in people}
    if not rows:
        return Agreement(None, 0, annotators)
    names, scale = list(annotators), store.scale
    word = Word.from_judgments(rows, scale=scale)
    ratings = Ratings.of([word], {name: number for number, name in enumerate(names)}, scale.low, scale.points)
    numbers, comparison = ratings.against_others()
    for number, shared, spearman in zip(numbers, comparison.overlap.tolist(), comparison.spr):
        annotators[names[number]] = annotators[names[number]]._replace(
            shared=shared, spearman=rounded(spearman)
        )
    alpha, _ = ratings.alpha(np.full(scale.points, 1 / scale.points))
    return Agreement(rounded(alpha), len(word.graph.first), annotators)
