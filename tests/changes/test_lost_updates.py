import json
import stat

import pytest

from lain_server.conflicts import collisions
from lain_server.repo.git import GitError
from tests.support.coordinator import ToolError

ROUTES = "HOME = '/'\nABOUT = '/about'\n"
BOBS = "HOME = '/'\nABOUT = '/about'\nHELP = '/help'\n"
ALICES = "HOME = '/home'\nABOUT = '/about'\n"


@pytest.fixture(autouse=True)
def _files(repo, monkeypatch):
    monkeypatch.setenv("LAIN_GATE", "off")
    repo.commit({"routes.py": ROUTES})


def test_scenario_8_a_write_that_discards_an_unseen_change_is_denied_with_its_diff(window):
    alice, bob = window("alice"), window("bob")
    alice.read("routes.py")
    bob.write("routes.py", BOBS)
    assert "bob changed routes.py near line 3" in alice.edit("routes.py", "'/'", "'/home'").context
    said = alice.write("routes.py", ALICES)
    assert "+HELP = '/help'" in said.denial and "bob" in said.denial
    assert said.conflict["conflicts"][0]["name"] == "bob"


def test_a_write_that_keeps_the_change_passes(window):
    window("bob").write("routes.py", BOBS)
    assert not window("alice").write("routes.py", BOBS.replace("'/'", "'/home'")).denial


@pytest.mark.parametrize(
    ("bobs", "alices", "shown"),
    [
        pytest.param(
            "a(1)\nc(3)\nd(4)\n", "a(1)\nc(3)\nd(4)\nb('x', 2)\n", "-b('x', 2)", id="moved"
        ),
        pytest.param(
            "a(1)\nc(3)\nd(4)\n",
            'a(1)\nc(3)\nd(4)\nb(\n    "x",\n    2,\n)\n',
            "-b('x', 2)",
            id="moved and wrapped",
        ),
        pytest.param(
            "a(1)\nc(3)\nb('x', 2)\nd(4)\n",
            'a( 1 )\nb("x", 2)\nc( 3 )\nd( 4 )\n',
            "@@ line",
            id="a move taken back in another layout",
        ),
    ],
)
def test_a_stale_write_is_denied_wherever_and_however_it_has_the_old_line(
    window, repo, bobs, alices, shown
):
    repo.commit({"calls.py": "a(1)\nb('x', 2)\nc(3)\nd(4)\n"})
    alice, bob = window("alice"), window("bob")
    alice.read("calls.py")
    bob.read("calls.py")
    bob.write("calls.py", bobs)
    assert shown in alice.write("calls.py", alices).denial


def test_a_change_that_was_read_may_be_replaced(window):
    alice = window("alice", LAIN_CONFLICTS="block")
    window("bob").write("routes.py", BOBS)
    alice.read("routes.py", 1, 1)
    assert alice.write("routes.py", ALICES).denial
    alice.read("routes.py")
    assert not alice.write("routes.py", ALICES).denial


@pytest.mark.parametrize(
    ("committed", "read_before", "denied"),
    [(False, False, True), (True, True, True), (True, False, False)],
)
def test_an_exited_peers_change_counts_while_uncommitted_or_newer_than_the_last_read(
    coordinator, window, repo, committed, read_before, denied
):
    alice, bob = window("alice"), window("bob")
    if read_before:
        alice.read("routes.py")
    bob.write("routes.py", BOBS)
    bob.hook("SessionEnd")
    if committed:
        repo.commit()
    coordinator.restart()
    assert bool(alice.write("routes.py", ALICES).denial) == denied


def test_a_write_says_so_if_git_cannot_tell_what_was_committed_since(window, repo, monkeypatch):
    def time_out(*_):
        raise GitError("git cat-file did not finish")

    alice = window("alice")
    alice.read("routes.py")
    repo.commit({"help.py": BOBS})
    monkeypatch.setattr(collisions, "committed_files", time_out)
    said = alice.write("help.py", ALICES)
    assert not said.denial
    assert "help.py was not checked" in said.context and "did not finish" in said.context


def test_a_change_from_an_earlier_turn_gets_no_note(window):
    bob = window("bob")
    bob.write("routes.py", BOBS)
    bob.stop()
    assert "have not seen" not in window("alice").edit("routes.py", "'/'", "'/home'").text


def test_replacing_a_notebook_cell_that_a_peer_changed_is_denied(window, repo):
    def notebook(first):
        return json.dumps(
            {"cells": [{"id": "a", "source": [first]}, {"id": "b", "source": "y = 1"}]}
        )

    repo.commit({"n.ipynb": notebook("x = 1")})
    window("bob").write("n.ipynb", notebook("x = 2"))
    given = {"notebook_path": str(repo / "n.ipynb"), "new_source": "z = 3"}
    assert "+x = 2" in window().before("NotebookEdit", cell_id="a", **given).denial
    assert not window().before("NotebookEdit", cell_id="b", **given).denial


def test_scenario_16_one_call_brings_back_overwritten_bytes_and_saves_the_current_ones(
    coordinator, window, repo
):
    alice, bob = window("alice"), window("bob", LAIN_CONFLICTS="advise")
    alice.write("summary.md", "by alice\n")
    assert "+by alice" in bob.write("summary.md", "by bob\n").context
    assert "lain restore summary.md --agent alice" in alice.end_batch().context
    repo.write({"summary.md": "typed by hand\n"})
    alice.call("restore_file", path="summary.md")
    assert (repo / "summary.md").read_text() == "by alice\n"
    versions = coordinator.call("list_versions", path="summary.md")["versions"]
    assert [each["name"] for each in versions] == ["alice", "bob", "", "alice"]
    alice.call("restore_file", path="summary.md", version=versions[2]["version"])
    assert (repo / "summary.md").read_text() == "typed by hand\n"
    alice.call("restore_file", path="summary.md", agent="bob")
    assert (repo / "summary.md").read_text() == "by bob\n"
    for saved in (coordinator.home / "versions").rglob("*"):
        assert not stat.S_IMODE(saved.stat().st_mode) & 0o077


def test_with_undo_off_nothing_is_saved_but_a_lost_update_is_still_stopped(coordinator, window):
    alice, bob = window("alice", LAIN_UNDO="off"), window("bob", LAIN_UNDO="off")
    bob.write("routes.py", BOBS)
    assert alice.write("routes.py", ALICES).denial
    assert not (coordinator.home / "versions").exists()
    with pytest.raises(ToolError, match="No version"):
        alice.call("restore_file", path="routes.py")


def test_both_are_told_of_a_change_lost_while_a_write_waited_for_permission(window, repo):
    alice, bob = window("alice"), window("bob")
    alice.before("Write", file_path=str(repo / "routes.py"), content=ALICES)
    assert bob.write("routes.py", BOBS).denial and not bob.write("routes.py", BOBS).denial
    repo.write({"routes.py": ALICES})
    assert "+HELP = '/help'" in alice.after(originalFile=BOBS).context
    assert "lain restore routes.py --agent bob" in bob.end_batch().context


def test_a_write_that_changes_nothing_but_a_save_during_its_prompt_is_a_loss(window, repo):
    alice = window("alice")
    alice.read("routes.py")
    alice.before("Write", file_path=str(repo / "routes.py"), content=ROUTES)
    repo.write({"routes.py": ROUTES})
    assert "+HELP = '/help'" in alice.after(originalFile=BOBS).context


def test_a_peers_fresh_change_in_another_clone_gets_one_note(window, repo):
    clone = repo.clone("b")
    alice, bob = window("alice"), window("bob", repo=clone)
    bob.write("routes.py", BOBS)
    said = alice.write("routes.py", ALICES)
    assert f"bob is also editing routes.py, in {clone.root}" in said.context and not said.denial
    assert alice.write("routes.py", ROUTES).text == ""


def test_a_committed_change_is_not_at_stake_where_git_converts_line_ends(window, repo):
    repo.commit({".gitattributes": "*.py text eol=crlf\n"})
    bob = window("bob")
    bob.write("routes.py", BOBS.replace("\n", "\r\n"))
    repo.commit()
    bob.hook("SessionEnd")
    assert not window().write("routes.py", ALICES).denial


def test_a_write_that_overrides_a_claim_answers_for_the_holders_edit_meanwhile(window, repo):
    alice, bob = window("alice"), window("bob", LAIN_CONFLICTS="advise")
    alice.begin_edit("routes.py")
    bob.before("Write", file_path=str(repo / "routes.py"), content=BOBS)
    repo.write({"routes.py": ALICES})
    alice.after()
    repo.write({"routes.py": BOBS})
    assert "+HOME = '/home'" in bob.after().context
    assert "bob overwrote your change" in alice.end_batch().context


def test_a_denied_write_is_not_also_told_that_its_file_is_free(window):
    alice, bob = window("alice"), window("bob")
    bob.begin_edit("routes.py")
    assert "held by bob" in alice.begin_edit("routes.py").denial
    bob.write("routes.py", BOBS)
    denial = alice.write("routes.py", ALICES).denial
    assert "+HELP" in denial and "is free" not in denial
