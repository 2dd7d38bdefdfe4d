"""What JavaScript's built-in containers and functions, and React's hooks, give."""

from lain_server.languages.expressions import Arguments, record_fields
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import Symbol
from lain_server.languages.typescript.forms import INDEX_SIGNATURE
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Function,
    Object,
    String,
    Value,
    Values,
    union,
)


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_TAKE_ELEMENT = _names("get pop shift at find findLast deref")
_KEEP_ELEMENTS = _names(
    "filter slice splice concat sort reverse toSorted toReversed add set catch finally"
)
_PLAIN_RESULT = {
    name: (Foreign(type_),)
    for type_, listed in {
        "boolean": "has includes some every startsWith endsWith",
        "number": "indexOf lastIndexOf findIndex",
        "string": "join toString trim toLowerCase toUpperCase replaceAll substring stringify",
        "": "delete push unshift replace test",
    }.items()
    for name in listed.split()
}
COMMON_MEMBERS = (
    _TAKE_ELEMENT
    | _KEEP_ELEMENTS
    | frozenset(_PLAIN_RESULT)
    | _names(
        "map forEach reduce flat flatMap keys values entries clear size length name type value then"
        " call apply bind next match exec split valueOf toJSON on once off emit write end close log"
        " addEventListener removeEventListener"
    )
)
STANDARD_TYPES = _names("Array Map Set WeakMap WeakSet Promise Object String Number Error Function")
_KEYED = _names("Map ReadonlyMap WeakMap Record")
_PROMISES = _names("Promise PromiseLike")
_RETURN_ARGUMENT = _names(
    "Object.freeze Object.seal Object.create structuredClone useCallback useContext createContext"
)


def _holding(name: str, *arguments: Values) -> Values:
    return (Foreign(name, arguments),)


def container(resolver: Resolver, value: Value | None) -> Foreign | None:
    """The built-in type with arguments that a value is, or extends."""
    ancestry = resolver.members.ancestry(value) if value else ()
    return next((each for each in ancestry if isinstance(each, Foreign) and each.arguments), None)


def _elements(held: Foreign) -> Values:
    if held.name == "tuple" or record_fields(held.name):
        return union(held.arguments)
    return held.arguments[-1 if held.name in _KEYED else 0]


def item(resolver: Resolver, base: Value, position: int | None) -> Values:
    if isinstance(base, Object):
        if signatures := resolver.read(resolver.members.defined(base, INDEX_SIGNATURE)):
            return union(item(resolver, each, None) for each in signatures)
        if not base.type.name:
            members = (each for named in base.type.children.values() for each in named)
            return resolver.read(tuple(Entity(each, base) for each in members)) or UNKNOWN
    if isinstance(base, String) or base == Foreign("string"):
        return (Foreign("string"),)
    if (held := container(resolver, base)) is None:
        return UNKNOWN
    if held.name == "tuple" and position is not None and position < len(held.arguments):
        return held.arguments[position]
    return _elements(held)


def each(resolver: Resolver, base: Value) -> Values:
    for name in ("[Symbol.iterator]", "[Symbol.asyncIterator]") if isinstance(base, Object) else ():
        for iterator in results(resolver, resolver.members.defined(base, name)):
            if held := container(resolver, iterator):
                return held.arguments[0]
    if (held := container(resolver, base)) is None:
        return UNKNOWN
    return _holding("tuple", *held.arguments) if held.name in _KEYED else _elements(held)


def awaited(base: Value) -> Values:
    if isinstance(base, Foreign) and base.name in _PROMISES:
        return base.arguments[0] if base.arguments else UNKNOWN
    return (base,)


def results(resolver: Resolver, functions: Values) -> Values:
    """What calling these gives, whatever the arguments."""
    return union(_result(resolver, function) for function in functions)


def _result(resolver: Resolver, function: Value) -> Values:
    if isinstance(function, Entity):
        return (
            (Object(function.symbol),) if type_of(function) else resolver.calls.declared(function)
        )
    return function.returns if isinstance(function, Function) else UNKNOWN


def callback(resolver: Resolver, scope: Symbol, method: Foreign, earlier: Arguments) -> Values:
    """The function, or the element, that a built-in container's method takes next."""
    held, name = container(resolver, method.receiver), method.name.rpartition(".")[2]
    if method.name == "Array.from" and earlier.positional:
        sources = resolver.concrete(scope, earlier.positional[0])
        return (Function((), (union(each(resolver, source) for source in sources),)),)
    if held and (name in ("push", "unshift", "add") or (name == "set" and earlier.positional)):
        return _elements(held)
    if held is None or name in ("catch", "finally") or earlier.positional:
        return ()
    element = _elements(held)
    if name in ("reduce", "reduceRight"):
        return (Function((), (UNKNOWN, element)),)
    second = element if name in ("sort", "toSorted") else held.arguments[0]
    is_indexed = held.name in ("Array", "tuple") and name not in ("sort", "toSorted")
    return (Function((), (element, (Foreign("number"),) if is_indexed else second)),)


def call(
    resolver: Resolver, scope: Symbol, callee: Foreign, given: Arguments, type_: Values = ()
) -> Values:
    """The result of a function from outside the repository. `type_` is its type argument."""
    name, receiver = callee.name.rpartition(".")[2], callee.receiver
    arguments = [resolver.evaluate(scope, each) for each in given.positional[:2]]
    first = type_ or next(iter(arguments), UNKNOWN)
    if isinstance(receiver, Entity | Function):
        return (receiver,) if name == "bind" else results(resolver, (receiver,))
    if held := container(resolver, receiver):
        return _method(resolver, held, name, arguments)
    if name in ("forwardRef", "memo") and "react" in callee.name:
        return next(iter(arguments), UNKNOWN)
    if callee.name in _RETURN_ARGUMENT or (name in _RETURN_ARGUMENT and "react" in callee.name):
        return first
    match callee.name if receiver and not name.startswith("use") else name:
        case "Array.from" if len(arguments) > 1:
            return _holding("Array", results(resolver, arguments[1]))
        case "Array.from" | "Set" | "WeakSet":
            kind = "Array" if name == "from" else name
            return _holding(kind, union(each(resolver, value) for value in first))
        case "Map" | "WeakMap" | "Array":
            return _holding(name, UNKNOWN, UNKNOWN)
        case "Object.values" | "Object.entries":
            held_values = union(item(resolver, value, None) for value in first)
            pair = _holding("tuple", (Foreign("string"),), held_values)
            return _holding("Array", held_values if name == "values" else pair)
        case "Object.keys":
            return _holding("Array", (Foreign("string"),))
        case "Object.assign":
            return union(arguments)
        case "Promise.resolve":
            return _holding("Promise", union(map(awaited, first)))
        case "Promise.all":
            return _holding("Promise", tuple(map(_all_awaited, first)))
        case "WeakRef":
            return _holding(name, first)
        case "Proxy":
            return first
        case "useMemo":
            return type_ or results(resolver, first)
        case "useRef":
            return _holding("{current", first)
        case "useState":
            made = [results(resolver, (v,)) if isinstance(v, Function) else (v,) for v in first]
            return _holding("tuple", union(made), (Function(()),))
    if isinstance(receiver, String) or receiver == Foreign("string"):
        if name == "split":
            return _holding("Array", (Foreign("string"),))
        keeps = name in ("replace", "slice", "concat", "padStart", "padEnd", "repeat", "charAt")
        return (Foreign("string"),) if keeps else _PLAIN_RESULT.get(name, (Foreign(""),))
    if name in _PLAIN_RESULT:
        return _PLAIN_RESULT[name]
    return (Foreign(callee.name),) if name[:1].isupper() else type_ + UNKNOWN


def _all_awaited(value: Value) -> Value:
    if not isinstance(value, Foreign):
        return value
    return Foreign(value.name, tuple(union(map(awaited, each)) for each in value.arguments))


def _method(resolver: Resolver, held: Foreign, name: str, arguments: list[Values]) -> Values:
    element = _elements(held)
    if name in _TAKE_ELEMENT:
        return element
    if name in _KEEP_ELEMENTS:
        return _holding("Array", element) if held.name == "tuple" else (held,)
    made = results(resolver, arguments[0]) if arguments else UNKNOWN
    match name:
        case "map":
            return _holding("Array", made)
        case "flatMap" | "flat":
            nested = element if name == "flat" else made
            flat = [each(resolver, v) if container(resolver, v) else (v,) for v in nested]
            return _holding("Array", union(flat))
        case "then":
            return _holding("Promise", union(map(awaited, made)))
        case "reduce" | "reduceRight":
            return arguments[1] if len(arguments) > 1 else element
        case "values" | "keys":
            return _holding("Iterator", element if name == "values" else held.arguments[0])
        case "entries":
            return _holding("Iterator", _holding("tuple", held.arguments[0], element))
        case "next":
            return _holding("{value", element)
    return _PLAIN_RESULT.get(name, UNKNOWN)
