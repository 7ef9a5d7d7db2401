from pathlib import Path

import pandas as pd
import pytest

import wuglab
from wuglab.cli import main
from wuglab.simulation.planning import _needs

EXAMPLE = Path(__file__).parents[2] / "examples/data"


def test_needs_are_read_off_the_curves():
    rows = [
        {"strategy": name, "annotators": 1, "world": world, "repeat": 0, "checkpoint": point, "ari": ari}
        for name, curve in {"slow": (0.2, 0.5), "fast": (0.8, 1.0)}.items()
        for world in "ab"
        for point, ari in zip((100, 200), curve)
    ]
    fast, slow = _needs(pd.DataFrame(rows), 0.875, words=10, price=0.5, seed=0).itertuples()
    assert (fast.strategy, fast.judgments, fast.low, fast.high) == ("fast", 138, 138, 138)
    assert (fast.total, fast.cost) == (1380, 690)
    assert pd.isna(slow.judgments) and pd.isna(slow.cost)


def test_a_pilot_gives_a_table_a_figure_and_a_price(tmp_path, capsys):
    options = (
        "--target-ari 0.8 --price 0.1 --word-count 50 --runs 4 --judgments-per-pair 1 --jobs 1 --figures png"
    )
    main(["plan", "--data", str(EXAMPLE), "--out", str(tmp_path), *options.split()])
    best = pd.read_csv(tmp_path / "plan.tsv", sep="\t").iloc[0]
    assert best.strategy == "adaptive + bayes" and best.low <= best.judgments
    assert best.cost == pytest.approx(best.judgments * 5)
    assert "which cost" in capsys.readouterr().out
    assert (tmp_path / "figures/plan.png").stat().st_size and "<svg" in (tmp_path / "report.html").read_text(
        "utf-8"
    )


def test_a_target_out_of_reach_is_said_plainly():
    result = wuglab.plan(None, 0.99, uses=40, budget=20, runs=4, per_pair=[1], jobs=1)
    assert result.summary().startswith("No strategy reaches")


@pytest.mark.parametrize(
    "setting", [{"target": 1.5}, {"price": -1}, {"uses": 1}, {"per_pair": [0]}, {"annotators": "x"}]
)
def test_bad_settings_are_refused(setting):
    with pytest.raises(wuglab.InputError):
        wuglab.plan(**setting)
