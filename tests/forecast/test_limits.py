"""What the forecast could not check makes it incomplete."""

from pathlib import Path

import pytest

from lain_server.forecast import forecaster, pairs, snapshots
from lain_server.index.graph import Graph
from tests.support.repo import Repo

USE = "from shop import total\n\ntotal(1)\n"


@pytest.fixture
def sides(repo):
    """`b` reaches what `a` changes only through `shop.py`, which neither touches."""
    repo.commit({"price.py": "def total(n): ...\n", "shop.py": "from price import total\n"})
    a, b = repo.worktree("a"), repo.worktree("b")
    a.commit({"price.py": "def total(n, tax): ...\n"})
    b.commit({"use.py": USE})
    return a, b


@pytest.fixture
def write_late(monkeypatch):
    """Changes the host's files, once, between the merge and the check for breaks."""

    def arrange(files):
        merge, pending = forecaster.Forecaster._merge, [files]

        def merge_then_write(*arguments):
            made = merge(*arguments)
            if pending:
                Repo(Path(made.host.root)).write(pending.pop())
            return made

        monkeypatch.setattr(forecaster.Forecaster, "_merge", merge_then_write)

    return arrange


def test_late_files_are_found_though_the_index_cannot_name_them(
    forecast, sides, write_late, monkeypatch
):
    monkeypatch.setattr(Graph, "changed_since", lambda *_: None)
    write_late({"shop.py": "def total(n): ...\n"})
    report = forecast("a", "b")
    assert (report["found"], report["complete"]) == (["break a b use.py:3"], True)


def test_too_many_late_files_leave_it_incomplete_until_it_is_asked_again(
    forecast, sides, write_late, monkeypatch
):
    monkeypatch.setattr(forecaster, "_MAX_LATE_FILES", 1)
    write_late({"shop.py": "def total(n): ...\n", "other.py": ""})
    report = forecast("a", "b")
    assert "are newer: ask again" in report["said"] and not report["complete"]
    assert forecast("a", "b")["complete"]


def test_a_file_that_is_left_out_of_a_snapshot(forecast, sides, monkeypatch):
    monkeypatch.setattr(snapshots, "MAX_FILE_BYTES", 10)
    sides[1].write({"large.py": USE})
    report = forecast()
    assert "such as large.py" in report["said"] and not report["complete"]
    sides[1].write({"large.py": None})
    assert forecast()["complete"]


def test_a_side_with_more_files_than_are_checked(forecast, sides, monkeypatch):
    monkeypatch.setattr(pairs, "MAX_FILES_PER_MERGE", 1)
    sides[0].commit({"more.py": "MORE = 1\n"})
    report = forecast()
    assert "Only 1 of them" in report["said"] and not report["complete"]
