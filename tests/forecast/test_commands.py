"""`lain forecast` and `lain run --merge`."""

import sys

import pytest

from tests.support.machine import Machine

PRICES = "def quote(item):\n    return item * 2\n"
TILL = "from prices import quote\n\nprint(quote(21))\n"
RUN_TILL = "--", sys.executable, "till.py"


@pytest.fixture
def shell(tmp_path, repo, coordinator):
    repo.commit({"prices.py": PRICES, "CHANGES.md": "- old\n"})
    return Machine(tmp_path, repo.root).use(coordinator)


@pytest.fixture
def a(shell, repo):
    return repo.worktree("a")


@pytest.fixture
def b(shell, repo):
    side = repo.worktree("b")
    side.commit({"till.py": TILL})
    return side


def test_the_table_the_findings_the_order_and_the_exit_status(shell, a, b):
    assert shell.lain("forecast", "--strict").stdout.startswith("No conflicts in 1 branch")
    a.write({"prices.py": PRICES.replace("quote", "price")})
    assert shell.lain("forecast", "--strict", exits=1).stdout == (
        "1 finding in 2 branches to merge into main.\n\n"
        "           0   1      2\n"
        "  0  main  -   ok     ok\n"
        "  1  a     ok  -      break\n"
        "  2  b     ok  break  -\n\n"
        "Findings\n"
        "  break     till.py:3  (a, b) a renamed quote to price in prices.py, which b uses here\n\n"
        "Merge order\n"
        "  1. a: changes what b will have to follow\n"
        "  2. b: must fix 1 break after a\n"
    )
    report = shell.json("forecast", "b", "--base", "a")
    assert (report["base"], report["conflicts"][0]["branches"]) == ("a", ["a", "b"])
    assert "named 'c'" in shell.lain("forecast", "c", exits=1).stderr


def test_a_merge_that_cannot_be_made_is_no_pass(shell, repo):
    root = repo.git("commit-tree", "-m", "other", "HEAD^{tree}").strip()
    said = shell.lain("forecast", "--strict", root, exits=1).stdout
    assert "unrelated histories" in said and "No conflicts" not in said
    assert "unrelated" in shell.lain("run", "--merge", root, "true", exits=1).stderr


def test_a_run_takes_in_each_refs_commits_and_uncommitted_work(shell, a, b, repo):
    a.write({"prices.py": PRICES.replace("2", "3"), "CHANGES.md": "- a\n- old\n"})
    b.write({"CHANGES.md": "- b\n- old\n"})
    done = shell.lain("run", "--merge", "a", "--merge", "b", *RUN_TILL)
    assert done.stdout == "63\n" and "CHANGES.md, and both sides were kept" in done.stderr
    a.write({"prices.py": PRICES.replace("quote", "price")})
    script = f"{sys.executable} till.py 2>&1"
    done = shell.lain("run", "--merge", "a", "--", "sh", "-c", script, cwd=b.root, exits=1)
    assert "ImportError" in done.stdout
    assert (repo.git("status", "--porcelain"), (b / "prices.py").read_text()) == ("", PRICES)


def test_an_agents_run_has_its_own_change_and_stops_at_a_conflict(window, b):
    alice, carol = window("alice"), window("carol")
    alice.edit("prices.py", "2", "4")
    carol.write("till.py", "print('not hers')\n")
    alice.bash(f"lain run --merge b -- {sys.executable} till.py")
    assert alice.output == "84\n"
    b.commit({"prices.py": PRICES.replace("2", "5")})
    alice.bash("lain run --merge b -- echo ran; echo $?")
    assert "a conflict at prices.py:2" in alice.output and alice.output.startswith("1\n")


def test_a_run_of_a_squashed_branch_with_the_trunk(shell, b, repo):
    repo.git("merge", "--squash", "b")
    repo.commit(message="squashed")
    repo.commit({"till.py": TILL.replace("21", "1")})
    assert shell.lain("run", "--merge", "main", *RUN_TILL, cwd=b.root).stdout == "2\n"
    assert shell.lain("run", "--merge", "b", *RUN_TILL).stdout == "2\n"
