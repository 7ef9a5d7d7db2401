"""The figures of section 4 of Kotchourko (2021). Several descriptions are drawn side by side."""

from collections.abc import Sequence
from itertools import cycle
from typing import TYPE_CHECKING, Any

import numpy as np

from wuglab.analysis import Description
from wuglab.analysis.description import TRIANGLE_VARIANTS
from wuglab.report.figures import MARKERS, PALETTE, colours, literal, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_RANKS = 8
_WIDTH = 10
_SHARES = (0, 0.01, 0.03, 0.1, 0.3, 1)


def description_figures(descriptions: Sequence[Description]) -> dict[str, "Figure"]:
    return {
        "graph-sizes": _graph_sizes(descriptions),
        "sense-sizes": _sense_sizes(descriptions),
        "zeros": _zeros(descriptions),
        "variance": _variance(descriptions),
        "inside-between": _inside_and_between(descriptions),
        "triangles": _triangles(descriptions),
    }


def _graph_sizes(descriptions: Sequence[Description]) -> "Figure":
    figure, axes = new_figure(1, 3, _WIDTH, 2.8)
    for panel, column in zip(axes, ("uses", "judgments", "senses")):
        _histogram(panel, [description.words[column].to_numpy() for description in descriptions])
        panel.set(xlabel=f"{column.capitalize()} per word", ylabel="Share of words")
    return _with_names(figure, descriptions)


def _sense_sizes(descriptions: Sequence[Description]) -> "Figure":
    """A word that lacks a sense of some rank counts with a share of 0."""
    figure, axes = new_figure(
        1, len(descriptions), min(_WIDTH, 6.5 * len(descriptions)), 3.2, sharey=True, squeeze=False
    )
    ranks = np.arange(1, _RANKS + 1)
    for panel, description in zip(axes[0], descriptions):
        sizes = description.sense_sizes
        periods = list(filter(None, sizes.grouping.unique()))
        if len(periods) >= len(PALETTE):
            sizes, periods = sizes.assign(grouping=np.where(sizes.grouping == "", "", "(each)")), ["(each)"]
        for style, period in enumerate(["", *periods] if len(sizes) else []):
            rows = sizes[sizes.grouping == period]
            graph, rank = (rows["rank"] == 1).cumsum().to_numpy() - 1, rows["rank"].to_numpy()
            shares = np.zeros((graph[-1] + 1, _RANKS))
            shares[graph[rank <= _RANKS], rank[rank <= _RANKS] - 1] = rows.share[rank <= _RANKS]
            low, median, high = np.quantile(shares, [0.25, 0.5, 0.75], axis=0)
            name = f"period {literal(period)}" if period else "all uses, with quartiles"
            panel.plot(ranks, median, marker=MARKERS[style], markersize=4, linewidth=1.2, label=name)
            if not period:
                panel.fill_between(ranks, low, high, color=PALETTE[0], alpha=0.15, linewidth=0)
            panel.legend(frameon=False, fontsize=8)
        panel.set_yscale("symlog", linthresh=0.01, linscale=0.5)
        panel.set_yticks(_SHARES, [f"{share:.0%}" for share in _SHARES])
        panel.set(
            xlabel="Rank of the sense", xticks=ranks, ylim=(-0.001, 1.2), title=literal(description.name)
        )
    axes[0, 0].set_ylabel("Median share of uses")
    return figure


def _zeros(descriptions: Sequence[Description]) -> "Figure":
    figure, (by_word, spread, by_use) = new_figure(1, 3, _WIDTH, 3)
    for description, marker in zip(descriptions, cycle(MARKERS)):
        words, uses = description.words, description.uses
        by_word.plot(words.judgments, words.zeros, marker, markersize=3.5, alpha=0.7)
        by_use.plot(uses.zero_share, uses.deviation, marker, markersize=2, alpha=0.25, rasterized=True)
    _histogram(spread, [description.uses.zero_share.to_numpy() for description in descriptions])
    by_word.set(xlabel="Judgments of a word", ylabel='"Cannot decide"')
    spread.set(
        xlabel='Share of "cannot decide" of a use', ylabel="Share of uses", ylim=(1e-4, 1), yscale="log"
    )
    by_use.set(xlabel='Share of "cannot decide" of a use', ylabel="Its mean standard deviation")
    return _with_names(figure, descriptions)


def _variance(descriptions: Sequence[Description]) -> "Figure":
    figure, (pairs, variance, by_use) = new_figure(1, 3, _WIDTH, 3)
    for description, marker in zip(descriptions, cycle(MARKERS)):
        table = description.variance
        pairs.plot(table.judgments, table.pairs, marker=marker, markersize=4)
        variance.plot(table.judgments, table["mean"], marker=marker, markersize=4)
    for panel, label in ((pairs, "Pairs"), (variance, "Mean variance")):
        panel.set(xlabel="Decided judgments on a pair", ylabel=label, ylim=(0, None))
        panel.locator_params(axis="x", integer=True, min_n_ticks=1)
    _histogram(by_use, [description.uses.deviation.to_numpy() for description in descriptions])
    by_use.set(xlabel="Mean standard deviation of a use", ylabel="Share of uses")
    return _with_names(figure, descriptions)


def _inside_and_between(descriptions: Sequence[Description]) -> "Figure":
    figure, axes = new_figure(
        len(descriptions), 3, _WIDTH, 0.4 + 2.4 * len(descriptions), sharex="col", sharey=True, squeeze=False
    )
    for row, description in zip(axes, descriptions):
        table = description.distribution
        for panel, kind in zip(row, ("weight", "judgment", "variance")):
            step = 0.25 if kind == "variance" else 0.5
            for side, place in enumerate(("inside", "between")):
                rows = table[(table.kind == kind) & (table.place == place)]
                shares = rows.share.groupby(np.floor(rows.value.astype(float) / step + 0.5) * step).sum()
                panel.bar(shares.index + (side - 0.5) * 0.4 * step, shares, 0.4 * step, color=PALETTE[side])
            panel.set(xlabel=kind.capitalize() + ("" if kind == "judgment" else " of a pair"), ylim=(0, 1))
        row[0].set_ylabel("Share" if len(descriptions) == 1 else f"{literal(description.name)}: share")
    return _with_legend(figure, ["inside a sense", "between senses"])


def _triangles(descriptions: Sequence[Description]) -> "Figure":
    figure, axes = new_figure(width=6.5, height=3.2)
    width = 0.8 / len(descriptions)
    for number, (description, colour) in enumerate(zip(descriptions, colours(len(descriptions)))):
        axes.boxplot(
            [description.words[f"triangle_share{variant}"].dropna() for variant in TRIANGLE_VARIANTS],
            positions=np.arange(3) - 0.4 + width * (number + 0.5),
            widths=0.7 * min(width, 0.5),
            patch_artist=True,
            boxprops={"facecolor": colour, "alpha": 0.7},
            medianprops={"color": "black"},
            flierprops={"markersize": 3},
        )
    axes.set_xticks(range(3), ["all pairs", "pairs without disagreement", "within each annotator"])
    axes.set(ylabel="Share of a word's triangles that hold", ylim=(0, 1.02))
    return _with_names(figure, descriptions)


def _histogram(panel: Any, samples: list[np.ndarray]) -> None:
    samples = [sample[~np.isnan(sample)] for sample in samples]
    pooled = np.concatenate(samples)
    if pooled.dtype.kind == "i":
        step = 1 + np.ptp(pooled) // 20
        bins = np.arange(pooled.min(), pooled.max() + step + 1, step) - 0.5
        panel.locator_params(axis="x", integer=True, min_n_ticks=1, nbins=6)
    else:
        bins = np.linspace(0, pooled.max(initial=1), 16)
    weights = [np.ones(len(sample)) / max(len(sample), 1) for sample in samples]
    panel.hist(samples, bins, weights=weights, rwidth=0.9, color=colours(len(samples)))


def _with_names(figure: "Figure", descriptions: Sequence[Description]) -> "Figure":
    return figure if len(descriptions) == 1 else _with_legend(figure, [each.name for each in descriptions])


def _with_legend(figure: "Figure", names: list[str]) -> "Figure":
    from matplotlib.patches import Patch

    patches = [Patch(color=colour) for colour in colours(len(names))]
    figure.legend(
        patches, [*map(literal, names)], loc="outside upper center", ncols=4, frameon=False, fontsize=9
    )
    return figure
