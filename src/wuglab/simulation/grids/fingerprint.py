"""A digest of an object's settings and of the source files that define it."""

import hashlib
import inspect
import io
import pickle
import sys
from pathlib import Path
from types import FunctionType
from typing import Any


def fingerprint(value: Any) -> str | None:
    """`None` if the settings cannot be pickled, or if code stands in no file, as in a notebook."""
    pickled = io.BytesIO()
    pickler = _Describer(pickled)
    pickler.fast = True  # otherwise the bytes depend on which equal values are one object
    try:
        pickler.dump(value)
    except (pickle.PicklingError, TypeError, ValueError, RecursionError):
        return None
    return hashlib.sha256(pickled.getvalue()).hexdigest()


class _Describer(pickle.Pickler):
    """Writes code as its source, where a pickle would give only its name."""

    def persistent_id(self, value: Any) -> str | None:
        if isinstance(value, type | FunctionType):
            return repr([_source(part) for part in getattr(value, "__mro__", [value])])
        if isinstance(value, set | frozenset):  # their order differs between processes
            return repr(sorted(map(repr, value)))
        return None


def _source(code: type | FunctionType) -> tuple[str, list[str]]:
    name = f"{code.__module__}.{code.__qualname__}"
    if name.partition(".")[0] in sys.stdlib_module_names:
        return name, []
    # A file that a grid file names is run, not imported, so only its functions know where it is.
    members = vars(code).values() if isinstance(code, type) else [code]
    functions = [inspect.unwrap(member) for member in members if isinstance(member, FunctionType)]
    places = {
        one.__code__.co_filename for one in functions if getattr(one, "__module__", "") == code.__module__
    }
    places.add(getattr(sys.modules.get(code.__module__), "__file__", None) or "")
    files = [file for file in map(Path, sorted(places)) if file.is_file()]
    if not files or "<" in name:  # code inside a function may depend on that function's variables
        raise pickle.PicklingError(name)
    return name, [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
