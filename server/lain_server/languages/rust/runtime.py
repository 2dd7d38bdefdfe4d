"""What Rust's calls, patterns and closures come to."""

from lain_server.languages.expressions import Arguments, Expr, Passed, Special, Text
from lain_server.languages.facts import CALLABLES
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.rust import members, names, standard
from lain_server.languages.rust.modules import module_in
from lain_server.languages.rust.standard import OUTSIDE, peeled, tail, wrapped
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
    union,
)

_WRAPPERS = {"Some": "Option", "Ok": "Result"}
_WRAPPING = frozenset({"Box", "Rc", "Arc", "Pin", "Cell", "RefCell", "Mutex", "RwLock"})
_EMPTY = frozenset({"Vec", "VecDeque", "HashMap", "BTreeMap", "HashSet", "BTreeSet", "Default"})


def call(resolver: Resolver, scope: Symbol, callee: Value, arguments: Arguments) -> Values:
    if isinstance(callee, Object):  # a variant has been read as a value of its enum
        return (callee,)
    if isinstance(callee, Foreign):
        if (inner := peeled((callee,))) != (callee,):
            return union(call(resolver, scope, each, arguments) for each in inner)
        return _call_foreign(resolver, scope, callee, arguments)
    if module_in(callee) or _is_implemented(resolver, callee):
        return ()
    return resolver.calls.result(scope, callee, arguments)


def elements(resolver: Resolver, value: Value) -> Values:
    if isinstance(value, Object):
        return members.associated(resolver, value, "Item") or UNKNOWN
    return union(map(standard.elements, peeled((value,))))


def special(resolver: Resolver, scope: Symbol, expr: Special) -> Values:
    match expr.form, expr.operands:
        case "prefix", (path,):
            return tuple(v for v in resolver.named(scope, path) if names.is_prefix(v))
        case "type", (path,):
            return union(_as_type(resolver, each) for each in resolver.concrete(scope, path))
        case "macro", (path,):
            return names.macro(resolver, scope, path)
        case "token", (name,):  # a macro may make anything of a word that is not in scope
            named = resolver.named(scope, name)
            return tuple(each for each in named if not isinstance(each, Foreign)) or UNKNOWN
        case "try", (base,):
            return union(map(standard.content, resolver.concrete(scope, base)))
        case "part", (shape, subject, Text(name)):
            return _part(resolver, scope, shape, subject, name)
        case "generic", (callee, *written):
            types = tuple(resolver.evaluate(scope, each) for each in written)
            return union(_given_types(resolver, v, types) for v in resolver.concrete(scope, callee))
        case "received", (callee, Text(position), Text(index)):
            return _received(resolver, scope, callee, int(position), int(index))
        case "branches", options:
            values = union(resolver.evaluate(scope, each) for each in options)
            return tuple(each for each in values if not isinstance(each, Unknown)) or UNKNOWN
    return UNKNOWN


def _is_implemented(resolver: Resolver, callee: Value) -> bool:
    """A trait's method stands back for the receiver's own version of it."""
    if not isinstance(callee, Entity) or not (type_ := type_of(callee.receiver)):
        return False
    owner = callee.symbol.owner
    if owner is None or owner is type_ or owner.definition.kind != "interface":
        return False
    own = resolver.members.own(type_).get(callee.symbol.name, ())
    return any(each.definition.kind in CALLABLES for each in own)


def _call_foreign(resolver: Resolver, scope: Symbol, callee: Foreign, given: Arguments) -> Values:
    name, receiver = tail(callee), callee.receiver
    if name in ("Err", "None"):
        return ()
    values = [resolver.evaluate(scope, each) for each in given.positional[:2]]
    first = values[0] if values else UNKNOWN
    if name in _WRAPPERS:
        return wrapped(_WRAPPERS[name], first)
    is_path = isinstance(receiver, Foreign) and not receiver.arguments
    if receiver is None or (is_path and tail(receiver) in ("mem", "cmp")):
        return first if name in ("take", "replace", "min", "max") else UNKNOWN
    if is_path and tail(receiver) in _WRAPPING:
        return first if name == "clone" else wrapped(tail(receiver), first)
    if is_path and tail(receiver) in _EMPTY:  # later code decides what it holds
        return UNKNOWN if name == "default" else wrapped(tail(receiver), UNKNOWN)
    results = [union(_returned(resolver, each) for each in value) for value in values]
    return standard.method_result(receiver, name, elements(resolver, receiver), results)


def _returned(resolver: Resolver, value: Value) -> Values:
    """What a function gives when it is called. Any other value stands for itself."""
    if isinstance(value, Entity):
        return resolver.calls.result(value.symbol, value, Arguments())
    return value.returns if isinstance(value, Function) else (value,)


def _as_type(resolver: Resolver, value: Value) -> Values:
    is_alias = isinstance(value, Entity) and value.symbol.definition.kind == "alias"
    return tuple(
        Entity(each.type) if isinstance(each, Object) else each
        for each in (resolver.instantiate((value,)) if is_alias else (value,))
    )


def _part(resolver: Resolver, scope: Symbol, shape: Expr, subject: Expr, name: str) -> Values:
    values = peeled(resolver.concrete(scope, subject))
    if shape in _WRAPPERS:
        return union(map(standard.content, values))
    if shape == "Err":
        errors = union(v for e in values if isinstance(e, Foreign) for v in e.arguments[1:2])
        return errors or UNKNOWN
    found: list[Values] = []
    for each in resolver.named(scope, shape):
        if not isinstance(each, Entity):
            return UNKNOWN
        actual = next((value for value in values if isinstance(value, Object)), None)
        if each.symbol.definition.kind == "field":
            found.append(members.payload(resolver, each.symbol, actual, name))
        else:
            types = (actual,) if actual else resolver.instantiate((each,))
            found += [members.field(resolver, value, name) for value in types]
    return union(found)


def _given_types(resolver: Resolver, callee: Value, types: tuple[Values, ...]) -> Values:
    """A function with its turbofish."""
    if isinstance(callee, Entity):
        is_idle = _is_implemented(resolver, callee)
        return () if is_idle else (Function(resolver.calls.declared(callee, types)),)
    if tail(callee) in ("parse", "from_str", "from_slice", "downcast_ref", "downcast_mut"):
        return (Function(wrapped("Result", types[0])),)
    if tail(callee) in ("collect", "sum") and isinstance(callee, Foreign) and callee.receiver:
        items = elements(resolver, callee.receiver)
        return (Function(union(_filled(each, items) for each in types[0])),)
    return UNKNOWN


def _filled(collection: Value, items: Values) -> Values:
    """`Vec<_>` takes its element from what is collected."""
    is_open = isinstance(collection, Foreign) and collection.arguments == (UNKNOWN,)
    return wrapped(tail(collection), items) if is_open else (collection,)


def _received(resolver: Resolver, scope: Symbol, callee: Expr, position: int, index: int) -> Values:
    """The value of a closure's parameter."""
    for each in resolver.concrete(scope, callee):
        if isinstance(each, Foreign) and each.receiver:
            name = tail(each)
            if name.endswith(("_err", "or_else")) or (name.endswith("fold") and not index):
                return UNKNOWN
            known = name in standard.COMMON_METHODS or name.startswith(("sort", "retain", "is_"))
            items = elements(resolver, each.receiver)
            return items if known and items != OUTSIDE else UNKNOWN
    expected = resolver.calls.passed(scope, Passed(callee, position))
    callbacks = [each for each in peeled(standard.bounded(expected)) if isinstance(each, Function)]
    return union(v for each in callbacks for v in each.parameters[index : index + 1]) or UNKNOWN
