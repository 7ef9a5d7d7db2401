"""Which files make up a data set, going by their names and folders."""

import re
from dataclasses import dataclass, field
from itertools import takewhile

from wuglab.errors import InputError
from wuglab.formats import limits
from wuglab.formats.columns import GOLD, INSTANCES, JUDGMENTS, SENSE_JUDGMENTS, SENSES, USES, Kind
from wuglab.formats.delimited import count_lines
from wuglab.formats.files import File
from wuglab.formats.problems import Problems
from wuglab.formats.text import word_name

_JUDGMENTS = "(?:judge?ments|annotations)"
# In this order, because `judgments_senses` is not the senses of a word named "judgments".
_NAMES = {
    kind: re.compile(f"(?:(.+)_)?{pattern}", re.I)
    for kind, pattern in (
        (SENSE_JUDGMENTS, f"{_JUDGMENTS}_senses"),
        (GOLD, "gold[-_]senses"),
        (SENSES, "senses"),
        (USES, "uses"),
        (JUDGMENTS, _JUDGMENTS),
        (INSTANCES, "instances"),
    )
}
_NEAR_MISS = re.compile(f"(?<![a-z])(?:uses|{_JUDGMENTS})(?![a-z])", re.I)


@dataclass
class Bundle:
    """Files that belong together: the tables of one word, or tables that hold several words."""

    name: str
    files: dict[Kind, list[File]] = field(default_factory=dict)

    def file(self, kind: Kind) -> File | None:
        return only(self.files[kind], kind) if kind in self.files else None


def only(files: list[File], kind: Kind) -> File:
    if len(files) > 1:
        raise InputError(f"{files[1].source} also holds {kind.name}; keep one, or join them", files[0].source)
    return files[0]


def classify(file: File) -> tuple[Kind | None, str]:
    """The kind of table, and the word in a flat name such as `plane_nn_uses.csv`."""
    for kind, pattern in _NAMES.items():
        if match := pattern.fullmatch(file.stem):
            return kind, word_name(match[1] or "")
    return None, ""


def find_bundles(files: list[File], source: str, problems: Problems) -> list[Bundle]:
    """One data set's bundles. Where a folder holds its data in two forms, only one is taken."""
    # A form is a folder of word folders, or the flat names at one depth.
    forms: dict[tuple[tuple[str, ...], int], dict[str, Bundle]] = {}
    for file in files:
        kind, word = classify(file)
        if kind:
            form = (() if word else file.parts[:-2], 2 * len(file.parts) + bool(word))
            name = word or word_name(file.parts[-2])
            forms.setdefault(form, {}).setdefault(name, Bundle(name)).files.setdefault(kind, []).append(file)
        elif _NEAR_MISS.search(file.stem) and not {"clusters", "stats"}.intersection(file.parts[1:-1]):
            problems.warn(
                "is not read; the names that count are uses, judgments and WORD_judgments", file.source
            )

    # A release's data/ folder comes first, unless it belongs to a copy further down. Then the shallowest.
    top = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*(file.parts[:-1] for file in files)))))
    ranked = []
    for (parent, depth), named in forms.items():
        if bundles := [bundle for bundle in named.values() if {USES, JUDGMENTS} & bundle.files.keys()]:
            in_data = parent[-1:] == ("data",)
            is_release = in_data and len(parent) <= top + 1
            ranked.append(((not _files(bundles, JUDGMENTS), not is_release, depth, not in_data), bundles))
    if not ranked:
        raise InputError(
            "found no uses or judgments, such as data/WORD/judgments.csv or WORD_judgments.csv",
            source,
        )
    (best, chosen), *others = sorted(ranked, key=lambda entry: entry[0])
    for rank, bundles in others:
        example, taken = _example(bundles), _example(chosen)
        if rank == best:
            raise InputError(f"holds several data sets, with {taken} and {example}; choose one", source)
        if _files(bundles, USES) and not _files(chosen, USES):
            raise InputError(
                f"cannot tell whether it goes with {taken}; name them alike in one folder", example
            )
        problems.warn(f"is not read, nor are files like it; the data set is the one with {taken}", example)
    limits.check(len(chosen), limits.WORDS, "words", source)
    return chosen


def check_size(bundles: list[Bundle], source: str) -> None:
    """Refuse an oversized data set before any of it is parsed."""
    size = sum(file.size for kind in _NAMES for file in _files(bundles, kind))
    limits.check(size, limits.DATASET_BYTES, "bytes in the unpacked tables of a data set", source)
    for kind, limit in ((USES, limits.DATASET_USES), (JUDGMENTS, limits.DATASET_JUDGMENTS)):
        files = [file for file in _files(bundles, kind) if not file.parts[-1].lower().endswith(".xlsx")]
        if sum(file.size for file in files) > limit:
            lines = sum(count_lines(file.read()) for file in files)
            limits.check(lines, limit, f"{kind.name} in a data set", source)


def _files(bundles: list[Bundle], kind: Kind) -> list[File]:
    return [file for bundle in bundles for file in bundle.files.get(kind, ())]


def _example(bundles: list[Bundle]) -> str:
    return (_files(bundles, JUDGMENTS) or _files(bundles, USES))[0].source
