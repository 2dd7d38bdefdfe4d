"""The little of an expression that dispatch needs, the same for every language."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TypeAlias

import msgspec

INDEX, ASSIGN, LOOP = "[]", "=", "for:each"
"""Names of the calls that stand for `a[b]`, `a = b` and a loop over `a`; `a` is the receiver."""
SELF = frozenset({"self", "this", "cls", "static", "Self"})


class _Form(msgspec.Struct, frozen=True, gc=False):
    pass


class Name(_Form, frozen=True):
    name: str
    path: str
    line: int
    offset: int
    base: Form = None
    types: tuple[Form, ...] = ()


class Text(_Form, frozen=True):
    """A string. Parts that are not `str` are put in at run time."""

    parts: tuple[str | Form, ...]


class Pair(_Form, frozen=True):
    key: Form
    value: Form


class Many(_Form, frozen=True):
    """A collection, or the branches of a condition."""

    items: tuple[Form, ...]


class Closure(_Form, frozen=True):
    path: str
    line: int
    forwards_to: Name | None = None
    """What it calls, if it does nothing else."""


class Call(_Form, frozen=True):
    callee: Name
    arguments: tuple[Form, ...]
    end_line: int
    invoked: bool = False
    """Its result is called on the spot. Those arguments follow its own."""

    @property
    def name(self) -> str:
        return self.callee.name

    @property
    def receiver(self) -> Form:
        return self.callee.base

    @property
    def path(self) -> str:
        return self.callee.path

    @property
    def line(self) -> int:
        return self.callee.line

    @property
    def place(self) -> tuple[str, int, str, str]:
        """Tells calls apart. In `a[b][c]`, two of one name start at one offset."""
        return self.path, self.callee.offset, self.name.lstrip("@"), label(self.receiver)

    @property
    def positional(self) -> list[Form]:
        return [each for each in self.arguments if not isinstance(each, Pair)]


Form: TypeAlias = Name | Text | Pair | Many | Closure | Call | None
"""None is code about which nothing is known."""


def label(form: Form) -> str:
    """The word that a form ends in, or that a plain string holds."""
    match form:
        case Name(name=name) | Call(name=name) | Text(parts=(str(name),)):
            return name
    return ""


def each_once(calls: Iterable[Call]) -> list[Call]:
    """By place, since hashing a call with a large literal in it is slow."""
    return list({call.place: call for call in calls}.values())


def folded(name: str) -> str:
    """`add_listener`, `addListener` and `AddListener` are one name."""
    return name.replace("_", "").lower()
