"""Which branch a checkout is on."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from lain_server.repo.checkout import checkout_at, first_line
from lain_server.repo.git import GitError, git

_HEADS = "refs/heads/"


def branch_at(root: str) -> str:
    """Empty for a detached HEAD. During a rebase, it is the branch that is being rebased."""
    if not root or not (checkout := checkout_at(root)):
        return ""
    ref = first_line(f"{checkout.git_dir}/HEAD").removeprefix("ref: ")
    if ref == f"{_HEADS}.invalid":
        with suppress(OSError, GitError):
            tables = os.stat(checkout.git_dir / "reftable/tables.list")
            ref = _ref_in_reftable(checkout.root, (tables.st_ino, tables.st_ctime_ns))
    for rebase in ("rebase-merge", "rebase-apply"):
        if not ref.startswith(_HEADS):
            ref = first_line(checkout.git_dir / rebase / "head-name")
    return ref.removeprefix(_HEADS) if ref.startswith(_HEADS) else ""


@lru_cache(maxsize=64)
def _ref_in_reftable(root: Path, stamp: object) -> str:
    return os.fsdecode(git(root, "symbolic-ref", "-q", "HEAD", timeout=1, also_fine=1)).strip()
