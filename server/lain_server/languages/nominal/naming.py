"""What names and members mean, given an implicit `this`, overloads and extensions."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from lain_server.languages.facts import TYPES, Import
from lain_server.languages.nominal import marks
from lain_server.languages.nominal.extensions import applicable
from lain_server.languages.nominal.hierarchy import (
    foreign_bases,
    members_named,
)
from lain_server.languages.nominal.library import (
    OPAQUE,
    Library,
    may_be_ours,
    taken_from,
)
from lain_server.languages.protocol import Language
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import Symbol
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Function,
    Package,
    Placeholder,
    Unknown,
    Value,
    Values,
    entities,
    union,
)


class Naming(Language):
    library: Library

    def outer_levels(self, resolver: Resolver, scope: Symbol, name: str) -> Iterator[Values]:
        """What a name means outside every definition: in files, imports and namespaces."""
        raise NotImplementedError

    def extensions(self, resolver: Resolver, scope: Symbol, name: str) -> Iterable[Symbol]:
        """The extension members by this name that `scope` sees, whatever type they are for."""
        return ()

    def unit_of(self, resolver: Resolver, path: str) -> str:
        """What is compiled together. A name that it defines hides the same name in others."""
        return f"/{path}".partition("/src/")[0]

    def resolve_module(self, resolver: Resolver, scope: Symbol, imported: Import) -> Values:
        found: Values = (Package(self.family, ""),)
        for part in filter(None, imported.module.split(".")):
            found = resolver.attribute(self, found, part)
        known = tuple(each for each in found if isinstance(each, Entity | Package))
        return known or (Foreign(imported.module),)

    def lookup(self, resolver: Resolver, scope: Symbol, name: str) -> Values:
        name, mark = marks.split(name)
        unsuited: Values = ()
        for level in self.levels(resolver, scope, name):
            if found := marks.suited(level, mark):
                return self._in_own_unit(resolver, scope, found)
            unsuited = unsuited or level
        if marks.is_typed(mark):
            return (Foreign(name),)
        return unsuited or self._from_outside(resolver, scope, name, mark)

    def levels(self, resolver: Resolver, scope: Symbol, name: str) -> Iterator[Values]:
        """What each enclosing scope has by this name, from the inside out."""
        for each in scope.outward():
            definition = each.definition
            for parameter, bound in definition.type_parameters:
                if parameter == name:
                    yield (Placeholder(name, resolver.evaluate(each, bound) if bound else ()),)
            if definition.kind in TYPES or definition.kind == "extension":
                own = resolver.members.introduced_by(each)
                yield union(defined(resolver.member(self, value, name)) for value in own)
            elif each.owner:
                yield entities(each.children.get(name, ()))
        yield from self.outer_levels(resolver, scope, name)

    def member(self, resolver: Resolver, base: Value, name: str) -> Values:
        base = self.library.plain(base)
        bare, mark = marks.split(name)
        if isinstance(base, Function):
            return (base,)  # `apply`, `get`, `Invoke` and the like
        if isinstance(base, Foreign):
            return self._foreign_member(resolver, base, bare, mark)
        if type_of(base):
            found = members_named(resolver, base, bare)
            if suited := marks.suited(found, mark):
                return suited
            inherited = (resolver.member(self, v, name) for v in foreign_bases(resolver, base))
            return (() if marks.is_typed(mark) else found) or union(inherited)
        if isinstance(base, Entity) and base.symbol.definition.kind == "alias":
            return resolver.attribute(self, resolver.instantiate((base,)), name)
        found = resolver.members.of(base, bare)
        if isinstance(base, Package) and not found:
            return (Foreign(f"{base.name}.{bare}"),)
        if isinstance(base, Entity):
            found = tuple(replace(v, receiver=base) if isinstance(v, Entity) else v for v in found)
        return marks.suited(found, mark) or found

    def star_imported(self, resolver: Resolver, module: Value, name: str) -> Values:
        return defined(resolver.member(self, module, name))

    def accessed(self, resolver: Resolver, scope: Symbol, base: Value, name: str) -> Values:
        found = resolver.member(self, base, name)
        bare, mark = marks.split(name)
        candidates = [] if marks.is_typed(mark) else list(self.extensions(resolver, scope, bare))
        if not candidates or isinstance(base, Package):
            return found
        added = marks.suited(applicable(resolver, self.library, base, candidates), mark)
        own = defined(found)
        if _is_guess(added):
            return found if own else found + added
        if marks.suited(own, mark):
            return own if mark == marks.VALUE else union([own, added])
        return added or found

    def _foreign_member(self, resolver: Resolver, base: Foreign, name: str, mark: str) -> Values:
        if extension := defined(resolver.members.of(base, name)):
            return marks.suited(extension, mark) or extension
        full_name = f"{base.name[-200:]}.{name}"
        if marks.is_typed(mark) or mark == marks.CONSTRUCTED:
            return (Foreign(full_name),)
        if function := self.library.function(base):
            return (function,)
        if mark != marks.VALUE:
            return (Foreign(full_name, receiver=base),)
        role = self.library.properties.get(name)
        found = taken_from(base, role) if role and base.arguments else ()
        return found or (UNKNOWN if may_be_ours(base) else (OPAQUE,))

    def _from_outside(self, resolver: Resolver, scope: Symbol, name: str, mark: str) -> Values:
        """An unknown name is a library's, and may be inherited from one of its generic types."""
        is_property = name[:1].islower() or name in self.library.properties
        if mark == marks.CALLED or (mark == marks.VALUE and is_property):
            for own in union(map(resolver.members.introduced_by, scope.outward())):
                if held := next(filter(may_be_ours, foreign_bases(resolver, own)), None):
                    return resolver.member(self, held, name + mark)
        if mark == marks.CALLED:
            return (Foreign(name, receiver=OPAQUE),)
        return (OPAQUE,) if mark == marks.VALUE and name[:1].islower() else (Foreign(name),)

    def _in_own_unit(self, resolver: Resolver, scope: Symbol, found: Values) -> Values:
        types = [each for each in map(type_of, found) if each]
        if len(types) < 2 or len(types) < len(found):
            return found
        unit = self.unit_of(resolver, scope.path)
        return entities(t for t in types if self.unit_of(resolver, t.path) == unit) or found

    def through_receivers(
        self, resolver: Resolver, scope: Symbol, name: str, receivers: Iterable[Values]
    ) -> Values:
        """A member of the first receiver that has it, or else what the bare name means."""
        unsure: Values = ()
        for values in receivers:
            bases = union((v.bound if isinstance(v, Placeholder) else (v,)) for v in values)
            found = union(self.accessed(resolver, scope, base, name) for base in bases)
            ours = marks.suited(defined(found), marks.split(name)[1])
            if ours and not _is_guess(ours):
                return ours
            unsure = unsure or (UNKNOWN if Unknown() in bases else ())
        found = resolver.named(scope, name)
        return found if defined(found) else found + unsure


def defined(values: Values) -> Values:
    """Those that are the repository's definitions."""
    return tuple([each for each in values if isinstance(each, Entity)])


def _is_guess(values: Values) -> bool:
    return any(isinstance(v, Entity) and isinstance(v.receiver, Unknown) for v in values)
