"""How a language with declared types, overloads and an implicit `this` steers the resolver."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from lain_server.common.text import plain
from lain_server.languages.expressions import Arguments, Call, Special, Text, last_name
from lain_server.languages.facts import CALLABLES, TYPES, Import
from lain_server.languages.nominal import forms, marks, overloads
from lain_server.languages.nominal.callbacks import received, receiver_of
from lain_server.languages.nominal.extensions import applicable, is_called_statically
from lain_server.languages.nominal.hierarchy import (
    differ_in_parameters,
    foreign_bases,
    is_overriding,
    members_named,
)
from lain_server.languages.nominal.invocation import Invocation
from lain_server.languages.nominal.library import (
    OPAQUE,
    TUPLE,
    Library,
    elements_of,
    may_be_ours,
    taken_from,
)
from lain_server.languages.protocol import Language
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import SourceFile, Symbol
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Function,
    Object,
    Package,
    Placeholder,
    Unknown,
    Value,
    Values,
    entities,
    union,
)


class Nominal(Language):
    library: Library
    indexer = ""
    """The member that `a[i]` calls."""
    implicit_members: frozenset[str] = frozenset()
    """Members that the language calls without naming them."""

    def outer_levels(self, resolver: Resolver, scope: Symbol, name: str) -> Iterator[Values]:
        """What a name means outside every definition: in files, imports and namespaces."""
        raise NotImplementedError

    def extensions(self, resolver: Resolver, scope: Symbol, name: str) -> Iterable[Symbol]:
        """The extension members by this name that `scope` sees, whatever type they are for."""
        return ()

    def unit_of(self, resolver: Resolver, path: str) -> str:
        """What is compiled together. A name that it defines hides the same name in others."""
        return f"/{path}".partition("/src/")[0]

    # Names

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
        if mark == marks.CALLED or (mark == marks.VALUE and name in self.library.properties):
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

    # Values

    def call(
        self, resolver: Resolver, scope: Symbol, callee: Value, arguments: Arguments
    ) -> Values:
        if isinstance(callee, Entity):
            arguments = self.passed_arguments(callee, arguments)
        return Invocation(resolver, self.library, scope, arguments).result(callee)

    def expected(
        self, resolver: Resolver, scope: Symbol, callee: Value, arguments: Arguments, slot: int
    ) -> Values:
        """The type that a call declares for one of its arguments."""
        if isinstance(callee, Entity) and is_called_statically(callee):
            arguments, slot = self.passed_arguments(callee, arguments), slot - 1
        invocation = Invocation(resolver, self.library, scope, arguments)
        return invocation.expected(callee, slot) if slot >= 0 else ()

    def item(self, resolver: Resolver, base: Value, position: int | None) -> Values:
        if position is not None:
            is_tuple = isinstance(base, Foreign) and base.name in (TUPLE, "Pair", "KeyValuePair")
            return self._part(resolver, base, position, is_tuple)
        if own := members_named(resolver, base, self.indexer):
            return union(resolver.calls.declared(v) for v in own if isinstance(v, Entity))
        held = [each for each in foreign_bases(resolver, base) if each.arguments]
        if held:
            return held[0].arguments[-1]
        return UNKNOWN if may_be_ours(base) else (OPAQUE,)

    def _part(self, resolver: Resolver, base: Value, position: int, is_tuple: bool) -> Values:
        """What destructuring gives: a tuple's part, or what a record's constructor takes there."""
        if isinstance(base, Foreign) and base.arguments:
            return union(base.arguments[position : position + 1] if is_tuple else base.arguments)
        type_ = type_of(base)
        for constructor in resolver.calls.constructors(type_)[:1] if type_ else ():
            for parameter in (constructor.definition.parameters or ())[position : position + 1]:
                return resolver.read(resolver.member(self, base, parameter.name + marks.VALUE))
        return UNKNOWN

    def each(self, resolver: Resolver, base: Value) -> Values:
        held = [each for each in foreign_bases(resolver, base) if each.arguments]
        return elements_of(held[0] if held else self.library.plain(base))

    def special(self, resolver: Resolver, scope: Symbol, expr: Special) -> Values:
        match expr.form, expr.operands:
            case forms.EXPECTED, (Call(callee, arguments), Text(slot)):
                callees = self._callees(resolver, scope, Call(callee, arguments))
                found = (self.expected(resolver, scope, v, arguments, int(slot)) for v in callees)
                return union(found) or UNKNOWN
            case forms.PARAMETER, (callback, Text(position), Text(count)):
                return union(
                    received(resolver, self.library, each, int(position), int(count))
                    for each in resolver.concrete(scope, callback)
                )
            case forms.RECEIVER, (callback,):
                return union(map(receiver_of, resolver.evaluate(scope, callback)))
            case forms.IMPLICIT, (str(name), *receivers):
                bases = (resolver.evaluate(scope, each) for each in receivers)
                return self._implicit(resolver, scope, name, bases)
            case forms.FIRST, options:
                held = (resolver.evaluate(scope, each) for each in options)
                return next((each for each in held if each not in ((), (OPAQUE,))), (OPAQUE,))
        return UNKNOWN

    def _callees(self, resolver: Resolver, scope: Symbol, call: Call) -> Values:
        """The overloads, or the constructors, that a call may mean."""
        named: list[Entity] = []
        others: list[Value] = []
        for each in resolver.concrete(scope, call.callee):
            if not isinstance(each, Entity):
                others.append(each)
            elif type_ := type_of(each):
                made = Object(
                    type_, tuple(resolver.evaluate(scope, t) for t in call.arguments.types)
                )
                named += [Entity(one, made) for one in resolver.calls.constructors(type_)]
                named += [each] if type_.definition.parameters else []
            else:
                named.append(each)
        return (*self.overloads(resolver, scope, named, call.arguments), *others)

    def _implicit(
        self, resolver: Resolver, scope: Symbol, name: str, receivers: Iterable[Values]
    ) -> Values:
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

    # Uses

    def overloads(
        self, resolver: Resolver, scope: Symbol, candidates: list[Entity], arguments: Arguments
    ) -> list[Entity]:
        calls = [(each, self.passed_arguments(each, arguments)) for each in candidates]
        return overloads.best(resolver, self.library, scope, calls)

    def targets(
        self, resolver: Resolver, scope: Symbol, candidates: list[Entity], arguments: Arguments
    ) -> list[Entity]:
        """A call that does not suit our definition may be of a library's, so it is a guess."""
        return [
            replace(each, receiver=Unknown())
            if self.may_be_the_librarys(resolver, each)
            and not overloads.suits(
                resolver, self.library, scope, each.symbol, self.passed_arguments(each, arguments)
            )
            else each
            for each in super().targets(resolver, scope, candidates, arguments)
        ]

    def may_be_the_librarys(self, resolver: Resolver, callee: Entity) -> bool:
        """Whether the receiver is likely to have a member of this name from a library as well."""
        symbol, receiver = callee.symbol, callee.receiver
        if receiver is None or is_called_statically(callee):
            return False
        is_added = resolver.members.holder(symbol) is None or symbol.definition.extends is not None
        return (is_added or symbol.name in self.common_members) and bool(
            foreign_bases(resolver, self.library.plain(receiver))
        )

    def passed_arguments(self, callee: Entity, arguments: Arguments) -> Arguments:
        if is_called_statically(callee):
            return replace(arguments, positional=arguments.positional[1:])
        return arguments

    def is_overridable(self, resolver: Resolver, member: Symbol) -> bool:
        definition = member.definition
        return definition.exported and not definition.static and definition.extends is None

    def is_overload(self, resolver: Resolver, member: Symbol, inherited: Symbol) -> bool:
        return differ_in_parameters(resolver, member, inherited)

    def is_visible(self, resolver: Resolver, symbol: Symbol, file: SourceFile) -> bool:
        if symbol.definition.exported or file is symbol.file:
            return True
        holder = symbol.owner
        return bool(holder and holder.definition.partial and holder.name in file.symbols_by_name)

    def linearize(self, own: Object, lineages: list[Values]) -> Values:
        """Classes come before interfaces, and an interface before those that it extends."""
        inherited = [each for line in lineages for each in line if type_of(each) is not own.type]
        by_type = {type_of(each) or each: each for each in reversed(inherited)}
        last_seen = list(by_type.values())[::-1]
        return (own, *sorted(last_seen, key=_is_interface))

    def caveats(self, resolver: Resolver, symbol: Symbol) -> list[str]:
        definition, name = symbol.definition, plain(symbol.name)
        words = modifiers(symbol)
        if definition.kind not in CALLABLES and definition.kind != "property":
            return []
        is_operator = "operator" in words or not symbol.name.replace(" ", "_").isidentifier()
        if is_operator or symbol.name in self.implicit_members:
            return [f"{name} is also called without being named, so look at its type's users."]
        overrides = "override" in words or "Override" in map(last_name, definition.decorators)
        if overrides and not is_overriding(resolver, symbol):
            return [f"{name} overrides a library's member, so calls through that are not listed."]
        return []


def modifiers(symbol: Symbol) -> list[str]:
    """The words of a definition's header, up to its parameters."""
    return symbol.definition.signature.partition("(")[0].split()


def defined(values: Values) -> Values:
    """Those that are the repository's definitions."""
    return tuple([each for each in values if isinstance(each, Entity)])


def _is_guess(values: Values) -> bool:
    return any(isinstance(v, Entity) and isinstance(v.receiver, Unknown) for v in values)


def _is_interface(value: Value) -> bool:
    return isinstance(value, Object) and value.type.definition.kind == "interface"
