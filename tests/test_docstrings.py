"""Runs the examples in the package's docstrings, each in a fresh folder that holds `examples/`."""

import doctest
import shutil
from importlib import import_module
from pathlib import Path

import pytest

import wuglab

ROOT = Path(__file__).parents[1]
MODULES = [
    ".".join(file.relative_to(ROOT / "src").with_suffix("").parts).removesuffix(".__init__")
    for file in sorted((ROOT / "src").rglob("*.py"))
    if ">>> " in file.read_text("utf-8")
]


@pytest.mark.parametrize("name", MODULES)
def test_docstring_examples_run(name, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
    assert not doctest.testmod(import_module(name), extraglobs={"wuglab": wuglab}, optionflags=flags).failed
