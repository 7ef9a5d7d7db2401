"""The kinds of table, and the names that their columns have in each layout."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from wuglab.formats.text import fold

TARGET, SENTENCE = "indexes_target_token", "indexes_target_sentence"
USE_COLUMNS = ("lemma", "pos", "date", "grouping", "identifier", "description", "context", TARGET, SENTENCE)
JUDGMENT_COLUMNS = ("identifier1", "identifier2", "annotator", "judgment", "comment", "lemma")
PAIR = ("identifier1", "identifier2")
# PhiTag's code for "cannot decide". It is accepted in every layout, since no scale has it as a point.
NON_LABEL = "-"


@dataclass(frozen=True, eq=False)
class Kind:
    """A table needs all columns of one entry of `required`. `aliases` maps other names to ours."""

    name: str
    required: tuple[tuple[str, ...], ...]
    optional: tuple[str, ...]
    aliases: Mapping[str, str]

    @cached_property
    def known(self) -> dict[str, str]:
        return {fold(name): name for names in (*self.required, self.optional) for name in names}

    def rename(self, header: Sequence[str], given: Mapping[str, str]) -> list[str]:
        """Our names for a header's cells. An alias counts only where the column itself is absent.

        `given` maps our names to the table's own, and comes before all else.
        """
        present = set(map(fold, header))
        ours = {fold(theirs): name for name, theirs in given.items() if fold(theirs) in present}
        displaced = set(map(fold, ours.values()))
        header = [
            ours.get(fold(cell), f"{cell}_original" if fold(cell) in displaced else cell) for cell in header
        ]
        folded = [fold(cell) for cell in header]
        names = [self.known.get(key, cell.strip()) for key, cell in zip(folded, header)]
        for alias, name in self.aliases.items():
            if alias in folded and name not in names:
                names[folded.index(alias)] = name
        return names

    def closest(self, names: Sequence[str]) -> tuple[str, ...]:
        """The required columns that these names come nearest to."""
        present = set(names)
        return max(
            self.required, key=lambda need: (present.issuperset(need), len(present.intersection(need)))
        )


_WORD = {"target": "lemma", "word": "lemma"}
_JUDGMENT = {"judgement": "judgment", "label": "judgment"}
_SENSE = {"senseid": "identifier_sense", "sense": "identifier_sense"}

USES = Kind(
    "uses",
    (("identifier",),),
    (*USE_COLUMNS, "identifier_system", "user"),
    {
        **_WORD,
        "dataid": "identifier",
        "group": "grouping",
        "period": "grouping",
        "indicestargettoken": TARGET,
        "indicestargetsentence": SENTENCE,
    },
)
JUDGMENTS = Kind(
    "judgments",
    ((*PAIR, "annotator", "judgment"), ("instanceID", "annotator", "judgment")),
    ("comment", "lemma", "round", "timestamp", "label_set"),
    {**_WORD, **_JUDGMENT},
)
INSTANCES = Kind("instances", (PAIR, ("instanceID", "dataIDs")), ("lemma", "label_set", "non_label"), _WORD)
SCORES = Kind(
    "scores",
    ((*PAIR, "score"),),
    ("lemma",),
    {**_WORD, **dict.fromkeys(("similarity", "prediction", "judgment", *_JUDGMENT), "score")},
)
SENSES = Kind(
    "senses",
    (("identifier_sense",),),
    ("description_sense", "lemma"),
    {**_WORD, **_SENSE, "definition": "description_sense"},
)
SENSE_JUDGMENTS = Kind(
    "judgments_senses", (("identifier", "identifier_sense", "annotator"),), ("lemma",), {**_WORD, **_SENSE}
)
GOLD = Kind(
    "gold-senses",
    (("identifier", "sense"),),
    ("lemma",),
    {**_WORD, "identifiersense": "sense", "cluster": "sense", "label": "sense"},
)
CLUSTERS = Kind("clusters", (("identifier", "cluster"),), ("lemma", "name"), {**_WORD, "sense": "cluster"})
