"""The system's file events for a checkout and git's folder, in one order, through `watchdog`.

Its observers open a stream for each path, and a worktree's git folder lies outside the worktree. So
this uses the layer below them. `watchfiles` takes several paths, but loses an event that comes
while it hands others over.
"""

import errno
import os
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from watchdog.observers.api import EventQueue, ObservedWatch

Listener = Callable[[str | None], None]
"""Is told an event's path, from another thread. None means that events have been lost."""

if sys.platform == "darwin":
    from watchdog.observers.fsevents import FSEventsEmitter

    class Stream(FSEventsEmitter):
        def __init__(self, root: Path, git_dir: Path, tell: Listener) -> None:
            super().__init__(EventQueue(), ObservedWatch(root, recursive=True))
            self._also = [] if root in git_dir.parents else [str(git_dir)]
            self._tell = tell
            self.start()

        @property
        def pathnames(self) -> list[str]:
            """`run` sets this to the root, and then watches whatever it holds."""
            return self._paths

        @pathnames.setter
        def pathnames(self, paths: list[str]) -> None:
            self._paths = paths + self._also

        def queue_events(self, timeout: float, events: list[Any]) -> None:  # type: ignore[override]
            for event in events:
                is_lost = event.must_scan_subdirs or event.is_root_changed
                self._tell(None if is_lost else event.path)

        def add(self, folder: str) -> None:
            """The stream has every folder already."""

        def close(self) -> None:
            if self.should_keep_running():
                self.stop()

else:
    from watchdog.observers.inotify_c import Inotify
    from watchdog.observers.inotify_c import InotifyConstants as Mask

    _WRITES = Mask.IN_MODIFY | Mask.IN_ATTRIB | Mask.IN_CREATE | Mask.IN_DELETE | Mask.IN_MOVE

    class Stream:
        def __init__(self, root: Path, git_dir: Path, tell: Listener) -> None:
            self._inotify = Inotify(os.fsencode(git_dir), event_mask=_WRITES)
            self._is_closed = False
            threading.Thread(
                target=self._read, args=(tell,), name="lain-events", daemon=True
            ).start()

        def add(self, folder: str) -> None:
            try:
                self._inotify.add_watch(os.fsencode(folder))
            except OSError as error:
                if error.errno not in (errno.ENOENT, errno.ENOTDIR):
                    raise

        def close(self) -> None:
            self._is_closed = True
            self._inotify.close()

        def _read(self, tell: Listener) -> None:
            # After a folder has moved, the library may mistake where its watches are.
            with suppress(KeyError, OSError):
                while not self._is_closed:
                    for event in self._inotify.read_events():
                        is_move = event.is_directory and event.is_moved_from
                        tell(None if is_move else os.fsdecode(event.src_path))
                    self._inotify.clear_move_records()
            tell(None)
