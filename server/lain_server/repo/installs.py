"""Whether a program in one worktree would import another's code. It reads files, and blocks."""

import glob
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lain_server.repo.checkout import Checkout, find_checkout

_MAX_BYTES = 256 * 1024
_PYTEST_FILES = "pyproject.toml", "pytest.ini", "pytest.toml", "setup.cfg", "tox.ini"
_MAPPING = re.compile(r"^MAPPING\b.*$", re.MULTILINE)
_QUOTED_PATH = re.compile(r"""(['"])(/.*?)\1""")


class Stray(NamedTuple):
    """Code of another worktree, and the install that leads there."""

    root: str
    folder: str
    """Relative to `root`: the package, or for Python the folder that is searched for it."""
    through: str


def stray_python(
    checkout: Checkout,
    program: str,
    folder: str,
    environment: Mapping[str, str],
    *,
    finds_own: bool,
) -> Stray | None:
    """`program` is a path or a name. With `finds_own`, `folder` is first on the import path."""
    searched = {
        os.path.realpath(os.path.join(folder, it))
        for it in environment.get("PYTHONPATH", "").split(":")
        if it
    }
    searched |= {os.path.realpath(folder)} if finds_own else set()
    for site in _site_folders(program, environment):
        for file, target in _editable_targets(site):
            stray = _stray_at(checkout, target, file)
            if stray and os.path.normpath(checkout.root / stray.folder) not in searched:
                return stray
    return None


def pytest_finds(checkout: Checkout, stray: Stray) -> bool:
    """Whether pytest puts this worktree's own copy of that folder on the import path."""
    own = checkout.root / stray.folder
    if (own / "conftest.py").exists() or any(own.glob("test*/__init__.py")):
        return True
    files = (folder / name for folder in (checkout.root, own.parent) for name in _PYTEST_FILES)
    return any(re.search(r"(?m)^\s*pythonpath\s*=", _text_of(str(file))) for file in files)


def stray_node(checkout: Checkout, folder: str) -> Stray | None:
    """Node looks in each folder above, so a nested worktree falls back on the main checkout's."""
    seen = set()
    for above in (Path(folder), *Path(folder).parents):
        modules = above / "node_modules"
        for package in (*modules.glob("[!@.]*"), *modules.glob("@*/*")):
            name = package.relative_to(modules)
            is_link = name not in seen and package.is_symlink()
            seen.add(name)
            if is_link and (stray := _stray_at(checkout, str(package), str(package))):
                return stray
    return None


def _site_folders(program: str, environment: Mapping[str, str]) -> list[str]:
    found = program if "/" in program else shutil.which(program, path=environment.get("PATH", ""))
    prefix = os.path.dirname(os.path.dirname(found)) if found else environment.get("VIRTUAL_ENV")
    prefixes = [prefix] if prefix else []
    if not os.path.exists(f"{prefix}/pyvenv.cfg"):
        prefixes += [os.path.expanduser("~/.local"), *([f"{prefix}/local"] if prefix else [])]
    return [it for each in prefixes for it in glob.glob(f"{glob.escape(each)}/lib/py*/*-packages")]


def _editable_targets(site: str) -> Iterator[tuple[str, str]]:
    """Each file of an editable install, with a folder that it adds to the import path."""
    for file in sorted(glob.glob(f"{glob.escape(site)}/*.pth")):
        yield from ((file, line.strip()) for line in _text_of(file).splitlines() if line[:1] == "/")
    for file in sorted(glob.glob(f"{glob.escape(site)}/__editable__*finder.py")):
        packages = _QUOTED_PATH.findall("".join(_MAPPING.findall(_text_of(file))))
        yield from ((file, os.path.dirname(package)) for _, package in packages)


def _stray_at(checkout: Checkout, target: str, through: str) -> Stray | None:
    real = os.path.realpath(target)
    other = None if re.search("/(node_modules|site-packages)/", f"{real}/") else find_checkout(real)
    if not other or other.common_dir != checkout.common_dir or other.root == checkout.root:
        return None
    folder = os.path.relpath(real, other.root)
    return Stray(str(other.root), folder, through) if (checkout.root / folder).is_dir() else None


def _text_of(file: str) -> str:
    with suppress(OSError):
        if os.path.isfile(file):
            with open(file, "rb") as stream:
                return os.fsdecode(stream.read(_MAX_BYTES)).replace("\0", "")
    return ""
