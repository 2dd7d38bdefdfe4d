"""Which module a Swift file belongs to. Outside a package's targets, all files share one."""

import posixpath
import re

from lain_server.languages.resolver import Resolver
from lain_server.languages.symbols import NOTE, SourceFile

REEXPORTS = "reexports"
MANIFEST = "Package.swift"

_TARGET = re.compile(r'\.(?:\w*[tT]arget|macro|plugin)\(\s*name:\s*"([^"]+)"')
_PIECE = re.compile(r"[()]|[^()]+")
_PATH = re.compile(r'\bpath:\s*"([^"]*)"')
_FOLDERS = ("Sources", "Source", "src", "Tests", "Plugins")


def module_of(resolver: Resolver, path: str) -> str:
    def find() -> str:
        manifest = resolver.project.nearest(path, MANIFEST)
        targets = _targets(resolver, manifest) if manifest else {}
        around = [folder for folder in targets if f"/{path}".startswith(folder)]
        return targets[max(around, key=len)] if around else ""

    return resolver.memo.get(("swift module", path.rpartition("/")[0]), find)


def known_modules(resolver: Resolver) -> set[str]:
    manifests = resolver.project.files_named(MANIFEST)
    return {name for each in manifests for name in _targets(resolver, each).values()}


def imported_modules(resolver: Resolver, file: SourceFile) -> list[str]:
    """What a file imports, and what its own module and those pass on with `@_exported`."""

    def gather() -> list[str]:
        found = [module_of(resolver, file.path), *(each.module for each in file.facts.imports)]
        passing = resolver.project.having(NOTE + REEXPORTS)
        for module in found:
            offered = (
                f.facts.notes[REEXPORTS] for f in passing if module_of(resolver, f.path) == module
            )
            found += sorted({name for names in offered for name in names} - set(found))
        return found[1:]

    return resolver.memo.get(("swift imports", file), gather)


def _targets(resolver: Resolver, manifest: str) -> dict[str, str]:
    """Module names by folder, written with a slash at both ends."""

    def read() -> dict[str, str]:
        text, found = resolver.project.text(manifest), {}
        for target in _TARGET.finditer(text):
            path = _PATH.search(_own_arguments(text, target.end()))
            for folder in [path[1]] if path else [f"{each}/{target[1]}" for each in _FOLDERS]:
                whole = posixpath.normpath(posixpath.join("/", posixpath.dirname(manifest), folder))
                found[whole.rstrip("/") + "/"] = re.sub(r"\W", "_", target[1])
        return found

    return resolver.memo.get(("swift targets", manifest), read)


def _own_arguments(text: str, start: int) -> str:
    """The rest of a call's arguments, without those of the calls inside it."""
    depth, own = 0, []
    for piece in _PIECE.finditer(text, start):
        depth += (piece[0] == "(") - (piece[0] == ")")
        if depth < 0:
            break
        own += [] if depth else [piece[0]]
    return "".join(own)
