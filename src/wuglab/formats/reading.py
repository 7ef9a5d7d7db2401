"""From one file to one table."""

from collections.abc import Sequence

from wuglab.errors import InputError
from wuglab.formats.columns import Kind
from wuglab.formats.delimited import Evidence, read_delimited
from wuglab.formats.files import File
from wuglab.formats.problems import Problems
from wuglab.formats.table import Table
from wuglab.formats.workbook import read_workbook


def read_table(file: File, kinds: Sequence[Kind], problems: Problems, evidence: Evidence) -> Table:
    """The file as the first of these kinds that its header fits."""
    content = file.read()
    if file.parts[-1].lower().endswith((".xls", ".ods", ".numbers", ".gz", ".7z", ".rar", ".tar")):
        raise InputError("is of a type that wuglab does not read; use .tsv, .csv, .xlsx or .zip", file.source)
    if content.startswith(b"PK\x03\x04") or file.parts[-1].lower().endswith(".xlsx"):
        return read_workbook(content, file.source, kinds, file.dialect.columns, problems)
    if not content.strip():
        raise InputError("the file is empty", file.source)
    return read_delimited(content, file.source, kinds, file.dialect, problems, evidence)
