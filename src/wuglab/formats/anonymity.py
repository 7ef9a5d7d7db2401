"""A data set without what tells who its annotators are."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace

from wuglab.data import Dataset, Judgments, Use
from wuglab.formats.text import digest, each

ORIGIN = "study_row"
"""The column by which a live study knows an exported judgment again."""

# Any other column of a judgment may name its annotator, as an address or a crowd platform's number does.
_IMPERSONAL = ("comment", "timestamp", "identifier1_system", "identifier2_system", ORIGIN)
_ADDRESS = re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+")
_WORD = re.compile(r"[^\W_]+")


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


def anonymized(dataset: Dataset, pseudonyms: Mapping[str, str] | None = None) -> Dataset:
    """The data set with numbered annotators, and without the columns that could identify them.

    Names and e-mail addresses in comments are replaced too.

    Parameters
    ----------
    dataset
        Any data set.
    pseudonyms
        Real name -> new name. Everyone else is numbered in order of appearance.

    Examples
    --------
    >>> from wuglab import Dataset, Word
    >>> word = Word.from_judgments([("a", "b", "Anna", 4)], name="bank")
    >>> anonymized(Dataset([word]))["bank"].judgments.annotators
    ('annotator1',)
    """
    names = dict(pseudonyms or {})
    for word in dataset.values():
        for person in dict.fromkeys(word.judgments.annotator.tolist()):
            names.setdefault(word.judgments.annotators[person], f"annotator{len(names) + 1}")
    scrub = scrubber(names)
    words = []
    for word in dataset.values():
        old = word.judgments
        extra = {name: column for name, column in old.extra.items() if name in _IMPERSONAL}
        if "comment" in extra:
            extra["comment"] = each(scrub, extra["comment"])
        renamed = [names[old.annotators[person]] for person in old.annotator]
        judgments = Judgments.from_columns(old.first, old.second, renamed, old.value, old.round, extra)
        words.append(replace(word, uses=tuple(map(_without_uploader, word.uses)), judgments=judgments))
    return Dataset(words, dataset.name, dataset.notes)


def _without_uploader(use: Use) -> Use:
    """DURel adds the uploader's account as `user`."""
    extra = {
        name: "" if _ADDRESS.fullmatch(text.strip()) else text
        for name, text in use.extra.items()
        if name != "user"
    }
    return replace(use, extra=extra)


def scrubber(names: Mapping[str, str]) -> Callable[[str], str]:
    """Replaces addresses, whole names, and the first or last names in them."""
    spellings = {
        part.lower(): "[name]" for name in names for part in _WORD.findall(name) if not part.isdigit()
    } | {name.lower(): pseudonym for name, pseudonym in names.items()}
    patterns = [_ADDRESS.pattern]
    for spelling in sorted(spellings, key=len, reverse=True):
        if len(spelling) > 1 and unicodedata.east_asian_width(spelling[0]) == "W":
            patterns.append(re.escape(spelling))  # these scripts put no space around a name
        elif len(spelling) > 2 or (len(spelling) == 2 and spellings[spelling] != "[name]"):
            patterns.append(rf"(?<![^\W_]){re.escape(spelling)}(?![^\W_])")
    personal = re.compile("|".join(patterns), re.IGNORECASE)

    def stand_in(match: re.Match[str]) -> str:
        return spellings.get(match[0].lower(), "[address]" if "@" in match[0] else "[name]")

    return lambda comment: personal.sub(stand_in, unicodedata.normalize("NFC", comment))
