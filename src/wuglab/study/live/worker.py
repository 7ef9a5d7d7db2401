"""The planner in a process of its own, so that inference never holds up a request."""

import logging
import os
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_RESTART_SECONDS = 2
_BEAT_SECONDS = 0.2


@contextmanager
def planning(path: Path) -> Iterator[None]:
    """Keep a planner running on the study file, and start another if it dies."""
    done = threading.Event()

    def supervise() -> None:
        # -P: a file in the working directory must not stand in for a library.
        command = [sys.executable, "-P", "-m", __name__, str(path.resolve())]
        while not done.is_set():
            # In a session, or on Windows a group, of its own: Ctrl-C is meant for the server.
            with subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            ) as process:
                while process.stdout and process.stdout.read(1) and not done.is_set():
                    pass
                process.terminate()
            if not done.wait(_RESTART_SECONDS):
                logging.getLogger("wuglab").warning("the planner stopped; starting it again")

    supervisor = threading.Thread(target=supervise, daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        done.set()
        supervisor.join(5)


def _exit_with_parent() -> None:
    """Writing to the pipe fails however the server ends. An unfinished transaction is simply dropped.

    Waiting on standard input instead would hang Windows as soon as another thread loads scipy.
    """
    with suppress(OSError):
        while os.write(sys.stdout.fileno(), b"."):
            time.sleep(_BEAT_SECONDS)
    os._exit(0)


def _main(path: str) -> None:
    from wuglab.study.live.file import StudyFile
    from wuglab.study.live.planner import Planner

    threading.Thread(target=_exit_with_parent, daemon=True).start()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("wuglab").setLevel(logging.INFO)
    with StudyFile(path) as store:
        # What the planner writes can be worked out again, so annotators need not wait for its flushes.
        store.rows("PRAGMA synchronous = NORMAL")
        # An earlier failure may have been a passing one.
        store.rows("UPDATE words SET problem = '' WHERE problem != ''")
        Planner(store).run(threading.Event())


if __name__ == "__main__":
    _main(sys.argv[1])
