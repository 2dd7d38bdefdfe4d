"""What resolving a reference read of other files, and which of that an edit changed.

The memo notes whole files, so by its account an edit to a hub changes everything. Here a file is
split into aspects, such as what it defines under one name. Languages need not know: the builder
hands them facts that note each aspect as it is read. `_Aspects.all` must cover whatever they note.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import Any, cast

import msgspec

from lain_server.common.lazy import lazy
from lain_server.languages.expressions import Declared, Imported, Local
from lain_server.languages.facts import Definition, Import, Outline, Reference
from lain_server.languages.memo import Memo
from lain_server.languages.symbols import Packed, Scopes, SourceFile, Symbol, bound_by
from lain_server.languages.tree import KEY

TEXT = "text"
"""The aspect that any change touches."""
_NAMED, _MEMBERS, _SCOPES, _BOUND, _IMPORTS, _EXPORTS, _NOTES = "n", "m", "s", "b", "i", "e", "#"
_EVERY = "\n"
_APART = {
    "t": ("type",),
    "p": ("parameters", "signature", "decorators"),
    "l": ("line", "start_line", "end_line", "span"),
}
"""Fields that often change and are seldom read. The others count under the definition's name."""
_HEADER = [
    field
    for field in Definition.__struct_fields__
    if field != "owner" and not any(field in fields for fields in _APART.values())
]


def read_of(path: str, aspect: str) -> str:
    return f"{path}\0{aspect}"


def changed_aspects(old: SourceFile, new: SourceFile) -> set[str]:
    before, after = _Aspects(old).all(), _Aspects(new).all()
    differing = (each for each in {*before, *after} if before.get(each) != after.get(each))
    changed = {read_of(new.path, each) for each in differing}
    return changed if old.language is new.language else changed | {new.path}


class _Aspects:
    """Values that are equal for two versions of a file if no resolution can tell them apart."""

    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._places = [(each.name, each.ordinal) for each in file.scopes]
        self._locals: dict[int, int] = {}

    def all(self) -> dict[str, list[Hashable]]:
        found: defaultdict[str, list[Hashable]] = defaultdict(list)
        facts, places = self._file.facts, self._places
        for place, each in zip(places, facts.definitions, strict=True):
            owner = places[each.owner]
            found[_NAMED + each.name].append((owner, self._fields(each, _HEADER)))
            for aspect, fields in _APART.items():
                found[aspect + each.name].append(self._fields(each, fields))
            found[_MEMBERS + owner[0]].append((owner, place, each.receiver is None))
            found[_SCOPES].append(place)
        for index, imported in enumerate(facts.imports):
            for aspect in (_BOUND + bound_by(imported), _IMPORTS):
                found[aspect].append(self._whole(Imported(index)))
        for kind, table in ((_EXPORTS, facts.exports), (_NOTES, facts.notes)):
            for name, value in table.items():
                for aspect in (kind + name, kind + _EVERY):
                    found[aspect].append((name, self._whole(value)))
        return found

    def _fields(self, definition: Definition, fields: Any) -> Hashable:
        return self._whole([getattr(definition, field) for field in fields])

    def _whole(self, value: object) -> Hashable:
        try:
            return self._plain(value)
        except RecursionError:
            return object()

    def _plain(self, value: object) -> Hashable:
        """Without the positions in the file's own lists, which move with every edit."""
        if isinstance(value, (tuple, list)):
            return tuple(map(self._plain, value))
        if not isinstance(value, msgspec.Struct):
            return value
        if isinstance(value, Local):
            if value.index not in self._locals:
                scope, expr = self._file.local(value.index)
                self._locals[value.index] = hash((self._places[scope], self._plain(expr)))
            return Local, self._locals[value.index]
        if isinstance(value, Declared):
            return Declared, self._places[value.index]
        if isinstance(value, Imported):
            imported = self._file.facts.imports[value.index]
            unplaced = msgspec.structs.replace(imported, line=0, scope=0)
            return self._places[imported.scope], self._plain(unplaced)
        return type(value), self._plain(msgspec.structs.astuple(value))


class TracedFile(SourceFile):
    def __init__(
        self, path: str, packed: Packed, grown: Callable[[SourceFile, int], None], memo: Memo
    ) -> None:
        super().__init__(path, "", packed, grown)
        self.memo = memo

    def note(self, aspect: str) -> None:
        self.memo.reads.add(read_of(self.path, aspect))

    def has(self, key: str) -> bool:
        self.memo.reads.add(KEY + key)
        return super().has(key)

    @lazy
    def facts(self) -> Outline:
        return cast(Outline, _Outline(self))

    @property
    def outline(self) -> Outline:
        """Untraced."""
        scopes = self._released()
        return scopes.outline if scopes else self._stored.outline

    @lazy
    def symbols_by_name(self) -> Mapping[str, list[Symbol]]:
        named = {
            name: found
            for name, symbols in self.scopes.named.items()
            if name and (found := [s for s in symbols if _fields(s).kind != "extension"])
        }
        return _Table(named, self, _NAMED, TEXT)

    @property
    def references_by_name(self) -> Mapping[str, list[Reference]]:
        self.note(TEXT)
        return self._stored

    @property
    def references(self) -> list[Reference]:
        self.note(TEXT)
        return super().references

    def scope_at(self, line: int) -> Symbol:
        self.note(TEXT)
        return super().scope_at(line)

    def _new_scopes(self) -> Scopes:
        scopes = _Scopes(self, self.outline, _Symbol)
        for each in scopes[:]:
            each.children = _Table(each.children, self, _NAMED, _MEMBERS + each.name)
            each.imports = _Table(each.imports, self, _BOUND, _IMPORTS)
        return scopes


class _Table(Mapping[str, Any]):
    """Notes one aspect for each key that is looked up, and another if it is read as a whole."""

    __slots__ = ("_file", "_items", "_kind", "_whole")

    def __init__(self, items: Mapping[str, Any], file: TracedFile, kind: str, whole: str) -> None:
        self._items, self._file, self._kind, self._whole = items, file, kind, whole

    def get(self, key: str, default: Any = None, /) -> Any:
        self._file.memo.reads.add(f"{self._file.path}\0{self._kind}{key}")
        return self._items.get(key, default)

    def __getitem__(self, key: str) -> Any:
        self._file.note(self._kind + key)
        return self._items[key]

    def __iter__(self) -> Iterator[str]:
        self._file.note(self._whole)
        return iter(self._items)

    def __len__(self) -> int:
        self._file.note(self._whole)
        return len(self._items)

    def items(self) -> Any:
        self._file.note(self._whole)
        return self._items.items()

    def values(self) -> Any:
        self._file.note(self._whole)
        return self._items.values()


class _Imports(list[Import]):
    def __init__(self, file: TracedFile) -> None:
        super().__init__(file.outline.imports)
        self._file = file

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        self._file.note(_BOUND + bound_by(found) if isinstance(index, int) else _IMPORTS)
        return found

    def __iter__(self) -> Iterator[Import]:
        self._file.note(_IMPORTS)
        return super().__iter__()

    def __len__(self) -> int:
        self._file.note(_IMPORTS)
        return super().__len__()


class _Outline:
    def __init__(self, file: TracedFile) -> None:
        self._file = file
        self.imports = _Imports(file)
        self.exports = _Table(file.outline.exports, file, _EXPORTS, _EXPORTS + _EVERY)
        self.notes = _Table(file.outline.notes, file, _NOTES, _NOTES + _EVERY)

    def __getattr__(self, field: str) -> Any:
        self._file.note(TEXT)
        return getattr(self._file.outline, field)


class _Scopes(Scopes):
    def __iter__(self) -> Iterator[Symbol]:
        cast(TracedFile, self[0].file).note(_SCOPES)
        return super().__iter__()

    def __reversed__(self) -> Iterator[Symbol]:
        cast(TracedFile, self[0].file).note(_SCOPES)
        return super().__reversed__()


class _Definition:
    """Copies a header's field when it is first read. The others are noted at every read."""

    __slots__ = ("_fields", "_file", *_HEADER)

    def __init__(self, fields: Definition, file: TracedFile) -> None:
        self._fields, self._file = fields, file

    def __getattr__(self, field: str) -> Any:
        value = getattr(self._fields, field)
        if field in _HEADER:
            setattr(self, field, value)
        else:
            aspect = _ASPECT_OF.get(field)
            self._file.note(aspect + self._fields.name if aspect else TEXT)
        return value


_ASPECT_OF = {field: aspect for aspect, fields in _APART.items() for field in fields}


class _Symbol(Symbol):
    __slots__ = ("_definition", "_memo", "_read")

    @property
    def definition(self) -> Definition:
        self._memo.reads.add(self._read)
        return self._definition  # type: ignore[return-value]

    @definition.setter
    def definition(self, fields: Definition) -> None:
        file = cast(TracedFile, self.file)
        self._definition, self._memo = _Definition(fields, file), file.memo
        self._read = read_of(file.path, _NAMED + fields.name)


def _fields(symbol: Symbol) -> Definition:
    return cast(_Symbol, symbol)._definition._fields
