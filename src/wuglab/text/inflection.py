"""The forms of a word, from simplemma's dictionaries.

They give each form one lemma, so *vergönnt*, being an adjective too, is missing from *vergönnen*, and rare
words are missing altogether. Such gaps are filled from words that end alike and inflect alike.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from itertools import islice, product

from wuglab.errors import require

ALIASES = {"no": "nb", "hr": "hbs", "sr": "hbs", "bs": "hbs"}
MODELS = 5, 20  # the fewest and the most words that a gap is filled from
NEAREST = 500  # the words, by their endings, among which these are sought
AGREEMENT = 0.6  # the share of the models that must have the form
MAX_SPELLINGS = 512  # of one form

_NORDIC = {"å": ["aa"], "æ": ["ae"]}
# Today's letters, and what stood for them before the spelling reforms or in print.
OLD_SPELLINGS = {
    "de": {
        "t": ["th"],
        "k": ["c"],
        "z": ["c"],
        "ier": ["ir"],
        "ei": ["ey"],
        "ß": ["ss"],
        "ss": ["ß"],
        "ä": ["ae", "a\u0364"],
        "ö": ["oe", "o\u0364"],
        "ü": ["ue", "u\u0364"],
    },
    "da": _NORDIC,
    "nb": _NORDIC,
    "nn": _NORDIC,
    "ru": {"ё": ["е"], "е": ["ѣ"], "и": ["і"]},
}
# Irregular forms that the dictionary gives to a homograph, and that no analogy can supply.
HOMOGRAPHS = {
    "en": "bad:worse bear:bore bear:born begin:beginning bend:bent bind:binding bind:bound bite:bit "
    "drink:drunk feel:feeling feel:felt find:finding go:gone grind:ground leaf:leaves leave:left life:lives "
    "mean:means ring:rung rise:rose set:setting shoot:shot sing:singing swear:swore think:thought win:won "
    "wind:wound"
}

Change = tuple[str, str]  # the end of a lemma, and what a form has in its place


def language_code(language: str) -> str:
    """`en` for `EN` or `en-GB`."""
    code = re.split("[-_]", language.strip().lower())[0]
    require(
        bool(re.fullmatch("[a-z]{2,3}", code)), f"give the language {language!r} as a code, such as en or de"
    )
    return code


def inflect(lemmas: Collection[str], language: str) -> dict[str, set[str]] | None:
    """Each lemma's forms, in old spellings too. None for a language without a dictionary."""
    from simplemma.strategies.dictionaries import DefaultDictionaryFactory

    code = ALIASES.get(language, language)
    try:
        # A factory of our own, since the shared one would keep hundreds of megabytes for good.
        dictionary = DefaultDictionaryFactory(cache_max_size=0).get_dictionary(code)
    except ValueError:
        return None
    rules = OLD_SPELLINGS.get(code, {})
    entries = {lemma: _entry(lemma, dictionary, rules) for lemma in lemmas}
    paradigms: dict[str, dict[str, set[str]]] = {entry[-2:]: defaultdict(set) for entry in entries.values()}
    for form, lemma in dictionary.items():
        if (alike := paradigms.get(lemma[-2:])) is not None:
            alike[lemma].add(form)

    inflected = {}
    for lemma, entry in entries.items():
        alike = paradigms[entry[-2:]]
        forms = {entry, *alike.get(entry, ())}
        # A form of another word is taken only where the known ones show how this one inflects.
        guessed = {form for form in _by_analogy(entry, alike) if len(forms) > 2 or form not in dictionary}
        # In *mouse's*, the field marks *mouse*.
        forms = {form for form in forms | guessed if form.rpartition("'")[0] not in forms}
        forms.update(re.findall(rf"\b{re.escape(entry)}:(\w+)", HOMOGRAPHS.get(code, "")))
        old = {spelling for form in forms for spelling in _spellings(form, rules)}
        inflected[lemma] = {lemma, *forms, *(spelling for spelling in old if spelling not in dictionary)}
    return inflected


def _entry(lemma: str, dictionary: Mapping[str, str], rules: Mapping[str, list[str]]) -> str:
    """The lemma as the dictionary writes it."""
    others = (*_spellings(lemma, rules), lemma.lower(), lemma.capitalize())
    return (
        lemma if lemma in dictionary else next((one for one in others if dictionary.get(one) == one), lemma)
    )


def _shared(one: str, other: str) -> int:
    """The length of their common beginning."""
    for length, (a, b) in enumerate(zip(one, other)):
        if a != b:
            return length
    return min(len(one), len(other))


def _changes(lemma: str, forms: Collection[str]) -> set[Change]:
    stems = ((_shared(lemma, form), form) for form in forms if form != lemma)
    return {(lemma[stem:], form[stem:]) for stem, form in stems if stem}


def _by_analogy(lemma: str, paradigms: Mapping[str, set[str]]) -> set[str]:
    known = _changes(lemma, paradigms.get(lemma, ()))
    backwards = lemma[::-1]
    # Longer endings first, which spares sorting all words that share the last two letters.
    others: list[str] = []
    for length in (4, 3, 2):
        others = [other for other in paradigms if other.endswith(lemma[-length:]) and other != lemma]
        others = [other for other in others if other[0].isupper() == lemma[0].isupper()]
        if len(others) >= NEAREST:
            break
    others.sort(key=lambda other: (-_shared(backwards, other[::-1]), other))
    # A word that inflects like none of its nearest is irregular, and nothing can be inferred.
    nearest = (_changes(other, paradigms[other]) for other in others[:NEAREST])
    models = list(islice((changes for changes in nearest if changes and changes >= known), MODELS[1]))
    if len(models) < MODELS[0]:
        return set()
    votes = Counter(change for changes in models for change in changes)
    return {
        lemma.removesuffix(end) + new
        for (end, new), count in votes.items()
        if count >= AGREEMENT * len(models) and lemma.endswith(end)
    }


def _spellings(form: str, rules: Mapping[str, list[str]]) -> Iterator[str]:
    if rules:
        pieces = re.findall("|".join([*sorted(rules, key=len, reverse=True), "."]), form.lower())
        choices = product(*([piece, *rules.get(piece, ())] for piece in pieces))
        for spelling in map("".join, islice(choices, 1, MAX_SPELLINGS)):
            yield spelling.capitalize() if form[0].isupper() else spelling
