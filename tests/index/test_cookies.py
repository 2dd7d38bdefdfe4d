"""The watcher that macOS uses. The freshness tests run through it as well."""

from contextlib import closing

import pytest

from lain_server.index import cookies
from lain_server.index.cookies import CookieWatcher
from lain_server.index.service import Indexes
from lain_server.index.tracker import best_watcher
from lain_server.index.watching import ScanningWatcher
from lain_server.repo.checkout import find_checkout
from tests.index.asking import CLOCK, TICKS, users


@pytest.fixture
def indexes(tmp_path):
    with closing(Indexes(tmp_path / "home", CookieWatcher)) as indexes:
        yield indexes


@pytest.mark.parametrize(("value", "kind"), [("events", CookieWatcher), ("scan", ScanningWatcher)])
def test_a_setting_chooses_the_watcher(repo, monkeypatch, value, kind):
    monkeypatch.setenv("LAIN_WATCHER", value)
    with closing(best_watcher(find_checkout(repo.root))) as watcher:
        assert isinstance(watcher, kind)


def test_each_write_is_in_the_next_drain_and_no_cookie_is_left(repo):
    checkout = find_checkout(repo.worktree("other").root)
    with closing(CookieWatcher(checkout)) as watcher:
        watcher.watch("")
        for number in range(100):
            (checkout.root / f"{number}.py").touch()
            assert f"{number}.py" in watcher.drain().files
    assert not list(repo.root.parent.rglob("lain-cookie*"))


@pytest.mark.parametrize(("limit", "value"), [("_PATIENCE_SECS", 0), ("_BURST", -1)])
def test_answers_stay_fresh_when_events_may_be_lost(indexes, repo, monkeypatch, limit, value):
    repo.write(CLOCK)
    users(indexes, repo)
    monkeypatch.setattr(cookies, limit, value)
    for count in range(1, 6):
        repo.write({f"app{count}.py": TICKS, f"note{count}": ""})
        assert len(users(indexes, repo)) == count
