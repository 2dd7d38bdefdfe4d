"""Find the git checkout around a path, without starting git."""

import os
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Checkout:
    root: Path
    git_dir: Path
    common_dir: Path
    """Shared by all worktrees of one repository."""

    @property
    def is_linked_worktree(self) -> bool:
        return self.git_dir != self.common_dir


def find_checkout(path: str | Path) -> Checkout | None:
    """The innermost checkout that holds `path`, which need not exist."""
    return checkout_around(os.path.realpath(path))


def checkout_around(real_path: str) -> Checkout | None:
    """`find_checkout` for a path whose links are already resolved."""
    folder = real_path
    while True:
        if os.access(folder + "/.git", os.F_OK) and (checkout := checkout_at(folder)):
            return checkout
        if folder == (folder := os.path.dirname(folder)):
            return None


def checkout_at(root: str) -> Checkout | None:
    """The checkout whose root this is, if it still is one."""
    if os.path.isdir(f"{root}/.git"):
        return _main_checkout(root)
    marker = Path(root, ".git")
    pointer = first_line(marker)
    if not pointer.startswith("gitdir:"):
        return None
    git_dir = Path(os.path.realpath(Path(root, pointer.removeprefix("gitdir:").strip())))
    common_dir = Path(os.path.realpath(git_dir / first_line(git_dir / "commondir")))
    return Checkout(marker.parent, git_dir, common_dir)


def are_worktrees(root: str, other_root: str) -> bool:
    """Whether these are two checkouts that share their branches."""
    one, other = (checkout_at(it) if root != other_root else None for it in (root, other_root))
    return bool(one and other and one.common_dir == other.common_dir)


@lru_cache(maxsize=256)
def _main_checkout(root: str) -> Checkout:
    """Every request asks several times, and a `Path` is slow to build."""
    marker = Path(root, ".git")
    return Checkout(marker.parent, marker, marker)


def first_line(file: Path) -> str:
    if not os.path.isfile(file):
        return ""
    try:
        with file.open("rb") as stream:
            return os.fsdecode(stream.readline(4096).partition(b"\0")[0]).strip()
    except OSError:
        return ""
