"""Which folder an import path names, by go.mod, go.work and vendor folders."""

import posixpath
import re
from typing import NamedTuple

from lain_server.languages.project import Project

_MODULE = re.compile(r'(?m)^\s*module[\s(]+"?([^\s")]+)')
_REPLACEMENT = re.compile(
    r'(?m)^\s*(?:replace\s+)?"?([^\s"]+)"?(?:[ \t]+v\S+)?[ \t]*=>[ \t]*"?(\.[^\s"]*)'
)
_STANDARD = re.compile(
    r"(archive|bufio|bytes|cmp|compress|container|context|crypto|database|debug|embed|encoding"
    r"|errors|expvar|flag|fmt|go|hash|html|image|index|io|iter|log|maps|math|mime|net|os|path"
    r"|plugin|reflect|regexp|runtime|slices|sort|strconv|strings|sync|syscall|testing|text|time"
    r"|unicode|unique|unsafe|weak|C)(/|$)"
)


class Manifest(NamedTuple):
    folder: str
    module: str
    replacements: dict[str, str]
    """Module paths, each with the folder that stands in for it."""


def is_standard(import_path: str) -> bool:
    return bool(_STANDARD.match(import_path))


def usual_name(import_path: str) -> str:
    """The name that a package at this path has by convention."""
    last = re.sub(r"[/.]v\d+$", "", import_path).rpartition("/")[2]
    return re.sub(r"^go-|[-.]go$|\W", "", last)


def import_path_of(project: Project, path: str) -> str:
    """The import path of a file's package; without a go.mod, only its end."""
    folder = posixpath.dirname(path)
    own = _nearest(project, path, "go.mod")
    return f"{own.module}/{folder[len(own.folder) :].lstrip('/')}".rstrip("/") if own else folder


def folder_of(project: Project, importer: str, import_path: str) -> str | None:
    """Where the package should be, or None for one from outside the repository."""
    if import_path.startswith("."):
        return _joined(posixpath.dirname(importer), import_path)
    own, workspace = (_nearest(project, importer, name) for name in ("go.mod", "go.work"))
    roots = dict(project.memo.get("go modules", lambda: _modules(project)))
    if own:
        roots |= own.replacements | {own.module: own.folder}
    if workspace:
        roots |= workspace.replacements
    prefix = import_path
    while prefix and prefix not in roots:
        prefix = prefix.rpartition("/")[0]
    if prefix:
        folder = _joined(roots[prefix], import_path[len(prefix) + 1 :])
        rest = import_path[len(prefix) :]
        is_elsewhere = is_standard(import_path) or re.match(r"/v\d+(/|$)", rest)
        if has_package(project, folder) or not is_elsewhere:
            return None if folder.startswith("..") else folder
    if has_package(project, vendored := _joined(own.folder if own else "", "vendor", import_path)):
        return vendored
    return None if own or is_standard(import_path) else _guessed(project, import_path)


def has_package(project: Project, folder: str) -> bool:
    return any(path.endswith(".go") for path in project.files_in(folder))


def _guessed(project: Project, import_path: str) -> str | None:
    """Without a go.mod: the folder that shares the longest ending with the import path."""
    steps = import_path.split("/")
    for start in range(len(steps)):
        for folder in ("/".join(steps[start:]), "/".join(["src", *steps[start:]])):
            if has_package(project, folder):
                return folder
    at_root = filter(None, map(project.file, project.files_in("")))
    name = usual_name(import_path)
    return "" if any(file.top.definition.namespace == name for file in at_root) else None


def _modules(project: Project) -> dict[str, str]:
    """Of several copies of one module, the one nearest to the root wins."""
    paths = sorted(project.files_named("go.mod"), key=lambda path: -path.count("/"))
    manifests = (_manifest(project, path) for path in paths if "testdata/" not in path)
    return {each.module: each.folder for each in manifests}


def _nearest(project: Project, path: str, name: str) -> Manifest | None:
    found = project.nearest(path, name)
    return _manifest(project, found) if found else None


def _manifest(project: Project, path: str) -> Manifest:
    def read() -> Manifest:
        folder, text = posixpath.dirname(path), re.sub(r"//.*", "", project.text(path))
        module = _MODULE.search(text)
        replacements = {old: _joined(folder, new) for old, new in _REPLACEMENT.findall(text)}
        return Manifest(folder, module[1] if module else "", replacements)

    return project.memo.get(("go manifest", path), read)


def _joined(*steps: str) -> str:
    path = posixpath.normpath(posixpath.join(*steps))
    return "" if path == "." else path
