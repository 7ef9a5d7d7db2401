"""The values of a grid file: their types, and the strategies that they name."""

import runpy
from collections.abc import Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name
from types import NoneType, UnionType
from typing import Any, ClassVar, Literal, Union, get_args, get_origin, get_type_hints

from wuglab.errors import InputError, require, unknown
from wuglab.registry import Registry

TYPE_NAMES = {int: "a whole number", float: "a number", str: "text", bool: "true or false", dict: "a table"}


def checked(values: Mapping[str, Any], types: Mapping[str, Any], kind: str) -> dict[str, Any]:
    """The values, if each has a known key and that key's type. A lone value stands for a list of one."""
    result = {}
    for key, value in values.items():
        if key not in types:
            raise unknown(kind, key, types or ["(there are none)"])
        wanted = types[key]
        if get_origin(wanted) is Sequence:
            (wanted,) = get_args(wanted)
            items = result[key] = list(value) if isinstance(value, list | tuple) else [value]
        else:
            items, result[key] = [value], value
        for item in items:
            require(_conforms(item, wanted), f"{key} must be {_in_words(wanted)}, not {item!r}")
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


def _conforms(value: Any, wanted: Any) -> bool:
    if get_origin(wanted) in (Union, UnionType):
        return any(_conforms(value, option) for option in get_args(wanted))
    if get_origin(wanted) is Literal:
        return value in get_args(wanted)
    if wanted in TYPE_NAMES or wanted is NoneType:
        return type(value) is wanted or (wanted is float and type(value) is int)
    return True


def _in_words(wanted: Any) -> str:
    if get_origin(wanted) is Literal:
        return " or ".join(map(repr, get_args(wanted)))
    options = [option for option in get_args(wanted) if option is not NoneType]
    return " or ".join(map(_in_words, options)) if options else TYPE_NAMES.get(wanted, "of another type")
