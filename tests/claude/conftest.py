"""The real Claude Code client, with a scripted model."""

import shutil
from contextlib import ExitStack

import pytest

from tests.support.claude_terminal import open_terminal
from tests.support.machine import Machine
from tests.support.npm_clients import npm_client
from tests.support.scripted_claude import run_claude
from tests.support.window import HOOKS


@pytest.fixture
def binary():
    return npm_client("claude")


@pytest.fixture
def machine(tmp_path, repo):
    repo.commit(
        {
            "pricing.py": "TAX = 0.20\n\n\ndef total(items):\n    return sum(items)\n",
            "checkout.py": "from pricing import total\n\n\ndef f(cart):\n    return total(cart)\n",
            "lonely.py": "def unused():\n    return 1\n",
        }
    )
    with Machine(tmp_path, repo.root) as scratch:
        yield scratch


@pytest.fixture
def claude(binary, machine, repo):
    """Play steps in a new window. Keywords in capitals are its environment."""

    def play(*steps, args=(), prompt="Go.", home=None, subagents=None, root=None, **env):
        return run_claude(
            binary,
            root or repo.root,
            steps,
            args=["--permission-mode", "acceptEdits", "--allowedTools", "Bash", *map(str, args)],
            env=machine.settings | env,
            prompt=prompt,
            home=home,
            subagents=subagents,
        )

    return play


@pytest.fixture
def wired(machine):
    """After `lain setup`. It is started as well, so that a busy machine misses no deadline."""
    machine.lain("setup")
    machine.lain("start")


@pytest.fixture
def plugin(tmp_path):
    """A copy, as an installed plugin is."""
    return shutil.copytree(HOOKS, tmp_path / "plugin")


@pytest.fixture
def terminal(binary, machine, repo):
    """Open an interactive window. Keywords in capitals are its environment."""
    with ExitStack() as windows:

        def open_window(args=(), subagents=None, **env):
            how = {"args": args, "env": machine.settings | env, "subagents": subagents}
            return windows.enter_context(open_terminal(binary, repo.root, **how))

        yield open_window
