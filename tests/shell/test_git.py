"""Git commands that discard, stash, stage or commit."""

import re

import pytest


def suggestion(said):
    return re.search(r"run `(.*)`", said.denial)[1]


def committed(project):
    return sorted(project.git("show", "-z", "--name-only", "--format=").strip("\0").split("\0"))


@pytest.fixture
def both_edited(alice, bob):
    alice.edit("left.py", "1", "2")
    bob.edit("right.py", "1", "2")


def test_scenario_13_reset_hard_is_denied_only_over_a_peers_work(alice, bob, project):
    bob.edit("right.py", "1", "2")
    assert bob.bash("git reset --hard").text == ""
    alice.edit("left.py", "1", "2")
    alice.edit("src/price.py", "1", "5")
    bob.edit("right.py", "1", "3")

    said = bob.bash("git reset --hard")

    assert "alice: left.py, src/price.py" in said.denial
    assert {each["path"] for each in said.conflict["conflicts"]} == {"left.py", "src/price.py"}
    assert bob.bash(suggestion(said)).text == ""
    assert project.git("status", "--porcelain") == " M left.py\n M src/price.py\n"


def test_scenario_14_add_all_is_denied_with_the_command_for_ones_own(both_edited, bob, project):
    said = bob.bash("git add -A && git commit -m 'Raise the right'")

    assert "alice: left.py" in said.denial
    assert suggestion(said) == "lain commit -m 'Raise the right'"
    assert bob.bash(suggestion(said)).text == ""
    assert committed(project) == ["right.py"]


def test_each_git_command_is_judged_by_the_files_that_it_reaches(both_edited, alice, bob, project):
    alice.write("src/new.py", "NEW = 1\n")
    alice.write("fresh/one.py", "ONE = 1\n")
    alice.write("local/notes.txt", "mine\n")
    project.git("branch", "side")
    project.git("branch", "v1.0")
    names = ["left.py", "src/new.py", "fresh/one.py", "local/notes.txt"]
    expected = {
        "git checkout -- .": "left.py",
        "git checkout HEAD left.py": "left.py",
        "git checkout -f side": "left.py",
        "git switch --discard-changes side": "left.py",
        "git restore '*.py'": "left.py",
        "cd src && git reset --hard": "left.py",
        f"cd / && git -C {project.root} stash": "left.py",
        "git stash -u": "left.py src/new.py fresh/one.py",
        "git clean -f": "src/new.py",
        "git clean -fd -e fresh": "src/new.py",
        "git reset --hard && git clean -fd": "left.py src/new.py fresh/one.py",
        "git clean -fdX": "local/notes.txt",
        "git add -u": "left.py",
        "cd src && git add .": "src/new.py",
        "git add . ':!left.py'": "src/new.py fresh/one.py",
        "git commit -am all": "left.py",
        "git commit -m one left.py": "left.py",
        "git rm -f left.py": "left.py",
        "git rebase --abort": "left.py",
        "git checkout -f v1.0": "left.py",
        "git add $(git diff --name-only)": "left.py",
        "git checkout -f right.py": "",
        "git add right.py && git commit -m mine": "",
        "git commit -m nothing-staged": "",
        "git checkout side": "",
        "git checkout v1.0": "",
        "git checkout -b new": "",
        "git checkout -- right.py": "",
        "cd src && git checkout .": "",
        "git stash push -m mine -- right.py": "",
        "git restore --staged .": "",
        "git reset": "",
        "git clean -nfd": "",
        "git pull --rebase": "",
    }
    found = {}
    for command in expected:
        denial = bob.before("Bash", command=command).denial
        reached = denial.partition("work that is not yours:\n")[2].partition("\n")[0]
        found[command] = " ".join(name for name in names if name in reached)
        bob.end_batch()
    assert found == expected


def test_a_discard_after_more_git_commands_than_are_read_is_paused(both_edited, bob):
    command = "git add right.py; " * 20 + "git reset --hard"
    assert "could not check" in bob.before("Bash", command=command).denial


def test_a_commit_takes_what_a_peer_has_staged(both_edited, alice, bob, project):
    alice.bash("git add left.py")
    said = bob.bash("git add right.py && git commit -m mine")
    assert "alice: left.py" in said.denial
    assert not bob.before("Bash", command="git reset && git add right.py && git commit").denial
    bob.bash(suggestion(said))
    assert committed(project) == ["right.py"]


@pytest.mark.parametrize("command", ["git add -A; git commit -m all", "git stash -u"])
def test_the_suggestion_survives_awkward_names(alice, bob, project, command):
    alice.write("a.py", "A = 1\n")
    mine = ["-rf.py", "[a].py", "it's $(é) x.py"]
    for name in mine:
        bob.write(name, "B = 1\n")
    bob.bash("rm right.py")
    assert bob.bash(suggestion(bob.bash(command))).text == ""
    assert project.git("status", "--porcelain") == "?? a.py\n"


def test_an_exited_agents_work_counts_until_it_is_committed(alice, bob, project):
    alice.edit("left.py", "1", "2")
    alice.hook("SessionEnd", reason="other")
    assert "alice: left.py" in bob.bash("git checkout .").denial
    project.commit()
    bob.read("left.py")
    bob.write("left.py", "LEFT = 2\nMORE = 1\n")
    assert bob.bash("git reset --hard").text == ""


def test_a_file_with_both_agents_work_is_not_offered_as_ones_own(both_edited, bob):
    bob.edit("left.py", "\n", "\nMORE = 1\n")
    assert "left.py" not in suggestion(bob.bash("git commit -am all"))


def test_work_in_another_worktree_is_at_stake_only_when_that_is_removed(window, bob, project):
    side = project.worktree("side")
    window("alice", repo=side).edit("left.py", "1", "2")
    assert bob.bash("git reset --hard").text == ""
    assert "alice: left.py" in bob.bash(f"git worktree remove --force {side.root}").denial
    assert "alice" in bob.bash(f"rm -rf {side.root}").denial


def test_a_persons_changes_are_no_agents_work(alice, bob, project):
    alice.edit("left.py", "1", "2")
    project.commit()
    project.write({"right.py": "RIGHT = 'by a person'\n"})
    assert bob.bash("git add -A").text == ""


def test_a_changed_file_that_a_peer_holds_is_the_peers(alice, bob, project):
    alice.call("claim_files", files=["left.py", "right.py"])
    project.write({"left.py": "LEFT = 2\n"})
    assert "alice: left.py (" in bob.bash("git reset --hard").denial


def test_a_repeated_reset_goes_through_and_the_peer_gets_its_work_back(
    both_edited, alice, bob, project
):
    assert bob.bash("git reset --hard").denial
    assert bob.bash("git checkout .").denial
    assert not bob.bash("git reset --hard").denial
    told = alice.bash("true").context
    assert told.count("lain:") == 1
    alice.bash(re.search(r"`(lain restore .*?)`", told)[1])
    assert (project / "left.py").read_text() == "LEFT = 2\n"


def test_a_parent_may_commit_its_subagents_work_but_siblings_may_not(window, project):
    parent = window()
    one, two = parent.subagent("one"), parent.subagent("two")
    one.edit("left.py", "1", "2")
    assert "left.py" in two.bash("git commit -am all").denial
    assert "left.py" in parent.bash("git reset --hard").denial
    assert not parent.bash("git commit -am all").denial
