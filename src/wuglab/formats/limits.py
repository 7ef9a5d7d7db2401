"""The largest input that wuglab reads. Each limit lies far above the largest published data set."""

from wuglab.errors import InputError

TABLE_BYTES = 200_000_000
WORKBOOK_BYTES = 100_000_000
DATASET_BYTES = 1_000_000_000
FILES = 200_000
TABLE_LINES = 2_000_000
TABLE_CELLS = 30_000_000
WORDS = 20_000
WORD_USES = 100_000
DATASET_USES = 1_000_000
DATASET_JUDGMENTS = 10_000_000


def check(amount: int, limit: int, what: str, source: str) -> None:
    if amount > limit:
        raise InputError(f"too large: the limit is {limit:,} {what}", source)
