"""What tables call a strategy."""

from dataclasses import fields, is_dataclass
from typing import Any

from wuglab.registry import Registry


def label(registry: Registry[Any], strategy: Any) -> str:
    """Its name. For a dataclass without a `name`, the settings that differ from the defaults follow."""
    name = registry.name_of(strategy)
    if not is_dataclass(strategy) or getattr(strategy, "name", None) == name:
        return name
    changed = [
        f"{field.name}={value}"
        for field in fields(strategy)
        if isinstance(value := getattr(strategy, field.name), str | int | float | None)
        and value != field.default
    ]
    return f"{name}({', '.join(changed)})" if changed else name
