import threading

import pytest

from wuglab.sampling import SAMPLERS
from wuglab.simulation.grids.fingerprint import fingerprint

SCRIPT = """
from dataclasses import dataclass
import numpy as np

LIMIT = 1

def helper(names={"b", "a"}):
    return [np.sqrt(LIMIT) for _ in range(2)]

class Base:
    @staticmethod
    def step():
        return 3

@dataclass(frozen=True)
class Mine(Base):
    size: int = 4

    @property
    def reach(self):
        return 5

    def sample(self, study, count, rng):
        return helper() + super().step()

strategy = Mine(6)
"""


def from_script(text):
    names = {"__name__": "__main__"}
    exec(text, names)
    return fingerprint(names["strategy"])


@pytest.mark.parametrize("number", "123456")
def test_every_edit_of_a_scripts_strategy_shows(number):
    assert from_script(SCRIPT) == from_script(SCRIPT) != from_script(SCRIPT.replace(number, "9"))


def test_settings_of_built_in_strategies_show():
    prints = [fingerprint(SAMPLERS.resolve("pagerank", teleport=share)) for share in (0.1, 0.1, 0.2)]
    assert prints[0] == prints[1] != prints[2]


def test_what_cannot_be_described_never_matches():
    lock = threading.Lock()
    assert fingerprint(lock) != fingerprint(lock)
