"""Results that can be shared, with numbers in place of the annotators' names."""

import re
from collections import Counter
from dataclasses import replace
from typing import TYPE_CHECKING

from wuglab.data import Dataset
from wuglab.formats.anonymity import anonymized, scrubber
from wuglab.formats.text import digest

if TYPE_CHECKING:
    from wuglab.analysis.result import Analysis


def pseudonyms(dataset: Dataset) -> dict[str, str]:
    """The busiest annotator is the first. If all are numbered already, they keep their numbers."""
    work: Counter[str] = Counter()
    for word in dataset.values():
        work.update(map(word.judgments.annotators.__getitem__, word.judgments.annotator.tolist()))
    if all(re.fullmatch(r"annotator\d{1,4}", name) for name in work):
        return {name: name for name in work}
    # The alphabet would tell who is who among equals.
    ordered = sorted(work, key=lambda name: (-work[name], digest(name)))
    return {name: f"annotator{number}" for number, name in enumerate(ordered, 1)}


def without_names(analysis: "Analysis") -> "Analysis":
    """For the report and the figures. The wide table of agreement keeps only its columns for everybody."""
    names = pseudonyms(analysis.dataset)
    data, pairs = anonymized(analysis.dataset, names), analysis.annotator_pairs
    scrub = scrubber(names)
    return replace(
        analysis,
        dataset=Dataset(data.values(), data.name, map(scrub, data.notes)),
        agreement=analysis.agreement[["data", "kri_full", "kri2_full", "judgments_total"]],
        annotators=analysis.annotators.assign(annotator=analysis.annotators.annotator.map(names)),
        annotator_pairs=pairs.assign(
            annotator=pairs.annotator.map(names), other=pairs.other.map(names).fillna(pairs.other)
        ),
    )
