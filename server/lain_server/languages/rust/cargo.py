"""Which crates a file can name, by the Cargo.toml files of the repository."""

import posixpath
import tomllib
from typing import Any, NamedTuple

from lain_server.languages.project import Project

_MANIFEST = "Cargo.toml"
_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")
_TARGET_TABLES = ("bin", "test", "bench", "example")


class Manifest(NamedTuple):
    package: str
    library_name: str
    library: str
    """The root file of the library."""
    roots: frozenset[str]
    """The root files that it names outright."""
    dependencies: dict[str, str]
    """The package behind each name."""


def manifest_of(project: Project, path: str) -> Manifest | None:
    found = project.nearest(path, _MANIFEST)
    return _manifest(project, found) if found else None


def libraries(project: Project, path: str) -> dict[str, str]:
    """The root files of the repository's libraries that code at `path` can name, by that name."""
    found = project.nearest(path, _MANIFEST)
    if found is None:
        return {}
    return project.memo.get(("crates", found), lambda: _libraries(project, found), {})


def _libraries(project: Project, path: str) -> dict[str, str]:
    # Of packages with one name, the closest wins.
    paths = sorted(project.files_named(_MANIFEST), key=lambda other: _closeness(path, other))
    packages = {each.package: each for each in (_manifest(project, other) for other in paths)}
    own = _manifest(project, path)
    above = project.nearest(posixpath.dirname(path), _MANIFEST)
    inherited = _manifest(project, above).dependencies if above else {}
    found = {own.library_name: own.library}
    for name, package in own.dependencies.items():
        package = inherited.get(name, name) if package == name else package
        if other := packages.get(package):
            found[other.library_name if package == name else _identifier(name)] = other.library
    return found


def _closeness(path: str, other: str) -> tuple[int, int]:
    return len(posixpath.commonpath([path, other])), -other.count("/")


def _manifest(project: Project, path: str) -> Manifest:
    return project.memo.get(("cargo", path), lambda: _read(path, project.text(path)))


def _read(path: str, text: str) -> Manifest:
    try:
        document = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError):
        document = {}

    def located(target: object, default: str = "") -> str:
        written = str(_table(target).get("path", default))
        return posixpath.normpath(posixpath.join(posixpath.dirname(path), written))

    package = str(_table(document.get("package")).get("name", ""))
    library = _table(document.get("lib"))
    listed = (document.get(table) for table in _TARGET_TABLES)
    targets = [each for targets in listed if isinstance(targets, list) for each in targets]
    sections = (document, document.get("workspace"), *_table(document.get("target")).values())
    return Manifest(
        package,
        _identifier(str(library.get("name", package))),
        located(library, "src/lib.rs"),
        frozenset(map(located, [library, *targets])),
        {
            name: str(_table(details).get("package", name))
            for section in sections
            for table in _DEPENDENCY_TABLES
            for name, details in _table(_table(section).get(table)).items()
        },
    )


def _table(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _identifier(name: str) -> str:
    return name.replace("-", "_")
