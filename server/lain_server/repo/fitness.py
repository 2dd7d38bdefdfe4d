"""Whether the installed git can do what lain asks of it. It blocks."""

import re
from pathlib import Path

import msgspec

from lain_server.repo.git import GitError, git

LEAST_GIT = 2, 31
"""An older one ignores the settings that keep it from running a repository's programs."""
LEAST_GIT_FOR_MERGES = 2, 38
"""For `merge-tree --write-tree`."""


class GitFitness(msgspec.Struct, frozen=True):
    version: tuple[int, ...] = ()
    failure: str = ""
    """Why git cannot be run at all, or cannot read the checkout."""


def git_fitness(root: Path | None) -> GitFitness:
    version: tuple[int, ...] = ()
    try:
        version = tuple(map(int, re.findall(rb"\d+", git(Path("/"), "version"))[:3]))
        if root:
            git(root, "status", "--porcelain", "--untracked-files=no")
    except GitError as error:
        return GitFitness(version, str(error))
    return GitFitness(version)
