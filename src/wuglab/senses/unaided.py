"""Senses from a model's vectors or scores alone, for a word that nobody has judged.

Nothing here is calibrated for the user's model, so the result has a tree but no probabilities. Similarity
becomes relatedness by one straight line, which was fitted to the judgments of DWUG EN 3.0.0 (Schlechtweg,
Dubossarsky, Hengchen, McGillivray and Tahmasebi) with bert-base-uncased.
"""

from dataclasses import dataclass

import numpy as np

from wuglab.arrays import Bools, Floats, number_by_size
from wuglab.data import Word
from wuglab.senses.sources import Reader, Vectors
from wuglab.senses.tree import Tree

COMPONENTS = 10
LINE = np.array([3.6, -3.0])
"""Relatedness from 1 to 4 at distance 0, and its slope."""
MAX_LEAVES = 1000


@dataclass(frozen=True, eq=False, repr=False)
class TextTree(Tree):
    """`own[i] + own[j] + x[i] @ x[j]` is the relatedness of two uses, from 1 to 4."""

    own: Floats
    x: Floats

    def distance(self, earlier: Bools, later: Bools) -> float:
        """How unrelated the model finds two groups of uses, on average: about 0 to 1."""
        one, other = (side & (self.leaf >= 0) for side in (earlier, later))
        related = self.own[one].mean() + self.own[other].mean() + self.x[one].mean(0) @ self.x[other].mean(0)
        return float((4 - related) / 3)


def _coordinates(word: Word, reader: Reader) -> tuple[Floats, Floats, Bools]:
    vectors, scores = reader.read(word)
    source = vectors or scores
    assert source is not None
    if not isinstance(source, Vectors):
        return 0.75 + 3 * source.own, np.sqrt(3) * source.x, source.known
    x = source.x[:, :COMPONENTS] * np.sqrt(-LINE[1])
    return (LINE[0] - (x**2).sum(1)) / 2, x, source.known


def unaided_tree(word: Word, reader: Reader, cut: float) -> TextTree:
    from scipy.cluster.vq import vq

    own, x, known = _coordinates(word, reader)
    leaf = np.full(len(own), -1)
    leaf[known] = np.arange(known.sum())
    if known.sum() > MAX_LEAVES:
        leaf[known] = number_by_size(
            vq(x[known], x[known][:: -(-known.sum() // MAX_LEAVES)])[0].astype(np.int64)
        )
    sums = np.column_stack([np.bincount(leaf[known], column[known]) for column in (own, *x.T)])
    means = sums / np.bincount(leaf[known])[:, None]
    related = np.clip(means[:, :1] + means[:, 0] + means[:, 1:] @ means[:, 1:].T, -2, 7)
    tree = Tree.grown(word, leaf, word.scale.low + (related - 1) * (word.scale.points - 1) / 3, cut)
    return TextTree(word, leaf, tree.parent, tree.height, cut, own, x)
