"""Which file an `#include` names, without knowing the compiler's search path."""

import posixpath
import re
from collections.abc import Iterable

from lain_server.languages.c.macros import INCLUDE
from lain_server.languages.registry import is_indexed
from lain_server.languages.resolver import Resolver
from lain_server.languages.symbols import NOTE, SourceFile
from lain_server.languages.values import Entity, Foreign, Values, union

_SYSTEM_HEADER = re.compile(
    r"(assert|ctype|dirent|endian|errno|error|fcntl|float|limits|locale|math|memory|poll|pthread"
    r"|regex|sched|semaphore|signal|std\w+|strings?|sys/\w+|syslog|threads|time|unistd|wchar)\.h"
)


def is_include(module: str) -> bool:
    return module.startswith(('"', "<"))


def resolve(resolver: Resolver, includer: str, module: str) -> Values:
    """The file beside the includer, or else the nearest whose path ends as written."""
    path, is_quoted = posixpath.normpath(module[1:-1]), module.startswith('"')
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(includer), path))
    if is_quoted and beside != includer and (found := resolver.names.file(beside)):
        return found
    ending = "/" + re.sub(r"^(\.\./)+", "", path)
    if _SYSTEM_HEADER.fullmatch(path) and not is_quoted:
        ending = f"/include{ending}"
    named = resolver.project.files_named(posixpath.basename(path))
    matching = [each for each in named if f"/{each}".endswith(ending) and each != includer]
    found = union(map(resolver.names.file, nearest(includer, matching)))
    return found or (() if is_quoted and is_indexed(path) else (Foreign(path),))


def nearest(origin: str, paths: Iterable[str]) -> list[str]:
    """Those that share the most folders with `origin`."""
    shared = {path: len(posixpath.commonpath([f"/{origin}", f"/{path}"])) for path in paths}
    most = max(shared.values(), default=0)
    return [path for path, length in shared.items() if length == most]


def sees(resolver: Resolver, file: SourceFile, other: SourceFile) -> bool:
    """Whether `file` is `other` or includes it, however indirectly."""

    def search() -> bool:
        if not resolver.project.paths_having(NOTE + INCLUDE + posixpath.basename(other.path)):
            return False
        pending, seen = [file], {file}
        for each in pending:
            direct = included(resolver, each)
            if other in direct:
                return True
            pending += [header for header in direct if header not in seen]
            seen.update(direct)
        return False

    return file is other or resolver.memo.get(("sees", file, other), search, False)


def includers(resolver: Resolver, file: SourceFile) -> list[SourceFile]:
    suspects = resolver.project.having(NOTE + INCLUDE + posixpath.basename(file.path))
    return [each for each in suspects if file in included(resolver, each)]


def included(resolver: Resolver, file: SourceFile) -> list[SourceFile]:
    return resolver.memo.get(
        ("included", file),
        lambda: [
            value.symbol.file
            for each in file.facts.imports
            if is_include(each.module)
            for value in resolve(resolver, file.path, each.module)
            if isinstance(value, Entity)
        ],
        [],
    )
