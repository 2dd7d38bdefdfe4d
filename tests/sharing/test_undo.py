"""`lain undo`, and the way back from it."""

import re

import pytest

from lain_server.common.errors import LainError
from lain_server.operations import restoring
from tests.support.coordinator import ToolError
from tests.support.patches import bytes_in, changed_lines

BOBS = ["+- Shout labels", "-    return name.title()", "+    return name.upper()"]


def way_back(output):
    return re.search(r"`(lain restore .*?)`", output)[1]


def test_undo_keeps_the_others_lines_and_can_be_taken_back(both, alice, bob, repo):
    alice.bash(
        "mkdir art; printf '\\0' > art/logo.png; chmod +x pricing.py; git mv checkout.py pay.py"
    )
    alice.bash("lain diff")
    patch = alice.output
    said = alice.bash("lain undo")
    back = way_back(alice.output)
    assert changed_lines(repo.git("diff", "HEAD")) == BOBS
    assert repo.git("status", "--porcelain") == " M CHANGES.md\n M pricing.py\n"
    assert not (repo / "art").exists()
    assert "overwrote" not in (said + bob.end_batch()).text + said.notice
    bob.edit("CHANGES.md", "# Changes", "# News")
    alice.bash(back)
    assert (repo / "CHANGES.md").read_text().startswith("# News")
    alice.bash("lain diff")
    assert changed_lines(alice.output) == changed_lines(patch) and "logo.png" in alice.output


def test_each_turn_comes_out_in_turn(alice, bob, repo):
    first = (repo / "pricing.py").read_text()
    alice.edit("pricing.py", "sum(items)", "sum(items, 0)")
    alice.stop()
    second = (repo / "pricing.py").read_text()
    alice.edit("pricing.py", "sum(items, 0)", "sum(items, 1)")
    helper = alice.subagent("helper")
    helper.write("notes.txt", "one\n")
    helper.stop()
    alice.stop()
    for expected in (second, first):
        alice.bash("lain undo --turn")
        assert (repo / "pricing.py").read_text() == expected
        assert not (repo / "notes.txt").exists()


@pytest.mark.parametrize(
    ("path", "old", "new", "site"),
    [
        ("pricing.py", "return 0", "return 0.0", "pricing.py:6"),
        ("checkout.py", "import total", "import free, total", "checkout.py:1"),
    ],
)
def test_it_stops_where_a_peer_has_built_on_the_lines(alice, bob, repo, path, old, new, site):
    alice.edit("pricing.py", "def label", "def free():\n    return 0\n\n\ndef label")
    bob.edit(path, old, new)
    files = bytes_in(repo.root)
    alice.bash("lain undo")
    assert re.search(f"{site} +bob", alice.output) and bytes_in(repo.root) == files
    bob.bash("lain undo")
    alice.bash("lain undo")
    assert repo.git("status", "--porcelain") == ""


def test_a_person_undoes_an_agent_which_is_told(both, alice, shell, repo):
    files = bytes_in(repo.root)
    assert "would undo" in shell.lain("undo", "--agent", "alice", "--dry-run").stdout
    assert bytes_in(repo.root) == files
    shell.lain("undo", "--agent", "alice", "CHANGES.md")
    assert "undid your change in CHANGES.md" in alice.end_batch().text
    assert "round(" in (repo / "pricing.py").read_text()
    assert "nothing to undo" in shell.lain("undo", "--agent", "alice", "CHANGES.md", exits=1).stderr
    assert "no undo" in shell.lain("restore", "--undone", "none", exits=1).stderr


def test_a_stale_preview_is_refused(both, alice, coordinator):
    preview = coordinator.call("undo_change", agent="alice", dry_run=True)
    alice.write("more.txt", "more\n")
    with pytest.raises(ToolError, match="since that preview"):
        coordinator.call("undo_change", agent="alice", fingerprint=preview["fingerprint"])


def test_a_file_that_cannot_be_written_leaves_all_as_they_were(both, shell, repo, monkeypatch):
    files, put = bytes_in(repo.root), restoring._put

    def full_at_the_second(file, *contents):
        if file.endswith("pricing.py"):
            raise LainError("No space left on device.")
        put(file, *contents)

    monkeypatch.setattr(restoring, "_put", full_at_the_second)
    assert "No space" in shell.lain("undo", "--agent", "alice", exits=1).stderr
    assert bytes_in(repo.root) == files
    assert "+- Round totals" in shell.lain("diff", "--agent", "alice").stdout


def test_it_waits_for_a_peers_edit(both, bob, shell):
    bob.begin_edit("pricing.py", "upper", "lower")
    assert "bob holds pricing.py" in shell.lain("undo", "--agent", "alice", exits=1).stderr


def test_a_file_and_a_folder_that_changed_places(alice, repo):
    repo.commit({"was_file": "1\n", "was_folder/a": "2\n"})
    alice.bash("rm -r was_*; mkdir was_file; echo 3 > was_file/a; echo 4 > was_folder")
    files = bytes_in(repo.root)
    alice.bash("lain undo")
    assert repo.git("status", "--porcelain") == ""
    alice.bash(way_back(alice.output))
    assert bytes_in(repo.root) == files


def test_it_leaves_the_index_too_and_what_others_staged_stays(both, alice, repo):
    repo.git("add", "-A")
    alice.bash("lain undo")
    assert (changed_lines(repo.git("diff", "--cached")), repo.git("diff")) == (BOBS, "")


def test_an_undo_that_would_leave_half_a_statement_stops(alice, bob, repo):
    repo.commit({"calls.py": "start()\nfirst(\n    1,\n)\n"})
    alice.edit("calls.py", "first(\n    1,", "other(\n    'b',")
    bob.bash("python -c \"open('calls.py', 'w').write('start()\\n')\"")
    alice.bash("lain undo")
    assert "does not parse" in alice.output
    assert (repo / "calls.py").read_text() == "start()\n"
