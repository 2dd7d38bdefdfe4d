"""A checkout's uncommitted files before a command, and what differs after it. All of it blocks."""

import os
from collections.abc import Collection
from dataclasses import dataclass, field

from lain_server.changes.contents import read_content
from lain_server.changes.uncommitted import committed_contents
from lain_server.common.limits import MAX_VERSION_BYTES, MIB
from lain_server.operations.shell.status import status_of

_MAX_FILES = 500
_MAX_BYTES = 32 * MIB
MAX_UNSHARED_FILE_BYTES = MIB
# Filesystems stamp files from a clock that lags by a tick.
_STAMP_LAG_NS = 20_000_000
_BY_PRODUCTS = {
    *("__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".coverage"),
    *("node_modules", ".venv", ".tox", ".gradle", ".DS_Store"),
}


@dataclass(frozen=True, slots=True)
class Difference:
    path: str
    before: bytes | None
    after: bytes | None
    committed: bytes | None
    was_clean: bool


@dataclass(slots=True)
class Snapshot:
    dirty: set[str]
    contents: dict[str, bytes | None] = field(default_factory=dict)
    """None for a file that does not exist."""
    unread: set[str] = field(default_factory=set)
    """Uncommitted, but too many or too large to keep."""


def take_snapshot(root: str, watched: Collection[str], started_ns: int) -> Snapshot:
    """The `watched` files first, since git may ignore them and others' work is in them."""
    dirty = _dirty(root)
    snapshot, room = Snapshot(set(dirty)), _MAX_BYTES
    for path in dict.fromkeys([*watched, *dirty]):
        if (_changed_ns(f"{root}/{path}") or 0) > started_ns:  # The command was quicker than git.
            snapshot.dirty.discard(path)
            continue
        limit = MAX_VERSION_BYTES if path in watched else MAX_UNSHARED_FILE_BYTES
        fits = len(snapshot.contents) < _MAX_FILES and size_of(f"{root}/{path}") <= min(limit, room)
        if fits:
            snapshot.contents[path] = content = read_content(f"{root}/{path}")
            room -= len(content or b"")
        else:
            snapshot.unread.add(path)
    return snapshot


def differences(root: str, snapshot: Snapshot, started_ns: int) -> list[Difference]:
    """Changed files, but for those that merely followed HEAD."""
    dirty = _dirty(root)
    fresh = [
        path
        for path in dirty
        if path not in snapshot.contents and path not in snapshot.unread
        if _was_touched(f"{root}/{path}", started_ns)
        and size_of(f"{root}/{path}") <= MAX_UNSHARED_FILE_BYTES
    ][:_MAX_FILES]
    changed: dict[str, bytes | None] = {}
    for path in [*snapshot.contents, *fresh]:
        file = f"{root}/{path}"
        if _was_touched(file, started_ns) and size_of(file) <= MAX_VERSION_BYTES:
            after = read_content(file)
            if path not in snapshot.contents or after != snapshot.contents[path]:
                changed[path] = after
    head = committed_contents(root, list(changed))
    found = []
    for path, after in changed.items():
        before = snapshot.contents.get(path, head.get(path))
        was_clean = path not in snapshot.dirty
        ignored = path not in head and path not in dirty
        if before != after and (path in dirty or ignored or not was_clean):
            found.append(Difference(path, before, after, head.get(path), was_clean))
    return found


def _dirty(root: str) -> dict[str, str]:
    return {
        path: letters
        for path, letters in status_of(root).items()
        if not path.endswith("/") and not os.path.islink(f"{root}/{path}")
        if letters != "??" or _BY_PRODUCTS.isdisjoint(path.split("/"))
    }


def size_of(file: str) -> int:
    try:
        return os.stat(file).st_size
    except OSError:
        return 0


def _changed_ns(file: str) -> int | None:
    try:
        return os.stat(file).st_ctime_ns
    except OSError:
        return None


def _was_touched(file: str, since_ns: int) -> bool:
    changed = _changed_ns(file)
    if changed is None:
        return True
    in_whole_seconds = changed % 10**9 == 0
    return changed >= since_ns - (2 * 10**9 if in_whole_seconds else _STAMP_LAG_NS)
