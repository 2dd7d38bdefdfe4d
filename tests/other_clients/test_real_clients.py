"""The real Codex and Gemini clients, wired by `lain setup`, beside a Claude Code window's hooks."""

import pytest

from tests.support.npm_clients import npm_client
from tests.support.scripted_claude import Call
from tests.support.scripted_others import run_codex, run_gemini


class Codex:
    name, run = "codex", staticmethod(run_codex)

    def edit(self, path, old, new):
        patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n+{new}\n*** End Patch"
        return Call("apply_patch", {"input": patch})

    def shell(self, command):
        return Call("exec_command", {"cmd": command, "login": False})

    def tool(self, name, **arguments):
        return Call(f"mcp__lain__{name}", arguments)


class Gemini:
    name, run = "gemini", staticmethod(run_gemini)

    def edit(self, path, old, new):
        given = {"file_path": path, "instruction": "Edit.", "old_string": old, "new_string": new}
        return Call("replace", given)

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def tool(self, name, **arguments):
        return Call(f"mcp_lain_{name}", arguments)


@pytest.fixture(params=[Codex(), Gemini()], ids=lambda client: client.name)
def client(request):
    return request.param


@pytest.fixture
def play(client, coordinator, machine, repo):
    binary = npm_client(client.name)
    machine.use(coordinator).lain("setup", "--agent", client.name)
    home = machine.user_home
    return lambda *steps, **env: client.run(
        binary, repo.root, steps, home=home, env=coordinator.env | env
    )


def test_a_claude_windows_claim_stops_an_edit_and_a_shell_write(client, play, window, repo):
    window("alice").call("claim_files", files=["b.py", "c.py"])
    run = play(client.edit("c.py", "c = 1", "c = 2"), client.shell("echo x > b.py"))
    assert run.saw("c.py is held by alice"), run.output
    assert run.saw("b.py is held by alice"), run.output
    assert repo.git("status", "--short") == ""


def test_the_gate_the_report_and_the_finish_check_reach_the_model(client, play, coordinator):
    change = "price.py", "def total(items):", "def total(items, tax):"
    run = play(
        client.edit(*change),
        client.tool("claim_files", files=["price.py"]),
        client.tool("get_blast_radius", symbol="total"),
        client.edit(*change),
        LAIN_GATE="block",
    )
    for expected in (
        "price.py is unanalyzed",
        "No longer fits: cart.py:3",
        "Still broken: cart.py:3",
    ):
        assert run.saw(expected), run.output
    assert not run.saw("is held by")
    assert coordinator.call("list_occupancy") == []
