"""Finding the forms of many words in one pass over a text."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import cache

import regex
from ahocorasick_rs import AhoCorasick

from wuglab.text.scripts import LETTER

# What a search must not tell apart. Each stays one character, so that positions hold.
_ALIKE = {"ſ": "s", "ς": "σ", "’": "'", "\n": " ", "\xa0": " "}
_LIGATURES = {"ffi": "ﬃ", "ffl": "ﬄ", "ff": "ﬀ", "fi": "ﬁ", "fl": "ﬂ"}
_LETTER = regex.compile(rf"{LETTER}|\xad", regex.V1)


def folded(text: str) -> str:
    """In lower case and plain letters, and of the same length."""
    text = text.replace("İ", "i").lower()
    for character, plain in _ALIKE.items():
        text = text.replace(character, plain)
    return text


@cache
def _is_letter(character: str) -> bool:
    return bool(_LETTER.match(character))


class Finder:
    """Forms match as whole words, in any case. In scripts without spaces they match anywhere."""

    def __init__(self, forms: Mapping[str, Collection[str]]):
        owners: dict[str, set[str]] = defaultdict(set)
        for word, spellings in forms.items():
            for form in map(folded, spellings):
                printed = regex.sub("|".join(_LIGATURES), lambda match: _LIGATURES[match[0]], form)
                for spelling in (form, printed):
                    owners[spelling].add(word)
        self._search = AhoCorasick(list(owners)) if owners else None
        self._entries = [
            (sorted(words), _is_letter(form[0]), _is_letter(form[-1])) for form, words in owners.items()
        ]

    def find(self, text: str) -> Iterator[tuple[str, int, int]]:
        """(word, start, end) of each occurrence. Of a word's forms that overlap, the longest counts."""
        if self._search is None:
            return
        text = folded(text)
        found = []
        for entry, start, end in self._search.find_matches_as_indexes(text, overlapping=True):
            words, opens, closes = self._entries[entry]
            if (opens and start and _is_letter(text[start - 1])) or (
                closes and (_is_letter(text[end : end + 1]) or text.startswith("n't", end - 1))
            ):
                continue
            found.append((start, -end, words))
        reached: dict[str, int] = {}
        for start, negated_end, words in sorted(found):
            for word in words:
                if start >= reached.get(word, 0):
                    reached[word] = -negated_end
                    yield word, start, -negated_end
