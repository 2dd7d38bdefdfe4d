"""What a name means in a C or C++ scope: classes, namespaces, `using` and the global scope."""

from collections.abc import Iterator

from lain_server.languages.c.includes import included, sees
from lain_server.languages.c.linkage import FAMILY, is_macro, meant, namespaces_defining
from lain_server.languages.expressions import Attr, Expr, Instance, Special, Text
from lain_server.languages.facts import FILE
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import SourceFile, Symbol
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Package,
    Placeholder,
    Value,
    Values,
    entities,
    union,
)

_OUTSIDE_NAMESPACES = ("std", "boost")


def lookup(resolver: Resolver, scope: Symbol, name: str) -> Values:
    for each in scope.outward():
        if found := _in_scope(resolver, each, name):
            return found
    file = scope.file
    for namespace in _enclosing(resolver.names.namespace(scope)):
        if found := in_namespace(resolver, file, namespace, name):
            return found
    return _through_directives(resolver, scope, name) or _not_found(resolver, file, name)


def scoped(resolver: Resolver, scope: Symbol, base: Value, name: str) -> Values:
    """`base::name`."""
    if isinstance(base, Package):
        found = in_namespace(resolver, scope.file, base.name, name)
        return found or _not_found(resolver, scope.file, name, base.name)
    if isinstance(base, Foreign) and not base.name.startswith(_OUTSIDE_NAMESPACES):
        # A macro may have opened this namespace.
        return _not_found(resolver, scope.file, name, base.name)
    found = resolver.member(scope.file.language, base, name)
    type_ = type_of(base)
    if type_ and type_.owner and not found:  # a plain enum's constants stand beside it
        beside = type_.owner.children.get(name, ())
        return entities(each for each in beside if each.definition.line >= type_.definition.line)
    return found


def in_namespace(resolver: Resolver, file: SourceFile, namespace: str, name: str) -> Values:
    found = entities(meant(resolver, file, namespace, name))
    inner = f"{namespace}.{name}" if namespace else name
    if (
        not found
        and name not in _OUTSIDE_NAMESPACES
        and resolver.names.has_namespace(FAMILY, inner)
    ):
        return (Package(FAMILY, inner),)
    return found


def resolve_path(resolver: Resolver, scope: Symbol, path: str) -> Values:
    """The namespace or class in a `using`, which no other `using namespace` is searched for."""
    first, *rest = path.removesuffix("::").split("::")
    found: Values = (Package(FAMILY, ""),)
    if first:
        around = _enclosing(resolver.names.namespace(scope))
        nearest = (in_namespace(resolver, scope.file, each, first) for each in around)
        found = next(filter(None, nearest), (Foreign(first),))
    for step in rest:
        found = union(scoped(resolver, scope, each, step) for each in found)
    return found or (Foreign(path),)


def _in_scope(resolver: Resolver, scope: Symbol, name: str) -> Values:
    definition = scope.definition
    if any(parameter == name for parameter, _ in definition.type_parameters):
        return (Placeholder(name),)
    if scope.index == FILE:
        return union(resolver.names.imported(scope.file, i) for i in scope.imports.get(name, ()))
    if definition.kind != "class" and (found := resolver.names.bound_in(scope, name)):
        return found
    # What a class derives from, or a member belongs to, is named from outside.
    if name in map(_first_name, (definition.receiver, *definition.bases)):
        return ()
    outer = resolver.evaluate(scope, definition.receiver) if definition.receiver else ()
    own = resolver.members.introduced_by(scope)
    return union(_inside(resolver, scope.file, each, name) for each in own) or union(
        _around(resolver, scope.file, each, name) for each in outer
    )


def _inside(resolver: Resolver, file: SourceFile, holder: Value, name: str) -> Values:
    if isinstance(holder, Package):
        return in_namespace(resolver, file, holder.name, name)
    found = resolver.members.defined(holder, name)
    # In a class, its own name means the class and not its constructors.
    return tuple(
        each
        for each in found
        if not isinstance(each, Entity) or each.symbol.definition.kind != "constructor"
    )


def _around(resolver: Resolver, file: SourceFile, holder: Value, name: str) -> Values:
    """A member defined outside its class also sees what surrounds that class."""
    type_ = type_of(holder)
    if type_ is None:
        return ()
    for each in type_.outward():
        if each.index != FILE and (found := _in_scope(resolver, each, name)):
            return found
    return in_namespace(resolver, file, resolver.names.namespace(type_), name)


def _through_directives(resolver: Resolver, scope: Symbol, name: str) -> Values:
    """`using namespace`, here or in a header that the file includes itself."""
    headers = [each.top for each in included(resolver, scope.file)]
    used = union(
        resolver.names.module(each, each.file.facts.imports[index])
        for each in (*scope.outward(), *headers)
        for index in each.imports.get("*", ())
    )
    return union(_inside(resolver, scope.file, each, name) for each in used)


def _not_found(resolver: Resolver, file: SourceFile, name: str, qualifier: str = "") -> Values:
    """A definition elsewhere may be meant all the same, as by a header that needs its includer."""
    for namespace, symbols in namespaces_defining(resolver, name).items():
        is_plain = not namespace and not qualifier
        for each in symbols:
            if is_macro(each) and qualifier:
                continue
            if (is_plain and each.definition.exported) or sees(resolver, file, each.file):
                return UNKNOWN
    return (Foreign(f"{qualifier}.{name}" if qualifier else name),)


def _enclosing(namespace: str) -> Iterator[str]:
    yield namespace
    while namespace:
        namespace = namespace.rpartition(".")[0]
        yield namespace


def _first_name(expr: Expr) -> str:
    while not isinstance(expr, str):
        match expr:
            case Attr(base=inner) | Instance(type=inner) | Special(operands=(inner, Text())):
                expr = inner
            case _:
                return ""
    return expr
