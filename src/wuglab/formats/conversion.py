"""Writing a data set in another layout."""

from wuglab.data import Dataset, Word
from wuglab.errors import unknown
from wuglab.formats.anonymity import anonymized
from wuglab.formats.files import PathLike
from wuglab.formats.networks import to_graphml
from wuglab.formats.output import Output
from wuglab.formats.text import file_name
from wuglab.formats.writing import UPLOAD_LAYOUTS, add_release, add_upload

LAYOUTS = ("release", *UPLOAD_LAYOUTS, "graphml")


def save(
    data: Dataset | Word,
    folder: PathLike,
    layout: str = "release",
    anonymize: bool = False,
    replace: bool = False,
) -> None:
    """Write words into a folder in one of `LAYOUTS`. `anonymize` replaces annotators' names by numbers.

    A folder holds one data set. `replace` allows removing other words that were saved there earlier.
    """
    if layout not in LAYOUTS:
        raise unknown("layout", layout, LAYOUTS)
    dataset = Dataset([data]) if isinstance(data, Word) else data
    dataset = anonymized(dataset) if anonymize else dataset
    output = Output(folder, "convert")
    if layout == "release":
        add_release(output, dataset)
    elif layout == "graphml":
        for word in dataset.values():
            output.add(f"{file_name(word.name)}.graphml", to_graphml(word))
    else:
        add_upload(output, dataset, layout)
    output.commit(prune=replace)
