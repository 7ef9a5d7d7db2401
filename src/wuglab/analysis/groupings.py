"""Change between the periods of a word: the `stats_groupings` table."""

from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from wuglab.analysis.support import Support
from wuglab.arrays import Bools, Ints, pair_keys
from wuglab.clustering import Senses
from wuglab.data import Word
from wuglab.measures import change
from wuglab.measures.conflicts import compared_senses

# Beyond this, a row for each two groupings is more than anyone reads, and has to be asked for.
MAX_CROSSED_GROUPINGS = 30
SURE_PROBABILITY = 0.8
WIDE_INTERVAL = 0.3
CHAINS_DISAGREE = "the chains disagree, so the probabilities and intervals are unreliable"

COLUMNS = {
    **dict.fromkeys(["lemma", "grouping"], "str"),
    **dict.fromkeys(["nodes", "nodes1", "nodes2"], "Int64"),
    **{f"cluster_{kind}_dist{side}": "object" for kind in ("freq", "prob") for side in ("", 1, 2)},
    **dict.fromkeys(["cluster_number", "cluster_number1", "cluster_number2"], "Int64"),
    **dict.fromkeys(["change_binary", "change_binary_gain", "change_binary_loss"], "Int64"),
    "change_graded": "float64",
    **dict.fromkeys(["k1", "n1", "k2", "n2"], "Int64"),
    **dict.fromkeys(["EARLIER", "LATER", "COMPARE"], "float64"),
    **dict.fromkeys(["grouping1", "grouping2"], "str"),
}
POSTERIOR_COLUMNS = ("change_graded_low", "change_graded_high", "change_binary_probability")


class Periods:
    """The rows of one word. `support` is None for given senses, which need not rest on the judgments."""

    def __init__(self, word: Word, senses: Senses, support: Support | None):
        self.word, self.senses, self.support = word, senses, support
        self.problem = support.problem if support else ""
        self.labels, self.members = list(word.groupings), list(word.groupings.values())
        self.sizes = senses.sizes
        self.frequencies = [
            change.sense_frequencies(senses.assignment, members, len(self.sizes)) for members in self.members
        ]
        self.mean_weight = _mean_weights(word, self.members)
        self.compared = compared_senses(word, senses.assignment)

    def rows(self, all_groupings: bool) -> Iterator[dict[str, Any]]:
        whole = {"lemma": self.word.name, "nodes": len(self.word.uses), "fragile": ""}
        whole |= self._distribution("", self.sizes)
        count = len(self.labels)
        if count == 0:
            yield whole | {"grouping": "", "note": self.problem or "the uses have no groupings to compare"}
        elif count == 1:
            note = self.problem or "there is only one grouping"
            yield whole | self._side(1, 0) | {"grouping": f"{self.labels[0]}_None", "note": note}
        elif all_groupings or count <= MAX_CROSSED_GROUPINGS:
            yield from (whole | self._pair(*pair) for pair in combinations(range(count), 2))
        else:
            yield from (
                whole | self._pair(*pair) for pair in sorted([(0, count - 1), *pairwise(range(count))])
            )

    def _distribution(self, side: int | str, frequencies: Ints) -> dict[str, Any]:
        if self.problem:
            return {}
        counts, total = frequencies.tolist(), max(int(frequencies.sum()), 1)
        return {
            f"cluster_freq_dist{side}": counts,
            f"cluster_prob_dist{side}": [round(count / total, 3) for count in counts],
            f"cluster_number{side}": np.count_nonzero(frequencies),
        }

    def _side(self, side: int, period: int) -> dict[str, Any]:
        uses = int(self.members[period].sum())
        return {
            f"grouping{side}": self.labels[period],
            f"nodes{side}": uses,
            **dict(zip((f"k{side}", f"n{side}"), change.change_thresholds(uses))),
            "EARLIER" if side == 1 else "LATER": self.mean_weight.get((period, period)),
            **self._distribution(side, self.frequencies[period]),
        }

    def _pair(self, one: int, other: int) -> dict[str, Any]:
        row = self._side(1, one) | self._side(2, other)
        row["grouping"] = f"{self.labels[one]}_{self.labels[other]}"
        row["COMPARE"] = self.mean_weight.get((one, other))
        obstacle = self._obstacle(one, other)
        means = [column for column in ("EARLIER", "LATER", "COMPARE") if row[column] is None]
        no_means = f"no weighted pair for {', '.join(means)}" if means else ""
        row["note"] = "; ".join(filter(None, (obstacle, no_means)))
        return row if obstacle else row | self._change(one, other)

    def _obstacle(self, one: int, other: int) -> str:
        if self.problem:
            return self.problem
        if not (self.frequencies[one].any() and self.frequencies[other].any()):
            return "one of the two groupings has no use with a sense"
        if self.support and not self.support.links(self.members[one], self.members[other]):
            return "no judgment compares the two groupings, directly or through others"
        return ""

    def _change(self, one: int, other: int) -> dict[str, Any]:
        earlier, later = self.frequencies[one], self.frequencies[other]
        uses = int(self.members[one].sum()), int(self.members[other].sum())
        gain, loss = change.gain_and_loss(earlier, later, *uses)
        row: dict[str, Any] = {
            "change_binary": int(gain | loss),
            "change_binary_gain": int(gain),
            "change_binary_loss": int(loss),
            "change_graded": float(change.graded_change(earlier, later)),
        }
        doubts = {
            "most uses of a grouping have no sense": 2 * earlier.sum() < uses[0] or 2 * later.sum() < uses[1]
        }
        if (posterior := self.senses.posterior) is not None:
            low, high, probability = posterior.change(self.members[one], self.members[other])
            row |= dict(zip(POSTERIOR_COLUMNS, (low, high, probability)))
            certainty = probability if gain | loss else 1 - probability
            doubts |= {
                CHAINS_DISAGREE: not posterior.converged,
                f"the binary verdict is only {certainty:.0%} probable": certainty < SURE_PROBABILITY,
                "the interval of graded change is wide": high - low > WIDE_INTERVAL,
            }
        else:
            margin = change.binary_margin(earlier, later, *uses)
            doubts |= {
                "one use more or less in a sense would flip the binary verdict": margin <= 1,
                "two frequent senses were never compared": self._uncompared(earlier, later, uses),
            }
        return row | {"fragile": "; ".join(reason for reason, holds in doubts.items() if holds)}

    def _uncompared(self, earlier: Ints, later: Ints, uses: tuple[int, int]) -> bool:
        """Whether two senses that count as present may be apart only for want of a judgment."""
        (_, n1), (_, n2) = map(change.change_thresholds, uses)
        present = (earlier >= n1) | (later >= n2)
        one, other = self.compared
        return bool(2 * (present[one] & present[other]).sum() < present.sum() * (present.sum() - 1))


def _mean_weights(word: Word, members: list[Bools]) -> dict[tuple[int, int], float]:
    """The mean weight for each two periods that have a weighted pair, noise uses included."""
    graph, count = word.graph, len(members)
    period = np.full(graph.size, -1)
    for number, uses in enumerate(members):
        period[uses] = number
    one, other = period[graph.first], period[graph.second]
    kept = (one >= 0) & (other >= 0) & ~np.isnan(graph.weight)
    keys, cell = np.unique(pair_keys(one[kept], other[kept], count), return_inverse=True)
    means = np.bincount(cell, graph.weight[kept]) / np.bincount(cell)
    return {divmod(key, count): mean for key, mean in zip(keys.tolist(), means.tolist())}
