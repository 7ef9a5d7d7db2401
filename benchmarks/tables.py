"""What the benchmarks share: where the real data lie, and how results are printed."""

from pathlib import Path

SHARED = Path(__file__).resolve().parents[2] / "shared"


def show(title, table):
    """A DataFrame as a Markdown table."""
    print(f"\n## {title}\n")
    for cells in (
        table.columns,
        ["---"] * table.shape[1],
        *table.round(3).astype(object).fillna("-").to_numpy(),
    ):
        print("| " + " | ".join(map(str, cells)) + " |", flush=True)
