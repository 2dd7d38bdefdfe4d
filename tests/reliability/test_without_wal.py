"""A home on a file system that cannot share memory, as many network ones cannot."""

import sqlite3
from contextlib import closing

from lain_server.common.origin import Origin
from lain_server.store.database import Database


def test_without_wal_the_user_is_told_and_the_state_is_still_saved(tmp_path, monkeypatch):
    with closing(Database(tmp_path / "local.db")) as local:
        assert local.problems == []
    connect = sqlite3.connect

    def without_shared_memory(file, **options):
        name = f"{file}&" if options.pop("uri", False) else f"{file.as_uri()}?"
        return connect(f"{name}vfs=unix-dotfile", uri=True, **options)

    monkeypatch.setattr(sqlite3, "connect", without_shared_memory)
    with closing(Database(tmp_path / "state.db")) as database:
        (problem,) = database.problems
        assert "write-ahead" in problem and "LAIN_HOME" in problem
        assert database.rows("PRAGMA synchronous").fetchone() == (2,)
        database.change("kind", "key", Origin({}))
        database.commit()
    with closing(Database(tmp_path / "state.db")) as database:
        assert database.rows("SELECT key FROM records").fetchall() == [("key",)]
