import json
import os
import tomllib
from pathlib import Path

import pytest

OWN_SETTINGS = {
    "codex": {
        ".codex/config.toml": '# Mine.\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "other"\n'
    },
    "gemini": {".gemini/settings.json": '{\n    "ui": {"theme": "x"}\n}\n'},
    "copilot": {".github/mcp.json": '{"mcpServers": {"other": {"command": "other"}}}'},
}


@pytest.mark.parametrize("agent", OWN_SETTINGS)
def test_setup_keeps_other_settings_changes_nothing_twice_and_is_undone(machine, repo, agent):
    ((path, original),) = OWN_SETTINGS[agent].items()
    repo.write({path: original})
    machine.lain("setup", "--agent", agent)
    parse = tomllib.loads if path.endswith(".toml") else json.loads
    wired = parse((repo / path).read_text())
    assert wired.get("mcp_servers", wired.get("mcpServers"))["lain"]["args"][-1] == "mcp"
    assert parse(original).keys() <= wired.keys()
    assert machine.json("setup", "--agent", agent)["changed"] == []
    machine.lain("setup", "--agent", agent, "--remove")
    assert [file.read_text() for file in (repo / path).parent.iterdir()] == [original]


def test_a_config_that_cannot_be_parsed_is_left_alone_and_its_line_named(machine, repo):
    repo.write({".codex/config.toml": 'model = "x"\nbroken\n'})
    assert "line 2" in machine.lain("setup", "--agent", "codex", exits=1).stderr
    assert not (repo / ".codex/hooks.json").exists()


@pytest.mark.parametrize("agent", ["copilot", "opencode"])
@pytest.mark.parametrize("flags", [[], ["--user"]])
def test_files_of_lains_own_stay_out_of_git_and_go_without_a_trace(machine, repo, agent, flags):
    def run(*more):
        return machine.json("setup", "--agent", agent, *flags, *more, XDG_CONFIG_HOME="")["changed"]

    before = sorted(repo.root.iterdir())
    written = run()
    assert all(Path(it).is_relative_to(machine.user_home if flags else repo.root) for it in written)
    assert written and run() == [] and repo.git("status", "--short") == ""
    assert run("--remove") == written
    assert sorted(repo.root.iterdir()) == before and not any(map(os.path.exists, written))


def test_someone_elses_opencode_plugin_of_the_same_name_is_left_alone(machine, repo):
    repo.write({".opencode/plugins/lain.js": "export const Mine = () => ({});\n"})
    assert "did not write" in machine.lain("setup", "--agent", "opencode", exits=1).stderr
    assert "Mine" in (repo / ".opencode/plugins/lain.js").read_text()


@pytest.mark.parametrize("with_claude", [False, True])
def test_copilots_server_also_goes_in_a_mcp_file_that_would_hide_its_own(
    machine, repo, with_claude
):
    def servers():
        return list(json.loads((repo / ".mcp.json").read_text())["mcpServers"])

    repo.commit({".mcp.json": '{"mcpServers": {"other": {"command": "other"}}}'})
    machine.lain("setup", "--agent", "copilot")
    assert servers() == ["other", "lain"]
    if with_claude:
        machine.lain("setup")
    machine.lain("setup", "--agent", "copilot", "--remove")
    assert servers() == ["other", "lain"][: 1 + with_claude]
