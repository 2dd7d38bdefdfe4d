"""One version of one file, and its definitions as linked objects."""

from __future__ import annotations

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec

from lain_server.languages.expressions import last_name
from lain_server.languages.facts import FILE, Definition, FileFacts, Reference
from lain_server.languages.registry import language_of

if TYPE_CHECKING:
    from lain_server.languages.protocol import Language

# Each kind of key under which a file can be found starts with its own mark.
USES, DEFINES, EXTENDS, NAMESPACE, IMPORTS, UNPARSED, NOTE = "u", "d", "e", "n", "i", "?", "#"
SKIPPED = "!"

_WORD = re.compile(r"\w+")
_facts_decoder = msgspec.msgpack.Decoder(FileFacts)


class Packed(msgspec.Struct, array_like=True, frozen=True, gc=False):
    """Facts as they are cached: searchable by key, and decoded only when needed."""

    keys: str = ""
    """One to a line."""
    body: bytes = b""
    skipped: str = ""
    """Why the file has no facts."""


def skipped(reason: str) -> Packed:
    return Packed(SKIPPED, skipped=reason)


def pack(facts: FileFacts) -> Packed:
    keys = {USES + reference.name for reference in facts.references}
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
    return Packed("\n".join(["", *keys, ""]), zlib.compress(msgspec.msgpack.encode(facts), 1))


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
        return language_of(self.path)

    @cached_property
    def facts(self) -> FileFacts:
        if not self.packed.skipped:
            with suppress(RecursionError):  # a worker's stack is deeper than ours
                return _facts_decoder.decode(zlib.decompress(self.packed.body))
        whole = Definition("", "file", FILE, "", 1, 1, 1, (0, 0))
        return FileFacts([whole], error_line=0 if self.packed.skipped else 1)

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

    @cached_property
    def references_by_name(self) -> dict[str, list[Reference]]:
        named: dict[str, list[Reference]] = {}
        for reference in self.facts.references:
            named.setdefault(reference.name, []).append(reference)
        return named

    @property
    def references(self) -> list[Reference]:
        return self.facts.references

    def unpacked(self) -> FileFacts:
        return self.facts

    def scope_at(self, line: int) -> Symbol:
        """The innermost definition around a line, or else the file."""
        around = (
            each
            for each in reversed(self.scopes)
            if each.definition.start_line <= line <= each.definition.end_line
        )
        return next(around, self.top)
