"""The traced calls of every checkout, in one SQLite file in the home."""

import os
import sqlite3
import time
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from lain_server.common.errors import LainError

FILE_NAME = "traces.sqlite3"
SCHEMA_VERSION = 1
_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS calls (
    root BLOB, path TEXT, digest TEXT, symbol TEXT,
    caller_path TEXT, caller_digest TEXT, line INTEGER, direct INTEGER,
    PRIMARY KEY (root, path, digest, symbol, caller_path, caller_digest, line)
) WITHOUT ROWID;
PRAGMA user_version = {SCHEMA_VERSION};
COMMIT;
"""


DURING = 0
"""The line of a call that stands for all made while a test file ran. Its caller is that file, or
the callee's own file if no test was running."""


class TracedCall(NamedTuple):
    path: str
    digest: str
    symbol: str
    caller_path: str
    caller_digest: str
    line: int
    direct: bool


class DamagedTracesError(LainError):
    """The file is not a database any more."""


def has_traces(home: Path) -> bool:
    return bool(last_traced(home))


def last_traced(home: Path) -> int:
    try:
        return (home / FILE_NAME).stat().st_mtime_ns
    except OSError:
        return 0


def calls_into(home: Path, root: Path, path: str, digest: str) -> list[TracedCall]:
    if not has_traces(home):
        return []
    with _opened(home) as database:
        rows = database.execute(
            "SELECT * FROM calls WHERE root = ? AND path = ? AND digest = ?",
            (os.fsencode(root), path, digest),
        )
        return [TracedCall(*row[1:]) for row in rows]


def files_run_by_tests(
    home: Path, root: Path, paths: Collection[str]
) -> list[tuple[str, str, str]]:
    """Each test file that ran code in one of `paths`, with that path and its digest then."""
    if not has_traces(home):
        return []
    query = (
        "SELECT DISTINCT caller_path, path, digest FROM calls WHERE (root, path, line) = (?, ?, ?)"
    )
    with _opened(home) as database:
        key = os.fsencode(root)
        return [row for path in paths for row in database.execute(query, (key, path, DURING))]


def add_calls(
    home: Path, root: Path, calls: Sequence[TracedCall], digest_of: Callable[[str], str]
) -> None:
    """Also forgets lapsed calls and deleted checkouts, which bounds the file's size."""
    try:
        _add(home, root, calls, digest_of)
    except DamagedTracesError:
        os.replace(home / FILE_NAME, home / f"{FILE_NAME}.damaged-{int(time.time())}")
        _add(home, root, calls, digest_of)


def _add(
    home: Path, root: Path, calls: Sequence[TracedCall], digest_of: Callable[[str], str]
) -> None:
    key = os.fsencode(root)
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with _opened(home) as database, database:
        database.create_function("digest_of", 1, digest_of)
        database.create_function("is_folder", 1, os.path.isdir)
        database.execute(
            "DELETE FROM calls WHERE root IN"
            " (SELECT root FROM (SELECT DISTINCT root FROM calls) WHERE NOT is_folder(root))"
        )
        # What a test ran is of use only whole, so it lapses with any part of it.
        database.execute(
            "DELETE FROM calls WHERE (root, line) = (?1, ?2) AND caller_path IN (SELECT caller_path"
            " FROM calls WHERE (root, line) = (?1, ?2) AND digest != digest_of(path))",
            (key, DURING),
        )
        database.execute(
            "DELETE FROM calls WHERE root = ?"
            " AND (digest != digest_of(path) OR caller_digest != digest_of(caller_path))",
            (key,),
        )
        database.executemany(
            "INSERT OR REPLACE INTO calls VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [(key, *call) for call in calls],
        )


@contextmanager
def _opened(home: Path) -> Iterator[sqlite3.Connection]:
    file = home / FILE_NAME
    try:
        with closing(sqlite3.connect(file, timeout=10)) as database:
            version = database.execute("PRAGMA user_version").fetchone()[0]
            if version > SCHEMA_VERSION:
                raise LainError(f"{file} was written by a newer lain. Upgrade to use its traces.")
            if not version:
                database.executescript(_SCHEMA)
            yield database
    except sqlite3.OperationalError as error:
        raise LainError(f"The traces in {file} cannot be used: {error}.") from None
    except sqlite3.DatabaseError:
        raise DamagedTracesError(f"{file} is damaged. `lain trace` starts a new one.") from None
