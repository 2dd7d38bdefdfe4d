"""One version of one file, and its definitions as linked objects."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING

import msgspec

from lain_server.languages.expressions import Expr, last_name
from lain_server.languages.facts import (
    FILE,
    READ_AS,
    Definition,
    Demand,
    FileFacts,
    Outline,
    Reference,
)
from lain_server.languages.registry import language_of
from lain_server.languages.storage import Stored, store

if TYPE_CHECKING:
    from lain_server.languages.protocol import Language

# Each kind of key under which a file can be found starts with its own mark.
USES, DEFINES, EXTENDS, NAMESPACE, IMPORTS, UNPARSED, NOTE = "u", "d", "e", "n", "i", "?", "#"
SKIPPED = "!"

_WORD = re.compile(r"\w+")


class Packed(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """Facts as they are cached: searchable by key, and decoded only when needed."""

    keys: str = ""
    """One to a line."""
    body: bytes = b""
    skipped: str = ""
    """Why the file has no facts."""


def skipped(reason: str) -> Packed:
    return Packed(SKIPPED, skipped=reason)


def pack(facts: FileFacts, other_keys: Iterable[str] = ()) -> Packed:
    keys = {USES + reference.name for reference in facts.references}.union(other_keys)
    keys.update(UNPARSED + word for word in facts.unparsed_words)
    keys.update(NOTE + note for note in facts.notes)
    for each in facts.imports:
        words = _WORD.findall(each.module)
        keys.update(IMPORTS + word for word in [*(words[-3:] or ["."]), each.name] if word)
    for definition in facts.definitions:
        keys.add(DEFINES + definition.name)
        if definition.receiver is not None:
            keys.add(EXTENDS + last_name(definition.receiver))
    for namespace in {definition.namespace for definition in facts.definitions}:
        while namespace:
            keys.add(NAMESPACE + namespace)
            namespace = namespace.rpartition(".")[0]
    keys.discard(DEFINES)
    return Packed("\n".join(["", *keys, ""]), store(facts))


class Symbol:
    """A definition, or a whole file. Valid until that file changes."""

    __slots__ = ("children", "definition", "file", "imports", "index", "owner")

    def __init__(
        self, file: SourceFile, index: int, definition: Definition, owner: Symbol | None
    ) -> None:
        self.file = file
        self.index = index
        self.definition = definition
        self.owner = owner
        self.children: dict[str, list[Symbol]] = {}
        """The definitions that bind a name directly in this one."""
        self.imports: dict[str, list[int]] = {}
        """This scope's imports by the name that they bind, or under `*`."""

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def name(self) -> str:
        return self.definition.name

    @property
    def qualified(self) -> str:
        return self.definition.qualified

    def outward(self) -> Iterator[Symbol]:
        """This symbol, then its owners, ending with the file."""
        symbol: Symbol | None = self
        while symbol:
            yield symbol
            symbol = symbol.owner

    def __repr__(self) -> str:
        return f"{self.path}::{self.qualified}"


class SourceFile:
    def __init__(self, path: str, digest: str, packed: Packed) -> None:
        self.path = path
        self.digest = digest
        self.packed = packed

    @cached_property
    def language(self) -> Language:
        read_as = self.facts.notes[READ_AS][0] if self.has(NOTE + READ_AS) else ""
        return language_of(f".{read_as}" if read_as else self.path)

    @cached_property
    def facts(self) -> Outline:
        return self._stored.outline

    @cached_property
    def _stored(self) -> Stored:
        return Stored(self.packed.body)

    @cached_property
    def scopes(self) -> list[Symbol]:
        """One symbol for each of `facts.definitions`, so the file itself comes first."""
        symbols: list[Symbol] = []
        for index, definition in enumerate(self.facts.definitions):
            owner = symbols[definition.owner] if index else None
            symbols.append(Symbol(self, index, definition, owner))
            if owner and definition.receiver is None:
                owner.children.setdefault(definition.name, []).append(symbols[-1])
        for index, each in enumerate(self.facts.imports):
            if binds := "*" if each.name == "*" else each.alias:
                symbols[each.scope].imports.setdefault(binds, []).append(index)
        return symbols

    def has(self, key: str) -> bool:
        return f"\n{key}\n" in self.packed.keys

    @property
    def top(self) -> Symbol:
        return self.scopes[FILE]

    @property
    def symbols(self) -> list[Symbol]:
        """Every named definition, at any depth."""
        return [each for each in self.scopes if each.name and each.definition.kind != "extension"]

    @cached_property
    def symbols_by_name(self) -> dict[str, list[Symbol]]:
        named: dict[str, list[Symbol]] = {}
        for symbol in self.symbols:
            named.setdefault(symbol.name, []).append(symbol)
        return named

    @property
    def references_by_name(self) -> Mapping[str, list[Reference]]:
        return self._stored

    @property
    def references(self) -> list[Reference]:
        """All of them, by line. Where the name is known, `references_by_name` is much cheaper."""
        return sorted(chain.from_iterable(self._stored.values()), key=attrgetter("line"))

    def local(self, index: int) -> tuple[int, Expr]:
        """What a `Local` stands for, after the scope that it is evaluated in."""
        return self._stored.local(index)

    @cached_property
    def demands(self) -> list[Demand]:
        return self._stored.demands()

    def unpacked(self) -> FileFacts:
        return self._stored.whole()

    def scope_at(self, line: int) -> Symbol:
        """The innermost definition around a line, or else the file."""
        around = (
            each
            for each in reversed(self.scopes)
            if each.definition.start_line <= line <= each.definition.end_line
        )
        return next(around, self.top)
