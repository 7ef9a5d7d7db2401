import os
import runpy
import subprocess
import sys
import threading
from types import ModuleType

import pytest

from wuglab.sampling import SAMPLERS
from wuglab.simulation import Grid, World, run_grid
from wuglab.simulation.grids.fingerprint import fingerprint

SCRIPT = """
from dataclasses import dataclass
import numpy as np

LIMIT = 1

def helper():
    return np.array([[0, LIMIT]] * 2)

class Base:
    def step(self):
        return 3

@dataclass(frozen=True)
class Mine(Base):
    size: int = 4
    names: frozenset = frozenset("abcdefg")

    def sample(self, study, count, rng):
        return helper()[:count]

strategy = Mine(5)
"""


def from_file(folder, text):
    (folder / "own.py").write_text(text)
    return fingerprint(runpy.run_path(folder / "own.py", run_name="own")["strategy"])


@pytest.mark.parametrize("number", "12345")
def test_every_edit_of_a_strategys_file_shows(tmp_path, number):
    first, again, edited = (
        from_file(tmp_path, text) for text in (SCRIPT, SCRIPT, SCRIPT.replace(number, "9"))
    )
    assert None not in (first, edited)
    assert first == again != edited


def test_a_scripts_strategy_is_the_same_in_every_process(tmp_path):
    show = f"from {fingerprint.__module__} import fingerprint\nprint(fingerprint(strategy))"
    (tmp_path / "own.py").write_text(SCRIPT + show)
    command = [sys.executable, tmp_path / "own.py"]
    (printed,) = {
        subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"
    }
    assert len(printed.strip()) == 64


def test_settings_of_built_in_strategies_show():
    prints = [fingerprint(SAMPLERS.resolve("pagerank", teleport=share)) for share in (0.1, 0.1, 0.2)]
    assert prints[0] == prints[1] != prints[2]


def test_what_cannot_be_described_has_no_fingerprint():
    circle = []
    circle.append(circle)
    assert {fingerprint(value) for value in (threading.Lock(), lambda: 1, circle)} == {None}


def test_a_strategy_from_a_notebook_is_run_each_time(tmp_path, caplog, monkeypatch):
    monkeypatch.setitem(sys.modules, "notebook", notebook := ModuleType("notebook"))
    cell = vars(notebook)
    exec(SCRIPT, cell)
    grid = Grid([World.binomial([6, 4])], ["random", cell["strategy"]], ["components"], budget=10, repeats=1)
    assert [run_grid(grid, tmp_path, jobs=1).reused for _ in range(2)] == [0, 1]
    assert "Runs with Mine are not saved" in caplog.text
