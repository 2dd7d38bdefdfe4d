"""Which files a file imports, and which import it."""

from collections.abc import Collection, Iterator

from lain_server.index.edges import ResolvedImport, Use
from lain_server.index.links import contained
from lain_server.languages.resolver import Resolver
from lain_server.languages.symbols import IMPORTS, SourceFile
from lain_server.languages.values import UNKNOWN, Entity, Foreign, Package


def imports_of(resolver: Resolver, path: str) -> list[ResolvedImport]:
    file = resolver.project.file(path)
    if file is None:
        return []
    return [follow(resolver, file, index) for index in range(len(file.facts.imports))]


def follow(resolver: Resolver, file: SourceFile, index: int) -> ResolvedImport:
    return resolver.memo.get(("followed", file, index), lambda: _follow(resolver, file, index))


def imports_mentioning(file: SourceFile, words: Collection[str]) -> list[int]:
    """The imports that have one of these words, or have none at all."""
    return [
        index
        for index, each in enumerate(file.facts.imports)
        if not each.module.strip("./") or any(w in each.module or w == each.name for w in words)
    ]


def likely_importers(resolver: Resolver, file: SourceFile) -> list[SourceFile]:
    project = resolver.project
    words = file.language.import_words(resolver, file.path)
    found = {each for word in words for each in project.having(IMPORTS + word)}
    # An import with no word in it, such as `..`, can only name a folder above.
    folder = file.path[: file.path.rfind("/") + 1]
    below = (path for path in project.paths_having(IMPORTS + ".") if path.startswith(folder))
    found.update(filter(None, map(project.file, below)))
    family = file.language.family
    return sorted((f for f in found if f.language.family == family), key=lambda f: f.path)


def importers(resolver: Resolver, file: SourceFile) -> Iterator[Use]:
    words = file.language.import_words(resolver, file.path)
    for other in likely_importers(resolver, file):
        for index in imports_mentioning(other, words) if other is not file else ():
            if file.path in follow(resolver, other, index).paths:
                written = other.facts.imports[index]
                yield Use(other.scopes[written.scope], file.top, written.line, "resolved", "import")


def _follow(resolver: Resolver, file: SourceFile, index: int) -> ResolvedImport:
    written = file.facts.imports[index]
    modules = reached = UNKNOWN
    with contained(file, written.line):
        modules = resolver.names.module(file.scopes[written.scope], written)
        reached = (*modules, *resolver.names.imported(file, index))
    paths = dict.fromkeys(each.symbol.path for each in reached if isinstance(each, Entity))
    is_known = bool(paths) or any(isinstance(each, Foreign | Package) for each in modules)
    return ResolvedImport(written.module, written.name, written.line, tuple(paths), not is_known)
