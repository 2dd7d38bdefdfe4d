import os

from lain_server.operations.shell.snapshot import differences, take_snapshot


def changes(repo, snapshot, started_ns):
    found = differences(str(repo.root), snapshot, started_ns)
    return {each.path: (each.before, each.after) for each in found}


def last_change_ns(file):
    return os.stat(file).st_ctime_ns


def test_only_what_changed_since_the_snapshot_differs(repo):
    repo.commit({"clean": "1", "dirty": "1", "reverted": "1", "gone": "1", "idle": "1"})
    repo.write({"dirty": "2", "reverted": "2", "idle": "2"})
    started = last_change_ns(repo / "idle")
    snapshot = take_snapshot(str(repo.root), [], started)
    repo.write({"clean": "3", "dirty": "3", "reverted": "1", "gone": None, "new": "3"})
    repo.write({"__pycache__/x.pyc": "3"})

    assert changes(repo, snapshot, started) == {
        "clean": (b"1", b"3"),
        "dirty": (b"2", b"3"),
        "reverted": (b"2", b"1"),
        "gone": (b"1", None),
        "new": (None, b"3"),
    }


def test_a_write_that_came_before_a_slow_snapshot_is_still_found(repo):
    repo.commit({"a": "1"})
    repo.write({"a": "2"})
    started = last_change_ns(repo / "a") - 1
    snapshot = take_snapshot(str(repo.root), [], started)

    assert changes(repo, snapshot, started) == {"a": (b"1", b"2")}
