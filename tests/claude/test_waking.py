"""Scenarios 61 and 62, in the real client's interactive terminal."""

import pytest

from tests.claude.steps import edit, read


@pytest.mark.parametrize("wiring", ["setup", "plugin"])
def test_a_named_window_waits_idle_and_is_woken(machine, terminal, plugin, repo, wiring):
    machine.lain("start")
    machine.lain("setup") if wiring == "setup" else None
    machine.lain("hooks", "claim", "--path", "pricing.py", "--agent-name", "alice")
    file, args = repo / "pricing.py", ["--plugin-dir", plugin] * (wiring == "plugin")

    def row():
        agents = machine.json("call", "list_active_agents")
        return next(it for it in agents if it["kind"] == "claude-code")

    window = terminal(["--name", "tax-rate", *args], LAIN_GATE="off")
    window.turn("Raise the tax rate.", read(file), edit(file, "0.20", "0.21"))
    assert window.saw("pricing.py is held by alice") and "0.20" in file.read_text()
    window.wait_until(lambda: row()["state"] == "waiting", "the wait")
    assert (row()["name"], row()["task"]) == ("tax-rate", "Raise the tax rate.")

    window.model.play(edit(file, "0.20", "0.21"), "Raised after all.")
    machine.lain("hooks", "release", "--all", "--agent-name", "alice")
    window.wait_for("Raised after all.")
    assert window.saw("pricing.py is free now") and "0.21" in file.read_text()
    window.wait_until_idle()
    assert row()["task"] == "Raise the tax rate."

    window.submit("/rename vat")
    window.wait_for("renamed")
    window.turn("Thanks.")
    assert (row()["name"], row()["state"]) == ("vat", "idle")
