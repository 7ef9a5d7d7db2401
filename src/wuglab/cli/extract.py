"""`wuglab extract`."""

import logging
from pathlib import Path

from wuglab.cli.common import Out, Seed, names, progress_bar
from wuglab.errors import InputError

SHOWN_WORDS, SHOWN_FORMS = 50, 8


def command(
    corpus: Path,
    *,
    words: str | None = None,
    language: str | None = None,
    uses: int = 100,
    out: Out = Path("uses"),
    forms: Path | None = None,
    periods: str | None = None,
    years: int | None = None,
    context: int = 1,
    wrapped: bool | None = None,
    columns: str | None = None,
    encoding: str | None = None,
    seed: Seed = 0,
) -> None:
    """Find words in a corpus, and write a sample of their uses as a release folder.

    Parameters
    ----------
    corpus
        A folder with one file or subfolder for each period, named after it, or a table of dated texts.
    words
        The words to find, separated by commas. Default: those in --forms.
    language
        A code such as en or de, for inflections and sentences.
    uses
        The most for each word and period.
    forms
        A table with the columns lemma and form, in place of the built-in inflections.
    periods
        Those to keep, earliest first: names in the corpus, or years such as 1850-1899,1990-2019.
    years
        Bin dated texts into periods of this many years.
    context
        The number of sentences on either side of a use's own.
    wrapped
        Whether lines end in the middle of sentences. Default: told from each text.
    columns
        A table's own names for the columns text, date, period and source, such as text=article.
    encoding
        For text that is not UTF-8 or UTF-16, such as cp1252.
    """
    from wuglab.formats import Output
    from wuglab.text.extraction import extract

    Output(out, "extract")  # fails now, and not after the search
    if out.resolve().is_relative_to(corpus.resolve()):
        raise InputError("lies in the corpus, where it would count as a period; choose another --out", out)
    with progress_bar("Reading the corpus") as progress:
        found = extract(
            corpus,
            names(words),
            language,
            uses=uses,
            forms=forms,
            periods=names(periods),
            years=years,
            context=context,
            wrapped=wrapped,
            columns=columns,
            encoding=encoding,
            seed=seed,
            progress=progress,
        )
    found.save(out)
    for note in found.dataset.notes:
        logging.getLogger("wuglab").warning(note)
    for name, rows in list(found.forms.groupby("lemma"))[:SHOWN_WORDS]:
        listed = ", ".join(rows["form"][:SHOWN_FORMS]) + ", ..." * (len(rows) > SHOWN_FORMS)
        print(f"{name}: {rows['count'].sum():,} in the corpus ({listed})")
    if order := found.dataset.describe_periods():
        print(order)
    print(f"Wrote {found.dataset.summary()} to {out}")
