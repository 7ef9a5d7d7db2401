"""Simulated studies: worlds, annotators, single runs and grids."""

from wuglab.simulation.annotators import ANNOTATORS, Annotators, ThesisAnnotators
from wuglab.simulation.fitted import world_from_partition
from wuglab.simulation.machine import Machine
from wuglab.simulation.replay import ReplayWorld
from wuglab.simulation.run import CHECKPOINTS, SimulatedStudy, checkpoints_to, simulate_study
from wuglab.simulation.worlds import World, coarse_worlds

__all__ = [
    "ANNOTATORS",
    "CHECKPOINTS",
    "Annotators",
    "Machine",
    "ReplayWorld",
    "SimulatedStudy",
    "ThesisAnnotators",
    "World",
    "checkpoints_to",
    "coarse_worlds",
    "simulate_study",
    "world_from_partition",
]
