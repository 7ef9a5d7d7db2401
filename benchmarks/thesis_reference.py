"""Our learning curves beside those that the thesis's own code gives."""

from pathlib import Path

import numpy as np
import pandas as pd

NAMES = {
    "ccc": "components",
    "cw": "whispers",
    "cc_split": "correlation",
    "cc_nosplit": "correlation-nosplit",
    "random_walk": "walk",
}
SIMPLE_SAMPLERS = ("random", "walk", "pagerank", "mrw", "merw")
KEYS = ["sampler", "clusterer", "checkpoint"]


def beside_reference(table: pd.DataFrame, path: str | Path) -> pd.DataFrame:
    """For each simple sampler, clusterer and checkpoint on the 25 coarse worlds: both means, and their gap.

    `path` is a table of mean scores from the thesis's code. `z_ari` and `z_uses` are the gaps in standard
    errors. The table gives none for the uses seen, so our spread stands in for its own. Its DWUG rows are
    left out, because they count fewer judgments than were spent.
    """
    reference = pd.read_csv(path, sep="\t", dtype={"senses": str}).replace(NAMES)
    reference = reference[(reference.senses == "all") & reference.sampler.isin(SIMPLE_SAMPLERS)]
    ours = table.groupby(KEYS, sort=False).agg(
        ari_seen=("ari_seen", "mean"),
        ari_seen_se=("ari_seen", "sem"),
        uses_seen=("uses_seen", "mean"),
        uses_sd=("uses_seen", "std"),
        our_runs=("uses_seen", "size"),
    )
    both = ours.reset_index().merge(reference.rename(columns={"judgments": "checkpoint"}), on=KEYS)
    # Where nearly every run has the same score, an error estimated from the runs is too small.
    ari_error = np.maximum(np.hypot(both.ari_seen_se, both.ari_se), 1 / both.our_runs)
    uses_error = np.maximum(both.uses_sd * np.sqrt(1 / both.our_runs + 1 / both.runs), 0.05)
    both["z_ari"] = (both.ari_seen - both.ari_mean) / ari_error
    both["z_uses"] = (both.uses_seen - both.nodes_seen_mean) / uses_error
    both = both.rename(columns={"ari_mean": "reference_ari", "nodes_seen_mean": "reference_uses"})
    return both[[*KEYS, "ari_seen", "reference_ari", "z_ari", "uses_seen", "reference_uses", "z_uses"]]
