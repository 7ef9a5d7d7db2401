"""The values of a grid file: their types, and the strategies that they name."""

import re
import runpy
from collections.abc import Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, get_origin, get_type_hints

import msgspec

from wuglab.errors import InputError, require, unknown
from wuglab.registry import Registry

IN_WORDS = {"int": "a whole number", "float": "a number", "str": "text", "bool": "true or false"}
IN_WORDS |= {"object": "a table", "array": "a list", "null": "left out"}


def checked(values: Mapping[str, Any], types: Mapping[str, Any], kind: str) -> dict[str, Any]:
    """The values, if each has a known key and that key's type. A lone value stands for a list of one."""
    result = {}
    for key, value in values.items():
        if key not in types:
            raise unknown(kind, key, types or ["(there are none)"])
        lone = get_origin(types[key]) is Sequence and not isinstance(value, list | tuple)
        result[key] = [value] if lone else value
        try:
            msgspec.convert(result[key], types[key])
        except msgspec.ValidationError as error:
            expected = re.match("Expected `([^`]*)`", str(error))
            kinds = [IN_WORDS.get(name, name) for name in expected[1].split(" | ")] if expected else []
            raise InputError(f"{key} must be {' or '.join(kinds) or types[key]}, not {value!r}") from None
    return result


def name_and_settings(entry: str | Mapping[str, Any], kind: str) -> tuple[str, dict[str, Any]]:
    """An entry is a name, or a table with a `name` and settings."""
    settings = {"name": entry} if isinstance(entry, str) else dict(entry)
    name = settings.pop("name", None)
    require(isinstance(name, str), f'each {kind} is a name, or a table with name = "..."; found {entry!r}')
    return str(name), settings


def strategy(registry: Registry[Any], entry: str | Mapping[str, Any], folder: Path) -> Any:
    """A built-in strategy, or a user's own class or object, named as `file.py:Name` or `module:Name`."""
    name, settings = name_and_settings(entry, registry.kind)
    if ":" not in name:
        hints = get_type_hints(type(registry.resolve(name))) if settings else {}
        types = {key: hint for key, hint in hints.items() if get_origin(hint) is not ClassVar}
        try:
            return registry.resolve(name, **checked(settings, types, "setting"))
        except InputError as error:
            raise InputError(f"{name}: {error}") if settings else error from None
    home, _, attribute = name.rpartition(":")
    try:
        if home.endswith(".py"):
            found = runpy.run_path(str(folder / home), run_name="wuglab_user_strategy")[attribute]
        else:
            found = resolve_name(name)
        require(hasattr(found, registry.method), f"it has no `{registry.method}` method")
        return (
            registry.resolve(found(**settings))
            if isinstance(found, type)
            else registry.resolve(found, **settings)
        )
    except Exception as error:  # the user's code may raise anything
        raise InputError(
            f"cannot load the {registry.kind} {name!r}: {type(error).__name__}: {error}"
        ) from error
