"""A stretch of a corpus, and the sentences around a place in it."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from sentencex import get_sentence_boundaries

from wuglab.data.use import Span

REACH = 1000  # characters on either side of a word, after which a sentence is cut
_WRAP = re.compile(r"\n(?![^\S\n]*\n)")
_BREAK = re.compile(r"\s*[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]\s*")


class Token(NamedTuple):
    """A word that the corpus has lemmatised."""

    start: int
    end: int
    lemma: str
    pos: str


@dataclass
class Passage:
    """Words are looked for in `text[start:end]`. The rest only lends context.

    A sentence never crosses a line, unless the lines are `wrapped`. If the text is `presplit`, each line is
    a sentence. `line` is where `text` begins in its file, and `title` what the corpus calls the text.
    """

    text: str
    start: int
    end: int
    line: int
    date: str = ""
    period: str = ""
    title: str = ""
    wrapped: bool = False
    presplit: bool = False
    tokens: Sequence[Token] | None = None

    @cached_property
    def _paragraphs(self) -> str:
        return _WRAP.sub(" ", self.text) if self.wrapped else self.text

    @cached_property
    def _line_ends(self) -> list[int]:
        return [match.start() for match in re.finditer("\n", self.text)]

    def lines_before(self, position: int) -> int:
        return bisect_left(self._line_ends, position)

    def count_words(self) -> int:
        """Of those that begin in the searched part, by the spaces between them."""
        before = self.text[self.start - 1] if self.start else " "
        solid = np.frombuffer((before + self.text[self.start : self.end]).encode(), np.uint8) > ord(" ")
        return int(np.count_nonzero(solid[1:] > solid[:-1]))

    def sentence(self, start: int, end: int, language: str) -> Span:
        """The sentence that holds `text[start:end]`, without the space around it."""
        text = self._paragraphs
        low, high = max(start - REACH, 0), min(end + REACH, len(text))
        first, last = text.rfind("\n", low, start) + 1, text.find("\n", end, high)
        if not first and low:
            first = text.find(" ", low, start) + 1 or low
        if last < 0:
            space = text.rfind(" ", end, high) if high < len(text) else -1
            last = high if space < 0 else space
        if not self.presplit:
            offset = first
            for piece in get_sentence_boundaries(language, text[first:last]):
                boundary = offset + piece["end_index"]
                if boundary >= end:
                    last = boundary
                    break
                if boundary <= start:
                    first = boundary
        return start - len(text[first:start].lstrip()), end + len(text[end:last].rstrip())

    def context(self, target: Span, sentence: Span, around: int, language: str) -> tuple[str, Span, Span]:
        """The sentence with `around` more on either side, on one line, and the two spans within that."""
        text, (first, last) = self.text, sentence
        for _ in range(around):
            low = max(first - REACH, 0)
            if before := len(text[low:first].rstrip()):
                first = self.sentence(low + before - 1, low + before, language)[0]
            after = text[last : last + REACH]
            if rest := len(after.lstrip()):
                begin = last + len(after) - rest
                last = self.sentence(begin, begin + 1, language)[1]
        cuts = first, sentence[0], target[0], target[1], sentence[1], last
        context, ends = "", []
        for begin, stop in pairwise(cuts):
            context += _BREAK.sub(" ", text[begin:stop])
            ends.append(len(context))
        return context, (ends[1], ends[2]), (ends[0], ends[3])
