"""Which files each recent commit changed, under today's names."""

import os
from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from lain_server.common.text import counted, plain
from lain_server.repo.checkout import Checkout
from lain_server.repo.git import GitError, git

MAX_COMMITS = 1000
BULK_FILES = 30
"""A commit of more files is a reformat or an import, and says nothing of coupling."""
_SHORT_HISTORY = 5
_TIMEOUT = 10


@dataclass(frozen=True, slots=True)
class History:
    commits_of: dict[str, list[frozenset[str]]] = field(default_factory=dict)
    """For each file, the files of each commit that changed it."""
    caveats: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class _Commit:
    changed: tuple[str, ...]
    renames: tuple[tuple[str, str], ...]


def history_of(checkout: Checkout) -> History:
    """Starts git only when HEAD has moved, and then reads only the new commits."""
    return _history_at(checkout, _head_stamp(checkout))


def _head_stamp(checkout: Checkout) -> tuple[bytes, ...]:
    head = _read(checkout.git_dir / "HEAD")
    branch = os.fsdecode(head.removeprefix(b"ref:").strip())
    tip = _read(checkout.common_dir / branch) if head.startswith(b"ref:") else head
    # Without a loose ref, the tip is in one of the tables, which git replaces whole.
    tables = () if tip else ("packed-refs", "reftable/tables.list")
    stamps = [_stamp(checkout.common_dir / name) for name in (*tables, "shallow")]
    return head, tip, _read(checkout.git_dir / "reftable/tables.list"), *stamps


def _read(file: Path, limit: int = 4096) -> bytes:
    try:
        if not file.is_file():
            return b""
        with file.open("rb") as stream:
            return stream.read(limit)
    except (OSError, ValueError):
        return b""


def _stamp(file: Path) -> bytes:
    try:
        status = file.stat()
    except OSError:
        return b""
    return b"%d %d %d" % (status.st_ino, status.st_size, status.st_mtime_ns)


@lru_cache(maxsize=8)
def _history_at(checkout: Checkout, stamp: object) -> History:
    # The oldest commits of a shallow clone appear to add every file.
    cut_off = set(_read(checkout.common_dir / "shallow", 1 << 20).decode("latin-1").split())
    try:
        options = ("--no-merges", "--date-order", "--ignore-missing", f"-n{MAX_COMMITS}")
        listing = git(checkout.root, "rev-list", *options, "HEAD", "--", timeout=_TIMEOUT)
        names = listing.decode().split()
        commits = _commits(checkout, [name for name in names if name not in cut_off])
    except GitError as error:
        return History(caveats=(f"Co-change is unknown: {plain(str(error))}",))
    return History(_by_file(commits), _caveats(len(names), shallow=bool(cut_off)))


def _caveats(count: int, *, shallow: bool) -> tuple[str, ...]:
    commits = counted(count, "commit")
    if shallow and count < MAX_COMMITS:
        return (f"The clone is shallow ({commits}); `git fetch --unshallow` gets the history.",)
    if not count:
        return ("The repository has no commits, so there is no history to read.",)
    if count < _SHORT_HISTORY:
        return (f"The history has only {commits}, too few to show much co-change.",)
    return ()


@lru_cache(maxsize=8)
def _known_commits(repository: Path) -> dict[str, _Commit]:
    return {}


def _commits(checkout: Checkout, names: list[str]) -> list[_Commit]:
    known = _known_commits(checkout.common_dir)
    found = {name: commit for name in names if (commit := known.get(name))}
    if missing := [name for name in names if name not in found]:
        try:
            found |= _read_commits(checkout.root, missing, "-M")
        except GitError:
            # A partial clone lacks the contents that inexact rename detection reads.
            found |= _read_commits(checkout.root, missing, "-M100%")
        if len(known) > 2 * MAX_COMMITS:
            known.clear()
        known |= found
    return [found[name] for name in names if name in found]


def _read_commits(root: Path, names: list[str], renames: str) -> dict[str, _Commit]:
    options = ("--stdin", "--root", "--always", "-r", "-z", "--name-status", renames, "-l200")
    request = "".join(f"{name}\n" for name in names).encode()
    output = git(root, "diff-tree", *options, stdin=request, timeout=_TIMEOUT)
    fields = iter(os.fsdecode(output).split("\0")[:-1])
    entries: dict[str, tuple[list[str], list[tuple[str, str]]]] = {}
    for word in fields:
        if len(word) >= len(names[0]):
            changed, moved = entries[word] = [], []
        elif word.startswith("R"):
            moved.append((next(fields), next(fields)))
            if word != "R100":
                changed.append(moved[-1][1])
        else:
            changed.append(next(fields))
    return {
        name: _Commit(tuple(changed) if len(changed) <= BULK_FILES else (), tuple(moved))
        for name, (changed, moved) in entries.items()
    }


def _by_file(newest_first: list[_Commit]) -> dict[str, list[frozenset[str]]]:
    today: dict[str, str] = {}
    commits_of = defaultdict(list)
    for commit in newest_first:
        files = frozenset(today.get(path, path) for path in commit.changed) - {""}
        for path in files:
            commits_of[path].append(files)
        older_names = {old: today.get(new, new) for old, new in commit.renames}
        # Before a rename, its new name belonged to some other file.
        today |= {new: "" for _, new in commit.renames} | older_names
    return dict(commits_of)
