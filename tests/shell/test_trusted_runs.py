"""Test runs that can be trusted: scenario 59, and the second half of 60."""

import json
import os
import subprocess
import sys
import sysconfig

import pytest

from lain_server.breaks.failures import Output
from lain_server.operations.runs import under_lain_run

PRICE = """\
RATE = 2


def total(items):
    subtotal = sum(items)
    return subtotal * RATE


def label(name):
    return name.title()
"""
TESTS = """\
import unittest

from shop.price import label, total


class Price(unittest.TestCase):
    def test_total(self):
        self.assertEqual(total([1]), 2)

    def test_label(self):
        self.assertEqual(label("a"), "A")
"""
RUN = "python -B -m unittest -q tests.test_price"
OWED = "no passing run since"


@pytest.fixture
def coordinator(in_process):
    return in_process


@pytest.fixture
def alice(window, repo):
    repo.commit({"shop/price.py": PRICE, "tests/test_price.py": TESTS, ".gitignore": ".venv\n"})
    return window("alice")


@pytest.fixture
def bob(window, alice):
    agent = window("bob")
    agent.edit("shop/price.py", "name.title()", "name.upper()")
    return agent


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        (
            "sum(items)",
            "add(items)",
            "passes through uncommitted lines of alice ({}): shop/price.py:5.",
        ),
        ("sum(items)", "sum(items", "lines of alice ({}): shop/price.py:5."),
        ("sum(items)", "None", "may come from uncommitted lines of alice ({}): shop/price.py:5."),
        ("    subtotal = sum(items)\n", "", "lines of alice ({}): shop/price.py:5."),
        ("* RATE", "* RATE + 1", "may come from uncommitted lines of alice ({}): shop/price.py:6."),
        ("def total", "def gross", "alice ({}), who renamed total to gross in shop/price.py."),
    ],
)
def test_59_a_failure_in_a_peers_edit_is_said_to_be_its(alice, bob, old, new, words):
    alice.edit("shop/price.py", old, new)
    told = bob.bash(RUN).context
    assert words.format("working on branch main") in told and f"`lain run -- {RUN}`" in told
    assert "this failure" not in bob.bash(RUN).context
    assert "this failure" not in alice.bash(RUN).context
    assert not bob.bash(f"lain run -- {RUN}").text and "OK" in bob.output
    assert OWED not in bob.stop().text


def test_59_the_clients_own_report_of_a_failure_is_read(alice, bob, repo):
    alice.edit("shop/price.py", "sum(items)", "add(items)")
    bob.before("Bash", command="pytest -q")
    error = "Exit code 1\n>   subtotal = add(items)\nE   NameError\n\nshop/price.py:5: NameError"
    assert "of alice" in bob.hook("PostToolUseFailure", **bob.last_call, error=error).context


def test_59_an_error_that_the_test_caught_is_traced_by_its_missing_name(alice, bob):
    alice.edit("shop/price.py", "sum(items)", "add_up(items)")
    for name, is_told in (("subtotal", False), ("add_up", True)):
        bob.before("Bash", command="pytest -q | tail -2")
        summary = f"E  assert not NameError(\"name '{name}' is not defined\")\n1 failed in 0.5s"
        assert (
            "of alice (working on branch main): shop/price.py:5." in bob.after(stdout=summary).text
        ) == is_told


def test_a_peer_who_only_uses_the_decorator_that_an_error_names_is_not_blamed(alice, bob):
    alice.write("tests/test_new.py", "@mark.parametrize(\n    'n', [1]\n)\ndef test_n(n): ...\n")
    bob.before("Bash", command="pytest -q | tail -2")
    assert "alice" not in bob.after(stdout="E  Bad iterable for parametrize\n1 error in 1s").text


def test_59_an_agents_own_failure_is_nobody_elses(alice, bob):
    alice.edit("shop/price.py", "sum(items)", "sum(list(items))")
    bob.edit("shop/price.py", "name.upper()", "name.shout()")
    assert not bob.bash(RUN).text
    assert not bob.bash("grep -Hn subtotal shop/price.py; python -c 'exit(1)'").text


@pytest.mark.parametrize("tail", ["", " 2>&1 | tail -3", " || true", "; echo done"])
def test_59_a_failed_run_does_not_satisfy_the_finish_check(alice, bob, tail):
    bob.bash(RUN + tail)
    alice.edit("shop/price.py", "sum(items)", "add(items)")
    bob.bash(RUN + tail)
    assert OWED in bob.stop().text


def test_only_a_finished_run_of_ones_own_change_counts(alice, bob):
    bob.before("Bash", command=RUN, run_in_background=True)
    bob.after(backgroundTaskId="1")
    alice.edit("shop/price.py", "sum(items)", "sum(list(items))")
    alice.bash(f"lain run -- {RUN}")
    bob.bash(f"lain run --agent alice -- {RUN}")
    assert OWED in bob.stop().text and OWED not in alice.stop().text


@pytest.mark.parametrize(
    "line",
    [
        '  File "{root}/shop/price.py", line 5, in total',
        "    at total (file://{root}/shop/price.py:5:16)",
        "\x1b[31m../shop/price.py\x1b[0m:5: NameError",
        "\tat shop.Price.total(price.py:5)",
        "shop/price.py(5,16): error TS2304",
        "   at Shop.Total() in {root}/shop/price.py:line 5",
        "Fatal error: boom in {root}/shop/price.py on line 5",
    ],
)
def test_frames_are_read_in_each_languages_form(alice, bob, repo, line):
    alice.edit("shop/price.py", "sum(items)", "add(items)")
    for others in (
        "/lib/shop/price.py:5: boom",
        "old/price.py:5",
        "shop/price.py:5: UserWarning: x",
    ):
        bob.before("Bash", command="make check")
        assert not bob.after("PostToolUseFailure", stdout=others).text
    bob.before("Bash", command="make check")
    said = bob.after("PostToolUseFailure", stderr=line.format(root=repo.root))
    assert "passes through" in said.context


@pytest.mark.parametrize(
    ("summary", "failed"),
    [
        ("===== 2 failed, 30 passed in 1.2s =====", True),
        ("3 passed, 1 error in 0.1s", True),
        ("FAILED (errors=1)", True),
        ("Tests:       1 failed, 4 passed, 5 total", True),
        (" Test Files  1 failed | 2 passed (3)", True),
        ("  3 passing\n  1 failing", True),
        ("# pass 3\n# fail 1", True),
        ("FAIL\tshop\t0.01s\nok  \tcart", True),
        ("test result: FAILED. 1 passed; 1 failed", True),
        ("5 examples, 1 failure", True),
        ("[INFO] BUILD FAILURE", True),
        ("30 passed, 2 xfailed in 1.2s", False),
        ("ERROR expected by the test\n30 passed in 1s", False),
        ("test result: ok. 2 passed; 0 failed", False),
        ("5 examples, 0 failures", False),
        ("# pass 3\n# fail 0", False),
        ("Tests run: 3, Failures: 0, Errors: 0", False),
    ],
)
def test_a_runners_summary_tells_failure_without_an_exit_status(summary, failed):
    assert Output(f"...\r\n{summary}\r\n").shows_failed_tests == failed


@pytest.mark.parametrize(
    ("command", "alone"),
    [
        ("pytest -k 'a or (b)' 2>&1 | tail -20", "lain run -- pytest -k 'a or (b)'"),
        ("cd web && CI=1 npm test", "cd web && lain run -- env CI=1 npm test"),
        (". .venv/bin/activate && pytest", "lain run -- bash -c '. .venv/bin/activate && pytest'"),
        ("cat > t.py <<E\nE\npytest", "lain run -- COMMAND"),
    ],
)
def test_the_suggested_command_is_the_same_run(command, alone):
    assert under_lain_run(command) == alone


@pytest.fixture
def installed(repo):
    """A virtual environment in the main checkout, and its site-packages."""
    test = "import unittest, shop\n\nclass T(unittest.TestCase):\n    def test(self):\n"
    test += "        print(shop.__file__)\n"
    repo.commit({"src/shop/__init__.py": "", "check.py": test, ".gitignore": ".venv\n.trees\n"})
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", repo / ".venv"], check=True)
    return repo / sysconfig.get_path("purelib", "venv", {"base": ".venv"})


@pytest.mark.parametrize("way", ["path", "activate", "link", "PATH"])
def test_60_a_worktree_that_would_import_the_main_checkout_is_warned_once(
    installed, window, repo, way
):
    (installed / "__editable__.shop.pth").write_text(f"{repo.root}/src\n")
    side, programs = repo.worktree("side"), repo / ".venv/bin"
    (side / ".venv").symlink_to(repo / ".venv") if way == "link" else None
    path = {"PATH": f"{programs}{os.pathsep}{os.environ['PATH']}"} if way == "PATH" else {}
    python = {"path": programs / "python", "activate": f". {programs}/activate && python"}
    run = f"{(python | {'link': '.venv/bin/python'}).get(way, 'python')} -B -m unittest check"

    agent = window(repo=side, **path)
    warning = agent.bash(run).context
    assert f"{repo.root}/src/shop" in agent.output
    assert f"imports {repo.root}/src from another checkout" in warning
    assert not agent.bash(run).text

    mended = window(repo=side, **path)
    assert not mended.bash(f"export {warning.split('`')[1]}; {run}").text
    assert f"{side.root}/src/shop" in mended.output
    assert not window(**path).bash(run).text


def test_60_a_finder_counts_unless_the_worktrees_own_copy_comes_first(installed, window, repo):
    repo.commit({"flat/__init__.py": ""})
    finder, side = installed / "__editable___shop_1_finder.py", repo.worktree("side")

    def is_warned(package, command):
        finder.write_text(f"MAPPING: dict[str, str] = {{'shop': '{repo / package}'}}\n")
        return "another checkout" in window(repo=side).bash(command.format(repo / ".venv/bin")).text

    assert is_warned("src/shop", "{}/python -m unittest")
    assert is_warned("flat", "{}/pytest")
    assert not is_warned("flat", "{}/python -m pytest")
    assert not is_warned("src/shop", "false && uv run {}/pytest")
    side.write({"pytest.ini": "[pytest]\npythonpath = src\n"})
    assert not is_warned("src/shop", "{}/pytest")


def test_60_a_workspace_link_counts_until_the_worktree_has_its_own(window, repo):
    package = json.dumps({"name": "@shop/core"})
    repo.commit({"packages/core/package.json": package, ".gitignore": "node_modules\n.trees\n"})
    repo.git("worktree", "add", "-q", ".trees/side")
    side = type(repo)(repo / ".trees/side")
    for checkout, is_warned in ((repo, True), (side, False)):
        (checkout / "node_modules/@shop").mkdir(parents=True)
        (checkout / "node_modules/@shop/core").symlink_to("../../packages/core")
        agent = window(repo=side)
        agent.before("Bash", command="npm test")
        assert ("a workspace link" in agent.after(stdout="").context) == is_warned
