"""Finds the file behind a module's name, with no `sys.path` to go by."""

import posixpath
import re
import sys
from functools import partial

from lain_server.languages.project import Project
from lain_server.languages.resolver import Resolver
from lain_server.languages.symbols import Symbol
from lain_server.languages.values import UNKNOWN, Entity, Foreign, Package, Values

_SOURCE_FOLDERS = ("src", "lib", "python", "source")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "manage.py")
_ROOT_SETTING = re.compile(
    r"(?im)^\s*(?:pythonpath|mypy_path|extraPaths|where|package[-_]dir|sources?)\s*=(\s*\[[^]]*|.*)"
)


def resolve(resolver: Resolver, importer: str, module: str) -> Values:
    folder = posixpath.dirname(importer)
    name = module.lstrip(".")
    if name == module:
        return resolver.memo.get(
            ("python module", folder, name), lambda: _absolute(resolver, folder, name)
        )
    for _ in range(len(module) - len(name) - 1):
        folder = posixpath.dirname(folder)
    return at(resolver, folder, name.replace(".", "/"))


def at(resolver: Resolver, folder: str, relative: str) -> Values:
    """The package or module at a path that has no extension."""
    base = posixpath.join(folder, relative).rstrip("/")
    package = posixpath.join(base, "__init__")
    for stem in (package, base) if relative else (package,):
        if found := resolver.names.file(f"{stem}.py") or resolver.names.file(f"{stem}.pyi"):
            return found
    return (Package("python", base),) if resolver.project.is_folder(base) else ()


def member(resolver: Resolver, module: Symbol, name: str) -> Values:
    found = resolver.names.exported(module, name)
    folder, file_name = posixpath.split(module.path)
    if found in ((), UNKNOWN) and file_name.startswith("__init__."):
        found = at(resolver, folder, name) or found
    return found or (UNKNOWN if "__getattr__" in module.children else ())


def _absolute(resolver: Resolver, folder: str, module: str) -> Values:
    project, relative = resolver.project, module.replace(".", "/")
    top = module.partition(".")[0]
    is_standard = top in sys.stdlib_module_names
    ranked: dict[tuple[int, ...], list[Values]] = {}
    for root in _roots(project, relative):
        found = at(resolver, root, relative)
        is_file = bool(found) and isinstance(found[0], Entity)
        if not is_file and is_standard:
            continue
        trust = _trust(project, root, folder, relative)
        if found and trust > is_standard:
            shared = posixpath.commonpath([root, folder])
            rank = (is_file, trust > 1, len(shared), trust, -root.count("/"))
            ranked.setdefault(rank, []).append(found)
    if ranked:
        best = ranked[max(ranked)]
        if not max(ranked)[0]:  # a namespace package may be spread over several roots
            return tuple(each for group in ranked.values() for found in group for each in found)
        return best[0] if len(best) == 1 else ()
    if is_standard:
        return (Foreign(module),)
    if _is_package(project, ""):  # then its name is that of the checkout, or was in another clone
        found = at(resolver, "", relative.partition("/")[2])
        if top == project.root.name or (found and top != relative):
            return found if top == project.root.name else ()
    return () if _may_be_ours(resolver, top, relative) else (Foreign(module),)


def _may_be_ours(resolver: Resolver, top: str, relative: str) -> bool:
    """Whether a change to `sys.path` could make this a module of the repository."""
    project = resolver.project
    places = [(root, top) for root in _roots(project, top) if not _is_package(project, root)]
    places += [(root, relative) for root in _roots(project, relative) if top != relative]
    return any(isinstance(found, Entity) for place in places for found in at(resolver, *place))


def _roots(project: Project, relative: str) -> list[str]:
    """The folders under which this path exists."""
    files = project.files_named(f"{relative}.py") + project.files_named(f"{relative}.pyi")
    paths = [path.rpartition(".")[0] for path in files] + project.folders_named(relative)
    return sorted({path.removesuffix(relative).rstrip("/") for path in paths})


def _trust(project: Project, root: str, folder: str, relative: str) -> int:
    """How surely `root` is on the path of an importer in `folder`, from 0 to 3."""
    is_above = f"{folder}/".startswith(f"{root}/") or not root
    is_declared = not root or root in _declared_roots(project, root)
    is_conventional = posixpath.basename(root) in _SOURCE_FOLDERS or any(
        project.exists(posixpath.join(root, name)) for name in _PROJECT_FILES
    )
    if root and _is_package(project, root):
        # Only a script, run from inside its package, sees its siblings by their bare names.
        return int(is_declared or root == folder or (is_above and is_conventional))
    if is_above:
        return 3
    if is_declared or is_conventional:
        return 2
    return int("/" in relative or _is_package(project, posixpath.join(root, relative)))


def _is_package(project: Project, folder: str) -> bool:
    return project.exists(posixpath.join(folder, "__init__.py"))


def _declared_roots(project: Project, root: str) -> set[str]:
    """The folders that the nearest project files add to the path."""
    files = filter(None, (project.nearest(root, name) for name in _PROJECT_FILES))
    return {
        folder
        for file in files
        for folder in project.memo.get(("python roots", file), partial(_read_roots, project, file))
    }


def _read_roots(project: Project, file: str) -> set[str]:
    return {
        posixpath.normpath(posixpath.join(posixpath.dirname(file), word))
        for value in _ROOT_SETTING.findall(project.text(file))
        for word in re.findall(r"[\w./-]+", value)
    }
