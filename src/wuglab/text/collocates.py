"""Keywords: the words whose presence near the target tells one sense from the others."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, islice

import numpy as np
from scipy import sparse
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
    often there than in the others. With `common`, frequent words that no other sense has fill the list.

    >>> texts = ["a bank loan", "a bank loan fee", "a bank of the river", "a bank by a river"]
    >>> word = Word.from_uses(Use(str(i), context=text, target=(2, 6)) for i, text in enumerate(texts))
    >>> keywords(word, [0, 0, 1, 1])
    {0: ['loan'], 1: ['river']}
    """
    return Contexts(word, common).keywords(labels, count)


class Contexts:
    """The words near each use, read once for the keywords of any number of partitions."""

    def __init__(self, word: Word, common: Collection[str] = ()):
        self.word, self.frequent_will_do = word, bool(common)
        numbers: dict[tuple[str, ...], int] = {}
        nears = (_near(use) if use.context and not use.is_sense else None for use in word.uses)
        self.context = np.array(
            [-1 if near is None else numbers.setdefault(near, len(numbers)) for near in nears], np.int64
        )
        own = {use.context[slice(*use.target)].casefold() for use in word.uses if use.target}
        spellings = Counter(chain.from_iterable(numbers))
        usual = {spelling.casefold(): spelling for spelling, _ in reversed(spellings.most_common())}
        # In every language the shortest words are mostly grammatical. Bytes make Chinese ones count more.
        shortest = 3 if common else 4
        keys = sorted(
            key
            for key in usual.keys() - {*common, *own, word.name.casefold()}
            if len(key.encode()) >= shortest
        )
        self.spellings = [usual[key] for key in keys]
        self.weights = np.array([min(len(key.encode()), 6) for key in keys])
        column = {key: place for place, key in enumerate(keys)}
        rows = [[column[key] for key in column.keys() & set(map(str.casefold, near))] for near in numbers]
        columns, starts = np.fromiter(chain.from_iterable(rows), np.int64), np.cumsum([0, *map(len, rows)])
        self.holds = sparse.csr_array((np.ones(len(columns)), columns, starts), shape=(len(rows), len(keys)))

    def keywords(self, labels: Sequence[int] | Ints, count: int = 5) -> dict[int, list[str]]:
        require(len(labels) == len(self.context), f"{self.word.name} needs one label for each of its uses")
        labels = np.asarray(labels, np.int64)
        result: dict[int, list[str]] = {sense: [] for sense in np.unique(labels[labels >= 0]).tolist()}
        placed, contexts = (labels >= 0) & (self.context >= 0), self.holds.shape[0]
        # Overlapping or repeated contexts would make every word of theirs look typical.
        senses, context = np.divmod(
            np.unique(labels[placed] * contexts + self.context[placed]), max(contexts, 1)
        )
        members = sparse.csr_array(
            (np.ones(len(senses)), (senses, context)), shape=(labels.max(initial=0) + 1, contexts)
        )
        counts = (members @ self.holds).tocoo()
        totals, repeated = np.bincount(counts.col, counts.data), counts.data > 1
        sense, key, inside = counts.row[repeated], counts.col[repeated], counts.data[repeated]
        size = np.bincount(senses)[sense]
        # A dominant sense has too few other uses to stand out from, so words that only it has fill its list.
        frequent = inside * (inside == totals[key]) * self.frequent_will_do * self.weights[key]
        scores = np.zeros(len(key))
        if len(np.unique(senses)) > 1:
            scores = _keyness(inside, size, totals[key] - inside, len(senses) - size) * self.weights[key]
        order = np.lexsort((key, -frequent, -scores))
        for place in order[(scores + frequent)[order] > 0].tolist():
            if len(found := result[sense[place]]) < count:
                found.append(self.spellings[key[place]])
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
    # Only its own sentence, since the next one may be that of another use.
    first, last = use.sentence or (0, len(use.context))
    before = use.context[max(start - 20 * REACH, first) : start]
    after = use.context[end : min(end + 20 * REACH, last)]
    return (*words_of(before)[-REACH:], *words_of(after)[:REACH])


def _keyness(inside: Floats, size: Ints, outside: Floats, others: Ints) -> Floats:
    """Dunning's log-likelihood ratio for the uses with a word; 0 where it is not typical enough."""

    def fit(hits: Floats, uses: Ints) -> Floats:
        return xlogy(hits, hits / uses) + xlogy(uses - hits, 1 - hits / uses)

    ratio = 2 * (fit(inside, size) + fit(outside, others) - fit(inside + outside, size + others))
    return np.where((ratio >= MIN_EVIDENCE) & (inside / size >= MIN_RATIO * outside / others), ratio, 0)
