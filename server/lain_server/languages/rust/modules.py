"""Rust's module tree. A module is a file's `top`, or an inline `mod`."""

import posixpath

from lain_server.languages.resolver import Resolver
from lain_server.languages.rust import cargo
from lain_server.languages.rust.imports import MOD, module_name
from lain_server.languages.symbols import NOTE, SourceFile, Symbol
from lain_server.languages.values import Entity, Value, Values

_ROOT_NAMES = ("lib.rs", "main.rs", "build.rs")
_TARGET_FOLDERS = ("tests", "examples", "benches", "bin")


def is_module(symbol: Symbol) -> bool:
    return symbol.definition.kind in ("file", "module")


def module_in(value: Value) -> Symbol | None:
    return value.symbol if isinstance(value, Entity) and is_module(value.symbol) else None


def enclosing(scope: Symbol) -> Symbol:
    return next(filter(is_module, scope.outward()))


def declared_file(resolver: Resolver, scope: Symbol, target: str) -> Values:
    """The file that `mod target;` loads. A `#[path]` makes `target` a file's name."""
    folder, name = posixpath.split(scope.path)
    inline = [each.name for each in scope.outward() if each.definition.kind == "module"][::-1]
    has_path = target.endswith(".rs")
    own = [] if has_path and not inline else [posixpath.join(folder, name.removesuffix(".rs"))]
    for base in (*own, folder):
        for tail in [target] if has_path else [f"{target}.rs", f"{target}/mod.rs"]:
            path = posixpath.normpath(posixpath.join(base, *inline, tail))
            if path != scope.path and (found := resolver.names.file(path)):
                return found
    return ()


def parents(resolver: Resolver, module: Symbol) -> list[Symbol]:
    """Several crates may share a file, as integration tests share their helpers."""
    if module.owner:
        return [enclosing(module.owner)]
    file = module.file
    return resolver.memo.get(
        ("parent modules", file),
        lambda: declarers(resolver, file) or _usual_parent(resolver, file.path),
        [],
    )


def ancestors(resolver: Resolver, module: Symbol) -> list[Symbol]:
    """The module itself, then those around it."""

    def gather() -> list[Symbol]:
        found = [module]
        for each in found:
            found += [parent for parent in parents(resolver, each) if parent not in found]
        return found

    return resolver.memo.get(("ancestor modules", module), gather, [module])


def roots(resolver: Resolver, module: Symbol) -> list[Symbol]:
    return [each for each in ancestors(resolver, module) if not parents(resolver, each)]


def declarers(resolver: Resolver, file: SourceFile) -> list[Symbol]:
    """The modules with a `mod` item that loads this file."""
    name = module_name(file.path)
    return [
        enclosing(other.scopes[each.scope])
        for other in resolver.project.having(NOTE + MOD + name)
        for each in other.facts.imports
        if each.module.startswith(MOD) and module_name(each.module.removeprefix(MOD)) == name
        if Entity(file.top) in resolver.names.module(other.scopes[each.scope], each)
    ]


def is_root(resolver: Resolver, path: str) -> bool:
    folder, name = posixpath.split(path)
    manifest = cargo.manifest_of(resolver.project, path)
    named = manifest is not None and path in manifest.roots
    return named or name in _ROOT_NAMES or posixpath.basename(folder) in _TARGET_FOLDERS


def _usual_parent(resolver: Resolver, path: str) -> list[Symbol]:
    """For a file that is not declared yet, or by a macro that could not be read."""
    folder = posixpath.dirname(path.removesuffix("/mod.rs"))
    inside = (posixpath.join(folder, name) for name in ("mod.rs", "lib.rs", "main.rs"))
    for candidate in () if is_root(resolver, path) else (f"{folder}.rs", *inside):
        if candidate != path and (file := resolver.project.file(candidate)):
            return [file.top]
    return []
