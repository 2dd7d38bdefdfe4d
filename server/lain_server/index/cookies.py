"""The watcher for macOS, where events arrive some time after the write.

So before an answer a cookie is written in git's folder, and events are read until its own has
come: those of earlier writes are ahead of it.
"""

import os
import threading
import uuid
from collections.abc import Collection
from contextlib import suppress

from lain_server.index.watching import CannotWatch, Events, is_written_elsewhere
from lain_server.repo.checkout import Checkout

_PATIENCE_SECS = 2.0
_FIRST_TRIES = 20
"""A new stream takes a moment to start, and misses the cookies before that."""
_BURST = 1000
"""Events are dropped in bursts, and not every system says when they were."""


class _Inbox:
    """What one stream has told."""

    def __init__(self, checkout: Checkout) -> None:
        self._root, self._jar = f"{checkout.root}/", checkout.git_dir
        self._lock = threading.Lock()
        self._paths: set[str] | None = set()
        self._cookie, self._has_come = "", threading.Event()
        self.folders: set[str] = set()

    def tell(self, path: str | None) -> None:
        with self._lock:
            if path is None or (self._paths and len(self._paths) > _BURST):
                self._paths = None
            if self._paths is None or path is None or path == self._cookie:
                self._has_come.set()
            elif path.startswith(self._root):
                inside = path.removeprefix(self._root)
                if inside.rpartition("/")[0] in self.folders and inside != ".git":
                    self._paths.add(inside)

    def take(self, seconds: float) -> set[str] | None:
        """The paths that were written before this call. None if some may be missing."""
        with self._lock:
            self._cookie = cookie = f"{self._jar}/lain-cookie-{uuid.uuid4().hex}"
            self._has_come.clear()
        os.close(os.open(cookie, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        try:
            has_come = self._paths is not None and self._has_come.wait(seconds)
        finally:
            with suppress(OSError):
                os.unlink(cookie)
        with self._lock:
            paths = self._paths
            self._paths = None if paths is None else set()
        return paths if has_come else None


class CookieWatcher:
    def __init__(self, checkout: Checkout) -> None:
        self._checkout = checkout
        try:
            # Events keep their order only within one volume.
            is_apart = checkout.root.stat().st_dev != checkout.git_dir.stat().st_dev
        except OSError as error:
            raise CannotWatch from error
        if is_apart or is_written_elsewhere(checkout.root):
            raise CannotWatch
        self._open()

    def watch(self, folder: str) -> None:
        self._inbox.folders.add(folder)
        try:
            self._stream.add(f"{self._checkout.root}/{folder}".rstrip("/"))
        except OSError as error:
            raise CannotWatch from error

    def unwatch(self, folder: str) -> None:
        self._inbox.folders.discard(folder)

    def watched(self) -> Collection[str]:
        return self._inbox.folders

    def is_quiet(self) -> bool:
        return False

    def peek(self) -> None:
        return None

    def drain(self) -> Events:
        try:
            paths = self._inbox.take(_PATIENCE_SECS)
        except OSError as error:
            raise CannotWatch from error
        if paths is None:
            self.close()
            self._open()
            return Events(folders={""})
        # Events do not say reliably what happened, so the place itself is looked at.
        root = self._checkout.root
        folders = {path for path in paths if _is_folder(f"{root}/{path}")}
        return Events(paths - folders, folders | (paths & self._inbox.folders))

    def close(self) -> None:
        self._stream.close()

    def _open(self) -> None:
        self._inbox = inbox = _Inbox(self._checkout)
        try:
            from lain_server.index.streams import Stream

            self._stream = Stream(self._checkout.root, self._checkout.git_dir, inbox.tell)
        except Exception as error:  # watchdog has its own errors for a system that it cannot serve
            raise CannotWatch from error
        with suppress(OSError):
            if any(
                inbox.take(_PATIENCE_SECS / _FIRST_TRIES) is not None for _ in range(_FIRST_TRIES)
            ):
                return
        self.close()
        raise CannotWatch


def _is_folder(path: str) -> bool:
    return os.path.isdir(path) and not os.path.islink(path)
