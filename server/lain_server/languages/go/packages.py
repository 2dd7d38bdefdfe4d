"""Go's package scope: the files of one folder that share a package clause."""

from posixpath import dirname

from lain_server.languages.go import modules
from lain_server.languages.go.build_tags import build_together
from lain_server.languages.resolver import Resolver
from lain_server.languages.symbols import DEFINES, SourceFile, Symbol
from lain_server.languages.values import UNKNOWN, Foreign, Package, Values, entities

FAMILY = "go"


def resolve(resolver: Resolver, importer: SourceFile, import_path: str) -> Values:
    folder = modules.folder_of(resolver.project, importer.path, import_path)
    # A package cannot import itself, so this was a namesake from elsewhere.
    if folder is None or (folder == dirname(importer.path) and _is_importable(importer)):
        return (Foreign(import_path),)
    return (Package(FAMILY, folder),) if modules.has_package(resolver.project, folder) else ()


def sibling(resolver: Resolver, file: SourceFile, name: str) -> Values:
    """A definition in another file of the package."""
    package = file.top.definition.namespace
    found = [
        symbol
        for symbol in _defined_in(resolver, dirname(file.path), name)
        if symbol.file.top.definition.namespace in (package, "") or not package
    ]
    return entities(built_with(file, found))


def member(resolver: Resolver, package: Package, name: str) -> Values:
    found = _defined_in(resolver, package.name, name)
    return entities(symbol for symbol in found if _is_importable(symbol.file))


def built_with(file: SourceFile, twins: list[Symbol]) -> list[Symbol]:
    """Of definitions for different platforms, those that can be compiled along with `file`."""
    if len(twins) < 2:
        return twins
    return [each for each in twins if build_together(file, each.file)] or twins


def imported(resolver: Resolver, file: SourceFile, name: str) -> Values:
    return resolver.memo.get(("go imports", file), lambda: _bindings(resolver, file), {}).get(
        name, ()
    )


def _bindings(resolver: Resolver, file: SourceFile) -> dict[str, Values]:
    bound = {}
    for each in file.facts.imports:
        if not each.name:
            found = resolver.names.module(file.top, each)
            declared = [_name_of(resolver, p.name) for p in found if isinstance(p, Package)]
            name = each.alias or "".join(declared) or modules.usual_name(each.module)
            bound[name] = found or UNKNOWN
    return bound


def _name_of(resolver: Resolver, folder: str) -> str:
    """What a folder's files call their package, which need not be the folder's name."""
    project = resolver.project

    def read() -> str:
        files = (project.file(path) for path in project.files_in(folder) if path.endswith(".go"))
        names = (file.top.definition.namespace for file in files if file and _is_importable(file))
        return next(filter(None, names), "")

    return resolver.memo.get(("go package", folder), read)


def _is_importable(file: SourceFile) -> bool:
    package = file.top.definition.namespace
    is_external_test = package.endswith("_test") and file.path.endswith("_test.go")
    return package not in ("main", "documentation") and not is_external_test


def _defined_in(resolver: Resolver, folder: str, name: str) -> list[Symbol]:
    project = resolver.project

    def by_folder() -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in sorted(project.paths_having(DEFINES + name)):
            if path.endswith(".go"):
                paths.setdefault(dirname(path), []).append(path)
        return paths

    files = map(project.file, resolver.memo.get(("go definers", name), by_folder).get(folder, ()))
    return [symbol for file in files if file for symbol in file.top.children.get(name, ())]
