"""One version of one file, and its definitions as linked objects."""

from __future__ import annotations

import re
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import msgspec

from lain_server.common.lazy import lazy
from lain_server.languages.expressions import Expr, last_name
from lain_server.languages.facts import (
    CALLABLES,
    FILE,
    READ_AS,
    Definition,
    Demand,
    FileFacts,
    Import,
    Outline,
    Reference,
)
from lain_server.languages.registry import language_of
from lain_server.languages.storage import Stored, store

if TYPE_CHECKING:
    from lain_server.languages.protocol import Language

# Each kind of key under which a file can be found starts with its own mark.
USES, DEFINES, EXTENDS, NAMESPACE, IMPORTS, UNPARSED, NOTE = "u", "d", "e", "n", "i", "?", "#"
TOP_LEVEL, SKIPPED = "t", "!"
DERIVES = "b"
"""The file uses the name as a base, or gives it an alias."""

Address = tuple[str, str, int]
"""A symbol as plain data: its path, its name, and how many before it in the file have that name."""

_NOTHING: dict[str, Any] = {}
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
    keys = {USES + name for name in {each.name for each in facts.references}}
    keys.update(other_keys)
    keys.update([DERIVES + e.name for e in facts.references if e.alias or e.kind == "base"])
    keys.update(UNPARSED + word for word in facts.unparsed_words)
    keys.update(NOTE + note for note in facts.notes)
    for each in facts.imports:
        if each.name:
            keys.add(IMPORTS + each.name)
        if each.exported and each.alias not in ("", each.name):
            keys.add(TOP_LEVEL + each.alias)
    for module in {each.module for each in facts.imports}:
        keys.update(IMPORTS + word for word in _WORD.findall(module)[-3:] or ["."])
    keys.update(TOP_LEVEL + name for name in facts.exports)
    for definition in facts.definitions:
        keys.add(DEFINES + definition.name)
        if definition.owner == FILE and definition.exported and definition.name:
            keys.add(TOP_LEVEL + definition.name)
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

    __slots__ = (
        "_kept",
        "children",
        "definition",
        "file",
        "imports",
        "index",
        "name",
        "ordinal",
        "owner",
    )

    def __init__(
        self, file: SourceFile, scopes: Scopes, definition: Definition, ordinal: int
    ) -> None:
        self.file = file
        self.index = len(scopes)
        self.definition = definition
        self.name = definition.name
        self.ordinal = ordinal
        self.owner: Symbol | None = scopes[definition.owner] if self.index else None
        self.children: Mapping[str, list[Symbol]] = _NOTHING
        """The definitions that bind a name directly in this one."""
        self.imports: Mapping[str, list[int]] = _NOTHING
        """This scope's imports by the name that they bind, or under `*`."""
        self._kept = scopes

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def address(self) -> Address:
        return self.file.path, self.name, self.ordinal

    @property
    def label(self) -> str:
        """The qualified name of the nearest named definition. Empty at the top of a file."""
        return next((each.qualified for each in self.outward() if each.name), "")

    @property
    def qualified(self) -> str:
        return self.definition.qualified

    @property
    def carrier(self) -> Symbol:
        """The definition whose own users feel a change to something that this one uses."""
        found = None
        for each in self.outward():
            if each.definition.kind in CALLABLES:
                found = None  # What is inside a function is local to it.
            found = found or (each if each.name else None)
        return found or self.file.top

    def outward(self) -> Iterator[Symbol]:
        """This symbol, then its owners, ending with the file."""
        symbol: Symbol | None = self
        while symbol:
            yield symbol
            symbol = symbol.owner

    def __repr__(self) -> str:
        return f"{self.path}::{self.qualified}"


class Scopes(list[Symbol]):
    """One symbol for each of an outline's definitions. Any of them keeps all of them alive."""

    def __init__(self, file: SourceFile, outline: Outline, kind: type[Symbol] = Symbol) -> None:
        self.outline = outline
        seen: dict[str, int] = {}
        children: dict[int, dict[str, list[Symbol]]] = {}
        imports: dict[int, dict[str, list[int]]] = {}
        for definition in outline.definitions:
            ordinal = seen[definition.name] = seen.get(definition.name, -1) + 1
            self.append(symbol := kind(file, self, definition, ordinal))
            if symbol.index and definition.receiver is None:
                children.setdefault(definition.owner, {}).setdefault(symbol.name, []).append(symbol)
        for index, each in enumerate(outline.imports):
            if binds := bound_by(each):
                imports.setdefault(each.scope, {}).setdefault(binds, []).append(index)
        for index, members in children.items():
            self[index].children = members
        for index, bound in imports.items():
            self[index].imports = bound

    @lazy
    def named(self) -> dict[str, list[Symbol]]:
        named: dict[str, list[Symbol]] = {}
        for symbol in self[:]:
            named.setdefault(symbol.name, []).append(symbol)
        return named

    @lazy
    def by_line(self) -> list[Symbol]:
        definitions = self.outline.definitions
        found = [self[FILE]] * (max(each.end_line for each in definitions) + 1)
        for symbol, each in zip(self[:], definitions, strict=True):
            found[each.start_line : each.end_line + 1] = [symbol] * (
                each.end_line + 1 - each.start_line
            )
        return found


def bound_by(imported: Import) -> str:
    return "*" if imported.name == "*" else imported.alias


class SourceFile:
    def __init__(
        self,
        path: str,
        digest: str,
        packed: Packed,
        grown: Callable[[SourceFile, int], None] = lambda *_: None,
    ) -> None:
        """`grown` is told about how many bytes of memory each decoded part takes."""
        self.path = path
        self.digest = digest
        self.packed = packed
        self._grown = grown
        self._released: Callable[[], Scopes | None] = _none

    @lazy
    def language(self) -> Language:
        read_as = self.facts.notes[READ_AS][0] if self.has(NOTE + READ_AS) else ""
        return language_of(f".{read_as}" if read_as else self.path)

    @lazy
    def facts(self) -> Outline:
        scopes = self._released()
        return scopes.outline if scopes else self._stored.outline

    @lazy
    def _stored(self) -> Stored:
        return Stored(self.packed.body, lambda size: self._grown(self, size))

    @lazy
    def scopes(self) -> Scopes:
        """One symbol for each of `facts.definitions`, so the file itself comes first."""
        if (scopes := self._released()) is None:
            scopes = self._new_scopes()
            self._released = weakref.ref(scopes)
        self._grown(self, 0)
        return scopes

    def _new_scopes(self) -> Scopes:
        return Scopes(self, self.facts)

    def release(self) -> None:
        """Let go of the symbols. Those that are still in use stay the file's own."""
        for name in ("facts", "scopes", "symbols_by_name", "demands"):
            self.__dict__.pop(name, None)

    def trim(self) -> int:
        """Let go of what was decoded, unless symbols in use hold it. Gives the bytes that stay."""
        stored: Stored | None = self.__dict__.pop("_stored", None)
        if stored is None or not self.has_symbols_in_use:
            return 0
        self._stored = stored.outline_only()
        return stored.outline_bytes

    @property
    def has_symbols_in_use(self) -> bool:
        return self._released() is not None

    def has(self, key: str) -> bool:
        return f"\n{key}\n" in self.packed.keys

    @property
    def top(self) -> Symbol:
        return self.scopes[FILE]

    @property
    def symbols(self) -> list[Symbol]:
        """Every named definition, at any depth."""
        return [each for each in self.scopes if each.name and each.definition.kind != "extension"]

    @lazy
    def symbols_by_name(self) -> Mapping[str, list[Symbol]]:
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

    @lazy
    def demands(self) -> list[Demand]:
        return self._stored.demands()

    def unpacked(self) -> FileFacts:
        return self._stored.whole()

    def scope_at(self, line: int) -> Symbol:
        """The innermost definition around a line, or else the file."""
        by_line = self.scopes.by_line
        return by_line[line] if 0 < line < len(by_line) else self.top


def _none() -> None:
    return None
