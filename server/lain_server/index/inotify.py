"""Linux's watcher, read directly.

The kernel queues an event before the write returns, so an emptied queue proves that nothing was
missed. That needs no cookie, and no watch on a folder that git ignores.
"""

import ctypes
import errno
import fcntl
import os
import select
import struct
import sys
import termios
from collections.abc import Collection
from pathlib import Path

from lain_server.index.watching import CannotWatch, Events, is_written_elsewhere

_MODIFY, _ATTRIB, _MOVED_FROM, _MOVED_TO, _CREATE, _DELETE = 0x2, 0x4, 0x40, 0x80, 0x100, 0x200
_CLOSE_WRITE, _OVERFLOW, _WATCH_GONE, _IS_FOLDER = 0x8, 0x4000, 0x8000, 0x40000000
_ONLY_FOLDER, _NO_LINKS = 0x1000000, 0x2000000
_RELINKED = _MOVED_FROM | _MOVED_TO | _CREATE | _DELETE
_WANTED = _MODIFY | _ATTRIB | _CLOSE_WRITE | _RELINKED | _ONLY_FOLDER | _NO_LINKS
_MAX_PEEKED_BYTES = 4096
_HEADER = struct.Struct("iIII")


class InotifyWatcher:
    def __init__(self, root: Path) -> None:
        if sys.platform != "linux" or is_written_elsewhere(root):
            raise CannotWatch
        self._root = root
        self._libc = ctypes.CDLL(None, use_errno=True)
        self._descriptor: int = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        if self._descriptor < 0:
            raise CannotWatch
        self._poll = select.poll()
        self._poll.register(self._descriptor, select.POLLIN)
        self._watches: dict[str, int] = {}
        self._folders: dict[int, str] = {}
        self._peeked = b""

    def watch(self, folder: str) -> None:
        path = os.fsencode(f"{self._root}/{folder}".rstrip("/"))
        watch = self._libc.inotify_add_watch(self._descriptor, path, _WANTED)
        if watch >= 0:
            self._watches.pop(self._folders.get(watch, folder), None)  # it has just been moved
            self._watches[folder], self._folders[watch] = watch, folder
        elif ctypes.get_errno() not in (errno.ENOENT, errno.ENOTDIR, errno.EACCES):
            raise CannotWatch

    def unwatch(self, folder: str) -> None:
        if (watch := self._watches.pop(folder, None)) is not None:
            del self._folders[watch]
            self._libc.inotify_rm_watch(self._descriptor, watch)

    def watched(self) -> Collection[str]:
        return self._watches.keys()

    def is_quiet(self) -> bool:
        return not self._peeked and not self._poll.poll(0)

    def peek(self) -> Events | None:
        if len(self._peeked) > _MAX_PEEKED_BYTES:
            return None
        self._peeked += self._read(_MAX_PEEKED_BYTES)
        return None if self._poll.poll(0) else self._events(self._peeked)

    def drain(self) -> Events:
        queued, self._peeked = self._peeked + self._read(), b""
        return self._events(queued)

    def close(self) -> None:
        os.close(self._descriptor)

    def _events(self, queued: bytes) -> Events:
        events, offset = Events(), 0
        while offset < len(queued):
            watch, mask, _, length = _HEADER.unpack_from(queued, offset)
            offset += _HEADER.size + length
            name = os.fsdecode(queued[offset - length : offset].rstrip(b"\0"))
            folder = "" if mask & _OVERFLOW else self._folders.get(watch)
            if folder is None:
                continue
            if mask & (_OVERFLOW | _WATCH_GONE):
                events.folders.add(folder)
            elif name:
                path = f"{folder}/{name}" if folder else name
                if not mask & _IS_FOLDER:
                    events.files.add(path)
                elif mask & _RELINKED or path not in self._watches:
                    events.folders.add(path)
        return events

    def _read(self, at_most: int = sys.maxsize) -> bytes:
        """What is queued now. Reading until it is empty might never end."""
        waiting = ctypes.c_int()
        fcntl.ioctl(self._descriptor, termios.FIONREAD, waiting)
        return os.read(self._descriptor, min(waiting.value, at_most)) if waiting.value else b""
