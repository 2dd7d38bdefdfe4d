"""File contents: read from a checkout, and saved by digest where only the user can read them."""

import hashlib
import os
import stat
import threading
import zlib
from collections import deque
from collections.abc import Container
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from lain_server.common.limits import MAX_SAVED_BYTES, MAX_VERSION_BYTES, MIB

Mode = Literal["", "executable", "link"]
NO_DIGEST = ""
"""The digest of a file that does not exist."""

_STAND_IN = b"\0lain stand-in: "
_MAX_CACHED_BYTES = 32 * MIB
_MAX_EXPECTED = 2


class Content(NamedTuple):
    data: bytes | None
    """None for no file. For a link, its target."""
    mode: Mode = ""


ABSENT = Content(None)


class _Packed(NamedTuple):
    data: bytes
    digest: str
    compressed: bytes


def digest_of(data: bytes | None) -> str:
    return NO_DIGEST if data is None else hashlib.sha256(data).hexdigest()[:32]


def stand_in(description: str) -> bytes:
    """Takes the place of bytes that cannot be had, so that they never pass for no file."""
    return _STAND_IN + description.encode()


def stands_for(data: bytes | None) -> str:
    """A stand-in's description, or nothing for real bytes."""
    return data[len(_STAND_IN) :].decode() if data and data.startswith(_STAND_IN) else ""


def read_file(file: str) -> Content:
    """A folder or a pipe counts as no file. One that is too large or unreadable is a stand-in."""
    try:
        status = os.lstat(file)
        if stat.S_ISLNK(status.st_mode):
            return Content(os.readlink(os.fsencode(file)), "link")
    except (OSError, ValueError):
        return ABSENT
    if not stat.S_ISREG(status.st_mode):
        return ABSENT
    mode: Mode = "executable" if status.st_mode & stat.S_IXUSR else ""
    version = f"{status.st_size} {status.st_mtime_ns}"
    if status.st_size > MAX_VERSION_BYTES:
        return Content(stand_in(f"large {version}"), mode)
    try:
        with open(os.open(file, os.O_RDONLY | os.O_NONBLOCK), "rb", buffering=0) as stream:
            return Content(stream.read(), mode)
    except FileNotFoundError:
        return ABSENT
    except OSError:
        return Content(stand_in(f"unreadable {version}"), mode)


def digest_now(file: str) -> str:
    return digest_of(read_file(file).data)


class SavedContents:
    """Recent contents also stay in memory, which is all there is when undo is off."""

    def __init__(self, home: Path) -> None:
        self._folder = home / "versions" / "1"
        self._recent: dict[str, bytes] = {}
        self._recent_bytes = 0
        self._lock = threading.Lock()
        self._expected: deque[_Packed] = deque(maxlen=_MAX_EXPECTED)

    def expect(self, data: bytes) -> None:
        """Do the slow part of `save` ahead of it. Nothing is saved."""
        self._expected.append(_Packed(data, digest_of(data), zlib.compress(data, 1)))

    def save(self, data: bytes | None, *, to_disk: bool = True) -> str:
        ready = next((each for each in list(self._expected) if each.data == data), None)
        digest = ready.digest if ready else digest_of(data)
        if data is not None:
            self._remember(digest, data)
            if to_disk:
                with suppress(OSError):  # A full disk must not stop the edit; see `is_saved`.
                    self._write(digest, data, ready and ready.compressed)
        return digest

    def is_saved(self, digest: str) -> bool:
        return bool(digest) and (self._folder / digest).exists()

    def load(self, digest: str) -> bytes | None:
        """None for no file, and for a content that is missing or damaged."""
        if not digest or (data := self._recent.get(digest)) is not None:
            return data if digest else None
        return self._read(digest)

    def saved_digests(self) -> set[str]:
        return set(os.listdir(self._folder)) if self._folder.exists() else set()

    def trim(
        self, unused: Container[str], needed: Container[str], room: int = MAX_SAVED_BYTES
    ) -> None:
        """Delete `unused`, then the least recently saved until the rest fits in `room`."""
        files = []
        for name in self.saved_digests():
            with suppress(OSError):
                files.append((os.stat(self._folder / name), name))
        for status, name in sorted(files, key=lambda entry: -entry[0].st_mtime_ns):
            room -= 0 if name in unused else status.st_size
            if name not in needed and (name in unused or room < 0):
                (self._folder / name).unlink(missing_ok=True)

    def _read(self, digest: str) -> bytes | None:
        try:
            data = zlib.decompress((self._folder / digest).read_bytes())
        except (OSError, zlib.error):
            return None
        return data if digest_of(data) == digest else None

    def _write(self, digest: str, data: bytes, compressed: bytes | None) -> None:
        file = f"{self._folder}/{digest}"
        if os.access(file, os.F_OK) and self._read(digest) is not None:  # Or it is damaged.
            return os.utime(file)
        if not os.access(self._folder, os.F_OK):
            self._folder.parent.mkdir(0o700, exist_ok=True)
            self._folder.mkdir(0o700, exist_ok=True)
        partial = f"{file}.{threading.get_ident()}.partial"
        with open(os.open(partial, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as stream:
            stream.write(compressed or zlib.compress(data, 1))
        os.replace(partial, file)

    def _remember(self, digest: str, data: bytes) -> None:
        with self._lock:
            self._recent_bytes += len(data) - len(self._recent.pop(digest, b""))
            self._recent[digest] = data
            while self._recent_bytes > _MAX_CACHED_BYTES:
                self._recent_bytes -= len(self._recent.pop(next(iter(self._recent))))
