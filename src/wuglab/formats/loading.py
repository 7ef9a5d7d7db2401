"""Loading and validating a data set."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from wuglab.data import Dataset, Scale, Word
from wuglab.data.display import counted
from wuglab.errors import InputError
from wuglab.formats import limits
from wuglab.formats.columns import GOLD, INSTANCES, JUDGMENTS, PAIR, SENSE_JUDGMENTS, SENSES, USES, Kind
from wuglab.formats.files import File, PathLike, is_table, open_files
from wuglab.formats.gold import add_release_gold
from wuglab.formats.identifiers import count_known
from wuglab.formats.judgments import join_instances
from wuglab.formats.layouts import Bundle, check_size, classify, find_bundles
from wuglab.formats.problems import Problem, Problems
from wuglab.formats.reading import read_table
from wuglab.formats.request import Names, Request
from wuglab.formats.table import Table
from wuglab.formats.text import shown, word_name
from wuglab.formats.uses import spans_fit
from wuglab.formats.words import Tables, build_words, lemmas_of


class Validation(NamedTuple):
    """All problems by file and line, and the words without the rows that have errors."""

    problems: list[Problem]
    dataset: Dataset

    @property
    def ok(self) -> bool:
        """Whether `load` accepts the data."""
        return all(problem.severity != "error" for problem in self.problems)

    def summary(self) -> str:
        errors = sum(problem.severity == "error" for problem in self.problems)
        verdict = f"{counted(errors, 'error')}, {counted(len(self.problems) - errors, 'warning')}"
        lines = [f"Read {self.dataset.summary()}: {verdict}." if self.dataset else f"{verdict}."]
        for flaw, amounts in (
            ("No judgment yet, so no sense", [(~word.graph.judged).sum() for word in self.dataset.values()]),
            ('Noise, as mostly "cannot decide"', [word.graph.noise.sum() for word in self.dataset.values()]),
        ):
            if total := int(sum(amounts)):
                lines.append(
                    f"{flaw}: {counted(total, 'use')} of {counted(sum(map(bool, amounts)), 'word')}."
                )
        return "\n".join(lines)


def load(
    path: PathLike,
    words: Names | None = None,
    scale: Scale | str | None = None,
    *,
    periods: Names | None = None,
    exclude_annotators: Names | None = None,
    columns: Mapping[str, str] | str | None = None,
    encoding: str | None = None,
) -> Dataset:
    """Read a release, one word's folder, DURel's or PhiTag's files, a zip of those, or a single table.

    The first error raises InputError; warnings become the data set's `notes`.

    Parameters
    ----------
    path
        The folder, zip or table.
    words
        Keep only these words.
    scale
        A `Scale` or text such as "1-5". Default: the one that the files state, or else DURel's.
    periods
        The periods, earliest first. Default: by their numbers, the uses' dates, or names such as old and new.
    exclude_annotators
        Leave out the judgments of these people.
    columns
        The tables' own names for our columns, such as `{"identifier1": "id_a"}`.
    encoding
        The encoding of text that is not UTF-8 or UTF-16, such as "cp1252".

    Examples
    --------
    >>> list(load("examples/data", words=["plane"], periods=["2", "1"])["plane"].groupings)
    ['2', '1']
    """
    request = Request.parse(words, scale, periods, exclude_annotators, columns, encoding)
    return _read(Path(path), request, Problems())


def validate(
    path: PathLike, words: Names | None = None, scale: Scale | str | None = None, **options: Any
) -> Validation:
    """Read like `load`, with its options, but list every problem instead of stopping at the first error.

    >>> validate("examples/data").ok
    True
    """
    problems, dataset = Problems(thorough=True), Dataset(())
    request = Request.parse(words, scale, **options)
    with problems.caught():
        dataset = _read(Path(path), request, problems)
    return Validation(problems.listed(), dataset)


def _read(path: Path, request: Request, problems: Problems) -> Dataset:
    wanted, scale = request.words, request.scale
    path = path.expanduser()
    with open_files(path) as files:
        files = [replace(file, dialect=request.dialect) for file in files]
        if is_table(path):
            name, found = files[0].stem, _read_lone_table(path, files[0], scale, problems)
        else:
            full = Path(os.path.abspath(path))
            name = (full.parent.name if full.name == "data" else full.name) if path.is_dir() else path.stem
            bundles = find_bundles(files, str(path), problems)
            found = _read_bundles(bundles, wanted, scale, problems, str(path))
            own = {file for bundle in bundles for file in bundle.files.get(GOLD, ())}
            found = add_release_gold(found, [file for file in files if file not in own], full, problems)
    if not found and not problems.thorough:
        raise InputError("holds no uses and no judgments", path)
    try:
        dataset = request.apply(Dataset(found.values()), str(path), problems)
    except InputError as error:
        raise InputError(error.message, path) from None
    return Dataset(dataset.values(), word_name(name), problems.notes())


def _read_lone_table(path: Path, file: File, scale: Scale | None, problems: Problems) -> dict[str, Word]:
    kind, prefix = classify(file)
    table = read_table(file, (USES, JUDGMENTS) if kind is USES else (JUDGMENTS, USES), problems, spans_fit)
    tables: Tables = {table.kind: table}
    if _needs_instances(table):
        bundle = Bundle("", {JUDGMENTS: [file]})
        for sibling in (
            File.on_disk(other, (other.name,)) for other in path.parent.iterdir() if other.is_file()
        ):
            sibling_kind, sibling_prefix = classify(sibling)
            if sibling_kind and sibling_kind is not JUDGMENTS and sibling_prefix == prefix:
                bundle.files.setdefault(sibling_kind, []).append(sibling)
        tables = _read_tables(bundle, problems)
    lemmas = lemmas_of(tables) if tables else []
    name = lemmas[0] if len(lemmas) == 1 else prefix or word_name(file.parts[0] if kind else file.stem)
    return build_words(name, tables, False, scale, problems)


def _read_bundles(
    bundles: list[Bundle], wanted: list[str] | None, scale: Scale | None, problems: Problems, source: str
) -> dict[str, Word]:
    has_siblings = len(bundles) > 1
    has_uses = any(USES in bundle.files for bundle in bundles)
    if wanted and {bundle.name for bundle in bundles}.issuperset(wanted):
        bundles = [bundle for bundle in bundles if bundle.name in wanted]
    check_size(bundles, source)
    found: dict[str, Word] = {}
    for bundle in bundles:
        tables, name = _read_tables(bundle, problems), bundle.name
        if has_uses and USES not in bundle.files:
            problems.warn("has no table of uses, so no texts and periods", bundle.files[JUDGMENTS][0].source)
        if tables and name == "data" and not has_siblings:
            name = next(iter(lemmas_of(tables)), name)
        for word in build_words(name, tables, has_siblings, scale, problems).values():
            if found.setdefault(word.name, word) is not word:
                problems.error(
                    f"the word {shown(word.name)} is also in other files", next(iter(tables.values())).source
                )
        limits.check(len(found), limits.WORDS, "words", source)
    # Only judgments state a scale, so a word that has none yet takes that of the others.
    if len(scales := {word.scale for word in found.values() if len(word.judgments)}) == 1:
        found = {name: replace(word, scale=next(iter(scales))) for name, word in found.items()}
    return found


def _needs_instances(table: Table) -> bool:
    return table.kind is JUDGMENTS and not all(name in table for name in PAIR)


def _read_tables(bundle: Bundle, problems: Problems) -> Tables:
    """The bundle's readable tables, or none if neither its uses nor its judgments are."""
    tables: dict[Kind, Table] = {}

    def evidence(table: Table) -> int:
        return count_known(table, set(tables[USES]["identifier"])) if USES in tables else spans_fit(table)

    def read(kind: Kind) -> None:
        with problems.caught():
            # DURel leaves an empty instances file where a project has no list of pairs.
            if (file := bundle.file(kind)) and (file.size or kind is not INSTANCES):
                tables[kind] = read_table(file, (kind,), problems, evidence)

    for kind in (USES, JUDGMENTS, SENSES, SENSE_JUDGMENTS, GOLD):
        read(kind)
    if JUDGMENTS in tables and _needs_instances(tables[JUDGMENTS]):
        read(INSTANCES)
        judgments, instances = tables.pop(JUDGMENTS), tables.pop(INSTANCES, None)
        if instances is not None and "dataIDs" in instances:
            tables[JUDGMENTS] = join_instances(judgments, instances, problems)
        elif judgments:
            problems.error("names instances, so PhiTag's instances.tsv must lie beside it", judgments.source)
    elif problems.thorough:
        read(INSTANCES)
    return tables if USES in tables or JUDGMENTS in tables else {}
