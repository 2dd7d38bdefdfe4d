"""What a release stored opens, whole, in every later one."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.coordinator import Coordinator
from tests.support.window import Window

STORES = sorted(Path(__file__).with_name("stores").glob("state-*.sql"))


@pytest.mark.parametrize("store", STORES, ids=lambda store: store.stem)
def test_a_released_state_file_opens_whole(tmp_path, repo, store):
    repo.commit({"cart.py": "from price import total\n\ntotal([])\n"})
    repo.write({"price.py": "def total(items, tax):\n    return 1\n"})
    (tmp_path / "home").mkdir()
    with closing(sqlite3.connect(tmp_path / "home/state.sqlite3")) as state:
        state.executescript(store.read_text().replace("/checkout", str(repo.root)))
        (written_at,) = state.execute("SELECT max(ts) FROM events").fetchone()
    coordinator = Coordinator(tmp_path / "home", repo.root)
    coordinator.advance(written_at - time.time())
    with coordinator:
        alice = Window(coordinator, repo, "alice")
        assert coordinator.call("get_health")["problems"] == []
        assert "bob is changing notes.md" in alice.end_batch().context
        assert [row["path"] for row in alice.call("my_claims")] == ["billing/**", "notes.md"]
        assert alice.call("get_file_status", path="price.py")["status"] == "analyzed"
        assert "edited" in [row["event"] for row in alice.call("get_audit_log")]
        assert "Still broken: cart.py:3" in alice.stop().context
