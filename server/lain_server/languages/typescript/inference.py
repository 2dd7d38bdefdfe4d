"""Evaluates the forms that only TypeScript has: types from context, guards and type arguments."""

from lain_server.languages import expressions
from lain_server.languages.calls import fits
from lain_server.languages.expressions import PARTIAL, Attr, Call, Special, Text
from lain_server.languages.facts import CALLABLES
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.generics import is_generic, substitute
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import Symbol
from lain_server.languages.typescript import runtime
from lain_server.languages.typescript.forms import CALL_SIGNATURE, COMPONENT_TYPES, GUARD
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Object,
    Placeholder,
    Value,
    Values,
    union,
)

_PROPS_POSITIONS = {"memo": 0, "forwardRef": 1}
"""Which type argument of React's wrappers gives the props."""


def evaluate(resolver: Resolver, scope: Symbol, expr: Special) -> Values:
    first, *rest = expr.operands
    match expr.form, first, rest:
        case "definition", _, _:
            # A local name is never a guess at a definition in another file.
            found = resolver.evaluate(scope, first)
            return tuple(each for each in found if isinstance(each, Entity))
        case "key", Attr(), _:
            # A literal implements a method, and does not use it.
            named = (each for each in resolver.named(scope, first) if isinstance(each, Entity))
            return tuple(each for each in named if each.symbol.definition.kind != "method")
        case expressions.OPERATION, _, _:
            return (Foreign(""),)
        case "partial", _, _:
            return union(map(_partial, resolver.evaluate(scope, first)))
        case "argument", Call(), _:
            callees = callables(resolver, resolver.concrete(scope, first.callee))
            return union(_argument(resolver, scope, each, first) for each in callees) or UNKNOWN
        case "parameter", _, [Text(position)]:
            functions = callables(resolver, resolver.concrete(scope, first))
            return union(_parameter(resolver, each, int(position)) for each in functions) or UNKNOWN
        case "guarded", _, [before]:
            results = resolver.evaluate(scope, first)
            guards = [each for each in results if isinstance(each, Foreign) and each.name == GUARD]
            narrowed = union(argument for guard in guards for argument in guard.arguments)
            is_useful = any(isinstance(each, Object) for each in narrowed)
            return narrowed if is_useful else resolver.evaluate(scope, before)
        case "applied", Call(), _:
            types = tuple(resolver.evaluate(scope, each) for each in rest)
            callees = callables(resolver, resolver.concrete(scope, first.callee))
            return union(_applied(resolver, scope, each, first, types) for each in callees)
    return UNKNOWN


def callables(resolver: Resolver, values: Values) -> Values:
    """An object stands for its call signatures."""
    return union(
        resolver.members.defined(each, CALL_SIGNATURE) or UNKNOWN
        if isinstance(each, Object)
        else (each,)
        for each in values
    )


def _argument(resolver: Resolver, scope: Symbol, callee: Value, call: Call) -> Values:
    """What `callee` takes after the arguments that `call` has so far."""
    if call.arguments.props and (props := _props(resolver, callee)):
        return props
    if isinstance(callee, Foreign):
        return runtime.callback(resolver, scope, callee, call.arguments)
    declared = _parameter(resolver, callee, len(call.arguments.positional))
    if isinstance(callee, Entity) and is_generic(declared):
        return substitute(declared, resolver.calls.infer(scope, callee.symbol, call.arguments))
    return declared


def _props(resolver: Resolver, component: Value) -> Values:
    """What a class that extends React's `Component`, or a value of its `FC`, takes."""
    type_ = type_of(component)
    held = runtime.container(resolver, Object(type_) if type_ else component)
    is_component = held and held.name.endswith(("Component", *COMPONENT_TYPES))
    return held.arguments[0] if held and is_component else ()


def _partial(value: Value) -> Values:
    marker = (Foreign(PARTIAL),)
    if not isinstance(value, Object):
        return (value, *marker) if isinstance(value, Placeholder) else (value,)
    unset = len(value.type.definition.type_parameters) - len(value.arguments)
    return (Object(value.type, (*value.arguments, *[()] * unset, marker)),)


def _parameter(resolver: Resolver, function: Value, position: int) -> Values:
    parameters = function.symbol.definition.parameters if isinstance(function, Entity) else None
    if parameters and parameters[-1].kind == "variadic":
        position = min(position, len(parameters) - 1)
    return resolver.calls.parameter(function, position)


def _applied(
    resolver: Resolver, scope: Symbol, callee: Value, call: Call, types: tuple[Values, ...]
) -> Values:
    if isinstance(callee, Foreign):
        found = runtime.call(resolver, scope, callee, call.arguments, types[0])
        place = _PROPS_POSITIONS.get(callee.name.rpartition(".")[2], len(types))
        is_named = any(isinstance(each, Entity) and each.symbol.name for each in found)
        if "react" in callee.name and place < len(types) and not is_named:
            return (Foreign("react.FC", (types[place],)),)
        return found
    if isinstance(callee, Entity) and callee.symbol.definition.kind in CALLABLES:
        takes_these = fits(callee.symbol.definition.parameters, call.arguments) is not False
        return resolver.calls.declared(callee, types) if takes_these else ()
    return resolver.calls.result(scope, callee, call.arguments)
