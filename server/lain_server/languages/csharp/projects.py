"""Which project a C# file belongs to, and the usings that reach it."""

import re

from lain_server.languages.facts import Import
from lain_server.languages.resolver import Resolver
from lain_server.languages.symbols import NOTE, SourceFile

GLOBAL_USINGS = "global usings"

_PROJECT_USING = re.compile(r"<Using\s+Include\s*=\s*[\"']([\w.]+)[\"']")

Using = tuple[SourceFile, Import]


def project_of(resolver: Resolver, path: str) -> str:
    """The nearest `.csproj` file at or above a file's folder, or nothing."""
    folder = path.rpartition("/")[0]

    def find() -> str:
        beside = (each for each in resolver.project.files_in(folder) if each.endswith(".csproj"))
        return next(beside, "") or (project_of(resolver, folder) if folder else "")

    return resolver.memo.get(("csproj", folder), find)


def usings(resolver: Resolver, file: SourceFile) -> list[Using]:
    """A file's own usings and its project's global ones, each with the file that it is read in."""

    def gather() -> list[Using]:
        project = project_of(resolver, file.path)
        found = [(file, each) for each in file.facts.imports]
        for other in resolver.project.having(NOTE + GLOBAL_USINGS):
            if other is not file and project_of(resolver, other.path) == project:
                found += [(other, each) for each in other.facts.imports if each.exported]
        return found + [(file, Import(each, "*", "", 1)) for each in _declared(resolver, file)]

    return resolver.memo.get(("usings", file), gather)


def _declared(resolver: Resolver, file: SourceFile) -> list[str]:
    project = resolver.project
    shared = project.nearest(file.path, "Directory.Build.props")
    paths = filter(None, (project_of(resolver, file.path), shared))
    return [each for path in paths for each in _PROJECT_USING.findall(project.text(path))]
