import json
import tomllib

import pytest

OWN_SETTINGS = {
    "codex": {
        ".codex/config.toml": '# Mine.\nmodel = "x"\n\n[mcp_servers.other]\ncommand = "other"\n'
    },
    "gemini": {".gemini/settings.json": '{\n    "ui": {"theme": "x"}\n}\n'},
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
