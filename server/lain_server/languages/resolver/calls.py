"""What calls return, and what declared types come to for a given receiver."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lain_server.languages import expressions as ex
from lain_server.languages.calls import fits
from lain_server.languages.expressions import Arguments, Expr
from lain_server.languages.facts import CALLABLES, TYPES
from lain_server.languages.resolver.generics import Bindings, bindings_of, is_generic, substitute
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import Symbol
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Function,
    Object,
    Placeholder,
    Unknown,
    Value,
    Values,
    union,
)

if TYPE_CHECKING:
    from lain_server.languages.resolver.core import Resolver


class Calls:
    def __init__(self, resolver: Resolver) -> None:
        self._resolver = resolver

    def evaluate(self, scope: Symbol, callee: Expr, arguments: Arguments) -> Values:
        language, resolver = scope.file.language, self._resolver
        callees = resolver.concrete(scope, callee)
        named = [each for each in callees if isinstance(each, Entity)]
        if len(named) > 1:
            chosen = self.fitting(language.overloads(resolver, scope, named, arguments), arguments)
            callees = tuple(v for v in callees if not isinstance(v, Entity) or v in chosen)
        return union([language.call(resolver, scope, each, arguments) for each in callees])

    def result(self, scope: Symbol, callee: Value, arguments: Arguments) -> Values:
        """The language-neutral part of `Language.call`."""
        if isinstance(callee, Function):
            return callee.returns
        if not isinstance(callee, Entity):
            return UNKNOWN
        symbol, kind = callee.symbol, callee.symbol.definition.kind
        if kind in TYPES:
            return (self._construct(scope, symbol, arguments),)
        if kind == "constructor" and (type_ := self._resolver.members.holder(symbol)):
            return (Object(type_of(callee.receiver) or type_),)
        if kind not in CALLABLES and kind != "alias":
            return UNKNOWN
        returned = self.declared(callee)
        if is_generic(returned):
            return substitute(returned, self.infer(scope, symbol, arguments))
        return returned

    def fitting(self, candidates: list[Entity], arguments: Arguments) -> list[Entity]:
        """Those that take this many arguments, or all of them if none does."""
        return [
            each
            for each in candidates
            if fits(each.symbol.definition.parameters, arguments) is not False
        ] or candidates

    def constructors(self, type_: Symbol) -> list[Symbol]:
        """A type's own constructors, or else the nearest inherited ones."""
        members = self._resolver.members

        def find() -> list[Symbol]:
            for each in filter(None, map(type_of, members.lineage(type_))):
                own = (symbol for named in members.own(each).values() for symbol in named)
                if found := [symbol for symbol in own if symbol.definition.kind == "constructor"]:
                    return found
            return []

        return self._resolver.memo.get(("constructors", type_), find, [])

    def declared(self, entity: Entity, arguments: tuple[Values, ...] = ()) -> Values:
        """A definition's `type`, as seen through its receiver and with type arguments."""
        symbol, resolver = entity.symbol, self._resolver
        values = resolver.memo.get(
            ("type", symbol), lambda: resolver.evaluate(symbol, symbol.definition.type)
        )
        receiver = type_of(entity.receiver)
        if receiver and _is_own_type(symbol, symbol.definition.type):
            own = resolver.members.holder(symbol)
            actual = entity.receiver if isinstance(entity.receiver, Object) else Object(receiver)
            return tuple(actual if isinstance(v, Object) and v.type is own else v for v in values)
        if not is_generic(values):
            return values
        return substitute(values, self.through_receiver(entity) | bindings_of(symbol, arguments))

    def passed(self, scope: Symbol, expr: ex.Passed) -> Values:
        expected = union(
            self.parameter(callee, expr.position)
            for callee in self._resolver.concrete(scope, expr.callee)
        )
        if (index := expr.parameter) is not None:
            callbacks = [each for each in expected if isinstance(each, Function)]
            expected = union(f.parameters[index] for f in callbacks if index < len(f.parameters))
        return expected or UNKNOWN

    def parameter(self, callee: Value, position: int) -> Values:
        if isinstance(callee, Function):
            return union(callee.parameters[position : position + 1])
        if not isinstance(callee, Entity):
            return ()
        is_type = callee.symbol.definition.kind in TYPES
        declared = union(
            self._resolver.evaluate(symbol, parameter.type)
            for symbol in (self.constructors(callee.symbol) if is_type else [callee.symbol])
            for parameter in (symbol.definition.parameters or ())[position : position + 1]
        )
        return substitute(declared, self.through_receiver(callee))

    def through_receiver(self, entity: Entity) -> Bindings:
        """What the receiver's type arguments make of the type parameters of a member's holder."""
        receiver, members = entity.receiver, self._resolver.members
        if isinstance(receiver, Entity) and (type_ := type_of(receiver)):
            receiver = Object(type_)
        if isinstance(receiver, Object) and (holder := members.holder(entity.symbol)):
            for each in members.ancestry(receiver):
                if isinstance(each, Object) and each.type is holder:
                    return bindings_of(holder, each.arguments)
        return {}

    def _construct(self, scope: Symbol, type_: Symbol, arguments: Arguments) -> Object:
        names = [name for name, _ in type_.definition.type_parameters]
        bindings: Bindings = {}
        for constructor in self.constructors(type_) if names else ():
            bindings |= self.infer(scope, constructor, arguments)
        return Object(type_, tuple([bindings.get(name, ()) for name in names] if bindings else ()))

    def infer(self, scope: Symbol, function: Symbol, arguments: Arguments) -> Bindings:
        bindings: Bindings = {}
        for declared, given in _paired(function, arguments):
            wanted = self._resolver.evaluate(function, declared)
            if given is not None and is_generic(wanted):
                self.unify(wanted, self._resolver.evaluate(scope, given), bindings)
        return bindings

    def unify(self, wanted: Values, given: Values, bindings: Bindings) -> None:
        """Bind the type parameters in `wanted` to what stands in their place in `given`."""
        given = tuple(each for each in given if not isinstance(each, Unknown))
        for pattern in wanted if given else ():
            if isinstance(pattern, Placeholder):
                bindings.setdefault(pattern.name, given)
            elif isinstance(pattern, Function):
                self.unify(pattern.returns, union(map(self.returned, given)), bindings)
            elif isinstance(pattern, Object | Foreign) and pattern.arguments:
                for each in (v for value in given for v in self._resolver.members.ancestry(value)):
                    if isinstance(each, Object | Foreign) and type_of(each) is type_of(pattern):
                        for inner in zip(pattern.arguments, each.arguments, strict=False):
                            self.unify(*inner, bindings)

    def returned(self, value: Value) -> Values:
        """What a callback gives when it is called."""
        if isinstance(value, Entity):
            return (Object(value.symbol),) if type_of(value) else self.declared(value)
        return value.returns if isinstance(value, Function) else ()


def _paired(function: Symbol, arguments: Arguments) -> Iterator[tuple[Expr, Expr]]:
    """Each argument after the declared type of its parameter."""
    keywords = dict(arguments.keywords)
    for position, parameter in enumerate(function.definition.parameters or ()):
        if parameter.kind != "keyword" and position < len(arguments.positional):
            yield parameter.type, arguments.positional[position]
        elif parameter.name in keywords:
            yield parameter.type, keywords[parameter.name]


def _is_own_type(symbol: Symbol, expr: Expr, depth: int = 0) -> bool:
    """Whether `expr` is the receiver or a new object of its type, which may be a subclass."""
    match expr:
        case ex.This(static=False) | ex.Instance(type=ex.This()) | ex.Call(callee=ex.This()):
            return True
        case ex.Local(index) if depth < 4:
            return _is_own_type(symbol, symbol.file.local(index)[1], depth + 1)
        case ex.Either(options):
            return any(_is_own_type(symbol, option, depth + 1) for option in options)
    return False
