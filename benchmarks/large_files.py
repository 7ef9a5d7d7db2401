"""CPU time and peak memory of reading files, as `wuglab validate` does it, start-up included.

Run it as `python benchmarks/large_files.py [RELEASE...]`. It makes its own large inputs.
"""

import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

USES = ("lemma", "grouping", "identifier", "context", "indexes_target_token")
JUDGMENTS = ("identifier1", "identifier2", "annotator", "judgment")


def write(path: Path, header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as file:
        file.writelines("\t".join(map(str, row)) + "\n" for part in ([header], rows) for row in part)


def uses(count: int) -> Iterator[tuple[object, ...]]:
    return (
        ("w", 1 + use % 2, f"u{use}", f"The word {use} " + "and more text " * 17, "4:8")
        for use in range(count)
    )


def pairs(count: int, start: int = 0) -> Iterator[tuple[str, str]]:
    return ((f"u{number % 1000}", f"u{1000 + number // 1000}") for number in range(start, start + count))


def inputs(root: Path) -> Iterator[tuple[str, Path]]:
    for size in (10_000, 100_000):
        folder = root / str(size)
        write(folder / "uses/uses.csv", USES, uses(size))
        write(folder / "uses/judgments.csv", JUDGMENTS, [("u0", "u1", "a", 4)])
        yield f"{size:,} uses, one judgment", folder / "uses"
        header = (*JUDGMENTS[:2], "annotator1", "annotator2")
        write(folder / "wide.tsv", header, ((*pair, 4, 3) for pair in pairs(size // 2)))
        yield f"{size:,} judgments, a column per annotator", folder / "wide.tsv"
        for number in range(5):
            rows = ((*pair, "a", 4) for pair in pairs(size // 5, number * size // 5))
            write(folder / f"rounds/{number}/w_annotations.csv", JUDGMENTS, rows)
            write(folder / f"rounds/{number}/w_uses.csv", USES, uses(1100))
        yield f"{size:,} judgments in five downloads", folder / "rounds"


def measure(name: str, path: Path) -> None:
    process = subprocess.Popen([sys.executable, "-m", "wuglab", "validate", path], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(
        f"{name:45} {usage.ru_utime + usage.ru_stime:6.2f} s {megabytes:6.0f} MB" + " (failed)" * bool(status)
    )


if __name__ == "__main__":
    for release in sys.argv[1:]:
        measure(Path(release).name, Path(release))
    with tempfile.TemporaryDirectory() as temporary:
        for name, path in inputs(Path(temporary)):
            measure(name, path)
