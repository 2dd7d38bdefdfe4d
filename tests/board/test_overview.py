"""What the report holds, and for how long: scenarios 83 to 87, and the timeline."""

import json
import socket
import time

import pytest

from lain_server.overview.updates import Updates
from tests.board.scene import HANDLERS, leave, left_behind
from tests.support.coordinator import unwrap
from tests.support.machine import Machine
from tests.support.repo import Repo


@pytest.fixture
def coordinator(in_process):
    return in_process


@pytest.fixture
def report(coordinator, repo):
    def ask(checkout=repo):
        coordinator.settle()
        return coordinator.call("get_board", prefer=str(checkout.root))

    return ask


@pytest.fixture
def other(tmp_path):
    return Repo.create(tmp_path / "other", {"main.py": "def main():\n    return 1\n"})


def column(rows, *names):
    return sorted(
        tuple(row[name] for name in names) if names[1:] else row[names[0]] for row in rows
    )


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_what_ended_agents_left_stays_until_each_part_is_settled(coordinator, repo, window, report):
    left_behind(window)
    coordinator.advance(3 * 86_400)
    coordinator.restart()

    board = report()
    assert board["agents"] == []
    assert column(board["ended"], "name", "state", "branch") == [
        (name, "ended", "main") for name in ("alice", "alice/mail", "bob")
    ]
    assert column(board["files"], "name", "path") == [
        ("alice", "shop/invoice.py"),
        ("alice/mail", "shop/mail/footer.py"),
        ("bob", "shop/jobs/cleanup.py"),
    ]
    assert column(board["losses"], "victim", "writer") == [("alice", "bob")]
    [cause] = board["breaks"]
    assert (cause["author"], column(cause["sites"], "path")) == ("alice", ["shop/mail/receipt.py"])

    repo.git("checkout", "shop/invoice.py")
    repo.git("commit", "-qm", "Sweep", "shop/jobs/cleanup.py")
    board = report()
    assert (column(board["files"], "path"), board["breaks"]) == (["shop/mail/footer.py"], [])
    assert column(board["ended"], "name") == ["alice", "alice/mail"]
    assert column(board["losses"], "writer", "path") == [
        ("", "shop/invoice.py"),
        ("bob", "shop/jobs/cleanup.py"),
    ]


def test_a_live_agents_committed_file_leaves_the_list_though_it_was_analysed(repo, window, report):
    alice = window("alice")
    for path in ("shop/cart.py", "shop/refunds.py"):
        alice.call("get_blast_radius", symbol=path)
    alice.edit("shop/cart.py", "return", "return 1 +")
    assert column(report()["files"], "path") == ["shop/cart.py", "shop/refunds.py"]
    repo.commit()
    assert column(report()["files"], "path") == ["shop/refunds.py"]


def test_the_counts_are_those_of_get_changes(coordinator, repo, window, report):
    repo.commit({".gitignore": "*.log\n"})
    alice = window("alice")
    alice.write("debug.log", "ignored\n")
    alice.edit("shop/cart.py", "return", "return 1 +")
    helper = alice.subagent("again")
    helper.edit("shop/cart.py", "1 +", "2 +")
    helper.write("new.py", "a = 1\nb = 2\n")
    for step in (lambda: None, lambda: helper.stop(again=True)):
        step()
        rows = report()["changes"]
        for change in coordinator.call("get_changes")["changes"]:
            own = [row for row in rows if row["agent_id"] == change["agent_id"]]
            fields = "path", "added", "removed"
            assert column(own, *fields) == column(change["files"], *fields) != []


def test_all_ninety_files_of_one_agent_are_reported(repo, window, report):
    repo.commit(files := dict(list(HANDLERS.items())[:90]))
    window("alice").bash("sed -i.bak s/KeyError/LookupError/ shop/*/*s.py && rm shop/*/*.bak")
    board = report()
    assert column(board["files"], "path") == column(board["changes"], "path") == sorted(files)


@pytest.mark.parametrize("then", ["a reader stays", "another takes it", "the holder takes it back"])
def test_a_conflict_that_was_settled_stays_gone(coordinator, report, then):
    alice, bob, carol, dave = map(coordinator.register, ["alice", "bob", "carol", "dave"])
    alice("claim_files", files=["shop/cart.py"])
    bob("claim_files", files=[{"path": "shop/cart.py", "intent": "read"}])
    carol("claim_files", files=["shop/cart.py"])
    assert column(report()["conflicts"], "name") == ["carol"]

    alice("release_files", all=True)
    if taker := {"another takes it": dave, "the holder takes it back": alice}.get(then):
        assert taker("claim_files", files=["shop/cart.py"])["granted"]

    assert report()["conflicts"] == []


def test_a_conflict_outlasts_time_and_a_restart_but_not_its_agent(coordinator, window, report):
    alice, bob = window("alice"), window("bob")
    alice.call("claim_files", files=[{"path": "shop/cart.py", "ttl_seconds": 7200}])
    assert bob.begin_edit("shop/cart.py").denial
    for _ in range(4):
        coordinator.advance(500)
        for each in (alice, bob):
            each.read("shop/pricing.py")
    coordinator.restart()
    assert column(report()["conflicts"], "name") == ["bob"]

    leave(bob)
    bob.hook("SessionStart", source="resume")
    assert report()["conflicts"] == []


def test_a_wait_goes_with_its_process(coordinator, report):
    alice, bob = coordinator.register("alice"), coordinator.register("bob")
    alice("claim_files", files=["shop/cart.py"])
    arguments = {"files": ["shop/cart.py"], "wait_seconds": 600, **bob.identity}
    params = {"name": "claim_files", "arguments": arguments}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
    with socket.create_connection(("127.0.0.1", coordinator.port)) as waiter:
        head = f"POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body)}\r\n\r\n"
        waiter.sendall((head + body).encode())
        eventually(lambda: column(report()["conflicts"], "event") == ["waiting"])
    eventually(lambda: report()["conflicts"] == [])


def test_another_repository_changes_nothing_here(coordinator, repo, other, window, report):
    alice, bob = window("alice"), window("bob")
    alice.call("claim_files", files=["shop/cart.py"])
    assert bob.begin_edit("shop/cart.py").denial
    parts = "conflicts", "timeline"
    before = [report()[part] for part in parts]

    busy = coordinator.register("busy", workspace=str(other.root))
    busy("claim_files", files=[f"f{number}.py" for number in range(800)])
    busy("release_files", all=True)
    busy("list_occupancy", workspace=str(repo.root))
    alice.read(other / "main.py")
    asker = {"Lain-Token": coordinator.token, "Lain-Env-LAIN_AGENT_NAME": "asker"}
    question = {"symbol": "main.py", "workspace": str(other.root)}
    unwrap(coordinator.raw("get_blast_radius", question, headers=asker))

    for step in (lambda: None, coordinator.restart):
        step()
        board = report()
        assert [board[part] for part in parts] == before
        here = [(name, str(repo.root)) for name in ("alice", "bob")]
        assert column(board["agents"], "name", "workspace") == here
    assert column(report(other)["agents"], "name") == ["asker", "busy"]


def test_an_alert_names_both_worktrees(repo, window, report):
    side = repo.worktree("side")
    window("bob", repo=side).edit("shop/cart.py", "return total(x)", "return total(x) + 1")
    window("alice").edit("shop/pricing.py", "total(items)", "total(items, tax)")
    eventually(lambda: report()["alerts"])
    for checkout in (repo, side):
        [alert] = report(checkout)["alerts"]
        assert (alert["workspace"], alert["calls_workspace"]) == (str(repo.root), str(side.root))


def test_pages_of_the_timeline_join_up_and_filter(coordinator, window, report):
    alice, bob = window("alice", LAIN_GATE="off"), coordinator.register("bob")
    for number in range(5):
        alice.write(f"note{number}.txt", "x\n")
    bob("claim_files", files=[f"f{number}.py" for number in range(600)])

    def walk(**given):
        entries, page = [], {"more": True}
        while page["more"]:
            before = entries[-1]["first_id"] if entries else 0
            page = coordinator.call("get_timeline", before=before, **given)
            entries += page["entries"]
        return entries

    whole, board = walk(), report()
    assert (board["timeline"], board["has_older"]) == (whole[:80], True)
    assert len({entry["id"] for entry in whole}) == len(whole) == 607
    assert [it["event"] for it in walk(agent="alice", limit=2)] == [*["edited"] * 5, "joined"]
    assert column(walk(path="F59"), "path") == ["f59.py", *(f"f59{n}.py" for n in range(10))]
    assert walk(agent="bob", path="note") == []


def test_the_page_is_sent_only_what_is_new_and_never_waits_for_the_index(coordinator, repo, window):
    alice = window("alice")
    alice.edit("shop/cart.py", "return", "return 1 +")
    coordinator.settle()
    first = coordinator.call("get_board", known={})
    assert "changes" not in coordinator.call("get_board", known=first["marks"])

    alice.edit("shop/pricing.py", "total(items)", "total(items, tax)")
    coordinator.settle()
    with coordinator.busy_index(repo.root):
        news = coordinator.call("get_board", known=first["marks"], wait=False)
    kept, new = news["patches"]["changes"]
    assert (kept, new["path"]) == ([0, 1], "shop/pricing.py")
    assert (news["pending"], "breaks" in news | news["patches"]) == (True, False)
    eventually(lambda: coordinator.call("get_board", wait=False)["breaks"])


@pytest.mark.parametrize("after", ["", "abcd", "xabd", "dcba", "aab", "bcxy", "a\nb"])
def test_a_patch_turns_the_list_that_a_page_has_into_the_new_one(after):
    updates, before = Updates(), list("abcd ")
    marks = updates.since({}, {"rows": before})["marks"]
    pieces = updates.since(marks, {"rows": list(after)})["patches"]["rows"]
    rows = [before[slice(*it)] if isinstance(it, list) else [it] for it in pieces]
    assert [row for run in rows for row in run] == list(after)
    assert [it for it in pieces if isinstance(it, str)] == [it for it in after if it not in before]
    assert Updates().since(marks, {"rows": list(after)})["rows"] == list(after)


def test_lain_status_tells_the_same_story(coordinator, repo, window, tmp_path):
    left_behind(window)
    coordinator.settle()
    with Machine(tmp_path, repo.root) as machine:
        said = [
            " ".join(it.split())
            for it in machine.use(coordinator).lain("status").stdout.split("\n")
        ]
        for start in [
            "bob overwrote 1 line by alice in shop/jobs/cleanup.py",
            "alice changed the signature of invoice_for",
            "No longer fits: shop/mail/receipt.py:5",
            "alice claude-code ended main 2 files +2 -1",
        ]:
            assert any(line.startswith(start) for line in said), said

        [remedy] = [line for line in said if line.startswith("lain restore")]
        machine.lain(*remedy.split()[1:])
        assert "overwrote" not in machine.lain("status").stdout
