"""Names for strategies."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pkgutil import resolve_name
from typing import Any, Generic, TypeVar, cast

from wuglab.errors import InputError, unknown

Strategy = TypeVar("Strategy")


@dataclass(frozen=True)
class Registry(Generic[Strategy]):
    """Built-in strategies of one kind, as name -> `module:Class`, imported when first asked for."""

    kind: str
    method: str
    homes: Mapping[str, str]

    @property
    def names(self) -> list[str]:
        return list(self.homes)

    def resolve(self, strategy: str | Strategy, **settings: Any) -> Strategy:
        """The strategy of that name with the given settings, or a user's own object as it is."""
        if not isinstance(strategy, str):
            if isinstance(strategy, type) or not callable(getattr(strategy, self.method, None)):
                raise InputError(f"a {self.kind} is a name or an object with a `{self.method}` method")
            if settings:
                raise InputError(f"settings go with the name of a {self.kind}, not with an object")
            return strategy
        if strategy not in self.homes:
            raise unknown(self.kind, strategy, self.homes)
        built_in = resolve_name(self.homes[strategy])
        valid = [field.name for field in fields(built_in)]
        for key in sorted(settings.keys() - valid):
            raise unknown(f"setting of {strategy}", key, valid or ["(it has none)"])
        return cast(Strategy, built_in(**settings))

    def name_of(self, strategy: Strategy) -> str:
        """What tables call a strategy: its built-in name, its `name` attribute or its class."""
        home = f"{type(strategy).__module__}:{type(strategy).__qualname__}"
        built_in = (name for name in self.homes if self.homes[name] == home)
        return next(built_in, getattr(strategy, "name", type(strategy).__name__))
