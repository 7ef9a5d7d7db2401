"""Simulated studies: worlds, annotators, single runs and grids."""

from wuglab.simulation.annotators import ANNOTATORS, Annotators, ThesisAnnotators
from wuglab.simulation.bundled import bundled_worlds
from wuglab.simulation.calibration import fit_annotators
from wuglab.simulation.fitted import fitted_worlds, partitioned, world_from_model, world_from_partition
from wuglab.simulation.grids.grid import Grid
from wuglab.simulation.grids.gridfile import read_grid
from wuglab.simulation.grids.runner import run_grid
from wuglab.simulation.machine import Machine
from wuglab.simulation.personal import PersonalAnnotators
from wuglab.simulation.replay import ReplayWorld
from wuglab.simulation.run import CHECKPOINTS, SimulatedStudy, checkpoints_to, simulate_study
from wuglab.simulation.worlds import World, coarse_worlds

__all__ = [
    "ANNOTATORS",
    "CHECKPOINTS",
    "Annotators",
    "Grid",
    "Machine",
    "PersonalAnnotators",
    "ReplayWorld",
    "SimulatedStudy",
    "ThesisAnnotators",
    "World",
    "bundled_worlds",
    "checkpoints_to",
    "coarse_worlds",
    "fit_annotators",
    "fitted_worlds",
    "partitioned",
    "read_grid",
    "run_grid",
    "simulate_study",
    "world_from_model",
    "world_from_partition",
]
