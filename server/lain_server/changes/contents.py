"""File contents, saved by digest outside the checkout and readable by the user alone."""

import hashlib
import os
import stat
import threading
import zlib
from contextlib import suppress
from pathlib import Path

from lain_server.common.limits import MAX_SAVED_BYTES, MAX_VERSION_BYTES, MIB

ABSENT = ""
"""The digest of a file that does not exist."""

_MAX_CACHED_BYTES = 16 * MIB


def digest_of(content: bytes | None) -> str:
    return ABSENT if content is None else hashlib.sha256(content).hexdigest()[:32]


def read_content(file: str) -> bytes | None:
    """None for a file that is missing, unreadable, too large, or a folder or a pipe."""
    try:
        descriptor = os.open(file, os.O_RDONLY | os.O_NONBLOCK)
    except OSError:
        return None
    try:
        status = os.fstat(descriptor)
        if not stat.S_ISREG(status.st_mode) or status.st_size > MAX_VERSION_BYTES:
            return None
        with open(descriptor, "rb", buffering=0, closefd=False) as stream:
            return stream.read()
    except OSError:
        return None
    finally:
        os.close(descriptor)


class Versions:
    """Recent contents also stay in memory, which is all there is when undo is off."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "versions" / "1"
        self._recent: dict[str, bytes] = {}
        self._recent_bytes = 0
        self._lock = threading.Lock()

    def save(self, content: bytes | None, *, to_disk: bool = True) -> str:
        digest = digest_of(content)
        if content is not None:
            self._remember(digest, content)
            if to_disk:
                with suppress(OSError):  # A full disk must not stop the edit; see `is_saved`.
                    self._write(digest, content)
        return digest

    def is_saved(self, digest: str) -> bool:
        return bool(digest) and (self._folder / digest).exists()

    def load(self, digest: str) -> bytes | None:
        if not digest or (content := self._recent.get(digest)) is not None:
            return content if digest else None
        try:
            return zlib.decompress((self._folder / digest).read_bytes())
        except (OSError, zlib.error):
            return None

    def saved_digests(self) -> set[str]:
        return set(os.listdir(self._folder)) if self._folder.exists() else set()

    def trim(self, unused: set[str], room: int = MAX_SAVED_BYTES) -> None:
        """Delete `unused`, then the least recently saved until the rest fits in `room`."""
        files = []
        for name in self.saved_digests():
            with suppress(OSError):
                files.append((os.stat(self._folder / name), name))
        for status, name in sorted(files, key=lambda entry: -entry[0].st_mtime_ns):
            room -= 0 if name in unused else status.st_size
            if name in unused or room < 0:
                (self._folder / name).unlink(missing_ok=True)

    def _write(self, digest: str, content: bytes) -> None:
        file = self._folder / digest
        with suppress(FileNotFoundError):
            return os.utime(file)
        if not self._folder.exists():
            self._folder.parent.mkdir(0o700, exist_ok=True)
            self._folder.mkdir(0o700, exist_ok=True)
        partial = f"{file}.partial"
        with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as stream:
            stream.write(zlib.compress(content, 1))
        os.replace(partial, file)

    def _remember(self, digest: str, content: bytes) -> None:
        with self._lock:
            self._recent_bytes += len(content) - len(self._recent.pop(digest, b""))
            self._recent[digest] = content
            while self._recent_bytes > _MAX_CACHED_BYTES:
                self._recent_bytes -= len(self._recent.pop(next(iter(self._recent))))
