"""Facts by content, shared by every checkout. Disposable: any failure is only a miss."""

import hashlib
import importlib.util
import os
import sqlite3
import threading
import time
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import msgspec

from lain_server import languages
from lain_server.languages.symbols import Packed

SCHEMA_VERSION = 1
"""Part of the file's name, so that no version ever opens another's cache."""
MAX_BYTES = 256 * 1024 * 1024
_SCHEMA = """
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = MEMORY;
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS facts (key TEXT PRIMARY KEY, day INTEGER, checksum INTEGER, data BLOB);
"""
_NOT_DAMAGE = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL)
_decoder = msgspec.msgpack.Decoder(Packed)


class FactCache:
    def __init__(self, home: Path, max_bytes: int = MAX_BYTES) -> None:
        self.path = home / "index" / f"facts-v{SCHEMA_VERSION}.sqlite3"
        self._max_bytes = max_bytes
        self._lock = threading.Lock()
        self._database: sqlite3.Connection | None = None

    def get(self, keys: Sequence[str]) -> dict[str, Packed]:
        found: dict[str, Packed] = {}
        marks, stored = ",".join("?" * len(keys)), [edition() + key for key in keys]
        with self._guarded():
            database = self._open()
            query = f"SELECT key, day, checksum, data FROM facts WHERE key IN ({marks})"
            rows = database.execute(query, stored).fetchall()
            for key, _, checksum, data in rows:
                if isinstance(data, bytes) and zlib.crc32(data) == checksum:
                    found[key.removeprefix(edition())] = _decoder.decode(data)
            if any(day != _today() for _, day, _, _ in rows):
                with database:
                    update = f"UPDATE facts SET day = ? WHERE key IN ({marks})"
                    database.execute(update, [_today(), *stored])
        return found

    def put(self, facts: Mapping[str, Packed]) -> None:
        encoded = {edition() + key: msgspec.msgpack.encode(each) for key, each in facts.items()}
        rows = [(key, _today(), zlib.crc32(data), data) for key, data in encoded.items()]
        with self._guarded(), self._open() as database:
            database.executemany("INSERT OR REPLACE INTO facts VALUES (?, ?, ?, ?)", rows)
            if self.path.stat().st_size > self._max_bytes:
                database.execute(
                    "DELETE FROM facts WHERE rowid IN (SELECT rowid FROM facts ORDER BY day, rowid"
                    " LIMIT (SELECT count(*) / 3 + 1 FROM facts))"
                )

    def close(self) -> None:
        with self._lock:
            self._close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (sqlite3.Error, OSError, ValueError, AttributeError) as error:
                self._close()
                if getattr(error, "sqlite_errorcode", None) not in _NOT_DAMAGE:
                    with suppress(OSError):
                        self.path.unlink()

    def _open(self) -> sqlite3.Connection:
        if self._database is None:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._database = sqlite3.connect(self.path, timeout=0.2, check_same_thread=False)
            self._database.executescript(_SCHEMA)
        return self._database

    def _close(self) -> None:
        if self._database:
            self._database.close()
        self._database = None


def _today() -> int:
    return int(time.time() // 86400)


@cache
def edition() -> str:
    """Differs whenever the extractors or the installed grammars do."""
    digest = hashlib.sha256()
    for file in sorted(Path(languages.__file__).parent.rglob("*.py")):
        digest.update(file.read_bytes())
    if (parser := importlib.util.find_spec("tree_sitter")) and parser.origin:
        installed = os.listdir(Path(parser.origin).parents[1])
        digest.update(repr(sorted(n for n in installed if n.startswith("tree_sitter"))).encode())
    return digest.hexdigest()[:12]
