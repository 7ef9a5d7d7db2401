"""The words to look for, and where a passage has them."""

import logging
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

from wuglab.errors import require
from wuglab.formats import limits
from wuglab.formats.text import clean
from wuglab.text.finder import Finder
from wuglab.text.inflection import inflect
from wuglab.text.passages import Passage
from wuglab.text.scripts import is_unspaced

# Endings of names such as `plane_nn`, and the parts of speech that they ask for in CoNLL-U.
PARTS_OF_SPEECH = {"nn": "NOUN", "vb": "VERB", "jj": "ADJ", "rb": "ADV"}
PARTS_OF_SPEECH |= {tag.lower(): tag for tag in ("NOUN", "PROPN", "VERB", "ADJ", "ADV")}
_NOT_NOUNS = ("ed", "ing", "er", "est")

log = logging.getLogger("wuglab")


class Targets:
    """A word with `forms` of the user's is found by exactly those. Others are inflected in `language`."""

    def __init__(self, words: Sequence[str], forms: Mapping[str, Collection[str]], language: str | None):
        self.names = list(dict.fromkeys(clean(name) for name in words if name.strip()))
        require(bool(self.names), "name the words to look for, such as --words plane,mouse")
        require(len(self.names) <= limits.WORDS, f"too many words: the limit is {limits.WORDS:,}")
        self.language = language
        self.lemmas, self._tags = {}, {}
        for name in self.names:
            lemma, _, ending = name.rpartition("_")
            self._tags[name] = PARTS_OF_SPEECH.get(ending.lower(), "") if lemma else ""
            self.lemmas[name] = re.sub(r"\s+", " ", lemma if self._tags[name] else name)
        forms = {clean(name).lower(): own for name, own in forms.items()}
        self._given = {
            name: {clean(form) for form in own if form.strip()}
            for name, lemma in self.lemmas.items()
            if (own := forms.get(name.lower()) or forms.get(lemma.lower()))
        }
        self.by_lemma: dict[str, list[str]] = defaultdict(list)
        for name, lemma in self.lemmas.items():
            if name not in self._given and " " not in lemma:
                self.by_lemma[lemma.lower()].append(name)

    def find(self, passage: Passage) -> Iterator[tuple[str, int, int, str]]:
        """(word, start, end, part of speech) of each occurrence. Only CoNLL-U tells the last."""
        finder = self._for_raw_text if passage.tokens is None else self._beside_lemmas
        for name, start, end in finder.find(passage.text):
            if passage.start <= start < passage.end:
                yield name, start, end, ""
        for token in passage.tokens or ():
            for name in self.by_lemma[token.lemma.lower()]:
                if token.pos == "_" or self._tags[name] in ("", token.pos):
                    yield name, token.start, token.end, token.pos.strip("_")

    @cached_property
    def _beside_lemmas(self) -> Finder:
        return Finder({name: {lemma} for name, lemma in self.lemmas.items() if " " in lemma} | self._given)

    @cached_property
    def _for_raw_text(self) -> Finder:
        forms = {name: {lemma} for name, lemma in self.lemmas.items()}
        open_ = [
            name for name in self.names if name not in self._given and not is_unspaced(self.lemmas[name])
        ]
        if open_:
            require(
                self.language is not None,
                "give the corpus's language, such as --language en, or list each word's --forms",
            )
            inflected = inflect({self.lemmas[name] for name in open_}, str(self.language))
            if inflected is None:
                message = (
                    "No inflections are known for the language %r. List a word's other forms in --forms."
                )
                log.warning(message, self.language)
            else:
                for name in open_:
                    forms[name] |= {form for form in inflected[self.lemmas[name]] if self._fits(name, form)}
        return Finder(forms | self._given)

    def _fits(self, name: str, form: str) -> bool:
        """Most English nouns are verbs too, and the dictionary lists their forms together."""
        return (self.language, self._tags[name]) != ("en", "NOUN") or not form.endswith(_NOT_NOUNS)
