"""What tables call a strategy."""

from dataclasses import fields, is_dataclass
from typing import Any

from wuglab.registry import Registry


def label(registry: Registry[Any], strategy: Any) -> str:
    """Its name, and for a built-in one the settings that differ from the defaults."""
    name = registry.name_of(strategy)
    if name not in registry.homes or not is_dataclass(strategy):
        return name
    default = registry.resolve(name)
    if type(default) is not type(strategy):
        return name
    settings = {field.name: getattr(strategy, field.name) for field in fields(strategy)}
    changed = [
        f"{key}={value}" if isinstance(value, str | int | float | None) else key
        for key, value in settings.items()
        if value != getattr(default, key)
    ]
    return f"{name}({', '.join(changed)})" if changed else name
