"""Asks git which files count: the tracked ones, and the others that it does not ignore."""

import os
from collections.abc import Collection
from pathlib import Path

from lain_server.repo.git import GitError, git, git_paths

INSTALLED = frozenset({"node_modules", "site-packages", "__pycache__"})
"""Folders whose untracked files never count, even where nobody told git to ignore them."""
_MAX_PATHSPECS = 100


def listed_files(root: Path, scopes: Collection[str]) -> set[str]:
    """At least those in or at `scopes`. Includes tracked files that were deleted."""
    everything = "" in scopes or len(scopes) > _MAX_PATHSPECS
    return set(
        git_paths(
            root,
            "ls-files",
            "--cached",
            "--others",
            "--exclude-standard",
            *(f"--exclude={name}/" for name in sorted(INSTALLED)),
            "--",
            *(() if everything else (f":(literal){scope}" for scope in scopes)),
            timeout=120,
        )
    )


def ignored_folders(root: Path, folders: Collection[str]) -> set[str]:
    ignored = {folder for folder in folders if folder.rpartition("/")[2] in INSTALLED}
    asked = b"".join(os.fsencode(f"./{each}\0") for each in folders if each not in ignored)
    try:
        output = (
            git(root, "check-ignore", "--no-index", "--stdin", "-z", stdin=asked) if asked else b""
        )
    except GitError:  # also how it says that none is ignored
        return ignored
    return ignored | {os.fsdecode(each)[2:] for each in output.split(b"\0") if each}
