"""What DURel does to a text: it respells some letters, and counts offsets in UTF-16 units."""

import re
from itertools import accumulate

from wuglab.data.use import Span, read_span
from wuglab.formats.columns import SENTENCE, TARGET
from wuglab.formats.spans import is_between_words
from wuglab.formats.table import Table

# Where an upload had to differ from the data, these further columns keep what it was.
ORIGINALS = {name: f"{name}_before_upload" for name in ("context", TARGET, SENTENCE)}

_RESPELLED = {
    vowel + "\N{COMBINING LATIN SMALL LETTER E}": umlaut for vowel, umlaut in zip("aouAOU", "äöüÄÖÜ")
}
_RESPELLED |= {"ſ": "s", "ꝛ": "r", "m\N{COMBINING TILDE}": "mm", "æ": "ae", "Æ": "Ae"}
_LETTERS = re.compile("|".join(_RESPELLED))
_TWO_UNITS = re.compile("[\U00010000-\U0010ffff]")


def respelled(text: str) -> str:
    return _LETTERS.sub(lambda match: _RESPELLED[match[0]], text)


def durel_offset(context: str, offset: int) -> int:
    """Where that place is in the text as DURel stores it."""
    before = respelled(context[:offset])
    return len(before) + len(_TWO_UNITS.findall(before))


def before_durel(uses: Table) -> Table:
    """The uses of one of our uploads as they were, and those of a download with offsets in characters."""
    if all(name in uses for name in ORIGINALS.values()):
        restored = {name: uses[kept] for name, kept in ORIGINALS.items()}
        return uses.without(*ORIGINALS.values()).with_columns(**restored)
    if "identifier_system" not in uses or not any(map(_TWO_UNITS.search, uses["context"])):
        return uses
    spans = list(map(_in_characters, uses["context"], uses[TARGET], uses[SENTENCE]))
    return uses.with_columns(
        **{name: [row[end] for row in spans] for end, name in enumerate((TARGET, SENTENCE))}
    )


def _in_characters(context: str, target_text: str, sentence_text: str) -> tuple[str, str]:
    units = accumulate((1 + (ord(letter) > 0xFFFF) for letter in context), initial=0)
    places = {unit: place for place, unit in enumerate(units)}

    def moved(span: Span | None) -> Span | None:
        return (places[span[0]], places[span[1]]) if span and places.keys() >= set(span) else None

    given = read_span(target_text)
    target, sentence = moved(given), moved(read_span(sentence_text))
    if not (given and target and sentence):
        return target_text, sentence_text
    # Other people's uploads count characters, whatever DURel then shows.
    if _is_word(context, given) and not _is_word(context, target):
        return target_text, sentence_text
    return "{}:{}".format(*target), "{}:{}".format(*sentence)


def _is_word(context: str, span: Span) -> bool:
    token = context[span[0] : span[1]]
    return (
        span[1] <= len(context)
        and token[:1].isalnum()
        and token[-1:].isalnum()
        and is_between_words(context, span)
    )
