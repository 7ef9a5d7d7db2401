import signal
import sqlite3
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from wuglab import InputError
from wuglab.cli import main
from wuglab.simulation import Grid, Machine, ReplayWorld, ThesisAnnotators, World, read_grid, run_grid
from wuglab.simulation.grids.saved import FILE

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
SMALL = Grid([World.binomial([12, 8])], ["random", "mrw"], ["components", "whispers"], budget=30)

OWN = """
import os
from dataclasses import dataclass
from pathlib import Path

import numpy as np

@dataclass(frozen=True)
class Neighbours:
    '''Ends its process in a word of `fatal` uses, once if there is a `fuse` file to burn.'''

    fatal: int = 0
    fuse: str = ""

    def sample(self, study, count, rng):
        if study.size == self.fatal and (not self.fuse or Path(self.fuse).exists()):
            if self.fuse:
                Path(self.fuse).unlink()
            os.kill(os.getpid(), 9)
        first = rng.integers(study.size - 1, size=count)
        return np.column_stack((first, first + 1))
"""
GRID = """
worlds = [{{name = "coarse", senses = [2], shapes = [0.9], uses = 20}},
          {{name = "coarse", senses = [3], shapes = [0.7, 0.9], uses = 30}}]
samplers = ["random", {{name = "own.py:Neighbours", fatal = 30, fuse = '{fuse}'}}]
clusterers = ["components", "whispers"]
stopping = "bootstrap-jsd"
budget = 40
"""


@pytest.fixture
def grid_file(tmp_path):
    (tmp_path / "own.py").write_text(OWN)
    (tmp_path / "grid.toml").write_text(GRID.format(fuse=tmp_path / "fuse"))
    return tmp_path / "grid.toml"


def simulate(grid_file, out, *options):
    main(["simulate", str(grid_file), "--out", str(grid_file.parent / out), *options])
    return (grid_file.parent / out / "results.tsv").read_bytes()


def test_a_killed_grid_resumes_to_the_same_results(grid_file, caplog):
    whole = simulate(grid_file, "whole", "--jobs", "1")
    (grid_file.parent / "fuse").touch()
    command = [sys.executable, "-m", "wuglab", "simulate", grid_file, "--out", grid_file.parent / "cut"]
    assert subprocess.run([*command, "--jobs", "1"], capture_output=True).returncode == -signal.SIGKILL
    assert simulate(grid_file, "cut", "--jobs", "2") == whole
    assert "10 finished runs" in caplog.text


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_results(grid_file):
    distributed = pytest.importorskip("distributed")
    whole = simulate(grid_file, "whole", "--jobs", "1")
    (grid_file.parent / "fuse").touch()
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    ) as cluster:
        assert simulate(grid_file, "dask", "--scheduler", cluster.scheduler_address) == whole
    assert not (grid_file.parent / "fuse").exists()


def test_a_run_that_crashes_its_worker_is_reported_and_the_others_go_on(grid_file):
    samplers = ["random", {"name": f"{grid_file.parent / 'own.py'}:Neighbours", "fatal": 20}]
    grid = read_grid(grid_file, samplers=samplers, clusterers="components", stopping=[], repeats=1)
    results = run_grid(grid, jobs=2)
    assert results.runs == 5
    assert results.failures[["world", "error"]].to_numpy().tolist() == [
        ["coarse-2-0.9-n20", "the worker process died"]
    ]


def test_a_failing_clusterer_spares_those_that_share_its_judgments(tmp_path):
    class Broken:
        def cluster(self, word, rng, start=None):
            raise ZeroDivisionError("oops")

    results = run_grid(replace(SMALL, clusterers=["components", Broken(), "whispers"]), tmp_path, jobs=1)
    pd.testing.assert_frame_equal(results.table, run_grid(SMALL, jobs=1).table)
    assert results.failures.error.tolist() == ["ZeroDivisionError: oops"] * 4


def test_the_command_fails_after_writing_what_it_has(grid_file):
    (grid_file.parent / "own.py").write_text(OWN.replace("os.kill(os.getpid(), 9)", "1 / 0"))
    (grid_file.parent / "fuse").touch()
    with pytest.raises(SystemExit, match="1 runs failed"):
        simulate(grid_file, "out", "--jobs", "1")
    assert "ZeroDivisionError" in (grid_file.parent / "out/report.html").read_text()
    simulate(grid_file, "out", "--jobs", "1")
    assert not (grid_file.parent / "out/failures.tsv").exists()


@pytest.mark.parametrize(
    ("change", "reused"),
    [
        ({}, 8),
        ({"repeats": 3}, 8),
        ({"clusterers": ["louvain", "whispers"]}, 4),
        ({"seed": 1}, 0),
        ({"budget": 40}, 0),
        ({"round_size": 4}, 0),
        ({"judgments_per_pair": [2]}, 0),
        ({"stopping": ["budget"]}, 0),
        ({"machines": [Machine()]}, 0),
        ({"annotators": [ThesisAnnotators(error=1)]}, 0),
        ({"worlds": [World.binomial([12, 8], p=0.7)]}, 0),
    ],
)
def test_a_changed_grid_reuses_only_unchanged_runs(tmp_path, change, reused):
    run_grid(SMALL, tmp_path, jobs=1)
    changed = replace(SMALL, **change)
    results = run_grid(changed, tmp_path, jobs=1)
    assert results.reused == reused
    pd.testing.assert_frame_equal(results.table, run_grid(changed, jobs=1).table)


def test_edited_code_of_a_strategy_is_run_again(grid_file, tmp_path):
    run_grid(read_grid(grid_file), tmp_path, jobs=1)
    assert run_grid(read_grid(grid_file), tmp_path, jobs=1).reused == 24
    (tmp_path / "own.py").write_text(OWN.replace("(first, first + 1)", "(first + 1, first)"))
    assert run_grid(read_grid(grid_file), tmp_path, jobs=1).reused == 12


def test_runs_saved_by_a_newer_version_are_refused(tmp_path):
    database = sqlite3.connect(tmp_path / FILE)
    database.execute("PRAGMA user_version = 99")
    database.close()
    with pytest.raises(InputError, match="newer wuglab"):
        run_grid(SMALL, tmp_path)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sampler = ['mrw']", "unknown key 'sampler'; choose from .*samplers"),
        ("samplers = ['mrv']", "unknown sampler 'mrv'; choose from .*mrw"),
        ("samplers = [{name = 'pagerank', jump = 0.2}]", "unknown setting 'jump'; choose from teleport"),
        ("samplers = [{name = 'pagerank', teleport = 'high'}]", "teleport must be a number"),
        ("samplers = [{name = 'pagerank', teleport = 2}]", "pagerank: .*teleport"),
        ("samplers = [{teleport = 0.2}]", "name ="),
        ("samplers = ['mrw', 'mrw']", "twice"),
        ("samplers = []", "empty"),
        ("samplers = ['missing.py:Mine']", "cannot load the sampler"),
        ("samplers = ['math:sqrt']", "no `sample` method"),
        ("annotators = ['human']", "choose from thesis, personal, fitted"),
        ("annotators = ['thesis', 'thesis']", "twice"),
        ("worlds = ['course']", "choose from coarse, bundled, fitted, replay"),
        ("worlds = [{name = 'coarse', p = 2}]", "p must be"),
        ("worlds = [{name = 'coarse', senses = [0]}]", "senses must be"),
        ("worlds = [{name = 'fitted', method = 'magic'}]", "unknown clusterer"),
        ("worlds = ['replay']", "need `data`"),
        ("words = ['bank']", "`words` goes with"),
        ("machines = [{correlation = 6}]", "from -1 to 1"),
        ("repeats = 2.5", "whole number"),
        ("repeats = true", "whole number"),
        ("repeats = 0", "at least 1"),
        ("repeats = 10_000_000", "limit"),
        ("budget = 0", "at least 1"),
        ("checkpoints = [-5, 10]", "from 1"),
        ("judgments_per_pair = [0]", "from 1"),
        ("", "is empty"),
        ("repeats = ", r"grid\.toml.*line 1"),
    ],
)
def test_a_wrong_grid_is_refused_before_any_work(tmp_path, text, message):
    (tmp_path / "grid.toml").write_text(text + "\n")
    with pytest.raises(SystemExit, match=message):
        simulate(tmp_path / "grid.toml", "out")
    assert not (tmp_path / "out").exists()


def test_data_gives_fitted_worlds_and_replays(tmp_path):
    (tmp_path / "grid.toml").write_text(
        "\ufeffworlds = [{name = 'fitted', method = 'correlation'},\r\n"
        "{name = 'replay', references = 'correlation'}]\r\n"
        "annotators = ['thesis', 'personal']\r\nsamplers = 'mrw'\r\nclusterers = 'correlation'\r\n",
        "utf-8",
        newline="",
    )
    grid = read_grid(
        tmp_path / "grid.toml", data=str(EXAMPLES / "data"), words=["bank"], budget=50, repeats=1
    )
    assert [type(world) for world in grid.worlds] == [World, ReplayWorld]
    table = run_grid(grid, tmp_path, jobs=1).table
    assert table.annotator_model.unique().tolist() == ["thesis", "personal", "recorded"]
    assert table.true_change.notna().all()
    assert run_grid(grid, tmp_path, jobs=1).reused == 3
