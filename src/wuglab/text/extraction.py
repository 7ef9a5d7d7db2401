"""From a corpus to a sample of each word's uses in each period."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from wuglab.data import Dataset, Use, Word
from wuglab.data.display import counted
from wuglab.data.periods import order_periods
from wuglab.data.use import Span
from wuglab.errors import InputError, require
from wuglab.formats import Output, add_release, limits
from wuglab.formats.dialect import Dialect
from wuglab.formats.files import PathLike
from wuglab.formats.text import shown
from wuglab.parallel import Progress
from wuglab.text.binning import Binning
from wuglab.text.conllu import conllu_passages
from wuglab.text.corpus import CorpusFile, corpus_files, text_passages
from wuglab.text.inflection import language_code
from wuglab.text.passages import Passage
from wuglab.text.sample import Sample, fingerprint
from wuglab.text.scripts import is_unspaced
from wuglab.text.tables import TEXTS, read_forms, table_passages, workbook_passages
from wuglab.text.targets import Targets

MAX_PERIODS = 1000
MAX_CONTEXT = 10
THIN = 20  # with fewer uses, one sample in eight misses a sense that has a tenth of them
SPARE = 2  # times the sample: room for uses that turn out to repeat an earlier period's


@dataclass(frozen=True, eq=False)
class Extraction:
    """`dataset` holds the sampled uses.

    `frequencies` has a row for each word and period, and `forms` one for each form that was found.
    """

    dataset: Dataset
    frequencies: pd.DataFrame
    forms: pd.DataFrame

    def save(self, folder: PathLike) -> None:
        """Write a release folder, with `frequencies.tsv` and `forms.tsv` in its `stats/`."""
        output = Output(folder, "extract")
        add_release(output, self.dataset)
        output.table("stats/frequencies.tsv", self.frequencies)
        output.table("stats/forms.tsv", self.forms)
        output.commit()


def extract(
    corpus: PathLike,
    words: Sequence[str] | str | None = None,
    language: str | None = None,
    *,
    uses: int = 100,
    forms: Mapping[str, Collection[str]] | PathLike | None = None,
    periods: Sequence[str] | None = None,
    years: int | None = None,
    context: int = 1,
    wrapped: bool | None = None,
    columns: Mapping[str, str] | str | None = None,
    encoding: str | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> Extraction:
    """Find words in a corpus, and sample their uses evenly from its periods.

    Parameters
    ----------
    corpus
        A folder with one file or subfolder for each period, or one file of dated texts.
    words
        The lemmas. Default: those in `forms`.
    language
        A code such as "en", for inflections and sentences.
    uses
        The most for each word and period.
    forms
        Each lemma's forms, in place of the built-in ones, or a table with the columns `lemma` and `form`.
    periods
        Those to keep, earliest first: the corpus's own names, or ranges such as "1850-1899" for dated texts.
    years
        Bin dated texts into periods of this many years.
    context
        The number of sentences on either side of a use's own.
    wrapped
        Whether lines end in the middle of sentences. Default: told from each text.
    columns
        A table's own names for the columns `text`, `date`, `period` and `source`.
    encoding
        For text that is not UTF-8 or UTF-16.

    >>> found = wuglab.extract("examples/corpus", ["mouse"], "en", uses=10)
    >>> found.dataset
    <Dataset 'corpus': 1 word, 20 uses, 0 judgments>
    >>> found.forms["form"].tolist()
    ['mouse', 'mice']
    """
    require(1 <= uses <= limits.WORD_USES, f"--uses must lie between 1 and {limits.WORD_USES:,}")
    require(0 <= context <= MAX_CONTEXT, f"--context must lie between 0 and {MAX_CONTEXT}")
    dialect, binning = Dialect.parse(columns, encoding, TEXTS), Binning(periods, years)
    language = None if language is None else language_code(language)
    own = forms if isinstance(forms, Mapping) else read_forms(Path(forms), encoding) if forms else {}
    require(not any(isinstance(one, str) for one in own.values()), "each word's forms must be a list")
    targets = Targets(words.split(",") if isinstance(words, str) else words or list(own), own, language)
    tally = _Tally(targets, binning, uses, context, seed)

    files = corpus_files(Path(corpus))
    sizes = [file.path.stat().st_size for file in files]
    done, total = 0, sum(sizes)
    for file, size in zip(files, sizes):
        for passage, position in _passages(file, targets, dialect, context, wrapped):
            tally.add(file, passage)
            if progress and position:
                progress(done + position, total)
        done += size
        if progress:
            progress(done, total)
    return tally.result(Path(corpus))


def _passages(
    file: CorpusFile, targets: Targets, dialect: Dialect, context: int, wrapped: bool | None
) -> Iterator[tuple[Passage, int]]:
    """Each with the number of bytes read so far, or 0 between the times that this is asked."""
    if file.path.suffix.lower() == ".xlsx":
        yield from ((passage, 0) for passage in workbook_passages(file.path, dialect.columns, wrapped))
        return
    with file.open(dialect.encoding) as (stream, position):
        if file.kind == "table":
            passages = table_passages(stream, file.path, dialect.columns, wrapped)
        elif file.kind == "conllu":
            passages = conllu_passages(stream, file.path, targets.by_lemma.keys(), context)
        else:
            passages = text_passages(stream, context, wrapped)
        for number, passage in enumerate(passages):
            yield passage, position() if file.kind == "text" or not number % 256 else 0


class _Tally:
    """The samples and counts of all words and periods."""

    def __init__(self, targets: Targets, binning: Binning, size: int, context: int, seed: int):
        self.targets, self.binning, self.size, self.context, self.seed = targets, binning, size, context, seed
        self.language = targets.language or "en"
        self.samples: dict[tuple[str, str], Sample] = {}
        self.lengths: Counter[str | None] = Counter()  # in words, by period

    def add(self, file: CorpusFile, passage: Passage) -> None:
        if not passage.text.strip():
            return
        try:
            period = self.binning.period(passage.period or file.period, passage.date or file.date)
        except InputError as error:
            raise InputError(
                error.message, file.path, None if file.kind == "text" else passage.line
            ) from None
        self.lengths[period] += passage.count_words()
        if len(self.lengths) > MAX_PERIODS:
            message = (
                f"more than {MAX_PERIODS:,} periods; put each period's files in a folder, or use --years"
            )
            raise InputError(message, file.path)
        if period is None:
            return
        text = passage.text
        for name, start, end, pos in self.targets.find(passage):
            if (sample := self.samples.get((name, period))) is None:
                sample = self.samples[name, period] = Sample(SPARE * self.size, self.seed)
            first, last = passage.sentence(start, end, self.language)
            key = fingerprint(" ".join(f"{name}\0{text[first:start]}\0{text[start:last]}".split()))
            build = partial(self._use, file, passage, name, period, key, pos, (start, end), (first, last))
            sample.offer(key, text[start:end], build)

    def _use(
        self,
        file: CorpusFile,
        passage: Passage,
        name: str,
        period: str,
        key: int,
        pos: str,
        target: Span,
        sentence: Span,
    ) -> Use:
        line = passage.line + (passage.lines_before(target[0]) if file.kind == "text" else 0)
        extra = {"lemma": name, "pos": pos, "date": passage.date or file.date}
        extra["source"] = f"{file.source}:{line} {' '.join(passage.title.split())}".strip()
        identifier = re.sub(r"[\s,]", "-", f"{name}_{key:016x}")
        return Use(identifier, period, *passage.context(target, sentence, self.context, self.language), extra)

    def result(self, corpus: Path) -> Extraction:
        periods = self._periods(corpus)
        words, rows, forms = [], [], []
        for name in self.targets.names:
            chosen: dict[str, Use] = {}
            spellings: Counter[str] = Counter()
            for period in periods:
                sample = self.samples.get((name, period)) or Sample(0, self.seed)
                fresh = [use for use in sample.uses() if use.identifier not in chosen][: self.size]
                chosen |= {use.identifier: use for use in fresh}
                for form, count in sample.forms.items():
                    spellings[" ".join(form.replace("İ", "i").lower().split())] += count
                found = sample.forms.total()
                rate = None if is_unspaced(name) else round(1e6 * found / max(self.lengths[period], 1), 2)
                rows.append((name, period, found, rate, sample.distinct(), len(fresh)))
            forms += [(name, form, count) for form, count in spellings.most_common()]
            limits.check(len(chosen), limits.WORD_USES, "uses of a word; lower --uses", str(corpus))
            if chosen:
                word = Word.from_uses(chosen.values(), name)
                words.append(word.with_periods(periods) if self.binning.periods else word)
        if not words:
            raise InputError(f"holds none of the words {_some(self.targets.names)}", corpus)
        columns = ["lemma", "grouping", "occurrences", "per_million", "distinct", "sampled"]
        frequencies = pd.DataFrame(rows, columns=columns)
        dataset = Dataset(words, corpus.resolve().stem, self._notes(frequencies))
        return Extraction(dataset, frequencies, pd.DataFrame(forms, columns=["lemma", "form", "count"]))

    def _periods(self, corpus: Path) -> list[str]:
        found = [period for period in self.lengths if period is not None]
        if self.binning.periods:
            if missing := [period for period in self.binning.periods if period not in found]:
                raise InputError(f"holds no text of the period {shown(missing[0])}", corpus)
            return list(self.binning.periods)
        uses = [use for sample in self.samples.values() for use in sample.uses()]
        return list(order_periods([*(Use("", period) for period in found), *uses]).labels)

    def _notes(self, frequencies: pd.DataFrame) -> Iterator[str]:
        totals = frequencies.groupby("lemma", sort=False)["sampled"].transform("sum")
        if absent := list(dict.fromkeys(frequencies["lemma"][totals == 0])):
            yield f"Not found, and so left out: {_some(absent)}."
        thin = frequencies[(totals > 0) & (frequencies["sampled"] < min(THIN, self.size))]
        if len(thin):
            cases = (f"{row.lemma} has {row.sampled} in {row.grouping}" for row in thin.itertuples())
            wider = " Wider periods (--years, --periods) hold more." * (len(self.lengths) > 3)
            yield f"Thin periods, with too few uses to show rare senses: {_some(cases)}.{wider}"
        if outside := self.lengths[None]:
            yield f"Left out {counted(outside, 'word')} of text from none of the periods."


def _some(names: Iterable[str], most: int = 10) -> str:
    names = list(names)
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
