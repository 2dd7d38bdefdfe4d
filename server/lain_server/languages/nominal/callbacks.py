"""What a lambda receives, given the type that is expected of it."""

from lain_server.languages.nominal.forms import RECEIVER_TYPE
from lain_server.languages.nominal.library import OPAQUE, TUPLE, Library, may_be_ours
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.generics import substitute
from lain_server.languages.resolver.members import type_of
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


def as_function(resolver: Resolver, library: Library, value: Value) -> Function | None:
    """A function type, a library's callback type, or an interface with one method to implement."""
    if isinstance(value, Function):
        return value
    if isinstance(value, Foreign):
        return library.function(value) if value.receiver is None else None
    if not isinstance(value, Object) or value.type.definition.kind != "interface":
        return None
    for each in resolver.members.ancestry(value):
        if isinstance(each, Foreign) and (inherited := library.function(each)):
            return inherited
        if function := _abstract_method(resolver, each):
            return function
    return None


def received(
    resolver: Resolver, library: Library, callback: Value, position: int, count: int
) -> Values:
    """What the parameter at `position`, of `count`, holds. Nothing if there is no such one."""
    function = as_function(resolver, library, callback)
    if function is None:
        return UNKNOWN if may_be_ours(callback) else (OPAQUE,)
    parameters = function.parameters[bool(receiver_of(function)) :]
    if len(parameters) == 1 and count > 1:
        # A map's entry is taken apart. Otherwise it is not known which one is the element.
        entries = [v for v in parameters[0] if isinstance(v, Foreign) and v.name == TUPLE]
        return union(union(each.arguments[position : position + 1]) for each in entries) or UNKNOWN
    return (parameters[position] or UNKNOWN) if position < len(parameters) else ()


def receiver_of(callback: Value) -> Values:
    """What a lambda of this type sees as `this`."""
    if isinstance(callback, Unknown):
        return UNKNOWN
    first = union(callback.parameters[:1]) if isinstance(callback, Function) else ()
    return union(
        union(each.arguments) or UNKNOWN
        for each in first
        if isinstance(each, Foreign) and each.name == RECEIVER_TYPE
    )


def _abstract_method(resolver: Resolver, interface: Value) -> Function | None:
    type_ = type_of(interface)
    for named in type_.children.values() if type_ else ():
        for method in named:
            definition = method.definition
            has_body = definition.static or definition.signature.startswith("default ")
            if definition.kind == "method" and not has_body:
                reached = Entity(method, interface)
                bindings = resolver.calls.through_receiver(reached)
                declared = (resolver.evaluate(method, p.type) for p in definition.parameters or ())
                parameters = tuple(substitute(each, bindings) for each in declared)
                return Function(resolver.calls.declared(reached), parameters)
    return None
