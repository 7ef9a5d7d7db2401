"""The report of `analyze`: one HTML file whose script draws each word from its data when it is opened."""

import json
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from wuglab.analysis import Analysis
from wuglab.analysis.pseudonyms import without_names
from wuglab.data import Use, Word
from wuglab.formats.output import Output
from wuglab.measures.change import gain_and_loss
from wuglab.measures.spread import pair_of_judgment
from wuglab.report.analysis_figures import FEW_SHARED, analysis_figures, main_annotators
from wuglab.report.figures import add_figures
from wuglab.report.layout import layout
from wuglab.report.page import render
from wuglab.report.palette import GREY, PALETTE

# Releases fill the comment column with these where there is none.
_NO_COMMENT = {"", "-", "comment"}


def save_analysis(
    analysis: Analysis, folder: str | PathLike[str], figures: str | None = None, annotator_names: bool = False
) -> Path:
    """Write the tables and the report, and return the path of the report.

    Args:
        analysis: The result of `analyze`.
        folder: Where to write.
        figures: `svg`, `pdf` or `png`, to save the figures too.
        annotator_names: Whether the report and the figures name the annotators. The tables always do.

    Example:
        >>> import wuglab
        >>> save_analysis(wuglab.analyze("examples/data", "correlation"), "results").name
        'report.html'
    """
    output = Output(folder, "analyze")
    analysis.add_tables(output)
    output.add("report.html", analysis_report(analysis, annotator_names))
    add_figures(output, analysis_figures(analysis, annotator_names), figures)
    output.commit()
    return output.folder / "report.html"


def analysis_report(analysis: Analysis, annotator_names: bool = False) -> str:
    analysis = analysis if annotator_names else without_names(analysis)
    words = list(analysis.dataset.values())
    changes: dict[str, list[dict[str, Any]]] = {word.name: [] for word in words}
    for row in _records(analysis.groupings):
        changes[row["lemma"]].append(_change(row))
    names, pairs = main_annotators(analysis)
    overview = {
        "method": analysis.method,
        "scale": vars(words[0].scale),
        "palette": PALETTE,
        "grey": GREY,
        "words": [row | {"changes": changes[row["lemma"]]} for row in _records(analysis.stats)],
        "annotators": _records(analysis.annotators),
        "matrix": {"names": names, "pairs": _records(pairs), "few": FEW_SHARED},
    }
    return render(
        "analysis/report.html",
        title=analysis.dataset.name,
        analysis=analysis,
        overview=overview,
        words=(_word(word, analysis, name) for name, word in analysis.dataset.items()),
    )


def _change(row: dict[str, Any]) -> dict[str, Any]:
    if row.get("change_binary"):
        earlier, later = (np.array(row[f"cluster_freq_dist{side}"])[:, None] for side in (1, 2))
        gained, lost = gain_and_loss(earlier, later, row["nodes1"], row["nodes2"])
        row |= {"gained": np.flatnonzero(gained).tolist(), "lost": np.flatnonzero(lost).tolist()}
    return {
        key: value for key, value in row.items() if not key.startswith(("cluster_prob", "cluster_number"))
    }


def _word(word: Word, analysis: Analysis, name: str) -> dict[str, Any]:
    """Column by column, which keeps the file small."""
    senses, table, graph, rows = analysis.senses[name], analysis.clusters[name], word.graph, word.judgments
    comments = enumerate(rows.extra.get("comment", ()))
    x, y = layout(word, senses.assignment).T
    return {
        "periods": list(word.groupings),
        "annotators": rows.annotators,
        "senseCounts": senses.posterior and senses.posterior.sense_counts,
        "uses": {
            **{column: _column(table[column].to_numpy()) for column in table},
            "text": [_text(use) for use in word.uses],
            "date": [use.extra.get("date", "").strip() for use in word.uses],
            "x": _column(x),
            "y": _column(y),
        },
        "pairs": {
            "first": graph.first.tolist(),
            "second": graph.second.tolist(),
            "weight": _column(graph.weight),
        },
        "votes": {name: _column(column) for name, column in graph.votes._asdict().items()},
        "judgments": {
            "pair": pair_of_judgment(word).tolist(),
            "annotator": rows.annotator.tolist(),
            "value": _column(rows.value),
            "round": rows.round.tolist(),
        },
        "comments": {row: text for row, text in comments if text.strip() not in _NO_COMMENT},
    }


def _text(use: Use) -> list[str]:
    """The context in five parts, cut at sentence and target, since scripts count characters differently."""
    start, end = use.target or (0, 0)
    opening, closing = use.sentence or (0, len(use.context))
    cuts = [0, min(opening, start), start, end, max(closing, end), len(use.context)]
    return [use.context[a:b] for a, b in pairwise(cuts)]


def _column(values: np.ndarray) -> list[Any]:
    """JSON has no NaN, and whole numbers are shorter without their point."""
    if values.dtype.kind != "f":
        return list(values.tolist())
    column = values.round(3).astype(object)
    whole = values % 1 == 0
    column[whole] = values[whole].astype(np.int64)
    column[np.isnan(values)] = None
    return list(column.tolist())


def _records(table: pd.DataFrame) -> list[dict[str, Any]]:
    """Rows without their empty cells."""
    rows = json.loads(table.to_json(orient="records", double_precision=4))
    return [{key: value for key, value in row.items() if value not in (None, "")} for row in rows]
