"""Figures of block models and their checks."""

from collections.abc import Mapping, Sequence
from itertools import combinations_with_replacement
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from wuglab.analysis.check import sampled_weights
from wuglab.arrays import Floats
from wuglab.blocks.model import BlockModel
from wuglab.data import Word
from wuglab.report.figures import GREY, MARKERS, PALETTE, literal, new_figure
from wuglab.report.layout import layout
from wuglab.seeds import stream

if TYPE_CHECKING:
    from matplotlib.figure import Figure

INSIDE, BETWEEN = PALETTE[0], PALETTE[5]
MOST_BLOCKS = 6
MOST_LINES = 3000


def weights_figure(models: Sequence[BlockModel], titles: Sequence[str] | None = None) -> "Figure":
    """Per model, the weights inside and between blocks (bars), and the fitted distributions (curves)."""
    figure, axes = new_figure(1, len(models), 3 * len(models) + 1.5, 2.8, squeeze=False, sharey=True)
    for panel, model, title in zip(axes[0], models, titles or [model.word for model in models]):
        upper = np.triu(np.ones(model.counts.shape[:2], bool), 1)
        for cells, inside, shift in ((np.eye(len(upper), dtype=bool), True, 0.2), (upper, False, -0.2)):
            _draw_weights(panel, model, model.counts[cells], model.distributions[cells], inside, shift)
        panel.set(title=literal(f"{title} ({model.family})"), xlabel="weight")
    axes[0, 0].set_ylabel("share of pairs")
    return _with_legend(figure)


def cells_figure(model: BlockModel) -> "Figure":
    """The same for each pair of the six largest blocks."""
    blocks = int(np.clip(len(model.sizes), 1, MOST_BLOCKS))
    figure, axes = new_figure(blocks, blocks, 2.2 * blocks + 1.5, 1.8 * blocks + 0.6, squeeze=False)
    for panel in axes[np.triu_indices(blocks, 1)]:
        panel.set_axis_off()
    for one, other in combinations_with_replacement(range(min(blocks, len(model.sizes))), 2):
        counts, fitted = model.counts[one, other, None], model.distributions[one, other, None]
        _draw_weights(axes[other, one], model, counts, fitted, one == other, 0)
        name = f"inside {one}" if one == other else f"{one} to {other}"
        axes[other, one].set(title=f"{name}: {counts.sum():.0f} pairs", ylim=(0, 1.05))
    figure.suptitle(literal(f"{model.word} ({model.family})"), fontsize=10)
    figure.supxlabel("weight", fontsize=9.5)
    figure.supylabel("share of pairs", fontsize=9.5)
    return _with_legend(figure)


def _draw_weights(
    panel: Any, model: BlockModel, counts: Floats, fitted: Floats, inside: bool, shift: float
) -> None:
    points = np.arange(model.scale.low, model.scale.high + 1)
    panel.set(xticks=points, xlim=(points[0] - 0.6, points[-1] + 0.6))
    if counts.sum():
        colour, name = (INSIDE, "inside") if inside else (BETWEEN, "between")
        observed, curve = counts.sum(0) / counts.sum(), counts.sum(1) @ fitted / counts.sum()
        panel.bar(points + shift, observed, 0.8 - 2 * abs(shift), color=colour, alpha=0.45, label=name)
        panel.plot(points + shift, curve, color=colour, marker=MARKERS[inside], ms=4, label=f"{name}, fitted")


def graphs_figure(words: Sequence[Word], models: Sequence[BlockModel], seed: int | None = None) -> "Figure":
    """Each word's graph with its blocks. With a `seed`, the weights are drawn from the model."""
    figure, axes = new_figure(1, len(words), 3.4 * len(words) + 1, 3.4, squeeze=False)
    for panel, word, model in zip(axes[0], words, models):
        _draw_graph(panel, word, model, layout(word, model.assignment), seed)
        panel.set_title(literal(f"{word.name}, {'observed' if seed is None else 'drawn'}"))
    return _with_legend(figure)


def predictive_figure(word: Word, models: Mapping[str, BlockModel], seed: int = 0) -> "Figure":
    """A row per model: the observed graph, and one drawn from the model."""
    figure, axes = new_figure(len(models), 2, 7.5, 2.9 * len(models), squeeze=False)
    for row, (name, model) in zip(axes, models.items()):
        points = layout(word, model.assignment)
        for panel, draw, kind in zip(row, (None, seed), ("observed", "drawn")):
            _draw_graph(panel, word, model, points, draw)
            panel.set_title(f"{name} blocks, {kind} weights")
    return _with_legend(figure)


def block_look(block: int) -> tuple[str, str]:
    """A colour and a marker. When the colours start over the markers shift, so 64 blocks all differ."""
    lap, place = divmod(block, len(PALETTE))
    return (PALETTE[place], MARKERS[(place + lap) % len(MARKERS)]) if block >= 0 else (GREY, ".")


def _draw_graph(panel: Any, word: Word, model: BlockModel, points: Floats, seed: int | None) -> None:
    edges, labels = word.graph.edges, model.assignment
    weights = edges.weight if seed is None else sampled_weights(word, model, stream(seed, "figure"))[:, 0]
    shown = slice(None, None, len(weights) // MOST_LINES + 1)
    # One broken line is far quicker to draw and to save than a line per pair.
    gaps = np.full((len(weights), 2), np.nan)
    lines = np.stack((points[edges.first], points[edges.second], gaps), axis=1)[shown]
    related = weights[shown] >= word.scale.threshold
    for chosen, colour, name in ((~related, "#d4d4d4", "unrelated"), (related, "#505050", "related")):
        panel.plot(*lines[chosen].reshape(-1, 2).T, color=colour, linewidth=0.3)
        panel.plot([], [], color=colour, linewidth=1, label=name)
    for block in np.unique(labels).tolist():
        colour, marker = block_look(block)
        name = f"block {block}" if block >= 0 else "no block"
        panel.plot(*points[labels == block].T, marker, color=colour, ms=4.5, mec="white", mew=0.3, label=name)
    panel.set_aspect("equal", "datalim")
    panel.set_axis_off()


def links_figure(links: pd.DataFrame) -> "Figure":
    """Each word's held-out log loss and IME, by model."""
    figure, axes = new_figure(1, 2, 7.5, 2.6, sharey=True)
    per_word = links.groupby(["model", "lemma"], sort=False).mean()
    models = list(links["model"].unique())
    for panel, score, label in zip(
        axes, ("log_loss", "ime"), ("log loss (lower is better)", "closeness of a random draw")
    ):
        for row, model in enumerate(models):
            values = per_word.loc[model, score]
            panel.plot(values, row + np.linspace(-0.25, 0.25, len(values)), ".", ms=4, alpha=0.6)
            panel.plot([values.mean()] * 2, [row - 0.38, row + 0.38], color="black")
        panel.set(xlabel=label, yticks=range(len(models)), yticklabels=models)
    axes[0].invert_yaxis()
    return figure


def _with_legend(figure: "Figure") -> "Figure":
    entries = {name: mark for panel in figure.axes for mark, name in zip(*panel.get_legend_handles_labels())}
    if entries:
        columns = 1 + int(len(entries) / (5 * figure.get_figheight()))
        look: dict[str, Any] = {"loc": "outside right center", "frameon": False, "fontsize": 8}
        figure.legend(entries.values(), entries.keys(), ncols=columns, **look)
    return figure
