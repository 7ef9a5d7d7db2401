import numpy as np
import pandas as pd
from thesis_reference import SIMPLE_SAMPLERS, beside_reference

from wuglab.cli import main
from wuglab.reproduce import thesis
from wuglab.reproduce.thesis_claims import CLAIMS, conclusions
from wuglab.simulation import Grid, coarse_worlds, run_grid


def test_curves_agree_with_the_thesis_code(shared):
    clusterers = ["components", "whispers", "louvain", "correlation"]
    grid = Grid(coarse_worlds(), SIMPLE_SAMPLERS, clusterers, repeats=3, checkpoints=[30, 100, 300, 1000])
    both = beside_reference(run_grid(grid, jobs=1).table, shared / "reference/thesis-curves.tsv")
    assert len(both) == 5 * 4 * 4
    baselines = both.clusterer != "correlation"
    assert both.z_uses.abs().max() < 3.5
    assert both[baselines].z_ari.abs().max() < 3.5
    assert (both[baselines].ari_seen - both[baselines].reference_ari).abs().mean() < 0.03
    assert both[~baselines].z_ari.min() > -3


def test_verdicts_follow_the_results():
    noise = np.random.default_rng(0).normal(size=30)
    seen = {"walk": 0.6, "random": 0.3, "pagerank": 0.6 + 0.1 * (noise - noise.mean()), "merw": 0.61}
    everything = {"walk": 0.2, "random": 0.4, "pagerank": 0.2, "merw": 0.5}
    table = pd.concat(
        pd.DataFrame({"repeat": range(30), "sampler": name, "ari_seen": seen[name], "ari": everything[name]})
        for name in seen
    ).assign(arm="coarse-1", world="w", clusterer="correlation", checkpoint=50)
    found = conclusions(table).set_index("conclusion")[["seen uses", "all uses"]]
    assert found.loc["`walk` beats `random`"].tolist() == ["holds (0.60, 0.30)", "fails (0.20, 0.40)"]
    assert found.loc["`walk` beats `pagerank`", "seen uses"].startswith("open")
    assert found.loc["`merw` is like `walk`"].tolist() == ["holds (0.61, 0.60)", "fails (0.50, 0.20)"]


def test_the_command_writes_every_arm_table_and_figure(tmp_path, monkeypatch):
    tiny = coarse_worlds([2, 3], [0.9], uses=12)
    monkeypatch.setattr(thesis, "coarse_worlds", lambda: tiny)
    monkeypatch.setattr(thesis, "bundled_worlds", lambda: coarse_worlds([2], [0.9], 0.8, 12))
    monkeypatch.setattr(thesis, "CHECKPOINTS", (50, 300))
    main(["reproduce", "thesis", "--out", str(tmp_path), "--repeats", "1", "--jobs", "1"])
    results = pd.read_csv(tmp_path / "results.tsv", sep="\t")
    assert results.groupby("arm").size().to_dict() == {
        "coarse-1": 168,
        "coarse-5": 168,
        "fitted-1": 84,
        "fitted-5": 84,
    }
    assert results.gambette.notna().all()
    testable = [claim for claim in CLAIMS if claim.low <= 50 <= claim.high or claim.low <= 300 <= claim.high]
    assert len(pd.read_csv(tmp_path / "conclusions.tsv", sep="\t")) == len(testable)
    assert set(pd.read_csv(tmp_path / "realism.tsv", sep="\t").source) == {"published", "wuglab"}
    page = (tmp_path / "report.html").read_text()
    assert all(f"Figure {number}" in page for number in (29, 35, 36, 41, 42, 43, 44, 45))
