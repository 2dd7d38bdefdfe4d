"""Ruby's rules for finding constants and methods."""

from lain_server.languages.facts import TYPES
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.symbols import DEFINES, Symbol
from lain_server.languages.values import (
    UNKNOWN,
    Entity,
    Foreign,
    Object,
    Package,
    Value,
    Values,
    entities,
    union,
)

FAMILY = "ruby"
_CONSTANT_KINDS = ("class", "field", "variable")


def constant(resolver: Resolver, scope: Symbol, name: str) -> Values:
    """In the enclosing modules, then in the innermost one's ancestors, then at the top."""
    nesting = [each for each in scope.outward() if each.definition.kind in TYPES]
    for module in nesting:
        if found := constant_at(resolver, module.qualified, name):
            return found
    inherited = constant_of(resolver, nesting[0], name) if nesting else ()
    return inherited or constant_at(resolver, "", name) or (Foreign(name),)


def constant_of(resolver: Resolver, module: Symbol, name: str) -> Values:
    ancestors = filter(None, map(type_of, resolver.members.lineage(module)))
    return next(filter(None, (constant_at(resolver, a.qualified, name) for a in ancestors)), ())


def constant_at(resolver: Resolver, namespace: str, name: str) -> Values:
    full_name = f"{namespace}.{name}" if namespace else name
    named = resolver.memo.get(("ruby constants", name), lambda: _constants(resolver, name), {})
    if full_name in named:
        return entities(named[full_name]) or (Package(FAMILY, full_name),)
    # An autoloader makes the module that `class Admin::User` needs.
    return (Package(FAMILY, full_name),) if resolver.names.has_namespace(FAMILY, full_name) else ()


def _constants(resolver: Resolver, name: str) -> dict[str, list[Symbol]]:
    found: dict[str, list[Symbol]] = {}
    for symbol in _named(resolver, name):
        if symbol.definition.kind in _CONSTANT_KINDS:
            found.setdefault(symbol.qualified, []).append(symbol)
    return {
        full_name: [each for each in openings if len(openings) == 1 or not _only_wraps(each)]
        for full_name, openings in found.items()
    }


def _only_wraps(opening: Symbol) -> bool:
    """Most files open `module Shop` just to define something in it. Its users do not use them."""
    stem = opening.path.rpartition("/")[2].partition(".")[0]
    inside = [each[0].definition.kind for each in opening.children.values()]
    is_home = stem.replace("_", "") == opening.name.lower() or bool(opening.definition.bases)
    return bool(inside) and not is_home and all(kind in _CONSTANT_KINDS for kind in inside)


def _named(resolver: Resolver, name: str) -> list[Symbol]:
    files = (f for f in resolver.project.having(DEFINES + name) if f.language.family == FAMILY)
    return [symbol for file in files for symbol in file.symbols_by_name.get(name, ())]


def method(resolver: Resolver, base: Value, type_: Symbol, name: str, *, static: bool) -> Values:
    """A method that the repository defines for a class's instances, or for the class itself."""
    for each in filter(None, map(type_of, resolver.members.lineage(type_))):
        own = resolver.members.own(each).get(name, ())
        if found := [symbol for symbol in own if symbol.definition.static == static]:
            return entities(found, base)
        for module in _extended_by(resolver, each) if static else ():
            if lent := method(resolver, base, module, name, static=False):
                return lent
    return ()


def _extended_by(resolver: Resolver, type_: Symbol) -> list[Symbol]:
    """What `extend` names, and by the convention for concerns a nested `ClassMethods`."""
    extended = union(
        resolver.evaluate(part, module)
        for part in resolver.members.parts(type_)
        for module in part.definition.decorators
    )
    modules = (*extended, *constant_at(resolver, type_.qualified, "ClassMethods"))
    return list(filter(None, map(type_of, modules)))


def top_level_method(resolver: Resolver, scope: Symbol, name: str) -> Values:
    """Sure if this file or one that it requires defines it. Else it may never be loaded."""
    defined = [each for each in _named(resolver, name) if each.definition.kind == "function"]
    if not defined:
        return ()
    top = scope.file.top
    required = union(resolver.names.module(top, each) for each in scope.file.facts.imports)
    for files in ((Entity(top),), required):
        if found := [each for each in defined if Entity(each.file.top) in files]:
            return entities(found)
    return entities(defined, UNKNOWN[0])


def outside_ancestors(resolver: Resolver, type_: Symbol) -> Values:
    return tuple(each for each in resolver.members.lineage(type_) if not isinstance(each, Object))
