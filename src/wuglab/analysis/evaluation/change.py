"""Scores for the change of words, against the reference's."""

from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from wuglab.analysis.evaluation import statistics
from wuglab.analysis.evaluation.reference import Reference
from wuglab.analysis.evaluation.resampling import Statistic
from wuglab.analysis.evaluation.task import folds
from wuglab.arrays import Floats
from wuglab.errors import require
from wuglab.formats.change_scores import read_change_scores


class Change:
    """A prediction has two columns: a score, and a verdict of 0 or 1."""

    name, item = "change", "word"

    def __init__(self, reference: Reference):
        self.reference, self.dataset = reference, reference.dataset
        self.source, self.truth = reference.change
        self.word = np.flatnonzero(self.truth.notna().any(axis=1))

    def read(self, system: Any) -> Floats:
        if isinstance(system, (str, PathLike)):
            predicted = read_change_scores(system, self.dataset)
        else:
            table = system if isinstance(system, pd.DataFrame) else pd.DataFrame({"score": system})
            table = table.set_index("lemma") if "lemma" in table else table
            require(table.index.is_unique, "a word has more than one change score")
            predicted = table.reindex(list(self.dataset), columns=["score", "binary"]).to_numpy(
                np.float64, na_value=np.nan
            )
        return predicted[self.word]

    def measures(self, predicted: Floats) -> dict[str, Statistic]:
        scores, verdicts = np.full((2, len(self.dataset)), np.nan)
        scores[self.word], verdicts[self.word] = predicted[:, 0], self._verdicts(predicted)
        return _compare(self.truth, scores, scores, verdicts)

    def ceilings(self) -> dict[str, Statistic]:
        """The change by one half of the annotators against that by the other."""
        one, other = self.reference.half_change
        return _compare(one, other.change_graded, -other.COMPARE, other.change_binary)

    def table(self, predicted: Floats) -> pd.DataFrame:
        table = self.truth.iloc[self.word].reset_index(drop=True).astype({"change_binary": "Int64"})
        return table.assign(score=predicted[:, 0], binary=pd.array(self._verdicts(predicted), "Int64"))

    def _verdicts(self, predicted: Floats) -> Floats:
        """As given, or else from the threshold with the best accuracy on other words."""
        scores, verdicts = predicted.T.copy()
        if not np.isnan(verdicts).all():
            return verdicts
        if np.isin(scores[~np.isnan(scores)], (0, 1)).all():
            return scores
        truth = self.truth.change_binary.to_numpy()[self.word]
        known = np.flatnonzero(~np.isnan(truth + scores))
        for held_out in folds(known):
            values, level = np.unique(scores[known[~held_out]], return_inverse=True)
            gains = np.bincount(level, 1 - 2 * truth[known[~held_out]]).cumsum()
            middles = np.concatenate(([-np.inf], (values[1:] + values[:-1]) / 2, [np.inf]))
            verdicts[known[held_out]] = scores[known[held_out]] >= middles[np.argmax([0, *gains])]
        return verdicts


def _compare(truth: pd.DataFrame, graded: Any, distance: Any, verdicts: Any) -> dict[str, Statistic]:
    word, binary, verdicts = np.arange(len(truth)), truth.change_binary.to_numpy(), np.asarray(verdicts)
    both = ~np.isnan(binary + verdicts)
    return {
        "spearman": statistics.spearman(word, truth.change_graded.to_numpy(), np.asarray(graded)),
        # A low COMPARE means much change.
        "spearman_compare": statistics.spearman(word, -truth.COMPARE.to_numpy(), np.asarray(distance)),
        "accuracy": statistics.mean(np.where(both, binary == verdicts, np.nan)),
        "f1": statistics.f1(both & (binary == 1), both & (verdicts == 1)),
    }
