"""What a name means in a Rust scope or module: items, `use`, globs, crates and macros."""

from lain_server.languages.expressions import Attr, Expr, last_name
from lain_server.languages.facts import CALLABLES, TYPES, Import
from lain_server.languages.resolver import Resolver
from lain_server.languages.resolver.members import type_of
from lain_server.languages.rust import cargo, modules
from lain_server.languages.rust.imports import EXTERN, MOD
from lain_server.languages.rust.modules import enclosing, module_in
from lain_server.languages.symbols import DEFINES, Symbol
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


def lookup(resolver: Resolver, scope: Symbol, name: str) -> Values:
    module = enclosing(scope)
    if name in ("self", "super", "crate", "extern"):
        return _keyword(resolver, module, name)
    found = _in_scope(resolver, scope, name)
    if name[:1].isupper() or any(map(is_prefix, found)):
        return found or (Foreign(name),)
    return (*found, *_crate(resolver, module, name)) or (Foreign(name),)


def member(resolver: Resolver, module: Symbol, name: str) -> Values:
    if name in ("self", "super"):
        return _keyword(resolver, module, name)
    found = _bound(resolver, module, name) or _globbed(resolver, module, name)
    if not any(map(is_macro, found)) and not modules.parents(resolver, module):
        exported = _macros(resolver, [module], name)
        found += tuple(v for v in exported if "macro_export" in v.symbol.definition.decorators)
    return found


def global_member(resolver: Resolver, crate: Package, name: str) -> Values:
    """`::name` is a crate, or in the 2015 edition an item of the root."""
    root = resolver.project.file(crate.name)
    found = root and (_library(resolver, root.top, name) or member(resolver, root.top, name))
    return found or (Foreign(name),)


def resolve_module(resolver: Resolver, scope: Symbol, imported: Import) -> Values:
    path, module = imported.module, enclosing(scope)
    if path.startswith(MOD):
        return modules.declared_file(resolver, scope, path.removeprefix(MOD))
    if path.startswith(EXTERN):
        name = path.removeprefix(EXTERN)
        if name == "self":
            return _keyword(resolver, module, "crate")
        return _library(resolver, module, name) or (Foreign(name),)
    first, *rest = path.split("::")
    found = _first_step(resolver, scope, first, imported)
    for step in rest:
        prefixes = filter(is_prefix, found)
        found = union(resolver.member(scope.file.language, each, step) for each in prefixes)
    return tuple(filter(is_prefix, found)) if imported.name else found


def macro(resolver: Resolver, scope: Symbol, path: Expr) -> Values:
    """`macro_rules!` also reaches, with no import, the rest of its crate and `#[macro_use]`."""
    named = resolver.named(scope, path)
    found = tuple(v for v in named if is_macro(v) or _is_procedural(v))
    if found or isinstance(path, Attr):
        return found
    roots = modules.roots(resolver, enclosing(scope))
    linked = (
        module_in(value)
        for root in roots
        for each in root.file.facts.imports
        if each.module.startswith(EXTERN)
        for value in resolver.names.module(root, each)
    )
    return _macros(resolver, [*roots, *filter(None, linked)], last_name(path))


def is_macro(value: Value) -> bool:
    return isinstance(value, Entity) and value.symbol.definition.signature.startswith("macro_rules")


def is_prefix(value: Value) -> bool:
    """Whether it can stand before `::`."""
    kind = value.symbol.definition.kind if isinstance(value, Entity) else ""
    return kind not in CALLABLES and kind not in ("variable", "field")


def _is_procedural(value: Value) -> bool:
    return isinstance(value, Entity) and "proc_macro" in value.symbol.definition.decorators


def _macros(resolver: Resolver, roots: list[Symbol], name: str) -> tuple[Entity, ...]:
    return tuple(
        Entity(symbol)
        for file in resolver.project.having(DEFINES + name)
        for symbol in file.symbols_by_name.get(name, ())
        if is_macro(Entity(symbol))
        if any(root in roots for root in modules.roots(resolver, file.top))
    )


def _keyword(resolver: Resolver, module: Symbol, name: str) -> Values:
    if name == "self":
        return (Entity(module),)
    if name == "super":
        return entities(modules.parents(resolver, module)) or UNKNOWN
    roots = modules.roots(resolver, module)
    return entities(roots) if name == "crate" else tuple(Package("rust", r.path) for r in roots)


def _first_step(resolver: Resolver, scope: Symbol, name: str, imported: Import) -> Values:
    module = enclosing(scope)
    if name in ("self", "super", "crate"):
        return _keyword(resolver, module, name)
    found = _in_scope(resolver, scope, name, imported)
    if imported.name:
        found = tuple(filter(is_prefix, found))
    # In the 2015 edition, a `use` starts at the crate's root.
    at_root = (_bound(resolver, root, name, imported) for root in modules.roots(resolver, module))
    return found or _library(resolver, module, name) or union(at_root) or (Foreign(name),)


def _crate(resolver: Resolver, module: Symbol, name: str) -> Values:
    """A dependency, perhaps under the name that an `extern crate` at the root gives it."""
    return _library(resolver, module, name) or union(
        resolver.names.imported(root.file, index)
        for root in modules.roots(resolver, module)
        for index in root.imports.get(name, ())
        if root.file.facts.imports[index].module.startswith(EXTERN)
    )


def _library(resolver: Resolver, module: Symbol, name: str) -> Values:
    root = cargo.libraries(resolver.project, module.path).get(name)
    return resolver.names.file(root) if root else ()


def _in_scope(resolver: Resolver, scope: Symbol, name: str, asker: Import | None = None) -> Values:
    """A module does not see into the one around it."""
    for each in scope.outward():
        definition = each.definition
        for parameter, bound in definition.type_parameters:
            if parameter == name:
                return (Placeholder(name, resolver.evaluate(each, bound) if bound else ()),)
        if definition.kind not in TYPES and definition.kind != "extension":
            found = _bound(resolver, each, name, asker)
            if not found and "*" in each.imports and not (asker and asker.name == "*"):
                found = _globbed(resolver, each, name)
            if found or modules.is_module(each):
                return found
    return ()


def _bound(
    resolver: Resolver, scope: Symbol, name: str, asker: Import | None = None, public: bool = False
) -> Values:
    """An import never starts from the name that it, or its like, binds: `use parse::parse`."""
    own = entities(s for s in scope.children.get(name, ()) if s.definition.exported or not public)
    for index in scope.imports.get(name, ()):
        each = scope.file.facts.imports[index]
        is_circular = asker is not None and each.module.partition("::")[0] == name
        if not is_circular and (each.exported or not public):
            own += resolver.names.imported(scope.file, index)
    return own


def _globbed(resolver: Resolver, scope: Symbol, name: str) -> Values:
    sources = resolver.memo.get(("globs", scope), lambda: _glob_sources(resolver, scope), {})
    for source, public in sources.items():
        if source.definition.kind in TYPES:
            variants = source.children.get(name, ())
            found = entities((each for each in variants if each.definition.static), Entity(source))
        else:
            found = _bound(resolver, source, name, public=public)
        if found:
            return found + _twins(resolver, sources, source, name)
    return ()


def _twins(resolver: Resolver, sources: dict[Symbol, bool], first: Symbol, name: str) -> Values:
    """Globs under different `cfg`s may each bring the name, from modules side by side."""
    if not modules.is_module(first):
        return ()
    parents = modules.parents(resolver, first)
    return union(
        _bound(resolver, each, name, public=True)
        for each in sources
        if each is not first and name in each.children and modules.is_module(each)
        if modules.parents(resolver, each) == parents
    )


def _glob_sources(resolver: Resolver, scope: Symbol) -> dict[Symbol, bool]:
    """Modules and enums that globs reach, nearest first, each with whether only `pub` is seen."""
    around = modules.ancestors(resolver, enclosing(scope))
    sources: dict[Symbol, bool] = {}
    pending = [(scope, False)]
    for current, public in pending:
        for index in current.imports.get("*", ()):
            each = current.file.facts.imports[index]
            for value in (
                resolver.names.module(current, each) if each.exported or not public else ()
            ):
                source = module_in(value) or type_of(value)
                if source and source is not scope and source not in sources:
                    sources[source] = public or source not in around
                    pending.append((source, sources[source]))
    return sources
