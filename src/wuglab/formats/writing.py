"""Data sets as releases, and as the files that DURel's and PhiTag's uploads accept.

These are data, not results: identifiers and contexts stay exact, without quoting, as the field's tools
expect. Only what annotators typed is guarded against spreadsheets, and reading undoes that.
"""

import csv
import io
import logging
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from wuglab.arrays import grouped_median, pair_keys
from wuglab.data import DUREL, Dataset, Use, Word
from wuglab.data.display import counted
from wuglab.data.periods import RANK
from wuglab.errors import InputError, require, unknown
from wuglab.formats.anonymity import anonymized
from wuglab.formats.columns import JUDGMENT_COLUMNS, NON_LABEL, PAIR, SENTENCE, TARGET, USE_COLUMNS
from wuglab.formats.output import Output
from wuglab.formats.records import Columns, judgment_columns, label_set, lemma_of, use_columns
from wuglab.formats.text import clean, digest, each, file_name, guard, shown
from wuglab.formats.uses import span_fault

UPLOAD_LAYOUTS = ("durel", "phitag")

_SPACES = str.maketrans("\t\n\r", "   ")
log = logging.getLogger("wuglab")


def add_release(output: Output, dataset: Dataset, anonymize: bool = False) -> None:
    """The data set as a release folder. `anonymize` replaces the annotators' names by numbers."""
    dataset = anonymized(dataset) if anonymize else dataset
    for word in dataset.values():
        folder = f"data/{file_name(word.name)}"
        add_plain(output, f"{folder}/uses.csv", use_columns(word))
        add_plain(output, f"{folder}/judgments.csv", _judgment_texts(word))
        if senses := _senses(word):
            columns = {"identifier_sense": list(senses), "description_sense": list(senses.values())}
            add_plain(output, f"{folder}/senses.csv", columns)
    annotators = sorted({name for word in dataset.values() for name in word.judgments.annotators})
    add_plain(output, "annotators.csv", {"annotator": [guard(name) for name in annotators]})
    _add_gold(output, dataset)


def add_upload(output: Output, dataset: Dataset, layout: str = "durel") -> None:
    """Uses, judged pairs and judgments, as one of the annotation tools takes them."""
    if _is_phitag(layout):
        identifiers = Counter(
            use.identifier for word in dataset.values() for use in word.uses if not use.is_sense
        )
        if shared := [name for name, count in identifiers.items() if count > 1]:
            log.warning(
                "Words share identifiers, such as %s, so each needs its own PhiTag project.", shown(shared[0])
            )
    else:
        for lemma, count in Counter(map(lemma_of, dataset.values())).items():
            require(count == 1, f"several words have the lemma {shown(lemma)}, which DURel refuses")
    for word in dataset.values():
        add_uses(output, word, layout)
        if len(word.judgments):
            (_add_phitag_judgments if _is_phitag(layout) else _add_durel_judgments)(output, word)
    _add_gold(output, dataset)


def add_uses(output: Output, word: Word, layout: str = "durel") -> None:
    """The uses to upload: `<word>_uses.csv` for DURel, `<word>/uses.tsv` for PhiTag."""
    phitag = _is_phitag(layout)
    columns = use_columns(word)
    uses = [word.uses[position] for position in word.listed if not word.uses[position].is_sense]
    spans = [_upload_spans(use, phitag) for use in uses]
    columns[TARGET], columns[SENTENCE] = [span[0] for span in spans], [span[1] for span in spans]
    if unmarked := columns[TARGET].count("0:0"):
        log.warning(
            "%s: %d uses have no usable target span, so nothing is marked in them.", word.name, unmarked
        )
    columns["lemma"] = [lemma_of(word)] * len(uses)
    senses = _senses(word)
    if not phitag:
        require(not senses, f"{word.name} compares uses with senses, which DURel cannot do")
        kept = (*USE_COLUMNS, *columns.keys() & {RANK})
        add_plain(output, f"{file_name(word.name)}_uses.csv", {name: columns[name] for name in kept})
        return
    _check_phitag_identifiers(word, word.ids)
    if padded := sum(use.context.startswith((" ", "\t", "\n", "\r")) for use in uses):
        log.warning(
            "%s: %d contexts begin with a space. PhiTag drops it, which shifts the mark.", word.name, padded
        )
    names = {"dataID": "identifier", "context": "context", "indices_target_token": TARGET}
    names |= {"indices_target_sentence": SENTENCE, "lemma": "lemma"}
    names |= {"group": "grouping"} if word.groupings else {}
    add_plain(
        output, f"{file_name(word.name)}/uses.tsv", {name: columns[ours] for name, ours in names.items()}
    )
    if senses:
        described = {"senseID": list(senses), "definition": list(senses.values())}
        add_plain(
            output,
            f"{file_name(word.name)}/senses.tsv",
            {**described, "lemma": [lemma_of(word)] * len(senses)},
        )


def add_instances(output: Output, word: Word, pairs: Iterable[Sequence[str]], layout: str = "durel") -> int:
    """Pairs to judge: `<word>_instances.csv` for DURel, `<word>/instances.tsv` for PhiTag.

    Returns their number. A repeated pair is written once. No pairs make no file, which DURel would refuse.
    """
    phitag = _is_phitag(layout)
    distinct: dict[frozenset[int], tuple[int, int]] = {}
    for one, other in pairs:
        pair = word.pair(one, other)
        distinct.setdefault(frozenset(pair), pair)
    first, second = ([word.ids[pair[end]] for pair in distinct.values()] for end in (0, 1))
    count = len(distinct)
    if count and phitag:
        _check_phitag_identifiers(word, first + second)
        columns = {
            "instanceID": [_instance_id(word, *pair) for pair in zip(first, second)],
            "dataIDs": [",".join(pair) for pair in zip(first, second)],
            "label_set": [label_set(word.scale)] * count,
            "non_label": [NON_LABEL] * count,
        }
        _add_quoted(output, f"{file_name(word.name)}/instances.tsv", columns)
    elif count:
        columns = {"lemma": [lemma_of(word)] * count, PAIR[0]: first, PAIR[1]: second}
        add_plain(output, f"{file_name(word.name)}_instances.csv", columns)
    return count


def _is_phitag(layout: str) -> bool:
    if layout not in UPLOAD_LAYOUTS:
        raise unknown("layout", layout, UPLOAD_LAYOUTS)
    return layout == "phitag"


def _senses(word: Word) -> dict[str, str]:
    return {use.identifier: use.context for use in word.uses if use.is_sense}


def _upload_spans(use: Use, several: bool) -> tuple[str, str]:
    """Both tools need spans, and DURel checks that they nest."""
    target = use.target if use.target and not span_fault(use.context, use.target, None) else None
    sentence = use.sentence
    if not sentence or span_fault(use.context, target or (0, 0), sentence):
        sentence = (0, len(use.context))
    token = use.extra.get(TARGET) if several and target else None
    return token or "{}:{}".format(*target or (0, 0)), "{}:{}".format(*sentence)


def _check_phitag_identifiers(word: Word, identifiers: Iterable[str]) -> None:
    for name in identifiers:
        if "," in name or name != name.strip():
            raise InputError(
                f"{word.name}: PhiTag allows no comma or outer space in an identifier: {shown(name)}"
            )


def _instance_id(word: Word, one: str, other: str) -> str:
    """The same in every round, so that the files of several rounds can be joined."""
    return f"{digest(','.join(sorted((one, other))))}_{word.name}"


def _judgment_texts(word: Word, undecided: str | None = None) -> Columns:
    columns = judgment_columns(word)
    blank = undecided or ("0" if word.scale.undecided == 0 else NON_LABEL)
    columns["judgment"] = [
        blank if math.isnan(value) else f"{value:g}" for value in word.judgments.value.tolist()
    ]
    if "round" in columns:
        columns["round"] = ["" if number is None else str(number) for number in columns["round"]]
    for name in ("annotator", "comment"):
        columns[name] = each(guard, columns[name])
    return columns


def _add_durel_judgments(output: Output, word: Word) -> None:
    require(label_set(word.scale) == label_set(DUREL), f"{word.name} is not judged on DURel's scale 1-4")
    old = word.judgments
    # DURel refuses a second judgment of a pair by one person. Their median leaves the graph as it is.
    keys = pair_keys(old.first, old.second, len(word.ids)) * len(old.annotators) + old.annotator
    _, medians, _ = grouped_median(keys, old.value)
    rows = np.unique(keys, return_index=True)[1]
    if repeats := len(old) - len(rows):
        log.warning("%s: %s merged into medians for DURel.", word.name, counted(repeats, "repeated judgment"))
    votes = replace(old.select(np.sort(rows)), value=medians[np.argsort(rows)])
    columns = _judgment_texts(word.with_judgments(votes), "0")
    add_instances(output, word, zip(*(columns[name] for name in PAIR)))
    kept = (*JUDGMENT_COLUMNS, *(["round"] if "round" in columns else []))
    add_plain(output, f"{file_name(word.name)}_judgments.csv", {name: columns[name] for name in kept})


def _add_phitag_judgments(output: Output, word: Word) -> None:
    texts = _judgment_texts(word, NON_LABEL)
    pairs = list(zip(*(texts[name] for name in PAIR)))
    add_instances(output, word, pairs, "phitag")
    columns = {
        "instanceID": [_instance_id(word, *pair) for pair in pairs],
        "label": texts["judgment"],
        "comment": texts["comment"],
        "annotator": texts["annotator"],
    }
    _add_quoted(output, f"{file_name(word.name)}/judgments.tsv", columns)


def _add_gold(output: Output, dataset: Dataset) -> None:
    if rows := [(word.name, *entry) for word in dataset.values() for entry in word.gold.items()]:
        add_plain(output, "gold-senses.tsv", dict(zip(("lemma", "identifier", "sense"), zip(*rows))))


def _one_line(path: str, columns: Mapping[str, Sequence[str]]) -> Iterable[Sequence[str]]:
    """Header and rows. A tab or line break in a text becomes a space, which leaves offsets right."""
    cleaned = []
    for name, column in columns.items():
        joined = "".join(column)
        if "\t" in joined or "\n" in joined or "\r" in joined:
            if name.startswith(("identifier", "dataID", "senseID")):
                culprit = next(text for text in column if text != text.translate(_SPACES))
                raise InputError(f"the identifier {shown(culprit)} holds a tab or line break", path)
            log.warning("%s: tabs and line breaks in the column %s are written as spaces.", path, shown(name))
            column = [text.translate(_SPACES) for text in column]
        cleaned.append(column)
    return [[clean(name.translate(_SPACES)) for name in columns], *zip(*cleaned)]


def add_plain(output: Output, path: str, columns: Mapping[str, Sequence[str]]) -> None:
    output.add(path, "".join("\t".join(row) + "\n" for row in _one_line(path, columns)))


def _add_quoted(output: Output, path: str, columns: Mapping[str, Sequence[str]]) -> None:
    """PhiTag reads instances and judgments with CSV's quoting, unlike uses."""
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(_one_line(path, columns))
    output.add(path, text.getvalue())
