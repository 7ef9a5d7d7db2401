"""Tables of pairs that refer to a loaded data set: instances and machine scores."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from wuglab.data import Dataset, MachineScores, Word
from wuglab.errors import InputError
from wuglab.formats.columns import INSTANCES, JUDGMENTS, PAIR, SCORES, USES, Kind
from wuglab.formats.files import File, PathLike, is_table, open_files
from wuglab.formats.identifiers import count_known
from wuglab.formats.judgments import instance_pairs, read_ends
from wuglab.formats.layouts import classify, find_bundles
from wuglab.formats.problems import Problems
from wuglab.formats.reading import read_table
from wuglab.formats.table import Table
from wuglab.formats.text import clean, each, number, shown, unguard, word_name
from wuglab.formats.words import owners_of, row_lemmas

Pair = tuple[str, str]

_OTHER_WORD = "\0"


def read_pairs(path: PathLike, dataset: Dataset) -> dict[str, list[Pair]]:
    """The distinct pairs in one table, or in the tables of a folder or zip, for the words that have any."""
    with open_files(Path(path)) as files:
        pairs = _read_pairs(files if is_table(Path(path)) else _pair_files(files, INSTANCES), dataset)
    if not pairs:
        raise InputError("holds no pairs for these words", path)
    return pairs


def read_instances(path: PathLike, dataset: Dataset) -> dict[str, list[Pair]]:
    """The pairs, judged or not, in the instances tables of the data set at `path`. It may have none."""
    if is_table(Path(path)):
        return {}
    with open_files(Path(path)) as files:
        bundles = find_bundles(files, str(path), Problems())
        return _read_pairs([file for bundle in bundles for file in bundle.files.get(INSTANCES, ())], dataset)


def with_machine_scores(dataset: Dataset, path: PathLike) -> Dataset:
    """The data set with a model's scores, from tables of `identifier1`, `identifier2` and `score`."""
    problems = Problems()
    columns: dict[str, list[tuple[np.ndarray, ...]]] = {}
    with open_files(Path(path)) as files:
        chosen = files if is_table(Path(path)) else _pair_files(files, SCORES)
        for word, table in _tables_by_word(chosen, SCORES, dataset, problems):
            first, second, kept = read_ends(table, word, problems)
            scores = np.array(each(number, table["score"]), np.float64)
            for row in np.flatnonzero(~np.isfinite(scores)):
                raise InputError(
                    f"score {shown(table['score'][row])} is no number", table.source, table.lines[row]
                )
            columns.setdefault(word.name, []).append((first[kept], second[kept], scores[kept]))
    problems.log()
    if not columns:
        raise InputError("holds no scores for these words", path)
    words = dict(dataset)
    for name, parts in columns.items():
        words[name] = replace(words[name], machine_scores=MachineScores(*map(np.concatenate, zip(*parts))))
    return Dataset(words.values(), dataset.name, dataset.notes)


def _read_pairs(files: list[File], dataset: Dataset) -> dict[str, list[Pair]]:
    problems = Problems()
    pairs: dict[str, dict[Pair, Pair]] = {}
    for word, table in _tables_by_word(files, INSTANCES, dataset, problems):
        first, second, kept = read_ends(table, word, problems)
        for ends in zip(first[kept].tolist(), second[kept].tolist()):
            pair = word.ids[ends[0]], word.ids[ends[1]]
            pairs.setdefault(word.name, {}).setdefault((min(pair), max(pair)), pair)
    problems.log()
    return {name: list(distinct.values()) for name, distinct in pairs.items()}


def _tables_by_word(
    files: list[File], kind: Kind, dataset: Dataset, problems: Problems
) -> Iterator[tuple[Word, Table]]:
    """Rows are assigned by file name, else by lemma, else by identifier. Other words' rows are skipped."""
    uses = [(use, name) for name, word in dataset.items() for use in word.uses]
    by_lemma = owners_of((use.extra.get("lemma", ""), name) for use, name in uses)
    by_lemma |= {name: name for name in ("", *dataset)}
    owners = owners_of((use.identifier, name) for use, name in uses)
    known = {text for use, _ in uses for text in (use.identifier, use.extra.get("identifier_system")) if text}
    loose = set(map(clean, known))
    named_words = [_named_word(file, dataset) for file in files]
    per_word = any(named_words)
    for file, named in zip(files, named_words):
        if not file.size:
            continue
        table = read_table(file, (kind,), problems, lambda table: count_known(table, known))
        table = instance_pairs(table, known, problems)
        lemmas = each(lambda text: clean(unguard(text)), table["lemma"])
        keys: Iterable[str]
        if named and len(set(lemmas)) <= 1:
            keys = [named] * len(table)
        elif any(lemmas):
            keys = [by_lemma.get(lemma, lemma) for lemma in lemmas]
        elif per_word:
            continue
        else:
            found = [*dataset] * len(table) if len(dataset) == 1 else row_lemmas(table, owners)
            rows = zip(found, *(each(lambda text: clean(text) in loose, table[name]) for name in PAIR))
            keys = [name if any(is_known) else _OTHER_WORD for name, *is_known in rows]
        for name, part in table.split(keys).items():
            if name in dataset:
                yield dataset[name], part
            elif not name:
                message = f"cannot tell whose use {shown(part[PAIR[0]][0])} is; check it, or give its lemma"
                raise InputError(message, part.source, part.lines[0])
            elif not per_word:
                problems.warn(
                    "rows that belong to none of the loaded words are left out", part.source, part.lines[0]
                )


def _pair_files(files: list[File], kind: Kind) -> list[File]:
    """The tables named for their purpose, or else all that are not known to be something else."""
    for wanted in (kind, JUDGMENTS) if kind is SCORES else (kind,):
        if named := [file for file in files if file.stem.lower().endswith(wanted.name)]:
            return named
    return [file for file in files if classify(file)[0] not in (USES, JUDGMENTS)]


def _named_word(file: File, dataset: Dataset) -> str | None:
    """The word in `<word>.tsv`, `<word>_scores.tsv` or `<word>/scores.tsv`."""
    names = file.stem, file.stem.rpartition("_")[0] or file.parts[-2]
    return next((name for name in map(word_name, names) if name in dataset), None)
