"""The figures of `analyze`, as matplotlib objects."""

from collections.abc import Iterator
from itertools import permutations
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from wuglab.analysis import Analysis
from wuglab.analysis.pseudonyms import without_names
from wuglab.clustering import Senses
from wuglab.data import Word
from wuglab.data.periods import grouping_order
from wuglab.errors import require, unknown
from wuglab.measures.change import sense_frequencies
from wuglab.measures.conflicts import conflicting_pairs
from wuglab.report.figures import GREY, MARKERS, PALETTE, literal, new_figure
from wuglab.report.layout import layout

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_ANNOTATORS = 30
MAX_WORDS = 150
FEW_SHARED = 30
# Five shapes against eight colours tell 40 senses apart. The report's script uses the same.
_SHAPES = 5


def analysis_figures(analysis: Analysis, annotator_names: bool = False) -> Iterator[tuple[str, "Figure"]]:
    """Each figure that the data allow, with its name. They are made one at a time, to spare memory."""
    if analysis.groupings.change_graded.notna().any():
        yield "change", change_figure(analysis)
    if len(analysis.annotator_pairs):
        yield "agreement", agreement_figure(analysis, annotator_names)
    for (name, word), supported in zip(analysis.dataset.items(), analysis.stats.senses.notna()):
        yield f"graph-{name}", graph_figure(word, analysis.senses[name])
        if supported and word.groupings:
            yield f"senses-{name}", frequency_figure(word, analysis.senses[name])


def change_figure(analysis: Analysis) -> "Figure":
    """Graded change from each word's first grouping to its last, with its interval and binary verdict."""
    ends = {
        (word.name, *np.array(list(word.groupings))[[0, -1]].tolist())
        for word in analysis.dataset.values()
        if word.groupings
    }
    table = analysis.groupings.dropna(subset="change_graded")
    table = table.loc[[key in ends for key in zip(table.lemma, table.grouping1, table.grouping2)]]
    rows = table.sort_values("change_graded", kind="stable").tail(MAX_WORDS).reset_index()
    figure, axes = new_figure(width=5.5, height=1.3 + 0.17 * len(rows))
    if "change_graded_low" in rows:
        axes.hlines(rows.index, rows.change_graded_low, rows.change_graded_high, GREY, label="90% interval")
    for verdict, label in enumerate(("no sense gained or lost", "sense gained or lost")):
        chosen = rows[rows.change_binary == verdict]
        axes.plot(chosen.change_graded, chosen.index, MARKERS[verdict], markersize=5, label=label)
    names = [literal(lemma) + " *" * bool(fragile) for lemma, fragile in zip(rows.lemma, rows.fragile)]
    axes.set_yticks(rows.index, names)
    cut = f"; the highest {len(rows)} of {len(table)} words" if len(rows) < len(table) else ""
    axes.set(
        xlim=(-0.02, 1.02), ylim=(-0.8, len(rows) - 0.2), xlabel=f"Graded change (* fragile verdict{cut})"
    )
    figure.legend(loc="outside upper center", ncols=3, frameon=False, fontsize=8)
    return figure


def main_annotators(analysis: Analysis) -> tuple[list[str], pd.DataFrame]:
    """As many of the busiest annotators as a matrix can show, and their agreement over all words."""
    names = sorted(analysis.annotators.nlargest(MAX_ANNOTATORS, "judgments").annotator, key=grouping_order)
    pairs = analysis.annotator_pairs
    # The rows for the whole data set come first, even if a word shares their name.
    return names, pairs[pairs.annotator.isin(names) & pairs.other.isin(names)].drop_duplicates(
        ["annotator", "other"]
    )


def agreement_figure(analysis: Analysis, annotator_names: bool = False) -> "Figure":
    """Krippendorff's alpha for each two annotators, who are numbered unless their names are asked for."""
    names, pairs = main_annotators(analysis if annotator_names else without_names(analysis))
    alpha = np.full((len(names), len(names)), np.nan)
    side = 2.4 + 0.36 * len(names)
    figure, axes = new_figure(width=side + 0.6, height=side)
    for pair in pairs.dropna(subset="kri").to_dict("records"):
        value, few = pair["kri"], pair["overlap"] < FEW_SHARED
        text = f"({value:z.2f})" if few else f"{value:z.2f}"
        ink = GREY if few else "white" if value > 0.6 else "black"
        for row, column in permutations((names.index(pair["annotator"]), names.index(pair["other"]))):
            alpha[row, column] = np.nan if few else value
            axes.text(column, row, text, ha="center", va="center", fontsize=6.5, color=ink)
    axes.set_title(f"In brackets: fewer than {FEW_SHARED} shared pairs", fontsize=8)
    image = axes.imshow(alpha, cmap="Blues", vmin=0, vmax=1)
    labels = [literal(name) for name in names]
    axes.set_xticks(range(len(names)), labels, rotation=45, ha="right")
    axes.set_yticks(range(len(names)), labels)
    axes.grid(False)
    figure.colorbar(image, label="Krippendorff's alpha", shrink=0.7)
    return figure


def graph_figure(word: Word, senses: Senses, grouping: str | None = None) -> "Figure":
    """The usage graph as the report draws it, without unrelated pairs between senses."""
    from matplotlib.collections import LineCollection

    if grouping is not None and grouping not in word.groupings:
        raise unknown("grouping", grouping, word.groupings)
    graph, labels = word.graph, senses.assignment
    shown = np.ones(graph.size, np.bool_) if grouping is None else word.groupings[grouping]
    points, conflict = layout(word, labels), conflicting_pairs(word, labels)
    related = (graph.weight >= word.scale.threshold) & ~conflict
    figure, axes = new_figure(width=7, height=5)
    for chosen, colour, label in ((related, "#707880", "related"), (conflict, PALETTE[5], "conflict")):
        pairs = chosen & shown[graph.first] & shown[graph.second]
        lines = np.stack((points[graph.first[pairs]], points[graph.second[pairs]]), axis=1)
        opacity = min(0.6, 9 / np.sqrt(related.sum() + 1))
        axes.add_collection(LineCollection(list(lines), colors=colour, linewidths=0.6, alpha=opacity))
        axes.plot([], [], color=colour, linewidth=0.8, label=label)
    size = np.clip(8000 / max(graph.size, 1), 2, 70)
    styles = np.where(labels >= 0, labels % (len(PALETTE) * _SHAPES), -1)
    for style in np.unique(styles[shown]).tolist():
        chosen, count = shown & (styles == style), (shown & (labels == style)).sum()
        look = {"c": PALETTE[style % len(PALETTE)], "marker": MARKERS[style % _SHAPES], "edgecolors": "white"}
        name = f"sense {style} ({count})" if style < 12 else None
        if style < 0:
            look, name = {"c": "white", "edgecolors": GREY}, f"no sense ({count})"
        axes.scatter(*points[chosen].T, size, linewidths=0.6, zorder=3, label=name, **look)
    axes.update_datalim(points)
    axes.set(aspect="equal", title=literal(word.name if grouping is None else f"{word.name}, {grouping}"))
    axes.set_axis_off()
    figure.legend(loc="outside right center", frameon=False, fontsize=8)
    return figure


def frequency_figure(word: Word, senses: Senses) -> "Figure":
    """The share of each sense in each grouping."""
    require(bool(word.groupings), f"the uses of {word.name} have no groupings")
    count = len(senses.sizes)
    counts = np.array([sense_frequencies(senses.assignment, uses, count) for uses in word.groupings.values()])
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    figure, axes = new_figure(width=min(3 + 0.5 * len(counts), 12), height=3.2)
    positions, named = np.arange(len(counts)), min(count, len(PALETTE))
    parts = [(f"sense {sense}", PALETTE[sense], shares[:, sense]) for sense in range(named)]
    if count > named:
        parts.append((f"{count - named} more", GREY, shares[:, named:].sum(1)))
    bottom = np.zeros(len(counts))
    for label, colour, share in parts:
        axes.bar(positions, share, 0.7, bottom, color=colour, edgecolor="white", linewidth=0.4, label=label)
        bottom = bottom + share
    step = 1 + len(counts) // 60
    axes.set_xticks(
        positions[::step], [*map(literal, word.groupings)][::step], rotation=90 * (len(counts) > 2)
    )
    axes.set(ylim=(0, 1), xlabel="Grouping", ylabel="Share of uses", title=literal(word.name))
    axes.grid(False, axis="x")
    figure.legend(loc="outside right center", frameon=False, fontsize=8, reverse=True)
    return figure
