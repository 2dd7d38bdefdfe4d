"""What an expression turns out to be, given today's files."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

import msgspec

from lain_server.languages.symbols import Symbol


class _Value(msgspec.Struct, frozen=True, gc=False):
    pass


class Entity(_Value, frozen=True):
    """A definition or a file, as named in code."""

    symbol: Symbol
    receiver: Value | None = None
    """The object or type that it was reached through."""


class Object(_Value, frozen=True):
    """An instance of one of the repository's types."""

    type: Symbol
    arguments: tuple[Values, ...] = ()


class Package(_Value, frozen=True):
    """A namespace that spans files."""

    family: str
    name: str


class Foreign(_Value, frozen=True):
    """Something from outside the repository, or an instance of it."""

    name: str
    """Dotted, as far as it is known."""
    arguments: tuple[Values, ...] = ()
    receiver: Value | None = None


class String(_Value, frozen=True):
    text: str


class Function(_Value, frozen=True):
    """A lambda, or a value of a function type."""

    returns: Values
    parameters: tuple[Values, ...] = ()


class Placeholder(_Value, frozen=True):
    """A value whose type is a type parameter."""

    name: str
    bound: Values = ()


class Unknown(_Value, frozen=True):
    """Could be anything, so a member access on it is at best `inferred`."""


Value: TypeAlias = Entity | Object | Package | Foreign | String | Function | Placeholder | Unknown
Values: TypeAlias = tuple[Value, ...]
"""Everything that it may be. Empty when nothing was found, and for null."""

UNKNOWN: Values = (Unknown(),)
_MAX_OPTIONS = 24


def union(groups: Iterable[Values]) -> Values:
    merged = tuple(dict.fromkeys(value for group in groups for value in group))
    return merged if len(merged) <= _MAX_OPTIONS else merged[:_MAX_OPTIONS] + UNKNOWN


def entities(symbols: Iterable[Symbol], receiver: Value | None = None) -> Values:
    return tuple([Entity(symbol, receiver) for symbol in symbols])


def is_interface(value: Value) -> bool:
    return isinstance(value, Object) and value.type.definition.kind == "interface"
