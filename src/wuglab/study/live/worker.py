"""The planner in a process of its own, so that inference never holds up a request."""

import logging
import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_RESTART_SECONDS = 2


@contextmanager
def planning(path: Path) -> Iterator[None]:
    """Keep a planner running on the study file, and start another if it dies."""
    done = threading.Event()

    def supervise() -> None:
        # -P: a file in the working directory must not stand in for a library.
        command = [sys.executable, "-P", "-m", __name__, str(path.resolve())]
        while not done.is_set():
            with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as process:
                while process.poll() is None and not done.wait(0.1):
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
        supervisor.join()


def _exit_with_parent() -> None:
    # The pipe closes however the server ends. An unfinished transaction is simply dropped.
    os.read(sys.stdin.fileno(), 1)
    os._exit(0)


def _main(path: str) -> None:
    from wuglab.study.live.planner import Planner
    from wuglab.study.live.store import Store

    threading.Thread(target=_exit_with_parent, daemon=True).start()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("wuglab").setLevel(logging.INFO)
    with Store(path) as store:
        # What the planner writes can be worked out again, so annotators need not wait for its flushes.
        store.rows("PRAGMA synchronous = NORMAL")
        # An earlier failure may have been a passing one.
        store.rows("UPDATE words SET problem = '' WHERE problem != ''")
        Planner(store).run(threading.Event())


if __name__ == "__main__":
    _main(sys.argv[1])
