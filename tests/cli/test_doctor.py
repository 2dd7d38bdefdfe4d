"""`lain doctor`."""

import json

import pytest

from tests.support.machine import LAIN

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
def test_after_setup_it_proves_a_conflict_and_leaves_no_agent_behind(shell, flags):
    shell.lain("setup", *flags)
    assert "stopped a second agent" in shell.lain("doctor").stdout
    assert shell.json("call", "list_active_agents", cwd="/") == []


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
