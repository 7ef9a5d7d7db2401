"""Self-contained HTML pages. All text is escaped unless it is `Markup`."""

import math
from collections.abc import Iterable
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from wuglab import __version__
from wuglab.report.figures import inline_svg

_NUMBERS = ("integer", "floating", "mixed-integer-float")


class Section:
    """A heading and its parts: paragraphs, lists of points, DataFrames, figures or `Markup`.

    A DataFrame's index is not shown.
    """

    def __init__(self, title: str, *parts: Any):
        self.title, self.parts = title, parts


def page(title: str, sections: Iterable[Section], lead: str = "") -> str:
    """A report that is a row of sections, under an opening paragraph."""
    return render("sections.html", title=title, sections=list(sections), lead=lead)


def render(template: str, /, **context: Any) -> str:
    """Fill a file of `report/templates`."""
    return _environment().get_template(template).render(**context)


def table_html(table: Any) -> Markup:
    """A DataFrame as a table that sorts on a click."""
    from pandas.api.types import infer_dtype

    numeric = [infer_dtype(column) in _NUMBERS for _, column in table.items()]
    rows = ([_cell(value) for value in row] for row in table.itertuples(index=False, name=None))
    return Markup(render("table.html", columns=list(table.columns), numeric=numeric, rows=rows))


def _cell(value: Any) -> str:
    import pandas as pd

    if value is None or value is pd.NA:
        return ""
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:z.{3 if abs(value) < 10 else 1}f}"
    return str(value)


def _part(part: Any) -> Markup:
    if isinstance(part, Markup):
        return part
    if isinstance(part, str):
        return Markup("<p>{}</p>").format(part)
    if isinstance(part, (list, tuple)):
        return Markup("<ul>{}</ul>").format(Markup().join(Markup("<li>{}</li>").format(x) for x in part))
    if hasattr(part, "savefig"):
        return Markup("<figure>{}</figure>").format(inline_svg(part))
    return table_html(part)


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("wuglab.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    environment.filters["part"] = _part
    environment.globals["version"] = __version__
    return environment
