"""What a watcher promises, and the one that works everywhere by comparing folders."""

import os
import time
import zlib
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from lain_server.languages.reading import Skipped, read_inside

_COARSEST_CLOCK_NS = 2_500_000_000
"""A write this soon after another may leave a file's times unchanged."""
_WRITTEN_ELSEWHERE = (
    *("nfs", "cifs", "smb", "9p", "fuse", "virtiofs", "vboxsf", "drvfs", "ceph"),
    *("afpfs", "webdav", "macfuse", "osxfuse"),
)

Stamp = tuple[int, ...]


@dataclass
class Events:
    files: set[str] = field(default_factory=set)
    folders: set[str] = field(default_factory=set)
    """Made, removed or replaced: anything below may differ."""


class CannotWatch(Exception):
    pass


class Watcher(Protocol):
    def watch(self, folder: str) -> None:
        """Report changes directly in `folder` from now on. May raise `CannotWatch`."""

    def unwatch(self, folder: str) -> None: ...

    def watched(self) -> Collection[str]: ...

    def is_quiet(self) -> bool:
        """True only if `drain` would certainly report nothing. Does not block."""

    def peek(self) -> Events | None:
        """What `drain` would report, which it still will. None if that cannot be told at once."""

    def drain(self) -> Events:
        """Covers every write that finished before this call."""

    def close(self) -> None: ...


def stamp_of(status: os.stat_result) -> Stamp:
    return (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def is_written_elsewhere(root: Path) -> bool:
    """Whether another machine may write there, which no event tells of."""
    import psutil  # It is slow to import, and the coordinator's first answers do not need it.

    try:
        kinds = {Path(each.mountpoint): each.fstype for each in psutil.disk_partitions(all=True)}
    except OSError:
        return False
    kind = next((kinds[folder] for folder in (root, *root.parents) if folder in kinds), "")
    return kind.startswith(_WRITTEN_ELSEWHERE)


class ScanningWatcher:
    def __init__(self, root: Path, stamp: Callable[[os.stat_result], Stamp] = stamp_of) -> None:
        self._root = root
        self._stamp = stamp
        self._folders: dict[str, dict[str, Stamp]] = {}
        self._checksums: dict[str, int] = {}
        """Of the files that were written too recently for their stamps to be trusted."""

    def watch(self, folder: str) -> None:
        if folder not in self._folders:
            self._folders[folder] = self._scan(folder, set())

    def unwatch(self, folder: str) -> None:
        for path in self._folders.pop(folder, ()):
            self._checksums.pop(path, None)

    def watched(self) -> Collection[str]:
        return self._folders.keys()

    def is_quiet(self) -> bool:
        return False

    def peek(self) -> None:
        return None

    def drain(self) -> Events:
        events = Events()
        for folder, before in self._folders.items():
            self._folders[folder] = after = self._scan(folder, events.files)
            for path, stamp in before.items() ^ after.items():
                (events.folders if len(stamp) == 1 else events.files).add(path)
                if path not in after:
                    self._checksums.pop(path, None)
        return events

    def close(self) -> None:
        self._folders.clear()

    def _scan(self, folder: str, rewritten: set[str]) -> dict[str, Stamp]:
        stamps: dict[str, Stamp] = {}
        recent = time.time_ns() - _COARSEST_CLOCK_NS
        prefix = f"{folder}/" if folder else ""
        for entry in entries(self._root, folder):
            path = prefix + entry.name
            try:
                if entry.is_dir(follow_symlinks=False):
                    stamps[path] = (entry.inode(),)
                    continue
                status = entry.stat(follow_symlinks=False)
            except OSError:
                continue
            stamps[path] = self._stamp(status)
            earlier, is_recent = self._checksums.pop(path, None), status.st_ctime_ns > recent
            if is_recent or earlier is not None:
                checksum = self._checksum(path)
                if earlier not in (None, checksum):
                    rewritten.add(path)
                if is_recent:
                    self._checksums[path] = checksum
        return stamps

    def _checksum(self, path: str) -> int:
        try:
            return zlib.crc32(read_inside(self._root, path))
        except Skipped:
            return 0


def entries(root: Path, folder: str) -> list[os.DirEntry[str]]:
    """Nothing for a folder that is gone or unreadable."""
    try:
        with os.scandir(f"{root}/{folder}") as found:
            return list(found)
    except OSError:
        return []
