"""A digest of a strategy's settings and code that is the same in every process.

A pickle will not do: it names an importable class without its code, and differs from process to process for
a class from a script or notebook.
"""

import hashlib
import secrets
import sys
from collections.abc import Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import joblib


def fingerprint(value: Any) -> str:
    """What cannot be described gets a random digest, so it is never taken for something else."""
    try:
        return hashlib.sha256(repr(list(_parts(value, {}))).encode()).hexdigest()
    except Exception:
        return secrets.token_hex()


def _parts(value: Any, seen: dict[int, Any]) -> Iterator[Any]:
    if isinstance(value, str | bytes | int | float | None):
        yield value
    elif isinstance(value, list | tuple | dict):
        yield type(value).__name__, len(value)
        for item in value.items() if isinstance(value, dict) else value:
            yield from _parts(item, seen)
    elif isinstance(value, set | frozenset):
        yield sorted(repr(list(_parts(item, seen))) for item in value)
    elif id(value) in seen:
        yield "again", list(seen).index(id(value))
    else:
        seen[id(value)] = value
        yield from _parts(_contents(value), seen)


def _contents(value: Any) -> Any:
    """Code from a module stands for that module's file. Other code is followed into all that it names."""
    if isinstance(value, ModuleType):
        file = getattr(value, "__file__", None)
        return value.__name__, file and hashlib.sha256(Path(file).read_bytes()).digest()
    if isinstance(value, type | FunctionType) and (home := _home(value)):
        return value.__qualname__, home, getattr(value, "__bases__", ())
    if isinstance(value, type):
        own = {
            name: member
            for name, member in vars(value).items()
            if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_"))
        }
        return value.__qualname__, value.__bases__, own
    if isinstance(value, FunctionType):
        named = {
            name: value.__globals__[name] for name in _names(value.__code__) if name in value.__globals__
        }
        enclosed = [cell.cell_contents for cell in value.__closure__ or ()]
        return value.__code__, value.__defaults__, value.__kwdefaults__, enclosed, named
    if isinstance(value, CodeType):
        return value.co_code, value.co_consts, value.co_names
    if isinstance(value, property):
        return value.fget
    if hasattr(value, "__wrapped__"):  # static methods, caches and compiled kernels
        return value.__wrapped__
    if _home(type(value)):
        return type(value), joblib.hash(value)
    return type(value), value.__getstate__()


def _home(definition: Any) -> ModuleType | None:
    """The module that it can be imported from."""
    module = sys.modules.get(definition.__module__)
    return None if definition.__module__ == "__main__" or "<" in definition.__qualname__ else module


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
