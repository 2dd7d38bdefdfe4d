"""How Kotlin steers the shared resolver."""

from collections.abc import Iterable

from lain_server.languages.expressions import Arguments
from lain_server.languages.facts import FileFacts
from lain_server.languages.java.jvm import Jvm, accessor_name, is_kotlin
from lain_server.languages.kotlin.declarations import extract
from lain_server.languages.kotlin.library import (
    COMMON_MEMBERS,
    LIBRARY,
    PASSING_IT,
    PASSING_THIS,
    RETURNING_RECEIVER,
)
from lain_server.languages.nominal import marks
from lain_server.languages.nominal.forms import EXTENSION_NOTE, RECEIVER_TYPE
from lain_server.languages.nominal.hierarchy import members_named
from lain_server.languages.nominal.language import modifiers
from lain_server.languages.nominal.library import words
from lain_server.languages.nominal.naming import defined
from lain_server.languages.nominal.rules import KOTLIN
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import NOTE, Symbol
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Function,
    Object,
    Unknown,
    Value,
    Values,
    union,
)

_OPEN = words("open abstract override")
_SCOPE_FUNCTION = "scope function."


class Kotlin(Jvm):
    rules = KOTLIN
    library = LIBRARY
    common_members = COMMON_MEMBERS
    indexer = "get"
    implicit_members = words("toString equals hashCode")

    def extract(self, source: bytes, extension: str) -> FileFacts:
        return extract(source)

    def lookup(self, resolver: Resolver, scope: Symbol, name: str) -> Values:
        """An enclosing class may also offer a Java getter, or decide which extension is meant."""
        found = super().lookup(resolver, scope, name)
        mark = marks.split(name)[1]
        if marks.is_typed(mark) or any(map(_is_plain, marks.suited(found, mark))):
            return found
        for own in union(map(resolver.members.introduced_by, scope.outward())):
            through_this = self.accessed(resolver, scope, own, name)
            if any(isinstance(v, Entity) and v.receiver == own for v in through_this):
                return through_this
        return found

    def extensions(self, resolver: Resolver, scope: Symbol, name: str) -> Iterable[Symbol]:
        is_known = resolver.project.paths_having(NOTE + EXTENSION_NOTE + name)
        if not is_known and name not in scope.file.top.imports:
            return ()
        return resolver.memo.get(
            ("extensions", scope, name),
            lambda: [
                each.symbol
                for each in union(self.levels(resolver, scope, name))
                if isinstance(each, Entity) and each.symbol.definition.extends is not None
            ],
        )

    def accessed(self, resolver: Resolver, scope: Symbol, base: Value, name: str) -> Values:
        found = super().accessed(resolver, scope, base, name)
        bare, mark = marks.split(name)
        if any(map(_is_plain, marks.suited(found, mark))) or isinstance(base, Unknown):
            return found
        if mark == marks.VALUE:
            return _java_getters(resolver, base, bare) or found
        if mark == marks.CALLED and not defined(found):
            if bare in PASSING_IT or bare in PASSING_THIS:
                return (Foreign(_SCOPE_FUNCTION + bare, receiver=base),)
            if bare == "copy" and isinstance(base, Object) and "data" in modifiers(base.type):
                return (Function((base,)),)
        return found

    def call(
        self, resolver: Resolver, scope: Symbol, callee: Value, arguments: Arguments
    ) -> Values:
        name, receiver = _scope_function(callee)
        if receiver and name in RETURNING_RECEIVER:
            return (receiver,)
        if isinstance(callee, Object) and (invoke := members_named(resolver, callee, "invoke")):
            return union(self.call(resolver, scope, each, arguments) for each in invoke)
        return super().call(resolver, scope, callee, arguments)

    def expected(
        self, resolver: Resolver, scope: Symbol, callee: Value, arguments: Arguments, slot: int
    ) -> Values:
        name, receiver = _scope_function(callee)
        given: Values = (receiver,) if receiver else ()
        if isinstance(callee, Foreign) and callee.name == "with" and arguments.positional:
            given = resolver.evaluate(scope, arguments.positional[0])
        if not given:
            return super().expected(resolver, scope, callee, arguments, slot)
        taken = given if name in PASSING_IT else (Foreign(RECEIVER_TYPE, (given,)),)
        return (Function(UNKNOWN, (taken,)),)

    def is_overridable(self, resolver: Resolver, member: Symbol) -> bool:
        holder = resolver.members.holder(member)
        in_interface = holder is not None and holder.definition.kind == "interface"
        is_open = in_interface or not _OPEN.isdisjoint(modifiers(member))
        return is_open and not member.definition.static


def _is_plain(value: Value) -> bool:
    """A definition that is neither an extension nor a Java field that a getter stands in for."""
    if not isinstance(value, Entity):
        return False
    symbol = value.symbol
    is_hidden = symbol.definition.kind == "field" and not symbol.definition.exported
    return symbol.definition.extends is None and (is_kotlin(symbol) or not is_hidden)


def _java_getters(resolver: Resolver, base: Value, name: str) -> Values:
    """The getter, for the edge, and what it returns, for whatever is done with the property."""
    found = members_named(resolver, base, accessor_name("get", name)) if type_of(base) else ()
    return union(
        (each, *resolver.calls.declared(each))
        for each in found
        if isinstance(each, Entity) and each.symbol.definition.parameters == ()
        if not is_kotlin(each.symbol)
    )


def _scope_function(callee: Value) -> tuple[str, Value | None]:
    """The name and the receiver of `let`, `apply` or the like."""
    if isinstance(callee, Foreign) and callee.name.startswith(_SCOPE_FUNCTION):
        return callee.name.removeprefix(_SCOPE_FUNCTION), callee.receiver
    return "", None
