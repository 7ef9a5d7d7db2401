"""`evaluate` on pairs, against the same bootstrap written with scipy and the krippendorff package.

python benchmarks/evaluation.py
"""

import krippendorff
import numpy as np
import pandas as pd
from common import SHARED, show, timed
from scipy.stats import spearmanr

import wuglab
from wuglab.analysis.evaluation.resampling import RESAMPLES


def with_libraries(pairs):
    """Intervals only: the pairs arrive matched and labelled, and there is no ceiling."""
    words = [rows[["reference", "score", "label"]].to_numpy(float) for _, rows in pairs.groupby("lemma")]
    rng, draws = np.random.default_rng(0), []
    for _ in range(RESAMPLES):
        truth, score, label = np.concatenate([words[n] for n in rng.integers(len(words), size=len(words))]).T
        whole = truth % 1 == 0
        alpha = krippendorff.alpha([truth[whole], label[whole]], level_of_measurement="ordinal")
        draws.append((spearmanr(truth, score)[0], alpha))
    return np.quantile(draws, [0.025, 0.975], axis=0).T


if __name__ == "__main__":
    data, rows = wuglab.load(SHARED / "data/dwug_en"), []
    for path in sorted((SHARED / "data/machine-scores").glob("*.tsv")):
        result, ours = timed(wuglab.evaluate, data, pairs=path)
        intervals, theirs = timed(with_libraries, result.predictions["pairs"].dropna())
        for score, interval in zip(result.scores.itertuples(), intervals):
            rows.append(
                (path.stem, score.measure, score.value, score.low, score.high, *interval, ours, theirs)
            )
    columns = ["model", "measure", "value", "low", "high", "their low", "their high", "CPU s", "their CPU s"]
    show("Model-labelled pairs of DWUG EN", pd.DataFrame(rows, columns=columns))
