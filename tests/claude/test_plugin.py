"""The plugin alone, under the real client."""

import os
import sys
from pathlib import Path

from tests.claude.steps import answer, bash, edit, failed, last_request, read
from tests.support.machine import LAIN
from tests.support.scripted_claude import Call, run_plugin_command
from tests.support.window import HOOKS

PROJECT = HOOKS.parents[1]


def tool(name, **arguments):
    return Call(f"mcp__plugin_lain_lain__{name}", arguments)


def loading(plugin):
    return ["--allowedTools", "mcp__plugin_lain_lain", "--plugin-dir", plugin]


def test_the_client_validates_the_plugin_and_the_marketplace(binary, tmp_path):
    for folder in (HOOKS, PROJECT):
        report = run_plugin_command(binary, tmp_path, "validate", folder)
        assert "Validation passed" in report


def test_block_opens_only_after_explain_dispatch_and_a_passing_broad_smoke_run(
    machine, claude, repo, plugin
):
    repo.commit({"docs/dynamic-boundaries.md": "- `lonely.py` is loaded by name\n"})
    machine.lain("start")
    file = repo / "lonely.py"
    attempts = [edit(file, "return 1", "return 2") for _ in range(5)]
    run = claude(
        read(file),
        attempts[0],
        tool("get_blast_radius", symbol="lonely.py"),
        attempts[1],
        tool("explain_dispatch", symbol="lonely.py"),
        attempts[2],
        bash(f"{LAIN} smoke --broad"),
        attempts[3],
        bash(f"touch fixed && {LAIN} smoke --broad"),
        attempts[4],
        args=loading(plugin),
        LAIN_GATE="block",
        LAIN_BROAD_SMOKE_CMD="test -e fixed",
    )
    assert [failed(run, attempt) for attempt in attempts] == [True, True, True, True, False]
    assert "explain_dispatch" in answer(run, attempts[1])
    assert "lain smoke --broad" in answer(run, attempts[2])


def test_the_gate_command_affects_that_window_alone(machine, claude, repo, plugin):
    machine.lain("start")
    file, how = repo / "pricing.py", {"home": machine.user_home, "LAIN_GATE": "block"}
    command = claude(prompt="/lain:gate off", args=loading(plugin), **how)
    assert not any(request.get("tools") for request in command.requests)
    session = next(event["session_id"] for event in command.events if "session_id" in event)

    elsewhere, here = edit(file, "0.20", "0.21"), edit(file, "0.20", "0.22")
    assert failed(claude(read(file), elsewhere, args=loading(plugin), **how), elsewhere)
    resumed = claude(read(file), here, args=["--resume", session, *loading(plugin)], **how)
    assert not failed(resumed, here)


def test_with_both_the_plugin_and_setup_nothing_is_said_or_claimed_twice(
    wired, machine, claude, repo, plugin
):
    machine.lain("hooks", "claim", "--path", "lonely.py", "--agent-name", "alice")
    file, paused = repo / "pricing.py", edit(repo / "lonely.py", "return 1", "return 2")
    run = claude(
        read(file),
        edit(file, "total(items)", "total(items, currency)"),
        read(repo / "lonely.py"),
        paused,
        args=loading(plugin),
        LAIN_FINISH_CHECK="off",
    )
    assert failed(run, paused)
    assert last_request(run).count("No longer fits") == 1
    assert last_request(run).count("held by alice") == 1
    events = [(event["event"], event["path"]) for event in machine.json("log")]
    assert events.count(("edited", "pricing.py")) == 1


def test_without_lain_the_plugin_says_once_how_to_get_it(claude, repo, plugin, tmp_path):
    # This Python's own folder holds `lain`, and its base installation does not.
    bare = tmp_path / "bin"
    bare.mkdir()
    (bare / "python3").symlink_to(Path(sys.executable).resolve())
    file = repo / "pricing.py"
    run = claude(
        read(file),
        edit(file, "0.20", "0.21"),
        edit(file, "0.21", "0.22"),
        args=[*loading(plugin), "--include-hook-events"],
        PATH=f"{bare}{os.pathsep}{os.defpath}",
    )
    hooks = [event for event in run.events if event.get("subtype") == "hook_response"]
    assert sum("pipx install" in event["stdout"] for event in hooks) == 1
    assert "0.22" in file.read_text()


def test_installed_from_the_marketplace_its_setting_sets_the_gate_and_doctor_finds_it(
    binary, machine, claude, repo
):
    home = machine.user_home
    run_plugin_command(binary, home, "marketplace", "add", PROJECT)
    run_plugin_command(binary, home, "install", "lain@lain", "--config", "gate=block")
    machine.lain("start")
    change = edit(repo / "pricing.py", "0.20", "0.21")
    run = claude(read(repo / "pricing.py"), change, home=home)
    assert "get_blast_radius" in answer(run, change)
    assert (
        machine.json("doctor", PATH=f"{LAIN.parent}{os.pathsep}{os.defpath}")["status"] == "ready"
    )
