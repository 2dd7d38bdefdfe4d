"""The lines that the board draws, and the edges of its undo and recovery."""

import shlex

import pytest

from tests.board.scene import left_behind, overwrite
from tests.support.coordinator import ToolError


@pytest.fixture
def coordinator(in_process):
    return in_process


def author(window):
    return {"author": window.call("who_am_i")["agent_id"], "workspace": str(window.repo.root)}


def only_loss(coordinator):
    [loss] = coordinator.call("get_board")["losses"]
    return {"root": loss["workspace"], "victim": loss["victim_id"], "paths": [loss["path"]]}


@pytest.mark.parametrize(
    ("before", "command", "notes", "changed"),
    [
        (b"a\r\nb\r\n", r"printf 'a\r\n\tc\r\n' > f", [], ["-b", "+    c"]),
        (b"a\nb\n", r"printf 'a\nb\r\n' > f", [], ["-b", "+b␍"]),
        (b"a\n", "rm f", ["deleted"], ["-a"]),
        (None, "echo a > f", ["new file"], ["+a"]),
        (b"a\n", "chmod +x f", ["mode changed"], []),
        (b"\0one", r"printf '\0two' > f", ["not text, or too large to keep by line"], []),
        (b"", f"echo {'x' * 1005} > f", [], [f"+{'x' * 1000}… and 5 more characters"]),
    ],
    ids=["crlf", "line endings", "deleted", "new", "mode", "binary", "long line"],
)
def test_every_kind_of_change_shows(coordinator, repo, window, before, command, notes, changed):
    if before is not None:
        repo.commit({"f": before})
    (alice := window("alice")).bash(command)

    [file] = coordinator.call("review_change", **author(alice))["files"]

    lines = [sign + text for hunk in file["hunks"] for sign, _, _, text, _ in hunk if sign != " "]
    assert (file["notes"], lines) == (notes, changed)


def test_a_files_lines_are_numbered_and_a_persons_have_no_author(coordinator, repo, window):
    repo.commit({"f": "".join(f"line {number}\n" for number in range(1, 31))})
    window("alice").edit("f", "line 2\n", "")
    repo.write({"f": (repo / "f").read_text() + "by hand\n"})

    answer = coordinator.call("review_file", path="f")

    assert [
        [(sign, old, new, answer["names"].get(by)) for sign, old, new, _, by in hunk if sign != " "]
        for hunk in answer["excerpt"]["hunks"]
    ] == [[("-", 2, 0, "alice")], [("+", 0, 30, None)]]
    with pytest.raises(ToolError, match="No agent has an uncommitted change"):
        coordinator.call("review_file", path="shop/cart.py")


def test_a_change_that_others_built_on_is_committed_with_theirs_and_not_undone(
    coordinator, repo, window
):
    alice, bob, carol = map(window, ["alice", "bob", "carol"])
    alice.write("a.py", "def f():\n    return 1\n")
    bob.edit("a.py", "return 1", "return 2")
    bob.write("b.py", "def g():\n    return 1\n")
    carol.edit("b.py", "return 1", "return 3")

    words = shlex.split(coordinator.call("review_change", **author(carol))["commit"])
    assert words[:8] == ["lain", "commit", "--agent", "carol", "--with", "bob", "--with", "alice"]
    preview = coordinator.call("preview_undo", **author(alice))
    with pytest.raises(ToolError, match=r"a\.py:2, by bob, is built on these lines"):
        coordinator.call("confirm_undo", **author(alice), fingerprint=preview["fingerprint"])
    assert preview["blocked"]
    assert (repo / "a.py").exists()


def test_an_undo_says_what_stays_staged_and_waits_for_a_merge_to_end(coordinator, repo, window):
    (alice := window("alice")).edit("shop/cart.py", "return", "return 1 +")
    repo.git("add", "-A")
    request = author(alice)
    fingerprint = coordinator.call("preview_undo", **request)["fingerprint"]
    (marker := repo / ".git/MERGE_HEAD").write_text(repo.git("rev-parse", "HEAD"))
    with pytest.raises(ToolError, match="middle of a merge"):
        coordinator.call("confirm_undo", **request, fingerprint=fingerprint)
    marker.unlink()

    done = coordinator.call("confirm_undo", **request, fingerprint=fingerprint)

    repo.git(*shlex.split(done["unstage"])[1:])
    assert repo.git("status", "--porcelain") == ""
    assert "undid your change in shop/cart.py" in alice.read("shop/cart.py").text
    assert [it["name"] for it in coordinator.call("get_board")["agents"]] == ["alice"]


def test_a_dismissed_loss_can_be_brought_back_but_not_from_a_stale_preview(
    coordinator, repo, window
):
    left_behind(window)
    lost, file = only_loss(coordinator), repo / "shop/jobs/cleanup.py"
    coordinator.call("dismiss_loss", **lost)
    assert [it["dismissed"] for it in coordinator.call("get_board")["losses"]] == [True]
    stale = coordinator.call("preview_recovery", **lost)["fingerprint"]
    file.write_text(later := file.read_text() + "# later\n")

    with pytest.raises(ToolError, match="changed since that preview"):
        coordinator.call("confirm_recovery", **lost, fingerprint=stale)
    assert file.read_text() == later

    fresh = coordinator.call("preview_recovery", **lost)["fingerprint"]
    coordinator.call("confirm_recovery", **lost, fingerprint=fresh)
    assert file.read_text() == "DAYS = 30\n\n\n" + later


def test_a_persons_lost_lines_come_back_as_a_persons(coordinator, repo, window):
    alice, original = window("alice"), (repo / "shop/cart.py").read_text()
    alice.read("shop/cart.py")
    repo.write({"shop/cart.py": "BY_HAND = 1\n" + original})
    overwrite(alice, "shop/cart.py", original + "# alice\n")
    lost = only_loss(coordinator)

    fingerprint = coordinator.call("preview_recovery", **lost)["fingerprint"]
    coordinator.call("confirm_recovery", **lost, fingerprint=fingerprint)

    assert (repo / "shop/cart.py").read_text() == f"BY_HAND = 1\n{original}# alice\n"
    board = coordinator.call("get_board")
    assert (board["ended"], board["losses"], len(board["changes"])) == ([], [], 1)
