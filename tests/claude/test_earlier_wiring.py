"""Hooks as the real 0.1.0 wired them, with `lain setup` not run again."""

import shutil

import pytest

from lain_server import __version__
from tests.claude.steps import answer, bash, edit, failed, read, write
from tests.support.release import FIRST_RELEASE, Release
from tests.support.window import HOOKS


@pytest.mark.parametrize("scripts", ["replaced in place", "left as they were", "http"])
def test_they_protect_an_edit_under_this_release(machine, claude, repo, tmp_path, scripts):
    release, file = Release(FIRST_RELEASE, tmp_path / "installed"), repo / "pricing.py"
    machine.lain("setup", *["--http"] * (scripts == "http"), **release.env)
    machine.lain("start", **release.env)
    assert machine.json("call", "get_health", **release.env)["version"] == "0.1.0"
    stale = write(file, file.read_text())
    claude(read(file), edit(file, "0.20", "0.21"), LAIN_AGENT_NAME="bob")

    if scripts != "left as they were":
        shutil.copytree(HOOKS, release.hooks, dirs_exist_ok=True)
    machine.lain("start")
    assert machine.json("call", "get_health")["version"] == __version__
    reset = bash("git reset --hard")
    run = claude(read(repo / "lonely.py"), stale, reset, LAIN_AGENT_NAME="alice")
    assert failed(run, stale) and "+TAX = 0.21" in answer(run, stale)
    assert failed(run, reset) and "bob" in answer(run, reset)
    assert "0.21" in file.read_text()
