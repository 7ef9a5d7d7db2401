"""Whether the judgments of a word can support senses and change scores at all."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from wuglab.arrays import Bools, Ints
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
        links = coo_array((np.ones(len(ends[0])), ends), shape=(graph.size, graph.size))
        component = connected_components(links, directed=False)[1].astype(np.int64)
        sizes = np.bincount(component[graph.placeable])
        problem = ""
        if not len(edges.first):
            problem = "no pair has a usable judgment"
        elif sizes.max() <= 2 < len(word.uses):
            problem = "the judged pairs are disjoint, so they cannot show senses"
        elif 2 * sizes.max() < sizes.sum():
            problem = (
                f"the judged uses fall into {np.count_nonzero(sizes)} groups that were never compared, "
                "so they cannot show senses"
            )
        return cls(component, graph.placeable, problem)

    def links(self, earlier: Bools, later: Bools) -> bool:
        """Whether any chain of judgments leads from one period to the other."""
        return bool(np.isin(*(self.component[side & self.placeable] for side in (earlier, later))).any())
