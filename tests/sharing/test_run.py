"""`lain run`."""

import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from lain_server.operations import upkeep
from tests.support.machine import LAIN
from tests.support.patches import bytes_in

FINDER = """
import importlib.util, sys
class EditableFinder:
    @staticmethod
    def find_spec(name, path=None, target=None):
        if name == "shop":
            return importlib.util.spec_from_file_location(name, {!r})
sys.meta_path.append(EditableFinder)
"""


def run_as(shell, name, script, **how):
    return shell.lain("run", "--agent", name, "--", "sh", "-c", script, **how).stdout


def test_it_runs_on_head_plus_one_change_and_leaves_the_checkout_alone(both, shell, repo):
    repo.write({".env": "KEY=1\n", "by_hand.py": "", "dist/app.js": "built\n"})
    files, status = bytes_in(repo.root), repo.git("status", "--porcelain")
    script = (
        "cat pricing.py .env dist/*; ls; git log --format=%s -1; echo 2 | tee .env dist/app.js left"
    )
    seen = run_as(
        shell, "alice", f"{script}; git add -A; git commit -qm x; rm pricing.py; exit 7", exits=7
    )
    assert all(it in seen for it in ("round(", "title()", "KEY=1", "built", "\nchange\n"))
    assert "by_hand" not in seen
    seen = run_as(shell, "bob", "cat pricing.py .env; ls")
    assert "upper()" in seen and "round(" not in seen and "left" not in seen and "KEY=1" in seen
    assert (bytes_in(repo.root), repo.git("status", "--porcelain")) == (files, status)
    both = shell.lain("run", "--agent", "bob", "--with", "alice", "cat", repo / "pricing.py").stdout
    assert both == (repo / "pricing.py").read_text()
    assert "cannot be run" in shell.lain("run", "--agent", "bob", "no-such", exits=127).stderr


@pytest.mark.parametrize("by", ["path", "finder"])
def test_an_editable_install_imports_the_copy(alice, bob, shell, repo, by):
    repo.commit({"src/shop/__init__.py": "", "src/shop/rates.py": "A = 0\n\n\nB = 0\n"})
    venv.create(repo / ".venv", symlinks=True)
    (packages,) = (repo / ".venv").glob("lib/*/site-packages")
    (packages / "finder.py").write_text(FINDER.format(str(repo / "src/shop/__init__.py")))
    (packages / "shop.pth").write_text(f"{repo / 'src'}\n" if by == "path" else "import finder\n")
    alice.edit("src/shop/rates.py", "A = 0", "A = 1")
    bob.edit("src/shop/rates.py", "B = 0", "B = 1")
    for python in ("../.venv/bin/python", repo / ".venv/bin/python"):
        script = f"{python} -P -c 'from shop.rates import *; print(A, B)'"
        assert run_as(shell, "alice", script, cwd=repo / "src") == "1 0\n"


def test_a_workspace_link_leads_to_the_copy(alice, bob, shell, repo):
    repo.commit({"packages/core/index.js": "a = 0\n\n\nb = 0\n"})
    repo.write({"node_modules/left-pad/index.js": "padded\n", "node_modules/@shop/.keep": ""})
    (repo / "node_modules/@shop/core").symlink_to("../../packages/core")
    alice.edit("packages/core/index.js", "a = 0", "a = 1")
    bob.edit("packages/core/index.js", "b = 0", "b = 1")
    seen = run_as(shell, "alice", "cd node_modules; cat @shop/core/index.js left-pad/index.js")
    assert seen == "a = 1\n\n\nb = 0\npadded\n"
    assert (repo / "node_modules/left-pad/index.js").exists()


def test_the_copy_is_gone_afterwards_even_after_a_kill(both, shell, repo, coordinator):
    assert not Path(run_as(shell, "alice", "pwd").strip()).exists()
    words = (
        "run",
        "--agent",
        "alice",
        sys.executable,
        "-uc",
        "import os; print(os.getcwd()); input()",
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "start_new_session": True}
    with subprocess.Popen([LAIN, *words], cwd=repo.root, env=shell.env, text=True, **pipes) as run:
        copy = Path(run.stdout.readline().strip())
        assert "upper" in run_as(shell, "bob", "cat pricing.py")
        coordinator.run(upkeep.sweep)
        assert "round(" in (copy / "pricing.py").read_text()
        os.killpg(run.pid, signal.SIGKILL)
        run.stdout.read()
    coordinator.run(upkeep.sweep)
    assert not copy.exists() and len(repo.git("worktree", "list").splitlines()) == 1
