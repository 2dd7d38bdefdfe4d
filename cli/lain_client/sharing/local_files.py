"""Give a scratch copy what git does not track: dependencies, local settings and build output."""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from lain_client.sharing.git import Git
from lain_server.common.limits import MIB
from lain_server.repo.status import submodules_of

_CACHES = {
    *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".coverage"),
    *(".eslintcache", ".turbo", ".parcel-cache", ".nyc_output", ".DS_Store", ".tox", ".nox"),
    *("htmlcov", "coverage", ".gradle"),
}
_CACHE_ENDINGS = (".pyc", ".tsbuildinfo")
_OUTPUTS = {"build", "dist", "out", "target", "obj", ".build", ".next", ".nuxt", ".svelte-kit"}
_DEPENDENCIES = {"node_modules", "venv"}
_MAX_COPIED_BYTES = 16 * MIB
_MAX_COPIED_FILES = 2000


def add_local_files(git: Git, copy: Path, left_out: Collection[str]) -> list[str]:
    """Gives the paths that it added."""
    root, added = git.folder, []
    for path in _local_paths(git, left_out):
        source, target = root / path, copy / path
        if source.name in _CACHES or path.endswith(_CACHE_ENDINGS) or os.path.lexists(target):
            continue
        with suppress(FileNotFoundError, PermissionError):  # The agents go on working meanwhile.
            target.parent.mkdir(parents=True, exist_ok=True)
            _add(source, target, root, copy)
            added.append(path)
    for folder in map(Path, submodules_of(str(root))):
        place = copy / folder.relative_to(root)
        if place.is_dir() and place.resolve() == place:
            for entry in folder.iterdir():
                if entry.name != ".git" and not os.path.lexists(place / entry.name):
                    (place / entry.name).symlink_to(entry)
    return added


def _local_paths(git: Git, left_out: Collection[str]) -> Iterator[str]:
    """Ignored files, and the settings and dependencies that someone has forgotten to ignore."""
    flags = "--porcelain", "--no-renames", "--ignored=matching", "--untracked-files=normal"
    tops = {path.partition("/")[0] for path in left_out}
    quiet = git.having(GIT_OPTIONAL_LOCKS="0")
    for entry in quiet.fields("status", *flags, "--ignore-submodules=all"):
        letters, path = entry[:2], entry[3:].removesuffix("/")
        is_setting = path.startswith(".") and "/" not in path and path not in tops
        is_local = is_setting or os.path.basename(path) in _DEPENDENCIES
        if letters == "!!" or (letters == "??" and is_local):
            yield path


def _add(source: Path, target: Path, root: Path, copy: Path) -> None:
    if source.name == "node_modules" and source.is_dir():
        _link_packages(source, target, root, copy)
    elif source.is_symlink():
        target.symlink_to(_in_copy(source, root, copy))
    elif source.name in _OUTPUTS and source.is_dir():
        _copy_output(source, target)
    elif source.is_file() and source.stat().st_size <= _MAX_COPIED_BYTES:
        shutil.copy2(source, target)
    else:
        target.symlink_to(source)


def _link_packages(source: Path, target: Path, root: Path, copy: Path) -> None:
    """One by one, so that a workspace's link leads to the copy of its package."""
    target.mkdir()
    for entry in source.iterdir():
        if entry.is_symlink():
            (target / entry.name).symlink_to(_in_copy(entry, root, copy))
        elif entry.name.startswith("@") or entry.name == ".bin":
            _link_packages(entry, target / entry.name, root, copy)
        elif entry.name not in (".cache", ".vite"):
            (target / entry.name).symlink_to(entry)


def _in_copy(link: Path, root: Path, copy: Path) -> Path:
    leads_to = Path(os.path.normpath(link.parent.resolve() / link.readlink()))
    return copy / leads_to.relative_to(root) if leads_to.is_relative_to(root) else leads_to


def _copy_output(source: Path, target: Path) -> None:
    """Through a link, a build would overwrite the checkout's. A large one is left to be rebuilt."""
    files = list(islice(source.rglob("*"), _MAX_COPIED_FILES + 1))
    size = sum(file.lstat().st_size for file in files)
    if len(files) <= _MAX_COPIED_FILES and size <= _MAX_COPIED_BYTES:
        shutil.copytree(source, target, symlinks=True, copy_function=_copy_as_stale)


def _copy_as_stale(source: str, target: str) -> None:
    """It may hold others' work, so no build tool may take it to be up to date."""
    shutil.copy(source, target)
    os.utime(target, (1, 1))
