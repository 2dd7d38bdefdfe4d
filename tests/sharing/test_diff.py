"""`lain diff` and `get_changes`."""

import subprocess
import sys

from tests.support.patches import bytes_in, changed_lines
from tests.support.repo import Repo


def test_each_agent_sees_its_own_lines_and_never_a_persons(both, alice, shell, repo):
    (repo / "pricing.py").write_text("# By hand\n" + (repo / "pricing.py").read_text())
    alice.bash("lain diff")
    assert changed_lines(alice.output) == [
        "+- Round totals",
        "-    return sum(items)",
        "+    return round(sum(items), 2)",
    ]
    everyone = shell.lain("diff").stdout
    assert everyone.index("# alice") < everyone.index("round(") < everyone.index("# bob")
    assert "+# By hand" not in everyone
    only = shell.lain("diff", "--agent", "bob", "--stat", "CHANGES.md").stdout
    assert "CHANGES.md" in only and "pricing.py" not in only


def test_the_patch_makes_every_kind_of_change_on_head(alice, bob, repo, tmp_path):
    repo.commit(
        {"dos.txt": b"a\r\nb\r\n", "open.txt": b"end", "old.txt": "moved\n" * 9, "a b": "x"}
    )
    alice.bash(
        "printf 'c\\r\\n' >> dos.txt; printf '\\nmore' >> open.txt; mv old.txt new.txt; rm 'a b';"
        "chmod +x checkout.py; printf '\\0\\1\\377' > logo.png; ln -s pricing.py link; : > empty;"
        "mkdir 'é'; echo 1 > 'é/[x].txt'; echo KEY=1 > .env"
    )
    expected = bytes_in(repo.root)
    del expected[".env"]
    bob.edit("pricing.py", "title", "upper")
    alice.bash(f"lain diff > {tmp_path}/patch")
    assert b"rename from old.txt" in (tmp_path / "patch").read_bytes()
    subprocess.run(["git", "clone", "-q", repo.root, tmp_path / "clone"], check=True)
    Repo(tmp_path / "clone").git("apply", tmp_path / "patch")
    assert bytes_in(tmp_path / "clone") == expected


def test_changes_outlive_their_agents_and_name_what_they_need(both, alice, bob, coordinator):
    bob.edit("pricing.py", "round(sum(items), 2)", "round(sum(items), 3)")
    helper = alice.subagent("helper")
    helper.write("notes.txt", "one\ntwo\n")
    helper.stop()
    alice.hook("SessionEnd")
    rows = coordinator.call("get_changes")["changes"]
    assert [(row["agent"], row["live"]) for row in rows] == [("alice", False), ("bob", True)]
    files = [
        [(it["path"], it["added"], it["removed"], it["depends_on"]) for it in row["files"]]
        for row in rows
    ]
    assert files[0] == [("CHANGES.md", 1, 0, []), ("notes.txt", 2, 0, []), ("pricing.py", 1, 1, [])]
    assert files[1] == [("CHANGES.md", 1, 0, []), ("pricing.py", 2, 1, ["alice"])]
    (row,) = coordinator.call("get_changes", path="notes.txt")["changes"]
    assert row["agent"] == "alice"


def test_an_unknown_agent_or_none_lists_the_choices(both, shell):
    for words in (["diff", "--agent", "carol"], ["commit", "-m", "x"], ["undo"], ["run", "true"]):
        assert "alice, bob" in shell.lain(*words, exits=1).stderr


def test_a_moved_file_keeps_its_lines_authors(alice, bob, repo):
    bob.edit("CHANGES.md", "- First release\n", "- First version\n- Second\n")
    bob.stop()
    alice.read("CHANGES.md")
    assert not alice.bash("mkdir docs && mv CHANGES.md docs/").denial
    alice.bash("lain diff")
    assert "rename to docs/CHANGES.md" in alice.output and not changed_lines(alice.output)
    bob.bash("lain commit -m Notes")
    assert "alice" in bob.output and "nothing was committed" in bob.output
    alice.bash("lain commit -m Move")
    bob.bash("lain commit -m Notes")
    assert changed_lines(repo.git("show")) == ["-- First release", "+- First version", "+- Second"]
    assert repo.git("status", "--porcelain") == ""


def test_a_line_that_was_pulled_or_committed_away_is_its_next_writers(alice, bob, repo):
    alice.edit("CHANGES.md", "- First release\n", "")
    alice.bash("lain commit -m Drop")
    other = repo.worktree("other")
    other.commit({"CHANGES.md": "# Changes\n\n- Pulled\n"})
    alice.bash("git merge -q other")
    alice.bash(f"{sys.executable} -c \"open('CHANGES.md', 'w').write('# Changes\\\\n\\\\n')\"")
    bob.edit("CHANGES.md", "\n\n", "\n\n- First release\n")
    for agent, lines in ((alice, ["-- Pulled"]), (bob, ["+- First release"])):
        agent.bash("lain diff")
        assert changed_lines(agent.output) == lines


def test_a_reader_hears_once_of_a_peers_uncommitted_interface(alice, bob, coordinator):
    alice.edit("pricing.py", "def label", "def caption")
    coordinator.settle()
    assert "alice has renamed label to caption" in bob.read("pricing.py").text
    assert "renamed" not in bob.read("pricing.py").text + alice.read("pricing.py").text


def test_an_edit_hears_only_of_unseen_lines_near_it(alice, bob, repo):
    repo.commit({"long.txt": "".join(f"line {number}.\n" for number in range(60))})
    alice.edit("long.txt", "line 50.", "fifty")
    assert "not seen" not in bob.edit("long.txt", "line 3.", "three").text
    assert "near line 51" in bob.edit("long.txt", "line 45.", "forty-five").text
