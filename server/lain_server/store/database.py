"""The state file. Changes gather in memory, and `commit` saves them before any reply."""

import os
import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import msgspec

from lain_server.common.errors import LainError

SCHEMA_VERSION = 2
_SCHEMA = f"""
BEGIN;
CREATE TABLE records (kind TEXT, key TEXT, value BLOB NOT NULL, PRIMARY KEY (kind, key))
    WITHOUT ROWID;
CREATE TABLE events (id INTEGER PRIMARY KEY, ts REAL NOT NULL, value BLOB NOT NULL);
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""
_DAMAGE = ("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")
_LOCAL_DISK = "Set LAIN_HOME to a folder on a local disk."
_NO_SHARED_MEMORY = f"Its file system cannot do SQLite's write-ahead logging. {_LOCAL_DISK}"
_MAX_UNSAVED_EVENTS = 10_000


class UnsavedStateError(LainError):
    """The change holds in memory, and is saved with the next commit that succeeds."""


class Database:
    def __init__(self, file: Path) -> None:
        self.file = file
        self.problems: list[str] = []
        self._changed: dict[tuple[str, str], msgspec.Struct | None] = {}
        self._new_events: list[tuple[int, float, bytes]] = []
        try:
            self._connection = _open(file)
        except sqlite3.DatabaseError as error:
            cause = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
            if not cause.startswith(_DAMAGE):
                advice = f" {_NO_SHARED_MEMORY}" if cause.startswith("SQLITE_IOERR_SHM") else ""
                sentence = f"The state file {file} cannot be opened: {error}.{advice}"
                raise LainError(sentence) from None
            aside = _set_aside(file)
            self.problems.append(
                f"The state file was damaged ({error}) and has been set aside as {aside}. "
                "Claims and evidence start empty."
            )
            self._connection = _open(file)
        if self.rows("PRAGMA journal_mode").fetchone()[0] != "wal":
            # With a rollback journal, only FULL keeps the file whole through a power cut.
            self.rows("PRAGMA synchronous = FULL")
            self.problems.append(
                f"SQLite cannot use write-ahead logging for {file}, so every edit waits for the "
                f"disk. {_LOCAL_DISK}"
            )
        version: int = self.rows("PRAGMA user_version").fetchone()[0]
        self.upgraded_from = version if version < SCHEMA_VERSION else None
        """Each store then converts its own records. The next commit saves all of that, or none."""

    def rows(self, statement: str, *parameters: object) -> sqlite3.Cursor:
        return self._connection.execute(statement, parameters)

    def change(self, kind: str, key: str, value: msgspec.Struct | None) -> None:
        self._changed[kind, key] = value

    def drop_kind(self, kind: str) -> None:
        for (key,) in self.rows("SELECT key FROM records WHERE kind = ?", kind).fetchall():
            self.change(kind, key, None)

    def add_event(self, number: int, ts: float, value: msgspec.Struct) -> None:
        self._new_events.append((number, ts, msgspec.json.encode(value)))

    def commit(self) -> None:
        if not self._changed and not self._new_events and not self.upgraded_from:
            return
        puts: list[tuple[Any, ...]] = []
        deletes = []
        for key, value in self._changed.items():
            if value is None:
                deletes.append(key)
            else:
                puts.append((*key, msgspec.json.encode(value)))
        try:
            with self._connection as connection:
                connection.executemany("REPLACE INTO records VALUES (?, ?, ?)", puts)
                connection.executemany("DELETE FROM records WHERE kind = ? AND key = ?", deletes)
                connection.executemany("REPLACE INTO events VALUES (?, ?, ?)", self._new_events)
                if self.upgraded_from:
                    connection.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
        except sqlite3.Error as error:
            del self._new_events[:-_MAX_UNSAVED_EVENTS]
            raise UnsavedStateError(
                f"The coordinator cannot save its state to {self.file}: {error}. "
                "Check that the disk has room and can be written."
            ) from None
        self._changed.clear()
        self._new_events.clear()
        self.upgraded_from = None

    def drop_events(self, up_to: int) -> None:
        with self._connection as connection:
            connection.execute("DELETE FROM events WHERE id <= ?", (up_to,))

    def close(self) -> None:
        self._connection.close()


def _open(file: Path) -> sqlite3.Connection:
    file.touch(0o600) if not file.exists() else _refuse_newer(file)
    connection = sqlite3.connect(file, timeout=0.5)
    try:
        # WAL with NORMAL survives a killed process; only a power cut can lose the last commits.
        connection.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")
        if connection.execute("PRAGMA user_version").fetchone()[0] == 0:
            connection.executescript(_SCHEMA)
        if connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise sqlite3.DatabaseError("it fails SQLite's integrity check")
        connection.execute("SELECT kind, key, ts FROM records, events LIMIT 0")
    except sqlite3.DatabaseError:
        connection.close()
        raise
    return connection


def _refuse_newer(file: Path) -> None:
    # Read-only, so that not even a checkpoint touches a newer release's file.
    with closing(sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)) as connection:
        version = connection.execute("PRAGMA user_version").fetchone()[0]
    if version > SCHEMA_VERSION:
        raise LainError(
            f"The state file {file} was written by a newer lain (schema {version}; this one reads "
            f"{SCHEMA_VERSION}). Upgrade lain, or set LAIN_HOME to another folder."
        )


def _set_aside(file: Path) -> Path:
    aside = file.with_name(f"{file.name}.damaged-{time.time_ns()}")
    for suffix in ("", "-wal", "-shm"):
        if os.path.exists(f"{file}{suffix}"):
            os.rename(f"{file}{suffix}", f"{aside}{suffix}")
    return aside
