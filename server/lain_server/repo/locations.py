"""One name for a file, however it is spelled."""

import os
import sys
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import msgspec

from lain_server.common.errors import LainError
from lain_server.common.limits import MAX_PATH_CHARS
from lain_server.common.links import resolved
from lain_server.common.text import plain
from lain_server.repo.checkout import Checkout


class Location(msgspec.Struct, frozen=True):
    repository: str
    root: str
    """The checkout, or empty for a file outside any."""
    path: str
    """Relative to `root`, or absolute without one."""
    key: str
    """`path` as the filesystem compares it."""

    @property
    def file(self) -> str:
        # Each hook asks this of many files, and `os.path.join` takes as long as their `stat`.
        return f"{self.root.rstrip('/')}/{self.path}" if self.root else self.path

    @property
    def identity(self) -> tuple[str, str]:
        return self.root, self.key


def real_path(spelling: str, base: str | Path) -> str:
    """The absolute path, with links resolved and either slash accepted."""
    if not spelling.strip() or "\0" in spelling or len(spelling) > MAX_PATH_CHARS:
        raise LainError(
            f"'{plain(spelling, 80)}' is not a path: it must have 1 to {MAX_PATH_CHARS} "
            "characters and no NUL."
        )
    if "\\" in spelling and not os.path.lexists(os.path.join(base, spelling)):
        spelling = spelling.replace("\\", "/")
    try:
        path = resolved(os.path.join(base, spelling))
        path.encode()
    except (UnicodeError, OSError):
        raise LainError(f"The path '{plain(spelling)}' cannot be read as UTF-8 text.") from None
    return path


def location_of(path: str, checkout: Checkout | None, repository: str) -> Location:
    """`path` is a `real_path`, inside `checkout` if there is one."""
    root = str(checkout.root) if checkout else ""
    relative = (path[len(root) :].lstrip("/") or ".") if checkout else path
    folds_case = _folds_case(root) if checkout else sys.platform == "darwin"
    return Location(repository, root, relative, comparable(relative, folds_case=folds_case))


def locations_in(root: str, repository: str, paths: Iterable[str]) -> dict[str, Location]:
    """For paths as git lists them: a link is the link itself, and a folder has no place."""
    return {
        path: Location(repository, root, path, identity_in(root, path)[1])
        for path in paths
        if not path.endswith("/") and path == path.encode(errors="replace").decode()
    }


def identity_in(root: str, path: str) -> tuple[str, str]:
    """The `identity` of a path that is relative to a checkout."""
    return root, comparable(path, folds_case=_folds_case(root))


def comparable(path: str, *, folds_case: bool) -> str:
    # Every macOS filesystem ignores Unicode normalisation, as does a case-folding Linux one.
    if folds_case or sys.platform == "darwin":
        path = unicodedata.normalize("NFC", path)
    return path.lower() if folds_case else path


@lru_cache(maxsize=1024)
def _folds_case(root: str) -> bool:
    """Asked of `.git`, since nothing may be written in the checkout to find out."""
    try:
        return os.path.samefile(f"{root}/.git", f"{root}/.GIT")
    except OSError:
        return False
