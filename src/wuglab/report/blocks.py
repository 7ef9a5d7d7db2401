"""The files of `wuglab fit` and `wuglab check`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from wuglab.blocks.model import BlockModel
from wuglab.formats.output import Output, file_name

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from wuglab.analysis.check import Checks

WORDS_SHOWN = 4


def fits_table(models: Iterable[BlockModel]) -> pd.DataFrame:
    """A row per word. `dl_<family>` is the least description length found for each family that was tried."""
    return pd.DataFrame(
        {
            "lemma": model.word,
            "uses": int(model.sizes.sum()),
            "edges": round((model.counts.sum() + model.counts.trace().sum()) / 2),
            "family": model.family,
            "coding": model.coding,
            "blocks": len(model.sizes),
            "description_length": model.description_length,
            "block_sizes": str(model.sizes.tolist()),
            **{f"dl_{family}": length for family, length in model.lengths.items()},
        }
        for model in models
    )


def predictions_table(
    models: Mapping[str, BlockModel], pairs: Mapping[str, Sequence[tuple[str, str]]]
) -> pd.DataFrame:
    """The probability of each point of the scale for the given pairs of each word."""
    scale = next(iter(models.values())).scale
    rows = [(name, *pair, *models[name].predict(*pair)) for name in pairs for pair in pairs[name]]
    points = [f"p_{point}" for point in range(scale.low, scale.high + 1)]
    return pd.DataFrame(rows, columns=["lemma", "identifier1", "identifier2", *points])


def add_fits(output: Output, models: Mapping[str, BlockModel]) -> None:
    output.table("fits.tsv", fits_table(models.values()))
    for name, model in models.items():
        clusters = pd.DataFrame({"identifier": model.ids, "cluster": model.assignment})
        output.table(f"clusters/{file_name(name)}.tsv", clusters)
        output.add(f"models/{file_name(name)}.json", model.to_json())


def word_figures(checks: "Checks", name: str) -> Iterator[tuple[str, "Figure"]]:
    """One word's weight distributions, and its graph beside drawn ones."""
    from wuglab.report.blocks_figures import predictive_figure, weights_figure

    word, fits = checks.dataset[name], checks.fits[name]
    if fits and len(word.graph.edges.pair):
        yield f"{name}-weights", weights_figure([*fits.values()], [*fits])
        yield f"{name}-predictive", predictive_figure(word, fits)


def add_checks(output: Output, checks: "Checks", figures: str | None = None) -> None:
    """The tables and the report. It draws the words with most pairs; `figures` saves those of all."""
    from wuglab.report.blocks_figures import links_figure
    from wuglab.report.figures import add_figures
    from wuglab.report.page import Section, page

    output.table("summary.tsv", checks.summary)
    output.table("link_prediction.tsv", checks.links)
    output.table("posterior_predictive.tsv", checks.predictive)
    output.table("agreement.tsv", checks.agreement)
    links = {"link-prediction": links_figure(checks.links)} if len(checks.links) else {}
    rejected = checks.predictive.assign(words=1, words_rejected=checks.predictive["p_value"] < 0.05)
    sections = [
        Section(
            "Link prediction",
            "Each model was fitted without some pairs and then predicted their weights. Log loss judges the "
            "whole predicted distribution: rank by it. IME is 1 minus the mean error as a share of the "
            "scale, for a draw from that distribution or for its median. Each dot is a word, and the bar "
            "their mean.",
            checks.summary,
            *links.values(),
        ),
        Section(
            "Posterior predictive checks",
            "New weights were drawn for the judged pairs from the distributions of each model's blocks. A "
            "word rejects a model (p < 0.05) where the drawn graphs differ from the observed one in the "
            "share of pairs that are related between blocks or unrelated inside one, in the variance of the "
            "weights, or in the spread of the uses' mean weights.",
            rejected.groupby(["model", "statistic"], sort=False)[["words", "words_rejected"]]
            .sum()
            .reset_index(),
        ),
        Section(
            "Agreement between clusterers",
            "Means over words. Accuracy is the share of uses that agree under the best matching of clusters.",
            checks.agreement.groupby(["one", "other"], sort=False)[["accuracy", "ari"]].mean().reset_index(),
        ),
    ]
    largest = sorted(checks.dataset, key=lambda name: -len(checks.dataset[name].graph.edges.pair))
    for name in largest if figures else largest[:WORDS_SHOWN]:
        drawn = dict(word_figures(checks, name))
        add_figures(output, drawn, figures)
        if drawn and name in largest[:WORDS_SHOWN]:
            table = checks.predictive[checks.predictive["lemma"] == name].drop(columns="lemma")
            sections.append(Section(name, *drawn.values(), table))
    lead = (
        "The models: overall gives every pair the word's distribution of weights; paper is the binomial "
        "block model on doubled weights; default is that of wuglab fit; bayes is the sense model. The words "
        "with most pairs are shown in detail; choose others with --words."
    )
    output.add("report.html", page(f"Model checks: {checks.dataset.name}", sections, lead))
    add_figures(output, links, figures)
