"""How a library spells sending and handling, as data.

`names` lists call names, separated by spaces. `@name` is a decorator, annotation or attribute,
`name:` a key in a literal, `name[]` a lookup in something of that name, and `def:name` a
definition that is called by convention.

A selector picks from the call. `0` and `-1` are arguments, `1..` all from there on, `topic` a
named argument or key, `^` the receiver, `<0>` a type argument, `=GET` that very text, `#name` the
call's own name and `#self` the current object. `@` is the decorated definition, `@name` its name,
`@owner` its class and `@type` its first parameter's type. `a.b` goes inside, and `a|b` takes the
first that is there.
"""

import importlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal

from lain_server.languages.dispatching.shapes import Shape
from lain_server.languages.registry import LANGUAGES

Detector = Literal[
    "message_bus",
    "signal",
    "task_queue",
    "container",
    "route",
    "route_name",
    "registry",
    "reflection",
    "dynamic_import",
    "dotted_path",
]
Role = Literal[
    "sends",
    "handles",
    "prefixes",  # makes a router or a client whose paths start with the key
    "encloses",  # puts the key before every route written inside it
    "mounts",  # puts the key before every route of the router that `handler` picks
    "remounts",  # the same, in place of that router's own prefix
]


@dataclass(frozen=True, slots=True)
class Pattern:
    detector: Detector
    role: Role
    names: str
    key: str = "0"
    handler: str = ""
    receiver: str = ""
    """A regular expression to find in the receiver's name, whatever its capitals."""
    qualifier: str = ""
    """Must agree on both sides where both have one: an HTTP method, a signal's sender."""
    opening: str = ""
    """A regular expression for how the arguments start. It spares parsing for a common name."""
    loose: bool = False
    """The name has many other uses, so a key that cannot be known is no blind spot."""
    by_name: bool = False
    """The handler may be written in a string, such as `"users#show"`."""


@dataclass(frozen=True, eq=False)
class Dialect:
    grammars: Mapping[str, tuple[str, str]]
    """The grammar's package and entry point, by file extension; `""` is for all others."""
    shapes: Mapping[str, Shape]
    patterns: tuple[Pattern, ...]
    decorators: frozenset[str] = frozenset()
    """Node types."""
    aliases: frozenset[str] = frozenset()
    """Calls that stand for their first argument, such as `signal("paid")`."""
    formatters: frozenset[str] = frozenset()
    """Calls that fill the placeholders in their receiver, or else their first argument."""
    package_file: str = ""
    """The stem of the file that stands for its folder."""
    manifests: frozenset[str] = frozenset()
    """Names of source files that hold entry points."""
    loads_by_name: bool = False
    """Its programs load code by a dotted string. Elsewhere such a string is only a label."""
    local_topics: frozenset[str] = frozenset()
    """Events of single objects, such as a click, which say nothing from one file to another."""

    @cached_property
    def entries(self) -> frozenset[str]:
        names = (name for each in self.patterns for name in each.names.split())
        return frozenset(name[:-1] for name in names if name.endswith(":"))

    @cached_property
    def reflective(self) -> list[str]:
        calls = (each.names for each in self.patterns if each.detector == "reflection")
        return " ".join(calls).split()


@cache
def dialect_named(language: str) -> Dialect | None:
    if language not in LANGUAGES:
        return None
    dialect: Dialect = importlib.import_module(
        f"lain_server.languages.{language}.dispatch"
    ).DISPATCH
    return dialect
