"""What the Copilot and OpenCode adapters make of payloads in the shapes that those clients send."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lain_server.changes.views import Excerpt
from lain_server.clients import claude_code, copilot, opencode
from lain_server.clients.mcp_calls import announced_id
from lain_server.common.origin import Origin
from lain_server.operations.hook_events import Delivery

PATCH = "*** Begin Patch\n*** Update File: a.py\n@@\n-a = 1\n+a = 2\n*** End Patch\n"


@pytest.fixture(autouse=True)
def _shop():
    """These need no repository."""


def parsed(adapter, event, environment=None, **fields):
    payload = {"hook_event_name": event, "session_id": "s", "cwd": "/r", **fields}
    return adapter.parse(payload, Delivery(b"", Origin(environment or {}, "", 0, True, "")))


def copilot_result(tool, given, text):
    result = {"text_result_for_llm": text}
    return parsed(copilot, "PostToolUse", tool_name=tool, tool_input=given, tool_result=result)


def opencode_result(tool, given, text, **more):
    result = {"output": text, **more}
    return parsed(opencode, "PostToolUse", tool_name=tool, tool_input=given, tool_response=result)


@pytest.mark.parametrize(
    ("adapter", "tool", "given", "how"),
    [
        (copilot, "Edit", {"path": "a.py", "old_str": "1", "new_str": "2"}, "edit"),
        (copilot, "Write", {"path": "a.py", "file_text": "a = 2\n"}, "replace"),
        (copilot, "Edit", PATCH, "edit"),
        (opencode, "edit", {"filePath": "a.py", "oldString": "1", "newString": "2"}, "edit"),
        (
            opencode,
            "edit",
            {"filePath": "a.py", "oldString": "", "newString": "a = 2\n"},
            "replace",
        ),
        (opencode, "write", {"filePath": "a.py", "content": "a = 2\n"}, "replace"),
        (opencode, "apply_patch", {"patchText": PATCH}, "edit"),
    ],
)
def test_each_edit_tool_gives_its_file_and_result(adapter, tool, given, how):
    event = parsed(adapter, "PreToolUse", tool_name=tool, tool_input=given)
    (use,) = event.files
    assert (event.kind, use.path, use.how) == ("before_edit", "a.py", how)
    assert use.result(b"a = 1\n") == b"a = 2\n"


def test_a_read_that_was_cut_short_does_not_reach_the_files_end():
    cut = "b\nc\n\n[Output truncated. Use view_range=[4, ...] to continue reading.]"
    (use,) = copilot_result("Read", {"path": "a.py", "view_range": [2, -1]}, cut).files
    assert use.shown == Excerpt(2, "b\nc", to_end=False)
    head = "<path>/r/a.py</path>\n<type>file</type>\n<content>\n2: b\n3: \n4: 5: d\n\n"
    for tail, to_end in [("(Showing lines 2-4 of 9.)", False), ("(End of file - total 4)", True)]:
        (use,) = opencode_result("read", {"filePath": "a.py"}, f"{head}{tail}\n</content>").files
        assert use.shown == Excerpt(2, "b\n\n5: d\n", to_end=to_end)
    assert opencode_result("read", {"filePath": "a.png"}, "Image read successfully").kind == "other"


def test_opencodes_search_results_name_their_files():
    shown = "Found 2 matches\n/r/a.py:\n  Line 3: if a:\n\n/r/b/c.py:\n  Line 7: c"
    assert opencode_result("grep", {}, shown).text == "a.py:3:if a:\nc.py:7:c"


@pytest.mark.parametrize(
    ("shown", "outcome"),
    [
        ("ok\n<shellId: 0 completed with exit code 0>", "passed"),
        ("<x exit code 0>\n<shellId: 0 completed with exit code 3>", "failed"),
        ("<command started in background with shellId: 1>", "continues"),
        ("so far\n<command with shellId: 1 is still running after 30 seconds.>", "continues"),
    ],
)
def test_copilot_says_how_a_command_ended_in_its_output(shown, outcome):
    assert copilot_result("Bash", {"command": "make"}, shown).command.outcome == outcome


def test_opencodes_command_has_a_folder_and_an_exit_status():
    event = opencode_result("bash", {"command": "make", "workdir": "sub"}, "", exit=2)
    assert (event.cwd, event.command.outcome) == ("/r/sub", "failed")


def test_on_claude_codes_route_only_copilots_payloads_are_taken_for_copilots():
    assert parsed(claude_code, "Stop", timestamp="now").window.kind == "copilot"
    claudes = parsed(claude_code, "Stop", timestamp="now", transcript_path="/projects/r/s.jsonl")
    assert claudes.window.kind == "claude-code"


def test_what_lain_told_copilot_is_not_its_next_task():
    assert parsed(copilot, "UserPromptSubmit", prompt="lain: before you finish:").kind == "other"
    assert parsed(copilot, "UserPromptSubmit", prompt="Add a tax.").prompt == "Add a tax."


def test_two_clients_that_make_the_same_tool_call_are_told_apart():
    def as_called(pid):
        params = {"name": "claim_files", "arguments": {"b": 2, "a": 1}}
        return announced_id(params, Origin({"OPENCODE_PID": pid}, "", 0, True, ""))

    call = {"tool_name": "lain_claim_files", "tool_input": {"a": 1, "b": 2}}
    announced = parsed(opencode, "PreToolUse", {"OPENCODE_PID": "7"}, **call).tool_use_id
    assert as_called("7") == announced != as_called("8")


KEYS = "path filePath view_range paths command old_str oldString patchText workdir output exit"
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8) | st.just(PATCH),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(KEYS.split()), inner, max_size=4)
    ),
    max_leaves=6,
)
TOOLS = "Edit Write Read Grep Bash lain-x edit write apply_patch read grep bash lain_x"


@settings(max_examples=150)
@given(st.sampled_from(["PreToolUse", "PostToolUse"]), st.sampled_from(TOOLS.split()), VALUES)
def test_odd_arguments_give_an_event_that_names_no_empty_path(name, tool, value):
    for adapter in (copilot, opencode):
        result = {"output": "\n<content>\n1: a"}
        event = parsed(adapter, name, tool_name=tool, tool_input=value, tool_response=result)
        assert all(use.path for use in event.files)
