"""Whether the judgments of a word can support senses and change scores at all."""

from dataclasses import dataclass

import numpy as np

from wuglab.arrays import Bools, Ints
from wuglab.clustering.connected import components
from wuglab.data import Word


@dataclass(frozen=True, eq=False)
class Support:
    """`component` numbers the groups of uses that chains of weighted pairs connect, related or not.

    Nothing says whether uses of different groups share a sense. `problem` is why the word's senses mean
    nothing, or empty.
    """

    component: Ints
    placeable: Bools
    problem: str

    @classmethod
    def of(cls, word: Word) -> "Support":
        graph, edges = word.graph, word.graph.edges
        # The senses of a usage-sense graph are known to differ, as if they had been compared.
        senses = np.flatnonzero([use.is_sense for use in word.uses])
        ends = np.concatenate((edges.first, senses[:-1])), np.concatenate((edges.second, senses[1:]))
        component = components(graph.size, *ends)
        sizes = np.bincount(component[graph.placeable])
        problem = ""
        if not len(edges.first):
            problem = "no pair has a usable judgment"
        elif sizes.max() <= 2 < len(word.uses):
            problem = "the judged pairs are disjoint, so they cannot show senses"
        elif 2 * sizes.max() < sizes.sum():
            problem = "the uses fall into groups that were never compared, so they cannot show senses"
        return cls(component, graph.placeable, problem)

    def links(self, earlier: Bools, later: Bools) -> bool:
        """Whether any chain of judgments leads from one period to the other."""
        before, after = (self.component[side & self.placeable] for side in (earlier, later))
        return bool(np.isin(before, after).any())
