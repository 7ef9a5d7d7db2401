"""Results that can be shared, with numbers in place of the annotators' names."""

from dataclasses import replace

from wuglab.analysis.result import Analysis
from wuglab.data import Dataset
from wuglab.formats.anonymity import anonymized, pseudonyms, scrubber


def without_names(analysis: Analysis) -> Analysis:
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
