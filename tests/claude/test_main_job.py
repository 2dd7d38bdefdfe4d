"""`lain setup` and nothing more, under the real client."""

import json
import shutil

import pytest

from tests.claude.steps import answer, edit, failed, last_request, read, write
from tests.support.scripted_claude import Call


def test_after_setup_alone_a_window_starts_the_coordinator_and_can_call_its_tools(machine, claude):
    machine.lain("setup")
    who = Call("mcp__lain__who_am_i", {})
    run = claude(who, LAIN_AGENT_NAME="alice")
    assert not failed(run, who)
    assert "alice" in answer(run, who)
    assert len(machine.coordinators()) == 1


@pytest.mark.parametrize("flags", [[], ["--http"]], ids=["scripts", "http"])
def test_two_windows_conflict_and_the_second_model_reads_who_holds_the_file(
    machine, claude, repo, flags
):
    machine.lain("setup", *flags)
    machine.lain("start")
    file, runs = repo / "pricing.py", []
    bobs = edit(file, "sum(items)", "sum(items, 0)")
    claude(
        read(file),
        edit(file, "0.20", "0.21"),
        lambda: runs.append(claude(read(file), bobs, LAIN_AGENT_NAME="bob")),
        LAIN_AGENT_NAME="alice",
        LAIN_HOLD="turn",
    )
    assert failed(runs[0], bobs)
    assert "held by alice" in answer(runs[0], bobs)
    assert file.read_text() == "TAX = 0.21\n\n\ndef total(items):\n    return sum(items)\n"
    assert machine.json("status")["claims"] == []


def test_the_lost_update_is_stopped_and_the_model_reads_the_diff(wired, claude, repo):
    file = repo / "pricing.py"
    stale = write(file, file.read_text().replace("sum(items)", "sum(items, 1)"))
    run = claude(
        read(file),
        lambda: claude(read(file), edit(file, "0.20", "0.21")),
        edit(file, "sum(items)", "sum(items, 0)"),
        stale,
    )
    assert failed(run, stale)
    assert "+TAX = 0.21" in answer(run, stale)
    assert "0.21" in file.read_text()


def test_a_signature_change_brings_the_callers_file_and_line_to_the_model(wired, claude, repo):
    file = repo / "pricing.py"
    run = claude(read(file), edit(file, "total(items)", "total(items, currency)"))
    assert run.saw("No longer fits: checkout.py:5")


def test_block_denies_an_edit_until_the_model_calls_get_blast_radius(wired, claude, repo):
    file = repo / "pricing.py"
    early, again, late = (edit(file, "0.20", "0.21") for _ in range(3))
    radius = Call("mcp__lain__get_blast_radius", {"symbol": "pricing.py"})
    run = claude(read(file), early, again, radius, late, LAIN_GATE="block")
    assert [failed(run, call) for call in (early, again, radius, late)] == [
        True,
        True,
        False,
        False,
    ]
    assert "get_blast_radius" in answer(run, early)
    assert "0.21" in file.read_text()


def test_a_models_own_claim_does_not_conflict_with_its_own_hook(wired, machine, claude, repo):
    file, seen = repo / "pricing.py", []
    claim = Call("mcp__lain__claim_files", {"files": ["pricing.py"]})
    change = edit(file, "0.20", "0.21")
    run = claude(
        claim,
        read(file),
        change,
        lambda: seen.extend(machine.json("status")["claims"]),
        LAIN_CONFLICTS="block",
    )
    assert not failed(run, change)
    assert [(claim["path"], claim["hold"]) for claim in seen] == [("pricing.py", "deliberate")]


def test_setup_for_the_user_wires_hooks_and_tools_without_touching_the_checkout(
    machine, claude, repo
):
    machine.lain("setup", "--user", CLAUDE_CONFIG_DIR=str(machine.user_home / ".claude"))
    assert repo.git("status", "--porcelain", "--ignored") == ""
    machine.lain("hooks", "claim", "--path", "pricing.py", "--agent-name", "alice")
    change = edit(repo / "pricing.py", "0.20", "0.21")
    holders = Call("mcp__lain__list_occupancy", {})
    run = claude(read(repo / "pricing.py"), change, holders, home=machine.user_home)
    assert failed(run, change)
    assert "alice" in answer(run, holders)


def test_hooks_whose_scripts_were_uninstalled_block_nothing(machine, claude, repo):
    machine.lain("setup")
    settings = repo / ".claude/settings.local.json"
    scripts = machine.lain("path", "--hooks").stdout.strip()
    settings.write_text(settings.read_text().replace(scripts, "/uninstalled"))
    (repo / ".mcp.json").unlink()
    run = claude(read(repo / "pricing.py"), edit(repo / "pricing.py", "0.20", "0.21"))
    assert "0.21" in (repo / "pricing.py").read_text()
    assert "uninstalled" not in last_request(run)


def test_the_two_edit_hooks_wired_by_hand_are_enough_for_a_conflict(machine, claude, repo, plugin):
    def wire(script):
        hook = {"type": "command", "command": f"{shutil.which('python3')} {plugin / script}"}
        return [{"matcher": "Edit|Write|MultiEdit", "hooks": [hook]}]

    hooks = {"PreToolUse": wire("pre_edit.py"), "PostToolUse": wire("post_edit.py")}
    repo.write({".claude/settings.json": json.dumps({"hooks": hooks})})
    machine.lain("hooks", "claim", "--path", "pricing.py", "--agent-name", "alice")
    change = edit(repo / "pricing.py", "0.20", "0.21")
    assert "held by alice" in answer(claude(read(repo / "pricing.py"), change), change)
