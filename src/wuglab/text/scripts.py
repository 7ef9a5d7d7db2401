"""What counts as a word, in scripts with and without spaces."""

import unicodedata

import regex

# Parts of character classes, for `regex.V1`.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
LETTER = rf"[[\p{{L}}\p{{M}}]--[{UNSPACED}]]"

_WORDS = regex.compile(rf"({LETTER}+)|([[{UNSPACED}]&&[\p{{L}}\p{{M}}]]+)", regex.V1)
_CHARACTER = regex.compile(r"\X")


def words_of(text: str) -> list[str]:
    """The words of a text. Where a script has no spaces, each two neighbouring characters stand for one."""
    words = []
    for spaced, run in _WORDS.findall(unicodedata.normalize("NFC", text)):
        if spaced:
            words.append(spaced)
        else:
            characters = _CHARACTER.findall(run)
            words += map(str.__add__, characters, characters[1:])
    return words


def is_unspaced(word: str) -> bool:
    """Whether the word is in a script without spaces."""
    return bool(regex.search(f"[{UNSPACED}]", word))
