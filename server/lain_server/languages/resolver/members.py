"""The members of objects, types, modules and namespaces."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from lain_server.languages.expressions import last_name
from lain_server.languages.facts import TYPES
from lain_server.languages.resolver.generics import bindings_of, substitute
from lain_server.languages.symbols import DEFINES, EXTENDS, Symbol
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Object,
    Package,
    Placeholder,
    String,
    Value,
    Values,
    entities,
    union,
)

if TYPE_CHECKING:
    from lain_server.languages.resolver.core import Resolver

MAX_GENERATIONS = 32
_EASY_DEPTH = 16


def type_of(value: Value | None) -> Symbol | None:
    """The repository's type that a value is, or is an instance of."""
    if isinstance(value, Object):
        return value.type
    if isinstance(value, Entity) and value.symbol.definition.kind in TYPES:
        return value.symbol
    return None


class Members:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver
        self._project = resolver.project
        self._memo = resolver.project.memo
        self._is_climbing = False

    def of(self, base: Value, name: str) -> Values:
        """`base.name`. What a type may inherit from outside the repository is `Foreign`."""
        if type_ := type_of(base):
            return self.defined(base, name) or union(
                self.of(each, name)
                for each in self.ancestry(base if isinstance(base, Object) else Object(type_))
                if not isinstance(each, Object)
            )
        match base:
            case Entity(symbol) if symbol.definition.kind in ("file", "module"):
                return self._resolver.names.exported(symbol, name)
            case Entity(symbol) if symbol.definition.kind == "alias":
                aliased = self._resolver.instantiate((base,))
                return self._resolver.attribute(symbol.file.language, aliased, name)
            case Package(family, namespace):
                return self._resolver.names.in_namespace(family, namespace, name)
            case Foreign():
                outside = Foreign(f"{base.name[-200:]}.{name}", receiver=base)
                return self._extending_foreign(base, name) or (outside,)
            case String():
                return self.of(Foreign("string"), name)
        return UNKNOWN

    def defined(self, base: Value, name: str) -> Values:
        """The member that the repository defines for a type or its bases, nearest first."""
        type_ = type_of(base)
        for each in self.lineage(type_) if type_ else ():
            if isinstance(each, Object) and (found := self.own(each.type).get(name)):
                return entities(found, base)
        if type_ and type_.definition.partial:
            family = type_.file.language.family
            return self._resolver.names.in_namespace(family, self.full_name(type_), name)
        return ()

    def own(self, type_: Symbol) -> Mapping[str, list[Symbol]]:
        """A type's members by name, wherever they are declared, without inherited ones."""

        def gather() -> Mapping[str, list[Symbol]]:
            if self.parts(type_) == [type_] and type_.definition.kind in TYPES:
                return type_.children
            found: dict[str, list[Symbol]] = {}
            for part in self.parts(type_):
                is_block = part.definition.kind in TYPES or part.definition.kind == "extension"
                for name, symbols in (part.children if is_block else {part.name: [part]}).items():
                    found.setdefault(name, []).extend(symbols)
            return found

        return self._memo.get(("own", type_), gather, type_.children)

    def parts(self, type_: Symbol) -> list[Symbol]:
        """The type, its other partial declarations, its extensions and its detached members."""

        def gather() -> list[Symbol]:
            same = self._partials(type_) if type_.definition.partial else [type_]
            return same + [
                symbol
                for symbol in self._extending(type_.name)
                if any(type_of(each) in same for each in self.introduced_by(symbol))
            ]

        return self._memo.get(("parts", type_), gather, [type_])

    def lineage(self, type_: Symbol) -> Values:
        """The type and all its bases in search order, in terms of its own type parameters."""
        return self._descent(type_)[0]

    def is_too_deep(self, type_: Symbol) -> bool:
        """Then its lineage has only the nearest bases, and ends in an unknown one."""
        return self._descent(type_)[1] > MAX_GENERATIONS

    def _descent(self, type_: Symbol) -> tuple[Values, int]:
        """The lineage, and how many generations of bases there are."""

        def gather() -> tuple[Values, int]:
            bases = self.direct_bases(type_)
            if self._memo.depth > _EASY_DEPTH and not self._is_climbing:
                self._start_from_the_top(type_)
            depth = max(
                (self._descent(e.type)[1] + 1 for e in bases if isinstance(e, Object)), default=0
            )
            lines = [self.ancestry(base) for base in bases]
            if depth > MAX_GENERATIONS:
                lines = [*(line[:MAX_GENERATIONS] for line in lines), UNKNOWN]
            return type_.file.language.linearize(self._generic(type_), lines), depth

        return self._memo.get(("lineage", type_), gather, None) or ((self._generic(type_),), 0)

    def _start_from_the_top(self, type_: Symbol) -> None:
        """Work out a long chain's farthest bases first, so that no step has to recurse far."""
        chain, seen = [type_], {type_}
        for each in chain:
            for base in filter(None, map(type_of, self.direct_bases(each))):
                if base not in seen and not self._memo.has(("lineage", base)):
                    seen.add(base)
                    chain.append(base)
        self._is_climbing = True
        try:
            for each in reversed(chain[1:]):
                self._descent(each)
        finally:
            self._is_climbing = False

    def ancestry(self, value: Value) -> Values:
        """`lineage` with an object's type arguments filled in."""
        if not isinstance(value, Object):
            return (value,)
        bindings = bindings_of(value.type, value.arguments)
        return tuple(v for each in self.lineage(value.type) for v in substitute((each,), bindings))

    def direct_bases(self, type_: Symbol) -> Values:
        resolver = self._resolver
        bases = union(
            resolver.instantiate(resolver.concrete(part, base))
            for part in self.parts(type_)
            for base in part.definition.bases
        )
        return tuple(each for each in bases if type_of(each) is not type_)

    def descends(self, type_: Symbol, ancestor: Symbol) -> bool:
        """True for the type itself too."""
        return any(type_of(each) in self.parts(ancestor) for each in self.lineage(type_))

    def this(self, scope: Symbol) -> Values:
        """The current object in `scope`."""
        return next(filter(None, map(self.introduced_by, scope.outward())), UNKNOWN)

    def bases(self, scope: Symbol) -> Values:
        """The current object, as each of its type's direct bases."""
        types = filter(None, map(type_of, self.this(scope)))
        return union(self.direct_bases(type_) for type_ in types)

    def holder(self, member: Symbol) -> Symbol | None:
        """The repository's type that a definition is a member of."""
        block = member if member.definition.receiver is not None else member.owner
        return next(filter(None, map(type_of, self.introduced_by(block))), None) if block else None

    def introduced_by(self, scope: Symbol) -> Values:
        """The current object that a type, an extension or a detached member brings into scope."""
        definition = scope.definition
        if definition.kind in TYPES:
            return (self._generic(scope),)
        if definition.receiver is None:
            return ()
        resolver = self._resolver
        return self._memo.get(
            ("receiver", scope),
            lambda: resolver.instantiate(resolver.concrete(scope, definition.receiver)),
        )

    def full_name(self, symbol: Symbol) -> str:
        namespace = self._resolver.names.namespace(symbol)
        return f"{namespace}.{symbol.qualified}" if namespace else symbol.qualified

    def _generic(self, type_: Symbol) -> Object:
        names = type_.definition.type_parameters
        return Object(type_, tuple([(Placeholder(name),) for name, _ in names]))

    def _partials(self, type_: Symbol) -> list[Symbol]:
        full_name = self.full_name(type_)
        return [
            symbol
            for file in self._project.having(DEFINES + type_.name)
            if file.language is type_.file.language
            for symbol in file.symbols_by_name.get(type_.name, ())
            if symbol.definition.partial and self.full_name(symbol) == full_name
        ] or [type_]

    def _extending(self, type_name: str) -> list[Symbol]:
        return self._memo.get(
            ("extending", type_name),
            lambda: [
                symbol
                for file in self._project.having(EXTENDS + type_name)
                for symbol in file.scopes
                if symbol.definition.receiver and last_name(symbol.definition.receiver) == type_name
            ],
        )

    def _extending_foreign(self, base: Foreign, name: str) -> Values:
        found: list[Symbol] = []
        for part in self._extending(base.name.rpartition(".")[2]):
            if not any(map(type_of, self.introduced_by(part))):
                detached = part.definition.kind != "extension" and part.name == name
                found += [part] if detached else part.children.get(name, ())
        return entities(found, base)
