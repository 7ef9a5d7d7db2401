"""What a user says about tables that cannot be recognised: their columns and their encoding."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from wuglab.errors import InputError, require, unknown
from wuglab.formats.columns import JUDGMENTS, USES, Given, Kind
from wuglab.formats.text import fold, shown


@dataclass(frozen=True, eq=False)
class Dialect:
    """`columns` maps our names of columns to the tables' own."""

    columns: Given = field(default_factory=dict)
    encoding: str | None = None

    @classmethod
    def parse(
        cls, columns: Mapping[str, str] | str | None, encoding: str | None, kind: Kind | None = None
    ) -> "Dialect":
        """`columns` may be text such as `identifier1=id_a,identifier2=id_b,judgment=anna+ben`."""
        if encoding is not None:
            try:
                b" ".decode(encoding, "ignore")
            except (LookupError, ValueError):
                raise InputError(f"unknown encoding {shown(encoding)}; try cp1252 or mac-roman") from None
        if isinstance(columns, str):
            entries = [entry.partition("=")[::2] for entry in columns.split(",") if entry.strip()]
        else:
            entries = list((columns or {}).items())
        known, named = kind.known if kind else USES.known | JUDGMENTS.known, dict[str, list[str]]()
        for ours, theirs in entries:
            require(bool(theirs.strip()), f"write {shown(ours)} in --columns like identifier1=id_a")
            if fold(ours) not in known:
                raise unknown("column", ours.strip(), known.values())
            name = known[fold(ours)]
            require(name not in named or name == "judgment", f"--columns gives {name} twice")
            titles = theirs.split("+") if name == "judgment" else [theirs]
            named.setdefault(name, []).extend(title.strip() for title in titles)
        return cls(named, encoding)
