"""Annotation studies: the ask/tell loop, rounds of files, and the store of a live study."""

from wuglab.study.history import History, read_history
from wuglab.study.live.database import StorageError
from wuglab.study.live.desk import Desk, Task
from wuglab.study.live.planner import Planner
from wuglab.study.live.settings import Settings
from wuglab.study.live.store import Store
from wuglab.study.loop import Study
from wuglab.study.rounds import Round, next_round
from wuglab.study.steering import Steering

__all__ = [
    "Desk",
    "History",
    "Planner",
    "Round",
    "Settings",
    "Steering",
    "StorageError",
    "Store",
    "Study",
    "Task",
    "next_round",
    "read_history",
]
