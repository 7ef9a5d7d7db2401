"""Reading and writing the field's files."""

from wuglab.formats.output import Output, file_name
from wuglab.formats.reading import load, read_clusters

__all__ = ["Output", "file_name", "load", "read_clusters"]
