"""Which files git sees as uncommitted. It all blocks."""

import os
from pathlib import Path

from lain_server.repo.git import git, git_paths

_TIMEOUT_SECS = 20
_MAX_SUBMODULES = 100
_BY_PRODUCTS = {
    *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".coverage"),
    *("node_modules", ".venv", ".tox", ".gradle", ".DS_Store"),
}

Status = dict[str, str]
"""Git's two status letters for each path, relative to the checkout."""


def status_of(folder: str, *arguments: str) -> Status:
    flags = ("--porcelain", "--no-renames", "--untracked-files=all")
    entries = git_paths(Path(folder), "status", *flags, *arguments, timeout=_TIMEOUT_SECS)
    return {entry[3:]: entry[:2] for entry in entries}


def is_by_product(path: str, letters: str) -> bool:
    """What tools leave behind, in a repository that has forgotten to ignore it."""
    return letters == "??" and not _BY_PRODUCTS.isdisjoint(path.split("/"))


def is_revision(folder: str, word: str) -> bool:
    asked = "--verify", "--quiet", "--end-of-options", f"{word}^{{tree}}"
    return bool(git(Path(folder), "rev-parse", *asked, also_fine=1))


def submodules_of(root: str) -> list[str]:
    """Those that are checked out, at any depth."""
    found: list[str] = []
    if os.path.isfile(f"{root}/.gitmodules"):
        asked = "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"
        for entry in git(Path(root), "config", *asked, also_fine=1).split(b"\0")[:_MAX_SUBMODULES]:
            folder = os.path.realpath(os.path.join(root, os.fsdecode(entry.partition(b"\n")[2])))
            if folder.startswith(f"{root}/") and os.path.exists(f"{folder}/.git"):
                found += [folder, *submodules_of(folder)]
    return found


def recurses_by_default(root: str) -> bool:
    """lain's own git runs with `submodule.recurse` off, and that is the last value listed."""
    values = git(Path(root), "config", "--type=bool", "--get-all", "submodule.recurse").split()
    return values[-2:-1] == [b"true"]
