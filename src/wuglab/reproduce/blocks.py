"""The experiments of Schlechtweg, Castaneda, Kuhn and Schulte im Walde (2021), beside their results."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from wuglab.analysis.check import link_prediction
from wuglab.arrays import Ints
from wuglab.blocks.description import CodedGraph
from wuglab.blocks.families import PAPER_FAMILIES
from wuglab.blocks.model import BlockModel, fit
from wuglab.clustering import cluster
from wuglab.data import Dataset, Word
from wuglab.data.display import counted
from wuglab.errors import require
from wuglab.measures.partitions import matching_accuracy
from wuglab.parallel import Progress, map_threads

# What the paper reports for its 88 graphs (sections 5.1, 5.2, 6.1 and 6.3, figures 3 and 4).
PAPER_BLOCKS = {1: 26, 2: 26, 3: 19, 4: 12, 5: 5}
PAPER_BEST_FAMILY = {"binomial": 59, "poisson": 14, "geometric": 15}
PAPER_EXAMPLES = {
    "Festspiel": (1, "about 1.0"),
    "Abgesang": (3, "below 0.6"),
    "zersetzen": (3, "rather high"),
}


@dataclass(frozen=True, eq=False, repr=False)
class BlockPaper:
    """`words` has a row per word; its `published_` columns are our scores of the paper's partitions."""

    dataset: Dataset
    models: Mapping[str, BlockModel]
    words: pd.DataFrame
    seed: int

    @property
    def has_published(self) -> bool:
        return "published_blocks" in self.words

    @property
    def comparison(self) -> pd.DataFrame:
        """Each of the paper's results, the same measured on its partitions, and ours."""
        ours = _results(self.words)
        theirs = _results(self.words, "published_") if self.has_published else {}
        rows = [(*key, paper, theirs.get(key, ("", ""))[1], value) for key, (paper, value) in ours.items()]
        table = pd.DataFrame(rows, columns=["figure", "result", "paper", "paper's partitions", "wuglab"])
        return table.astype(str).drop(columns=[] if theirs else ["paper's partitions"])


def reproduce_blocks(
    dataset: Dataset,
    published: Mapping[str, Ints] | None = None,
    *,
    seed: int = 0,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> BlockPaper:
    """Fit the paper's three families on doubled weights, and check the fits as it does."""
    words = [word for word in dataset.values() if len(word.graph.edges.pair) > 1]
    require(len(words) > 0, "no word has two weighted pairs")

    def one_word(word: Word) -> tuple[BlockModel, dict[str, Any]]:
        fits = {family: fit(word, family, "doubled", seed) for family in PAPER_FAMILIES}
        best = min(fits.values(), key=lambda model: model.description_length)
        placed, senses = word.graph.placeable, cluster(word, "correlation", seed).assignment

        def scores(labels: Ints, lengths: dict[str, float]) -> dict[str, Any]:
            return {
                "blocks": len(set(labels[placed].tolist())),
                "family": min(lengths, key=lengths.__getitem__),
                **{f"dl_{family}": length for family, length in lengths.items()},
                "accuracy": matching_accuracy(labels[placed], senses[placed]),
            }

        row = scores(best.assignment, {family: model.description_length for family, model in fits.items()})
        row["log_loss"], row["ime"] = link_prediction(word, ["paper"], 0.05, 1, seed)[0][3:5]
        if published is not None:
            graph, labels = CodedGraph(word, "doubled"), published[word.name]
            lengths = {family: graph.length(family, labels) for family in PAPER_FAMILIES}
            row |= {f"published_{key}": value for key, value in scores(labels, lengths).items()}
        return best, {"lemma": word.name, **row}

    models, rows = zip(*map_threads(one_word, words, jobs, progress))
    return BlockPaper(dataset, {model.word: model for model in models}, pd.DataFrame(rows), seed)


def _results(words: pd.DataFrame, prefix: str = "") -> dict[tuple[str, str], tuple[Any, Any]]:
    """(figure, result) -> (what the paper says, what the columns with that prefix give)."""
    words = words.set_index("lemma")
    blocks, family, accuracy = (words[prefix + column] for column in ("blocks", "family", "accuracy"))
    examples = {name: values for name, values in PAPER_EXAMPLES.items() if name in words.index}
    results: dict[tuple[str, str], tuple[Any, Any]] = {("", "graphs"): (88, len(words))}
    for name, (count, _) in examples.items():
        results["2", f"blocks of {name}"] = count, blocks[name]
    for size, count in PAPER_BLOCKS.items():
        results["3", f"graphs with {counted(size, 'block')}"] = count, (blocks == size).sum()
    results["3", "graphs with more blocks"] = 0, (blocks > max(PAPER_BLOCKS)).sum()
    results["3", "binomial description length, sum"] = (
        "not given",
        f"{words[prefix + 'dl_binomial'].sum():.0f}",
    )
    results["3", "graphs with accuracy above 0.9"] = "often", (accuracy > 0.9).sum()
    for name, (_, said) in examples.items():
        results["3", f"accuracy on {name}"] = said, f"{accuracy[name]:.2f}"
    for name, count in PAPER_BEST_FAMILY.items():
        results["4", f"graphs where {name} is best"] = count, (family == name).sum()
    if not prefix:
        results["4", "graphs with IME above 0.8"] = "about half", (words["ime"] > 0.8).sum()
        results["4", "graphs with IME below 0.5"] = "some", (words["ime"] < 0.5).sum()
    return results
