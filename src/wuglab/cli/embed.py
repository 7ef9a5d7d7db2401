"""`wuglab embed`."""

from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from wuglab.cli.common import Data, Jobs, Reading, progress_bar, read_data

File = Annotated[Path, Parameter(help="File for the vectors. A run continues from what it already holds.")]
Model = Annotated[
    str | None,
    Parameter(help="A name on Hugging Face, or a folder. Default: sachinn1/xl-durel, a download of 2.2 GB."),
]
Markers = Annotated[
    bool | None, Parameter(help="Wrap the target in <t> and </t>. Default: if the model was trained so.")
]
Device = Annotated[str | None, Parameter(help="Such as cpu or cuda:1. Default: a GPU, if there is one.")]


def command(
    data: Data,
    *,
    out: File = Path("embeddings.npz"),
    model: Model = None,
    markers: Markers = None,
    device: Device = None,
    jobs: Jobs = None,
    reading: Reading = None,
) -> None:
    """Let a language model turn each use into a vector, for --embeddings. Needs the extra `text`."""
    import numpy as np

    from wuglab.data.display import counted
    from wuglab.text.embedding import DEFAULT_MODEL, embed

    dataset, model = read_data(data, reading), model or DEFAULT_MODEL
    with ExitStack() as stack:
        # Opened late, since it would break up the bar of the model's download.
        bar = cache(lambda: stack.enter_context(progress_bar("Embedding uses")))

        def progress(done: int, total: int) -> None:
            bar()(done, total)

        dataset = embed(
            dataset, model, file=out, markers=markers, device=device, jobs=jobs, progress=progress
        )
    matrices = [word.embeddings for word in dataset.values() if word.embeddings is not None]
    vectors = sum(int(np.isfinite(matrix[:, 0]).sum()) for matrix in matrices)
    print(f"Wrote {counted(vectors, 'vector')} of {counted(len(matrices), 'word')} by {model} to {out}")
