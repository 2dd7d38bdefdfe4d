"""How a language with declared types, overloads and an implicit `this` steers the resolver."""

from msgspec.structs import replace

from lain_server.common.text import plain
from lain_server.languages.expressions import Arguments, Call, Special, Text, last_name
from lain_server.languages.facts import CALLABLES
from lain_server.languages.nominal import forms, marks, overloads
from lain_server.languages.nominal.callbacks import received, receiver_of
from lain_server.languages.nominal.extensions import is_called_statically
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
    elements_of,
    may_be_ours,
)
from lain_server.languages.nominal.naming import Naming
from lain_server.languages.nominal.neighbours import mentions
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import SourceFile, Symbol
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Object,
    Unknown,
    Value,
    Values,
    is_interface,
    union,
)


class Nominal(Naming):
    overloads_constructors = True
    indexer = ""
    """The member that `a[i]` calls."""
    implicit_members: frozenset[str] = frozenset()
    """Members that the language calls without naming them."""
    neighbours: tuple[str, ...] = ()
    """The endings of files that are not indexed, and can use this language's definitions."""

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
                return self.through_receivers(resolver, scope, name, bases)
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
        return (own, *sorted(last_seen, key=is_interface))

    def caveats(self, resolver: Resolver, symbol: Symbol) -> list[str]:
        named = [symbol] if symbol.owner else [s for s in symbol.file.symbols if s.owner is symbol]
        names = [each.name for each in named if each.name not in self.common_members]
        return self._implicit_calls(resolver, symbol) + mentions(resolver, self.neighbours, names)

    def _implicit_calls(self, resolver: Resolver, symbol: Symbol) -> list[str]:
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
