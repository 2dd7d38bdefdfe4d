"""Where words stand in a checkout's files, for what no index holds."""

import os
from collections.abc import Collection
from pathlib import Path

from lain_server.repo.git import git

_SEARCH_SECS = 2


def lines_with(root: Path, words: Collection[str]) -> list[tuple[str, int]]:
    """Each path and line that has one of these as a whole word. Raises `GitError` if it is slow."""
    patterns = [each for word in sorted(words) for each in ("-e", word)]
    flags = ["--untracked", "--no-column", "--no-color", "-zInowF"]
    if not words:
        return []
    output = git(root, "grep", *flags, *patterns, timeout=_SEARCH_SECS, also_fine=1)
    rows = (row.split(b"\0") for row in output.split(b"\n"))
    return [(os.fsdecode(row[0]), int(row[1])) for row in rows if len(row) == 3]
