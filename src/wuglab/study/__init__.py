"""Annotation studies: the ask/tell loop, rounds of files, and the store of a live study."""

from wuglab.study.database import StorageError
from wuglab.study.desk import Desk, Task
from wuglab.study.loop import Study
from wuglab.study.planner import Planner
from wuglab.study.rounds import Round, next_round
from wuglab.study.settings import Settings
from wuglab.study.steering import Steering
from wuglab.study.store import Store

__all__ = [
    "Desk",
    "Planner",
    "Round",
    "Settings",
    "Steering",
    "StorageError",
    "Store",
    "Study",
    "Task",
    "next_round",
]
