"""Keywords: the words whose presence near the target tells one sense from the others."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice

import numpy as np
from scipy.special import xlogy

from wuglab.arrays import Floats, Ints
from wuglab.data import Use, Word
from wuglab.errors import require
from wuglab.text.scripts import words_of

REACH = 12  # words on either side of the target
MIN_EVIDENCE = 3.84  # a log-likelihood ratio that chance gives one word in twenty
MIN_RATIO = 2.5  # how much more often a keyword stands with its sense than with the others
COMMON_SHARE = 0.01  # of the uses of most targets
COMMON_SAMPLE = 60, 200  # targets, and uses of each


def keywords(
    word: Word, labels: Sequence[int] | Ints, count: int = 5, common: Collection[str] = ()
) -> dict[int, list[str]]:
    """For each sense, up to `count` words that are typical of its contexts, the most typical first.

    `labels` gives each use's sense in the order of `word.ids`, negative for none. `common` holds words to
    leave out, best from `common_words`. A keyword stands in at least two uses of its sense, and far more
    often there than in the others. A word's only sense gets its most frequent words, if `common` is given.

    >>> texts = ["a bank loan", "a bank loan fee", "a bank of the river", "a bank by a river"]
    >>> word = Word.from_uses(Use(str(i), context=text, target=(2, 6)) for i, text in enumerate(texts))
    >>> keywords(word, [0, 0, 1, 1])
    {0: ['loan'], 1: ['river']}
    """
    require(len(labels) == len(word.uses), f"{word.name} needs one label for each of its uses")
    senses = np.asarray(labels).tolist()
    placed = [(use, sense) for use, sense in zip(word.uses, senses) if sense >= 0 and not use.is_sense]
    own = {use.context[slice(*use.target)].casefold() for use, _ in placed if use.target}
    left_out = {*common, *own, word.name.casefold()}
    # In every language the shortest words are mostly grammatical. Bytes make Chinese characters count more.
    shortest = 3 if common else 4
    spellings: Counter[str] = Counter()
    counts: dict[int, Counter[str]] = defaultdict(Counter)
    sizes: Counter[int] = Counter()
    # Overlapping or repeated contexts would make every word of theirs look typical.
    for near, sense in dict.fromkeys((_near(use), sense) for use, sense in placed if use.context):
        spellings.update(near)
        counts[sense].update(set(map(str.casefold, near)) - left_out)
        sizes[sense] += 1
    usual = {spelling.casefold(): spelling for spelling, _ in reversed(spellings.most_common())}
    totals: Counter[str] = Counter()
    for found in counts.values():
        totals.update(found)

    result: dict[int, list[str]] = {sense: [] for sense in sorted(set(senses)) if sense >= 0}
    for sense, size in sizes.items():
        keys = sorted(
            key for key, uses in counts[sense].items() if uses > 1 and len(key.encode()) >= shortest
        )
        inside = np.array([counts[sense][key] for key in keys], float)
        if others := sizes.total() - size:
            scores = _keyness(inside, size, np.array([totals[key] for key in keys]) - inside, others)
        else:
            scores = inside * bool(common)
        scores *= [min(len(key.encode()), 6) for key in keys]
        best = np.argsort(-scores, kind="stable")[:count]
        result[sense] = [usual[keys[place]] for place in best if scores[place] > 0]
    return result


def common_words(words: Iterable[Word]) -> frozenset[str]:
    """Words that stand near most targets, such as *the*, and so describe no sense.

    `words` are those of a study, such as `dataset.values()`. Fewer than three with texts give none.
    """
    spread: Counter[str] = Counter()
    with_texts = (word for word in words if any(use.context for use in word.uses))
    targets = list(islice(with_texts, COMMON_SAMPLE[0]))
    for word in targets:
        uses = word.uses[:: -(-len(word.uses) // COMMON_SAMPLE[1])]
        found = Counter(chain.from_iterable(set(map(str.casefold, _near(use))) for use in uses))
        spread.update(key for key, number in found.items() if number >= COMMON_SHARE * len(uses))
    return frozenset(key for key, number in spread.items() if number >= max(3, len(targets) / 2))


def _near(use: Use) -> tuple[str, ...]:
    if not use.target:
        return tuple(words_of(use.context))
    start, end = use.target
    before = use.context[max(start - 20 * REACH, 0) : start]
    return (*words_of(before)[-REACH:], *words_of(use.context[end : end + 20 * REACH])[:REACH])


def _keyness(inside: Floats, size: int, outside: Floats, others: int) -> Floats:
    """Dunning's log-likelihood ratio for the uses with a word; 0 where it is not typical enough."""

    def fit(hits: Floats, uses: int) -> Floats:
        return xlogy(hits, hits / uses) + xlogy(uses - hits, 1 - hits / uses)

    ratio = 2 * (fit(inside, size) + fit(outside, others) - fit(inside + outside, size + others))
    return np.where((ratio >= MIN_EVIDENCE) & (inside / size >= MIN_RATIO * outside / others), ratio, 0)
