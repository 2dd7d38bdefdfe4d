"""The other real clients, wired by `lain setup`, beside a Claude Code window's hooks."""

import pytest

from tests.support.coordinator import free_port
from tests.support.npm_clients import npm_client
from tests.support.scripted_claude import Call
from tests.support.scripted_others import run_codex, run_copilot, run_gemini, run_opencode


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


class Copilot:
    name, run = "copilot", staticmethod(run_copilot)

    def edit(self, path, old, new):
        return Call("edit", {"path": path, "old_str": old, "new_str": new})

    def read(self, path, first, last):
        return Call("view", {"path": path, "view_range": [first, last]})

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run."})

    def tool(self, name, **arguments):
        return Call(f"lain-{name}", arguments)

    def delegate(self, prompt):
        given = {"agent_type": "general-purpose", "name": "helper", "description": "Help."}
        return Call("task", given | {"prompt": prompt})


class OpenCode:
    name, run = "opencode", staticmethod(run_opencode)

    def edit(self, path, old, new):
        return Call("edit", {"filePath": path, "oldString": old, "newString": new})

    def read(self, path, first, last):
        return Call("read", {"filePath": path, "offset": first, "limit": last - first + 1})

    def shell(self, command):
        return Call("bash", {"command": command})

    def tool(self, name, **arguments):
        return Call(f"lain_{name}", arguments)

    def delegate(self, prompt):
        return Call("task", {"subagent_type": "general", "description": "Help.", "prompt": prompt})


def each(*clients):
    return pytest.mark.parametrize("client", clients, ids=lambda client: client.name)


@pytest.fixture(params=[Codex(), Gemini(), Copilot(), OpenCode()], ids=lambda client: client.name)
def client(request):
    return request.param


@pytest.fixture
def play(client, coordinator, machine, repo):
    binary = npm_client(client.name)
    machine.use(coordinator).lain("setup", "--agent", client.name)
    home = machine.user_home
    return lambda *steps, options={}, **env: client.run(
        binary, repo.root, steps, home=home, env=coordinator.env | env, **options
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


@each(Copilot(), OpenCode())
def test_reads_count_by_line_and_a_subagent_is_an_agent_of_its_own(
    client, play, window, repo, coordinator
):
    repo.commit(dict.fromkeys(("seen.py", "unseen.py"), "one = 1\ntwo = 2\nthree = 3\n"))
    for name in ("seen.py", "unseen.py"):
        window("alice").edit(name, "three = 3", "three = 33")
    held, price = [], str(repo / "price.py")
    helper = [
        client.tool("claim_files", files=["b.py"]),
        lambda: held.extend(coordinator.call("list_active_agents")),
        client.edit(str(repo / "b.py"), "b = 1", "b = 2"),
        client.edit(price, "def total(items):", "def total(items, tax):"),
        "That is all.",
        client.edit(price, "def total(items, tax):", "def total(items, tax=0):"),
    ]
    run = play(
        client.read(str(repo / "seen.py"), 2, 3),
        client.read(str(repo / "unseen.py"), 1, 2),
        client.shell("echo > seen.py"),
        client.shell("echo > unseen.py"),
        client.delegate("Add a tax."),
        options={"subagents": {"Add a tax.": helper}},
    )
    assert (repo / "seen.py").read_text() == "\n", run.output
    assert "three = 33" in (repo / "unseen.py").read_text()
    (subagent,) = [row for row in held if row["mode"] == "subagent"]
    assert subagent["kind"] == client.name and subagent["claims_count"] == 1
    assert (repo / "b.py").read_text() == "b = 2\n"
    assert run.saw("Still broken: cart.py:3") and "tax=0" in (repo / "price.py").read_text()


@pytest.mark.parametrize(
    "setups", [[[]], [[], ["--agent", "copilot"]]], ids=["alone", "with its own"]
)
def test_copilots_patches_are_checked_through_claude_codes_wiring(
    setups, machine, coordinator, window, repo
):
    for flags in setups:
        machine.use(coordinator).lain("setup", *flags)
    window("alice").call("claim_files", files=["c.py"])
    steps = [
        Codex().edit("c.py", "c = 1", "c = 2"),
        Codex().edit("price.py", "def total(items):", "def total(items, tax):"),
    ]
    home, binary = machine.user_home, npm_client("copilot")
    run = run_copilot(binary, repo.root, steps, home=home, env=coordinator.env, model="gpt-5.5")
    assert run.saw("c.py is held by alice") and run.saw("No longer fits: cart.py:3"), run.output
    assert (repo / "c.py").read_text() == "c = 1\n"


@each(Copilot())
def test_without_a_coordinator_the_edit_goes_on_and_the_user_is_told(client, play, repo):
    edit = client.edit(str(repo / "c.py"), "c = 1", "c = 2")
    run = play(edit, LAIN_URL=f"http://localhost:{free_port()}", LAIN_AUTOSTART="0")
    assert "protection is off" in run.output
    assert (repo / "c.py").read_text() == "c = 2\n"
