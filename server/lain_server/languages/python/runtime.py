"""What Python's built-in containers, functions and protocols give."""

import sys

from lain_server.languages.expressions import OPERATION, Arguments, Instance, Special, Text
from lain_server.languages.python import modules
from lain_server.languages.python.fixtures import fixtures_named
from lain_server.languages.python.records import is_typed_dict
from lain_server.languages.resolver import Resolver
from lain_server.languages.symbols import Symbol
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Object,
    Placeholder,
    String,
    Value,
    Values,
    union,
)

COMMON_MEMBERS = frozenset(
    [name for kind in (str, bytes, list, dict, set, int) for name in dir(kind)]
    + [
        "read",
        "readline",
        "readlines",
        "write",
        "close",
        "flush",
        "seek",
        "tell",
        "name",
        "group",
        "match",
        "search",
    ]
)
_SAME_ELEMENTS = frozenset(
    ["list", "set", "frozenset", "tuple", "sorted", "reversed", "iter", "deque"]
)
_ONE_ELEMENT = frozenset(["next", "min", "max", "choice"])
_TAKE_VALUE = frozenset(["get", "pop", "popleft", "setdefault", "get_nowait"])
_PLAIN_RESULT = frozenset(
    ["str", "repr", "len", "int", "float", "bool", "bytes", "open", "range", "format"]
)
_TEXT = (Foreign("str"), Foreign("string"))
_TEXT_RESULTS = {
    **dict.fromkeys(["strip", "lstrip", "rstrip", "lower", "upper", "replace"], _TEXT[0]),
    **dict.fromkeys(["format", "join", "title", "removeprefix", "removesuffix"], _TEXT[0]),
    **dict.fromkeys(["split", "rsplit", "splitlines"], Foreign("list", (_TEXT[:1],))),
    **dict.fromkeys(["startswith", "endswith"], Foreign("bool")),
}
_AWAITABLES = frozenset(["awaitable", "coroutine", "task", "future"])
_COPYING_MODULES = ("copy", "dataclasses", "contextlib", "functools", "weakref")
_YIELDING = ("iterator", "generator", "iterable", "contextmanager")


def _kind(value: Foreign) -> str:
    return value.name.rpartition(".")[2].lower()


def _iterator(*parts: Values) -> Values:
    """Yields one value, or tuples of several."""
    element = parts[0] if len(parts) == 1 else (Foreign("tuple", parts),)
    return (Foreign("iterator", (element,)),)


def call_method(resolver: Resolver, base: Object, *names: str) -> Values:
    """The result of the first of these special methods that the object has."""
    for name in names:
        if methods := resolver.members.defined(base, name):
            return union(resolver.calls.declared(m) for m in methods if isinstance(m, Entity))
    return UNKNOWN


def _container(resolver: Resolver, base: Value) -> Foreign | None:
    ancestry = resolver.members.ancestry(base)
    return next((v for v in ancestry if isinstance(v, Foreign) and v.arguments), None)


def item(resolver: Resolver, base: Value, position: int | None) -> Values:
    if isinstance(base, Entity):  # a generic class with its arguments
        return (base,)
    if (
        isinstance(base, Object)
        and (found := call_method(resolver, base, "__getitem__")) != UNKNOWN
    ):
        return found
    if not (container := _container(resolver, base)):
        return UNKNOWN
    if _kind(container) != "tuple":
        return container.arguments[-1]
    if position is not None and position < len(container.arguments):
        return container.arguments[position]
    return union(container.arguments)


def each(resolver: Resolver, base: Value) -> Values:
    if isinstance(base, Object):
        iterators = call_method(resolver, base, "__iter__", "__aiter__")
        if iterators != UNKNOWN:
            return union(
                call_method(resolver, iterator, "__next__", "__anext__")
                if isinstance(iterator, Object)
                else each(resolver, iterator)
                for iterator in iterators
            )
    if not (container := _container(resolver, base)):
        return UNKNOWN
    return union(container.arguments) if _kind(container) == "tuple" else container.arguments[0]


def awaited(base: Value) -> Values:
    if isinstance(base, Foreign) and _kind(base) in _AWAITABLES:
        return base.arguments[-1] if base.arguments else UNKNOWN
    return (base,)


def call_foreign(resolver: Resolver, scope: Symbol, callee: Foreign, call: Arguments) -> Values:
    name = callee.name.rpartition(".")[2]
    if callee.receiver in _TEXT and name in _TEXT_RESULTS:
        return (_TEXT_RESULTS[name],)
    if isinstance(callee.receiver, Foreign) and callee.receiver.arguments:
        return _container_method(callee.receiver, name)

    def argument(position: int) -> Values:
        return resolver.evaluate(scope, next(iter(call.positional[position:]), None))

    def elements(position: int) -> Values:
        return union(each(resolver, value) for value in argument(position))

    match name:
        case "TypeVar" if call.positional and isinstance(call.positional[0], Text):
            bound = dict(call.keywords).get("bound")
            limits = resolver.evaluate(scope, Instance(bound)) if bound else ()
            return (Placeholder(call.positional[0].value, limits),)
        case "type":
            return tuple(
                Entity(v.type) if isinstance(v, Object) else UNKNOWN[0] for v in argument(0)
            )
        case "copy" | "deepcopy" | "replace" | "closing" | "partial" | "proxy" if call.positional:
            is_library = callee.name.partition(".")[0] in _COPYING_MODULES
            return argument(0) if is_library else UNKNOWN
        case "property" | "cached_property":
            getters = (each for each in argument(0) if isinstance(each, Entity))
            returned = union(map(resolver.calls.declared, getters))
            return (Foreign("property", (returned or UNKNOWN,)),)
        case "import_module" if call.positional and isinstance(call.positional[0], Text):
            return modules.resolve(resolver, scope.path, call.positional[0].value) or UNKNOWN
        case "NewType":
            return argument(1)
        case "enumerate":
            return _iterator((Foreign("int"),), elements(0))
        case "zip" if len(call.positional) > 1:
            return _iterator(*map(elements, range(len(call.positional))))
        case "filter" if callee.receiver is None:
            return _iterator(elements(1))
        case "defaultdict" if call.positional:
            return (Foreign("dict", (UNKNOWN, resolver.instantiate(argument(0)))),)
        case "dict":
            return (Foreign("dict"),)
    if name in _SAME_ELEMENTS:
        return (Foreign("list", (elements(0),)),)
    if name in _ONE_ELEMENT and len(call.positional) < 3:
        return elements(0)
    is_class = name[:1].isupper() and not name.endswith(("Mock", "Namespace", "Proxy"))
    return (Foreign(callee.name),) if is_class or callee.name in _PLAIN_RESULT else UNKNOWN


def _container_method(container: Foreign, name: str) -> Values:
    first, last = container.arguments[0], container.arguments[-1]
    if name in _TAKE_VALUE or name == "result":
        return last
    results = {
        "copy": (container,),
        "keys": _iterator(first),
        "values": _iterator(last),
        "items": _iterator(first, last),
    }
    return results.get(name, UNKNOWN)


def special(resolver: Resolver, scope: Symbol, expr: Special) -> Values:
    operand = expr.operands[0]
    if expr.form == OPERATION:
        return UNKNOWN
    if isinstance(operand, Text) and expr.form == "fixture":
        return fixtures_named(resolver, scope, operand.value) or (Foreign(operand.value),)
    if isinstance(operand, Text) and expr.form == "patched":
        return _patched(resolver, scope, operand.value)
    values = resolver.evaluate(scope, operand)
    if isinstance(key := expr.operands[-1], Text) and expr.form == "key":
        typed = (each for each in values if is_typed_dict(resolver, each))
        return union(resolver.members.defined(each, key.value) for each in typed)
    return union(_SPECIAL_FORMS[expr.form](resolver, value) for value in values)


def _patched(resolver: Resolver, scope: Symbol, path: str) -> Values:
    """What a dotted path names, after the longest start of it that is a module."""
    names = path.split(".")
    for length in range(len(names) - 1, 0, -1):
        found = modules.resolve(resolver, scope.path, ".".join(names[:length]))
        if any(isinstance(each, Entity) for each in found):
            for name in names[length:]:
                found = resolver.attribute(scope.file.language, resolver.read(found), name)
            return tuple(each for each in found if isinstance(each, Entity))
    return ()


def _yielded(value: Value) -> Values:
    if isinstance(value, Foreign) and value.arguments and _kind(value).endswith(_YIELDING):
        return value.arguments[0]
    return (value,)


def _entered(resolver: Resolver, value: Value) -> Values:
    if not isinstance(value, Object):
        return _yielded(value)
    names = ("__enter__", "__aenter__")
    has_own = any(resolver.members.defined(value, name) for name in names)
    return call_method(resolver, value, *names) if has_own else (value,)


def _provided(resolver: Resolver, fixture: Value) -> Values:
    if not isinstance(fixture, Entity):
        return UNKNOWN
    return union(map(_yielded, resolver.calls.declared(fixture)))


def _described(resolver: Resolver, value: Value) -> Values:
    if isinstance(value, Object) and resolver.members.defined(value, "__get__"):
        return call_method(resolver, value, "__get__")
    if isinstance(value, Foreign) and _kind(value).endswith("property"):
        return value.arguments[0] if value.arguments else UNKNOWN
    package, dot, _ = value.name.partition(".") if isinstance(value, Foreign) else ("", "", "")
    # A library's object may be a descriptor, as an ORM's relations are.
    return UNKNOWN if dot and package not in sys.stdlib_module_names else (value,)


def _sliced(resolver: Resolver, value: Value) -> Values:
    return (Foreign("str"),) if isinstance(value, String) else (value,)


_SPECIAL_FORMS = {"enter": _entered, "provided": _provided, "field": _described, "slice": _sliced}
