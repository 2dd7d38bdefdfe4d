"""The part of a command that is not checked pauses it if it may discard work, or is named."""

import pytest

from lain_server.conflicts import git_reach
from lain_server.operations import command_plans
from lain_server.repo.git import GitError

FIRST = [f"d{number}" for number in range(20)]
FOLDERS = " ".join([*FIRST, "src"])


@pytest.fixture(autouse=True)
def _folders(project):
    project.commit({f"{name}/a.txt": "a\n" for name in FIRST})


def test_removing_more_folders_than_are_checked_is_paused_once(alice, bob):
    alice.edit("src/price.py", "RATE = 1", "RATE = 5")
    denial = bob.before("Bash", command=f"rm -r {FOLDERS}").denial
    assert "could not check: it has over 20 folders" in denial and "src" in denial
    assert not bob.before("Bash", command=f"rm -r {FOLDERS}").denial


def test_a_lone_agent_may_remove_any_number_of_folders(bob):
    bob.edit("src/price.py", "RATE = 1", "RATE = 5")
    said = bob.bash(f"rm -r {FOLDERS}")
    assert not said.denial and "not checked" not in said.context


@pytest.mark.parametrize(
    ("command", "why"),
    [
        (f"find {FOLDERS} -type f -exec sed -i.bak s/x/y/ {{}} +", "it has over 20 folders"),
        ("git add right.py; " * 21, "it has over 20 git commands"),
    ],
    ids=["folders", "git"],
)
def test_a_command_that_discards_nothing_says_what_was_left_out(alice, bob, command, why):
    alice.edit("src/price.py", "RATE = 1", "RATE = 5")
    said = bob.bash(command)
    assert not said.denial and f"not checked: {why}" in said.context


def test_a_late_git_command_that_drops_a_stash_is_paused(bob):
    assert "could not check" in bob.before("Bash", command="git stash drop; " * 21).denial


def test_checkouts_past_the_limit_are_named(bob, project, monkeypatch):
    monkeypatch.setattr(command_plans, "_MAX_CHECKOUTS", 1)
    side = project.worktree("side")
    runs = "".join(f"cd {project / name}; ./run; " for name in FIRST)
    said = bob.before("Bash", command=f"{runs} cd {side.root}; ./run") + bob.after()
    assert f"The first left out is {side.root}" in said.context


def test_a_discard_is_paused_if_submodules_cannot_be_listed(bob, monkeypatch):
    def fail(root):
        raise GitError("git ls-files did not finish")

    monkeypatch.setattr(git_reach, "submodules_of", fail)
    denial = bob.before("Bash", command="git reset --hard --recurse-submodules").denial
    assert "could not check: git ls-files did not finish" in denial
