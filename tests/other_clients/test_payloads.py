import json
import os

import pytest

PATCH = """*** Begin Patch
*** Add File: a.py
+a = 1
*** Delete File: b.py
*** Update File: c.py
@@
-c = 1
+c = 2
*** End Patch
"""


@pytest.fixture
def send(machine, coordinator, repo):
    def hook(client, event, **fields):
        payload = {"session_id": client, "cwd": str(repo.root), "hook_event_name": event, **fields}
        done = machine.use(coordinator).hook("session.py", payload, "--client", client)
        return json.loads(done.stdout or "{}")

    return hook


def held(coordinator):
    return [row["path"] for row in coordinator.call("list_occupancy")]


@pytest.mark.parametrize(
    ("tool", "command"),
    [("apply_patch", PATCH), ("Bash", f"apply_patch <<'E'\n{PATCH}E")],
    ids=["tool", "shell"],
)
def test_scenario_18_one_patch_gets_one_denial_and_no_partial_claim(
    send, coordinator, window, tool, command
):
    alice, call = window("alice"), {"tool_name": tool, "tool_input": {"command": command}}
    alice.begin_edit("c.py")
    denial = send("codex", "PreToolUse", **call)["hookSpecificOutput"]["permissionDecisionReason"]
    assert "c.py is held by alice" in denial and "a.py" not in denial and "b.py" not in denial
    assert held(coordinator) == ["c.py"]
    alice.after()
    assert "deny" not in json.dumps(send("codex", "PreToolUse", **call))
    assert held(coordinator) == ["a.py", "b.py", "c.py"]
    send("codex", "PostToolUse", **call)
    assert held(coordinator) == []


def test_a_patch_that_moves_a_file_claims_both_names(send, coordinator):
    patch = "*** Begin Patch\r\n*** Update File: b.py\r\n*** Move to: new dir/é.py\r\n*** End Patch"
    send("codex", "PreToolUse", tool_name="apply_patch", tool_input={"command": patch})
    assert held(coordinator) == ["b.py", "new dir/é.py"]


def test_a_patch_that_deletes_a_peers_unseen_work_is_denied(send, window):
    window("alice").write("b.py", "b = 2\n")
    reply = send("codex", "PreToolUse", tool_name="apply_patch", tool_input={"command": PATCH})
    assert "+b = 2" in reply["hookSpecificOutput"]["permissionDecisionReason"]


def test_gemini_is_denied_at_the_top_level(send, window):
    window("alice").write("b.py", "b = 2\n")
    call = {"tool_name": "write_file", "tool_input": {"file_path": "b.py", "content": "b = 3\n"}}
    reply = send("gemini", "BeforeTool", **call)
    assert reply["decision"] == "deny" and "+b = 2" in reply["reason"]


def test_gemini_gets_its_context_after_the_tool(send, window):
    window("alice").edit("price.py", "sum", "max")
    call = {
        "tool_name": "replace",
        "tool_input": {"file_path": "price.py", "old_string": "max", "new_string": "min"},
    }
    assert list(send("gemini", "BeforeTool", **call)) == ["systemMessage"]
    context = send("gemini", "AfterTool", **call)["hookSpecificOutput"]["additionalContext"]
    assert "alice changed price.py" in context


@pytest.mark.parametrize("event", ["preToolUse", "PreToolUse", "afterFileEdit"])
def test_a_cursor_payload_through_claudes_settings_does_no_harm(machine, coordinator, repo, event):
    payload = {
        "conversation_id": "1",
        "cursor_version": "2.4.0",
        "hook_event_name": event,
        "workspace_roots": [str(repo.root)],
        "tool_name": "Write",
        "tool_input": {"file_path": str(repo / "price.py")},
    }
    done = machine.use(coordinator).hook(
        "pre_edit.py", "\ufeff" + json.dumps(payload), LAIN_GATE="block"
    )
    assert (done.stdout, done.stderr, held(coordinator)) == ("", "", [])


def test_a_patch_of_many_files_gets_one_short_denial_from_the_gate(send, repo):
    paths = [f"module_{number}.py" for number in range(20)]
    repo.commit({".lain.toml": 'gate = "block"\n'} | dict.fromkeys(paths, "c = 1\n"))
    updates = "".join(f"*** Update File: {path}\n@@\n-c = 1\n+c = 2\n" for path in paths)
    patch = {"command": f"*** Begin Patch\n{updates}*** End Patch\n"}
    output = send("codex", "PreToolUse", tool_name="apply_patch", tool_input=patch)
    denial = output["hookSpecificOutput"]["permissionDecisionReason"]
    assert "module_0.py" in denial and len(denial) <= 1200


def test_a_command_in_a_client_that_another_started_acts_for_the_inner_one(
    machine, coordinator, window
):
    outer = window(CLAUDE_PID=os.getppid())
    outer.hook("SessionStart", source="startup")
    start = {"session_id": "inner", "hook_event_name": "SessionStart"}
    machine.use(coordinator).hook(
        "session.py", start, "--client", "opencode", OPENCODE_PID=str(os.getpid())
    )
    both = {"CLAUDE_CODE_SESSION_ID": outer.session_id, "OPENCODE_SESSION_ID": "inner"}
    assert machine.json("call", "who_am_i", **both)["kind"] == "opencode"
