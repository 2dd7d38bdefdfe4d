"""Reads `tsconfig.json` and `package.json`, which may be broken or hold values of any type."""

import json
import posixpath
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lain_server.languages.project import Project

Json = dict[str, Any]
CONFIG_NAMES = ("tsconfig.json", "jsconfig.json")
_STRING = r'("(?:\\.|[^"\\\n])*")'
_COMMENT = re.compile(_STRING + r"|//.*|/\*(?s:.*?)(?:\*/|\Z)")
_TRAILING_COMMA = re.compile(_STRING + r"|,(?=\s*[}\]])")
_FOLDER_OPTIONS = ("baseUrl", "outDir", "rootDir")


class Options(NamedTuple):
    """A configuration's options for finding modules. Folders are relative to the checkout."""

    folders: dict[str, str]
    """By option name."""
    paths: Json
    paths_origin: str


def join(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, path))
    return "" if joined == "." else joined


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def strings(value: object) -> list[str]:
    """The strings in a value, such as every target of a conditional export."""
    found, pending = [], [value]
    while pending:
        each = pending.pop()
        if isinstance(each, str):
            found.append(each)
        elif isinstance(each, list | dict):
            pending += reversed(each.values() if isinstance(each, dict) else each)
    return found


def table(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def read_json(project: Project, path: str) -> Json:
    def parse() -> Json:
        text = project.text(path)
        for extra in (_COMMENT, _TRAILING_COMMA):
            text = extra.sub(lambda found: found[1] or "", text)
        try:
            return table(json.loads(text))
        except (ValueError, RecursionError):
            return {}

    return project.memo.get(("json", path), parse)


def packages(project: Project) -> dict[str, list[str]]:
    """The folders of the repository's packages, by name."""

    def gather() -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in project.files_named("package.json"):
            if isinstance(name := read_json(project, path).get("name"), str):
                found.setdefault(name, []).append(folder_of(path))
        return found

    return project.memo.get("npm packages", gather)


def split_package(specifier: str) -> tuple[str, str]:
    """A package's name, and the path inside it."""
    steps = specifier.split("/")
    length = 2 if specifier.startswith("@") else 1
    return "/".join(steps[:length]), "/".join(steps[length:])


def configurations(project: Project, folder: str) -> Iterator[Options]:
    """The options that may apply in a folder, nearest first."""
    while True:
        for name in CONFIG_NAMES:
            if project.exists(path := join(folder, name)):
                yield from with_references(project, path)
        if not folder:
            return
        folder = folder_of(folder)


def with_references(project: Project, path: str) -> Iterator[Options]:
    """A configuration may leave its options to others beside it, as in `tsconfig.app.json`."""
    yield options(project, path)
    for reference in strings(read_json(project, path).get("references")):
        target = join(folder_of(path), reference)
        if folder_of(target) == folder_of(path) and project.exists(target):
            yield options(project, target)


def options(project: Project, path: str) -> Options:
    def gather() -> Options:
        written, folder = read_json(project, path), folder_of(path)
        folders: dict[str, str] = {}
        paths, origin = Json(), folder
        for name in strings(written.get("extends")):
            if parent := _extended(project, folder, name):
                inherited = options(project, parent)
                folders |= inherited.folders
                if inherited.paths:
                    paths, origin = inherited.paths, inherited.paths_origin
        own = table(written.get("compilerOptions"))
        for name in _FOLDER_OPTIONS:
            if isinstance(own.get(name), str):
                folders[name] = join(folder, own[name])
        if "paths" in own:
            paths, origin = table(own["paths"]), folder
        return Options(folders, paths, origin)

    return project.memo.get(("tsconfig", path), gather, Options({}, {}, ""))


def _extended(project: Project, folder: str, name: str) -> str | None:
    package, inside = split_package(name)
    if name.startswith("."):
        places = [join(folder, name)]
    else:
        places = [join(root, inside) for root in packages(project).get(package, ())]
    candidates = (
        path for place in places for path in (place, place + ".json", join(place, "tsconfig.json"))
    )
    return next(filter(project.exists, candidates), None)


def mapped(mapping: Json, name: str) -> list[str]:
    """The targets for `name` in `paths`, `exports` or `imports`. The longest prefix wins."""
    if name in mapping:
        return strings(mapping[name])
    for pattern in sorted(mapping, key=lambda each: -each.find("*")):
        prefix, star, suffix = pattern.partition("*")
        if star and name.startswith(prefix) and name[len(prefix) :].endswith(suffix):
            middle = name[len(prefix) :].removesuffix(suffix)
            return [target.replace("*", middle) for target in strings(mapping[pattern])]
    return []
