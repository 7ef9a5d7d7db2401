"""What a user asks of a data set that is being read: which words, whose judgments, in what order."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from wuglab.data import Dataset, Scale, Word
from wuglab.errors import unknown
from wuglab.formats.dialect import Dialect
from wuglab.formats.problems import Problems
from wuglab.formats.text import clean, shown

Names = Iterable[str]


@dataclass(frozen=True)
class Request:
    """The options of `load`, checked."""

    words: list[str] | None
    scale: Scale | None
    periods: list[str] | None
    excluded: list[str]
    dialect: Dialect

    @classmethod
    def parse(
        cls,
        words: Names | None = None,
        scale: Scale | str | None = None,
        periods: Names | None = None,
        exclude_annotators: Names | None = None,
        columns: Mapping[str, str] | str | None = None,
        encoding: str | None = None,
    ) -> "Request":
        return cls(
            _names([words] if isinstance(words, str) else words),
            None if scale is None else Scale.parse(scale),
            _names(periods),
            _names(exclude_annotators) or [],
            Dialect.parse(columns, encoding),
        )

    def apply(self, dataset: Dataset, source: str, problems: Problems) -> Dataset:
        annotators = sorted({name for word in dataset.values() for name in word.judgments.annotators})
        for name in self.excluded:
            if name not in annotators:
                # With `words`, the files of other words were not read.
                if self.words is None:
                    raise unknown("annotator", name, annotators)
                problems.warn(f"these words have no judgments by {shown(name)} to exclude", source)
        if self.words is not None:
            dataset = dataset.select(self.words)
        if self.excluded:
            dataset = dataset.map(lambda word: word.without_annotators(self.excluded))
        if (periods := self.periods) is not None:
            return dataset.map(lambda word: word.with_periods(periods))
        return _in_one_order(dataset)


def _names(names: Names | None) -> list[str] | None:
    if names is None:
        return None
    return [clean(str(name)) for name in (names.split(",") if isinstance(names, str) else names)]


def _in_one_order(dataset: Dataset) -> Dataset:
    """A word whose own uses do not tell the order, or tell another, takes that of all uses."""
    whole = dataset.period_order

    def aligned(word: Word) -> Word:
        own = word.period_order
        agrees = own.known and own.labels == tuple(filter(set(own.labels).__contains__, whole.labels))
        return word if agrees else word.with_periods(whole.labels)

    return dataset.map(aligned) if whole.known else dataset
