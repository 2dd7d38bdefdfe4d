"""`lain doctor`."""

import json
import os
import shutil

import pytest

from tests.support.machine import LAIN
from tests.support.npm_clients import npm_client

LOCAL = ".claude/settings.local.json"
PYTHON = str(LAIN.with_name("python3"))


def faults(machine, exits, **env):
    checks = machine.json("doctor", exits=exits, **env)["checks"]
    found = {each["check"]: each for each in checks if each["status"] != "ready"}
    assert all(each["fix"] for each in found.values())
    return found


def change_settings(repo, old, new):
    text = (repo / LOCAL).read_text()
    assert old in text
    (repo / LOCAL).write_text(text.replace(old, new))


@pytest.mark.parametrize("flags", [[], ["--http"], ["--user"]])
def test_after_setup_it_proves_a_conflict_and_leaves_no_trace(shell, flags):
    shell.lain("setup", *flags)
    assert "stopped a second agent" in shell.lain("doctor").stdout
    assert shell.json("call", "list_active_agents", cwd="/") == []
    assert shell.json("call", "get_audit_log") == []


def test_without_wiring_it_is_unusable(shell):
    assert "lain setup" in faults(shell, 2)["wiring"]["fix"]


def test_without_a_coordinator_it_is_unusable(machine):
    machine.lain("setup")
    assert "lain start" in faults(machine, 2, LAIN_AUTOSTART="0")["coordinator"]["fix"]


def test_an_interpreter_that_is_gone_is_named_and_setup_mends_it(shell, repo):
    shell.lain("setup")
    change_settings(repo, PYTHON, "/gone/python")
    assert "/gone/python" in faults(shell, 2)["interpreter"]["detail"]
    shell.lain("setup")
    assert faults(shell, 0) == {}


def test_hooks_that_run_but_protect_nothing_fail_the_proof(shell, repo):
    shell.lain("setup")
    change_settings(repo, f"{PYTHON} -I -S", "true")
    assert "not stopped" in faults(shell, 2)["conflict"]["detail"]


def test_a_missing_smoke_program_or_a_bad_setting_degrades_it(shell):
    shell.lain("setup")
    found = faults(shell, 1, LAIN_SMOKE_CMD="X=1 nonesuch -q", LAIN_GATE="loud")
    assert "nonesuch is not found" in found["smoke"]["detail"]
    assert "LAIN_GATE" in found["settings"]["detail"]


def test_hooks_that_came_with_the_repository_are_not_run(shell, repo):
    hook = {"type": "command", "command": f"touch {repo / 'ran'} # hooks/claude-code/pre_edit.py"}
    settings = json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}})
    repo.commit({".claude/settings.json": settings})
    assert "came with the repository" in faults(shell, 1)["conflict"]["detail"]
    assert not (repo / "ran").exists()


@pytest.mark.parametrize(
    ("agent", "file", "harm"),
    [
        ("codex", ".codex/hooks.json", ("apply_patch", "other_tool")),
        ("gemini", ".gemini/settings.json", ("--client gemini", "--client codex")),
        ("copilot", ".github/hooks/lain.json", ("PreToolUse", "Unheard")),
        ("opencode", ".opencode/plugins/lain.js", ("opencode.mjs", "gone.mjs")),
    ],
)
def test_it_proves_a_conflict_through_each_clients_own_hooks(shell, repo, agent, file, harm):
    path = os.environ["PATH"]
    if agent == "opencode":
        path = f"{npm_client('opencode').parent}{os.pathsep}{path}"
    shell.lain("setup", "--agent", agent)
    assert "stopped a second agent" in shell.lain("doctor", PATH=path).stdout
    assert shell.json("call", "list_active_agents", cwd="/") == []
    (repo / file).write_text((repo / file).read_text().replace(*harm))
    failure = faults(shell, 2, PATH=path)["conflict"]
    assert "not stopped" in failure["detail"] and f"--agent {agent}" in failure["fix"]


def test_another_clients_hooks_that_came_with_the_repository_are_not_run(shell, repo):
    hook = {"type": "command", "command": f"touch {repo / 'ran'} # hooks/claude-code/session.py"}
    repo.commit({".codex/hooks.json": json.dumps({"hooks": {"PreToolUse": [{"hooks": [hook]}]}})})
    assert "came with the repository" in faults(shell, 1)["conflict"]["detail"]
    assert not (repo / "ran").exists()


def test_scenario_89_a_new_worktree_is_ready_and_is_told_what_it_lacks(shell, repo, tmp_path):
    def tools(worktree):
        repo.git("worktree", "add", "-q", tmp_path / worktree)
        report = shell.json("doctor", cwd=tmp_path / worktree)
        assert any("stopped a second agent" in each["detail"] for each in report["checks"])
        return [each["detail"] for each in report["checks"] if each["check"] == "tools"]

    shell.lain("setup")
    assert "no .mcp.json" in tools("first")[0]
    repo.git("add", ".mcp.json")
    repo.git("commit", "-qm", "Share the tools")
    assert tools("second") == []


def git_that(folder, line):
    """A PATH on which git first runs this line of shell."""
    (folder / "bin").mkdir()
    (folder / "bin/git").write_text(f'#!/bin/sh\n{line}\nexec {shutil.which("git")} "$@"\n')
    (folder / "bin/git").chmod(0o755)
    return f"{folder / 'bin'}{os.pathsep}{os.environ['PATH']}"


@pytest.mark.parametrize(
    ("version", "exits", "words"), [("2.30.2", 2, "needs 2.31"), ("2.34.1", 1, "merge forecast")]
)
def test_scenario_35_the_coordinators_git_is_too_old(machine, tmp_path, version, exits, words):
    old = f'case "$*" in *" version") echo "git version {version}"; exit;; esac'
    machine.lain("setup")
    machine.lain("start", PATH=git_that(tmp_path, old))
    found = faults(machine, exits)["git"]
    assert version in found["detail"] and words in found["detail"]


def test_scenario_35_a_checkout_of_another_user_until_it_is_called_safe(machine, repo, tmp_path):
    repo.commit({"a.py": "a = 1\n"})
    machine.lain("setup")
    path = git_that(tmp_path, "export GIT_TEST_ASSUME_DIFFERENT_OWNER=1")
    found = faults(machine, 2, PATH=path)["git"]
    assert str(repo.root) in found["detail"] and f"safe.directory {repo.root}" in found["fix"]
    (tmp_path / "gitconfig").write_text(f"[safe]\ndirectory = {repo.root}\n")
    for variables in (
        {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "safe.directory", "GIT_CONFIG_VALUE_0": "*"},
        {"GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig")},
    ):
        machine.lain("stop")
        assert faults(machine, 0, PATH=path, **variables) == {}
