"""Find the git checkout around a path, without starting git."""

import os
import stat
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
    try:
        marker = os.stat(f"{root}/.git")
    except (OSError, ValueError):
        return None
    if stat.S_ISDIR(marker.st_mode):
        return _main_checkout(root)
    if not (git_dir := _git_dir_of(root, (marker.st_ino, marker.st_size, marker.st_ctime_ns))):
        return None
    try:
        status = os.stat(git_dir)
    except OSError:
        return _linked_checkout.__wrapped__(root, git_dir, None)
    return _linked_checkout(root, git_dir, (status.st_dev, status.st_ino, status.st_ctime_ns))


def are_worktrees(root: str, other_root: str) -> bool:
    """Whether these are two checkouts that share their branches."""
    one, other = (checkout_at(it) if root != other_root else None for it in (root, other_root))
    return bool(one and other and one.common_dir == other.common_dir)


@lru_cache(maxsize=256)
def _git_dir_of(root: str, stamp: object) -> str:
    label, _, folder = first_line(Path(root, ".git")).partition(":")
    return os.path.join(root, folder.strip()) if label == "gitdir" else ""


@lru_cache(maxsize=256)
def _linked_checkout(root: str, spelling: str, stamp: object) -> Checkout:
    """Resolving links takes a system call for each part of a path."""
    git_dir = Path(os.path.realpath(spelling))
    common_dir = Path(os.path.realpath(git_dir / first_line(git_dir / "commondir")))
    return Checkout(Path(root), git_dir, common_dir)


@lru_cache(maxsize=256)
def _main_checkout(root: str) -> Checkout:
    """Every request asks several times, and a `Path` is slow to build."""
    marker = Path(root, ".git")
    return Checkout(marker.parent, marker, marker)


def first_line(file: Path | str) -> str:
    if not os.path.isfile(file):
        return ""
    try:
        return os.fsdecode(start_of(file).partition(b"\n")[0].partition(b"\0")[0]).strip()
    except OSError:
        return ""


def start_of(file: Path | str) -> bytes:
    """For git's small files, which every request reads. A file object would double the cost."""
    descriptor = os.open(file, os.O_RDONLY | os.O_NONBLOCK)
    try:
        return os.read(descriptor, 4096)
    finally:
        os.close(descriptor)
