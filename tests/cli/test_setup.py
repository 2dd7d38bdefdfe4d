"""`lain setup` for Claude Code."""

import copy
import json
import os
import shlex
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lain_client.wiring import claude_hooks, entries

LOCAL = ".claude/settings.local.json"
FOREIGN_HOOK = {"type": "command", "command": "python3 ~/hooks/pre_edit.py"}
OWN_SETTINGS = {
    "model": "café",
    "permissions": {"allow": [], "deny": ["WebFetch"]},
    "hooks": {"PreToolUse": [{"matcher": "Edit", "hooks": [FOREIGN_HOOK]}], "Stop": []},
}


def load(file):
    return json.loads(file.read_bytes())


def test_it_records_the_real_interpreter_and_commits_no_machine_path(machine, repo):
    machine.lain("setup", cwd=repo / ".git")
    [hook] = load(repo / LOCAL)["hooks"]["PostToolUse"][0]["hooks"]
    assert os.path.samefile(shlex.split(hook["command"])[0], sys.executable)
    assert repo.git("status", "--porcelain", "-uall") == "?? .mcp.json\n"
    assert "/" not in (repo / ".mcp.json").read_text()


def test_a_second_run_changes_nothing_and_remove_leaves_no_trace(machine, repo):
    excluded = (repo / ".git/info/exclude").read_bytes()
    assert len(machine.json("setup")["changed"]) == 2
    assert machine.json("setup")["changed"] == []
    machine.lain("setup", "--remove")
    assert [file.name for file in repo.root.iterdir()] == [".git"]
    assert (repo / ".git/info/exclude").read_bytes() == excluded
    assert "Nothing was wired" in machine.lain("setup", "--remove").stdout


def test_the_users_settings_and_layout_are_kept_and_come_back_byte_for_byte(machine, repo):
    text = json.dumps(OWN_SETTINGS, indent="\t", ensure_ascii=False).replace("\n", "\r\n")
    files = {LOCAL: text.encode("utf-8-sig"), ".mcp.json": b'{"mcpServers":{"other":{}}}'}
    repo.write(files)
    machine.lain("setup")
    assert load(repo / LOCAL)["hooks"]["PreToolUse"][0] == OWN_SETTINGS["hooks"]["PreToolUse"][0]
    assert (repo / LOCAL).read_bytes().startswith('\ufeff{\r\n\t"model": "café"'.encode())
    assert list(load(repo / ".mcp.json")["mcpServers"]) == ["other", "lain"]
    machine.lain("setup", "--remove")
    assert {name: (repo / name).read_bytes() for name in files} == files


def test_remove_keeps_what_the_user_added_since(machine, repo):
    machine.lain("setup")
    settings = load(repo / LOCAL)
    settings["hooks"]["Stop"][0]["hooks"].append(FOREIGN_HOOK)
    repo.write({LOCAL: json.dumps(settings)})
    machine.lain("setup", "--remove")
    assert load(repo / LOCAL) == {"hooks": {"Stop": [{"hooks": [FOREIGN_HOOK]}]}}


@pytest.mark.parametrize(
    ("name", "content", "named"),
    [
        (LOCAL, b'{\n"a": 1,\n// note\n}', "line 3"),
        (LOCAL, b'{\n"a": 1,\n"a": 2}', "line 2 or 3"),
        (LOCAL, b'{\n"a": "caf\xe9"}', "line 2"),
        (LOCAL, b"[]", "line 1"),
        (LOCAL, b'{"hooks": []}', '"hooks" must be an object'),
        (".mcp.json", b'{\n\n"mcpServers" {}}', "line 3"),
        (".mcp.json", b'{"mcpServers": {"lain": {"command": "other"}}}', "another MCP server"),
    ],
)
def test_a_file_that_cannot_be_used_is_named_and_nothing_is_written(
    machine, repo, name, content, named
):
    repo.write({name: content})
    complaint = machine.lain("setup", exits=1).stderr
    assert name in complaint
    assert named in complaint
    assert (repo / name).read_bytes() == content
    assert repo.git("status", "--porcelain", "-uall", "--ignored") == f"?? {name}\n"


def test_http_replaces_the_scripts_and_keeps_its_token_private(machine, repo):
    machine.lain("setup")
    machine.lain("setup", "--http")
    hooks = load(repo / LOCAL)["hooks"]
    [[hook]] = [group["hooks"] for group in hooks["PostToolUse"]]
    assert hook["headers"]["Lain-Token"] == (machine.home / "token").read_text()
    assert hooks["SessionStart"][0]["hooks"][0]["type"] == "command"
    assert (repo / LOCAL).stat().st_mode & 0o077 == 0
    machine.lain("setup", "--remove")
    assert not (repo / ".claude").exists()


def test_a_tracked_settings_file_gets_a_warning_and_never_the_token(machine, repo):
    repo.commit({LOCAL: "{}"})
    assert "git rm --cached" in machine.lain("setup", "--http", exits=1).stderr
    assert repo.git("status", "--porcelain") == ""
    assert "git rm --cached" in machine.lain("setup").stderr


def test_the_users_settings_are_written_through_their_link(machine, tmp_path):
    dotfile, link = tmp_path / "dotfile.json", machine.user_home / ".claude/settings.json"
    dotfile.write_text("")
    link.parent.mkdir()
    link.symlink_to(dotfile)
    assert "--user" in machine.lain("setup", cwd="/", exits=1).stderr
    machine.lain("setup", "--user", cwd="/")
    assert link.is_symlink()
    assert "PreToolUse" in load(dotfile)["hooks"]
    assert load(machine.user_home / ".claude.json")["mcpServers"]["lain"]["args"] == ["mcp"]


_HOOKS = st.lists(st.fixed_dictionaries({"command": st.sampled_from("ab")}), min_size=1, max_size=2)
_GROUPS = st.lists(st.fixed_dictionaries({"hooks": _HOOKS}), min_size=1, max_size=2)


@given(st.dictionaries(st.sampled_from(["Stop", "PreToolUse", "Other"]), _GROUPS, min_size=1))
def test_wiring_any_hooks_is_idempotent_and_unwiring_undoes_it(hooks):
    document, wanted = {"hooks": copy.deepcopy(hooks)}, claude_hooks.wanted_groups(http=False)
    entries.set_hooks(document, copy.deepcopy(wanted), claude_hooks.is_ours)
    wired = copy.deepcopy(document)
    entries.set_hooks(document, wanted, claude_hooks.is_ours)
    assert document == wired
    entries.set_hooks(document, {}, claude_hooks.is_ours)
    assert document == {"hooks": hooks}


def test_scenario_90_remove_leaves_a_committed_mcp_file(machine, repo):
    machine.lain("setup")
    repo.git("add", ".mcp.json")
    repo.git("commit", "-qm", "Share the tools")
    assert ".mcp.json is committed" in machine.lain("setup", "--remove").stderr
    assert repo.git("status", "--short") == "" and not (repo / ".claude").exists()


def test_remove_takes_an_uncommitted_entry_out_of_a_tracked_mcp_file(machine, repo):
    repo.commit({".mcp.json": '{"mcpServers": {"other": {"command": "other"}}}'})
    machine.lain("setup")
    assert machine.lain("setup", "--remove").stderr == ""
    assert repo.git("status", "--short") == ""
