"""What pointers, templates and the C++ standard library's containers give."""

from lain_server.languages.c import names
from lain_server.languages.c.linkage import is_prototype, meant
from lain_server.languages.expressions import Arguments, Special, Text
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.generics import may_be_ours
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import Symbol
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Function,
    Object,
    Unknown,
    Value,
    Values,
    entities,
    union,
)

_OUTSIDE: Values = (Foreign(""),)
_POINTERS = ("ptr", "Ptr", "Pointer", "optional", "iterator", "expected", "reference_wrapper")
_CONTENT = frozenset({"get", "release", "value", "at", "front", "back", "top", "data", "load"})
_ITERATORS = frozenset({"begin", "end", "cbegin", "rbegin", "find", "lower_bound", "upper_bound"})
_PASSING_ON = frozenset({"move", "forward", "ref", "cref", "exchange", "min", "max", "next"})
COMMON_MEMBERS = (
    _CONTENT
    | _ITERATORS
    | {"append", "c_str", "clear", "count", "empty", "erase", "first", "insert", "length", "lock"}
    | {"pop", "push", "push_back", "reset", "second", "size", "str", "swap", "unlock", "what"}
)


def foreign_member(base: Foreign, name: str) -> Values:
    if name in ("first", "second") and len(base.arguments) > 1:
        return base.arguments[name == "second"]
    if name.endswith("iterator"):
        return (Foreign("iterator", (element(base),)),)
    return (Foreign(f"{base.name[-200:]}.{name}", receiver=Foreign(base.name, base.arguments)),)


def call_foreign(resolver: Resolver, scope: Symbol, callee: Foreign, given: Arguments) -> Values:
    name, receiver = _tail(callee), callee.receiver
    if callee.arguments:  # a `std::function`
        functions = [each for each in callee.arguments[0] if isinstance(each, Function)]
        return union(each.returns for each in functions) or UNKNOWN
    if isinstance(receiver, Foreign) and receiver.arguments:
        if name in _CONTENT or name == "emplace_back":
            return content(receiver)
        if name in _ITERATORS or name == "lock":
            return (Foreign("iterator", (element(receiver),)),)
        return UNKNOWN if may_be_ours((receiver,)) else _OUTSIDE
    if name in _PASSING_ON and given.positional:
        return resolver.evaluate(scope, given.positional[0])
    return UNKNOWN


def content(container: Foreign) -> Values:
    if not container.arguments:
        return (container,)
    return container.arguments[_is_map(container)] or UNKNOWN


def element(container: Foreign) -> Values:
    """What a loop over it yields."""
    return (Foreign("pair", container.arguments[:2]),) if _is_map(container) else content(container)


def operated(resolver: Resolver, value: Object, operator: str) -> Values:
    """What a class's own operator returns."""
    found = resolver.members.defined(value, operator)
    return union(resolver.calls.declared(each) for each in found if isinstance(each, Entity))


def special(resolver: Resolver, scope: Symbol, expr: Special) -> Values:
    match expr.form, expr.operands:
        case "scoped", (base, Text(name)):
            bases = resolver.concrete(scope, base)
            return union(names.scoped(resolver, scope, each, name) for each in bases)
        case "tag", (str(name),):
            found = resolver.named(scope, name)
            types = tuple(each for each in found if type_of(each) or isinstance(each, Unknown))
            return types or (Foreign(name),)
        case "pointee", (base, *member):
            wanted = "".join(each.value for each in member if isinstance(each, Text))
            return union(_pointee(resolver, v, wanted) for v in resolver.concrete(scope, base))
        case "template", (callee, *written):
            given = tuple(resolver.instantiate(resolver.evaluate(scope, e)) for e in written)
            return union(_specialized(resolver, v, given) for v in resolver.concrete(scope, callee))
        case "prototype", ():
            return _prototypes(resolver, scope)
    return UNKNOWN


def _pointee(resolver: Resolver, value: Value, member: str) -> Values:
    """A plain pointer was read as its target, so only a smart one has more inside."""
    if isinstance(value, Foreign) and value.arguments and _tail(value).endswith(_POINTERS):
        return content(value)
    if isinstance(value, Foreign) and member not in COMMON_MEMBERS and may_be_ours((value,)):
        return (value, *UNKNOWN)
    if isinstance(value, Object) and not resolver.members.defined(value, member):
        inner = operated(resolver, value, "operator->" if member else "operator*")
        return inner if inner and member else (value, *inner)
    return (value,)


def _specialized(resolver: Resolver, callee: Value, types: tuple[Values, ...]) -> Values:
    if isinstance(callee, Entity) and callee.symbol.definition.kind in ("function", "method"):
        return (Function(resolver.calls.declared(callee, types)),)
    if isinstance(callee, Foreign) and _tail(callee) == "get":
        return UNKNOWN
    is_forwarding = isinstance(callee, Foreign) and _tail(callee) in _PASSING_ON
    return (callee,) if is_forwarding else (Function(resolver.instantiate((callee,), types)),)


def _prototypes(resolver: Resolver, function: Symbol) -> Values:
    """The declarations that a function's definition must agree with."""
    if holder := resolver.members.holder(function):
        declared = holder.children.get(function.name, [])
    else:
        declared = meant(resolver, function.file, function.definition.namespace, function.name)
    return entities(
        each for each in declared if is_prototype(each) and each.file is not function.file
    )


def _tail(value: Foreign) -> str:
    return value.name.rpartition(".")[2]


def _is_map(value: Foreign) -> bool:
    return value.name.lower().endswith(("map", "hash")) and len(value.arguments) > 1
