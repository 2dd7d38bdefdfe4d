"""What Go's selectors, containers and built-in functions come to."""

from lain_server.languages.expressions import Arguments, Special, Text
from lain_server.languages.go.modules import is_standard
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.generics import bindings_of, may_be_ours, substitute
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import Symbol
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Function,
    Object,
    Placeholder,
    String,
    Value,
    Values,
    entities,
    union,
)

_OUTSIDE = Foreign("")
"""Some value of a type from the standard library."""
_THIRD_PARTY = Foreign("?", receiver=_OUTSIDE)
"""Another module's generic function may hand back one of our own types."""
_GENERIC_PACKAGES = ("slices.", "maps.", "cmp.", "iter.", "sync.Once", "unique.", "weak.")
_KEEPS_TYPE = frozenset(
    """append min max cmp.Or maps.Clone slices.Clip slices.Clone slices.Compact slices.CompactFunc
    slices.Concat slices.Delete slices.DeleteFunc slices.Grow slices.Insert""".split()  # noqa: SIM905
)
_MAX_EMBEDDING = 12


def select(resolver: Resolver, base: Object, name: str) -> Values:
    """A field or method at the shallowest depth of embedding."""
    level: Values = (base,)
    outside: list[Value] = []
    for _ in range(_MAX_EMBEDDING):
        own = [each for each in level if isinstance(each, Object)]
        outside += [each for each in level if not isinstance(each, Object)]
        if found := union(_own_member(resolver, each, name) for each in own):
            return found
        level = union(_embedded(resolver, each) for each in own)
    return union(resolver.member(base.type.file.language, each, name) for each in outside)


def _own_member(resolver: Resolver, value: Object, name: str) -> Values:
    """An interface has the methods of those that it embeds as its own."""
    if value.type.definition.structural:
        return resolver.members.defined(value, name)
    return entities(resolver.members.own(value.type).get(name, ()), value)


def _embedded(resolver: Resolver, value: Object) -> Values:
    bases = resolver.members.direct_bases(value.type)
    if value.type.definition.type is not None:
        bases = resolver.calls.declared(Entity(value.type))
    return substitute(bases, bindings_of(value.type, value.arguments))


def select_foreign(resolver: Resolver, base: Foreign, name: str) -> Values:
    if base.name == "struct":
        fields = list(zip(base.arguments[::2], base.arguments[1::2], strict=True))
        embedded = union(type_ for label, type_ in fields if label == (String(""),))
        return union(type_ for label, type_ in fields if label == (String(name),)) or union(
            select(resolver, each, name) for each in embedded if isinstance(each, Object)
        )
    if any(type_of(each) for argument in base.arguments for each in argument):
        is_pointer = base.name in ("sync/atomic.Pointer", "weak.Pointer")
        return (Function(base.arguments[0]),) if is_pointer else UNKNOWN
    return (Foreign(f"{base.name[-200:]}.{name}", receiver=base if base.receiver else None),)


def underlying(resolver: Resolver, value: Value) -> Values:
    """`[]Item` for a value of `type Items []Item`."""
    values: Values = (value,)
    for _ in range(_MAX_EMBEDDING):
        named = [v for v in values if isinstance(v, Object) and v.type.definition.type is not None]
        if not named:
            break
        values = union(_embedded(resolver, each) for each in named)
    return values


def call_foreign(resolver: Resolver, scope: Symbol, callee: Foreign, given: Arguments) -> Values:
    name, first = callee.name, given.positional[0] if given.positional else None
    if name in ("new", "make"):
        return resolver.instantiate(resolver.evaluate(scope, first))
    if name in _KEEPS_TYPE:
        return resolver.evaluate(scope, first)
    if name.startswith(_GENERIC_PACKAGES):
        return UNKNOWN
    package = name.rpartition(".")[0]
    if package and not is_standard(package.partition(".")[0]) and not package.startswith("."):
        values = union(resolver.evaluate(scope, each) for each in given.positional if each)
        if callee.receiver or may_be_ours(values):
            return (_THIRD_PARTY,)
    return (_OUTSIDE,)


def item(value: Value, position: int | None) -> Values:
    """One of several results, an element, or the second variable of a `range`."""
    if isinstance(value, Function):
        return _yielded(value, 1)
    if isinstance(value, String):
        return (_OUTSIDE,)
    if not isinstance(value, Foreign):
        return UNKNOWN
    if position is not None and position < len(value.arguments):
        return value.arguments[position]
    return value.arguments[-1] if value.arguments else (value,)


def each(value: Value) -> Values:
    """The first variable of a `range`, or what a channel gives."""
    if isinstance(value, Function):
        return _yielded(value, 0)
    if not isinstance(value, Foreign):
        return UNKNOWN
    return value.arguments[0] if value.arguments and value.name != "slice" else (_OUTSIDE,)


def _yielded(iterator: Function, position: int) -> Values:
    callbacks = [v for v in union(iterator.parameters[:1]) if isinstance(v, Function)]
    return union(v for f in callbacks for v in f.parameters[position : position + 1]) or UNKNOWN


def special(resolver: Resolver, scope: Symbol, expr: Special) -> Values:
    match expr.form, expr.operands:
        case "index", (base, *indexes):
            return union(
                _indexed(resolver, scope, value, Arguments(tuple(indexes)))
                for value in resolver.concrete(scope, base)
            )
        case "key", (type_, str(name)):
            types = union(underlying(resolver, each) for each in resolver.concrete(scope, type_))
            if any(isinstance(each, Foreign) and each.name in ("map", "slice") for each in types):
                return resolver.named(scope, name)
            if all(isinstance(each, Foreign) and each.name != "struct" for each in types):
                # A map from elsewhere, such as `http.Header`, may be keyed by our constants.
                named = resolver.named(scope, name)
                return tuple(each for each in named if _is_text_constant(resolver, each))
            return union(resolver.member(scope.file.language, each, name) for each in types)
        case "type parameter", (Text(position),):
            holder = resolver.members.holder(scope)
            declared = holder.definition.type_parameters[int(position) :] if holder else ()
            if holder and declared:
                return (Placeholder(declared[0][0], resolver.evaluate(holder, declared[0][1])),)
    return UNKNOWN


def _is_text_constant(resolver: Resolver, value: Value) -> bool:
    return any(isinstance(each, String) for each in resolver.read((value,)))


def _indexed(resolver: Resolver, scope: Symbol, value: Value, indexes: Arguments) -> Values:
    """`value[...]` is an element, or a generic function or type with its type arguments."""
    if not isinstance(value, Entity):
        return scope.file.language.item(resolver, value, None)
    types = tuple(resolver.instantiate(resolver.evaluate(scope, t)) for t in indexes.positional)
    if type_of(value):
        return (Function((Object(value.symbol, types),)),)
    return (Function(resolver.calls.declared(value, types)),)
