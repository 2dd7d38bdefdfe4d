"""Whatever goes wrong, a hook exits 0 and the edit goes ahead."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.support import impostor
from tests.support.impostor import Impostor, http_reply
from tests.support.machine import LAIN, edit_payload
from tests.support.window import HOOKS

DENIAL = json.dumps({"hookSpecificOutput": {"permissionDecision": "deny"}}).encode()


@pytest.fixture
def payload(machine, repo):
    machine.settings["LAIN_AUTOSTART"] = "0"
    return edit_payload(repo / "a.py")


def notice_in(done):
    output = json.loads(done.stdout)
    assert list(output) == ["systemMessage"]
    return output["systemMessage"]


def test_with_no_coordinator_each_window_is_told_once(machine, payload):
    assert "lain start" in notice_in(machine.hook("pre_edit.py", payload))
    assert machine.hook("pre_edit.py", payload).stdout == ""
    assert notice_in(machine.hook("pre_edit.py", payload | {"session_id": "window-b"}))


@pytest.mark.parametrize(
    ("script", "event"), [("post_edit.py", "PostToolUse"), ("session.py", "Stop")]
)
def test_with_no_coordinator_the_other_hooks_are_silent(machine, payload, script, event):
    done = machine.hook(script, payload | {"hook_event_name": event})
    assert (done.stdout, done.stderr) == ("", "")


@pytest.mark.parametrize("answer", [impostor.hang, impostor.trickle])
def test_scenario_10_a_coordinator_that_never_answers_lets_the_edit_go_and_is_told_once(
    machine, payload, answer
):
    with Impostor(machine.port, answer):
        assert "did not answer" in notice_in(machine.hook("pre_edit.py", payload))
        assert machine.hook("pre_edit.py", payload).stdout == ""


@pytest.mark.parametrize("reply", [http_reply(DENIAL), b"SSH-2.0-server\r\n"])
def test_a_foreign_program_on_the_port_cannot_deny_an_edit(machine, payload, reply):
    with Impostor(machine.port, lambda *_: [reply]):
        assert "Another program" in notice_in(machine.hook("pre_edit.py", payload))


def test_a_refused_key_is_named(machine, payload):
    refusal = http_reply(b"{}", "401 Unauthorized", Lain_Version="0.1.0")
    with Impostor(machine.port, lambda *_: [refusal]):
        assert "LAIN_API_KEY" in notice_in(machine.hook("pre_edit.py", payload))


@pytest.mark.parametrize("url", ["ftp://localhost", "http://localhost:port", "http://a b", "é"])
def test_a_bad_url_is_named(machine, payload, url):
    assert "LAIN_URL" in notice_in(machine.hook("pre_edit.py", payload, LAIN_URL=url))


def test_an_unusable_home_is_named_once(machine, payload, tmp_path):
    machine.home.write_text("a file")
    how = {"LAIN_AUTOSTART": "1", "TMPDIR": str(tmp_path)}
    assert "LAIN_HOME" in notice_in(machine.hook("pre_edit.py", payload, **how))
    assert machine.hook("pre_edit.py", payload, **how).stdout == ""


def test_a_payload_over_the_limit_is_not_sent(machine, payload):
    assert "32 MiB" in notice_in(machine.hook("pre_edit.py", " " * (33 << 20)))


@pytest.mark.parametrize("stdin", ["", "{", "[]", "null", '{"tool_input": 3}', "\0\ufeff"])
def test_a_malformed_payload_gets_no_answer(machine, coordinator, stdin):
    for script in ("pre_edit.py", "post_edit.py", "session.py"):
        assert "deny" not in machine.use(coordinator).hook(script, stdin).stdout


def test_a_stdin_that_never_closes_is_answered_from_what_came(machine, coordinator, repo):
    coordinator.register("alice")("claim_files", files=["a.py"])
    command = [sys.executable, "-I", "-S", HOOKS / "pre_edit.py"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen(command, env=machine.use(coordinator).env, **pipes) as hook:
        hook.stdin.write(json.dumps(edit_payload(repo / "a.py")).encode())
        hook.stdin.flush()
        assert b"held by alice" in hook.stdout.read()
        assert hook.wait() == 0


def test_closed_streams_do_no_harm(machine, payload):
    closing = '"$0" -I -S "$1" <&- >&- 2>&-'
    assert machine.run("sh", "-c", closing, sys.executable, HOOKS / "pre_edit.py").returncode == 0


def test_a_script_copied_without_its_folder_says_so(machine, payload, tmp_path):
    shutil.copy(HOOKS / "pre_edit.py", tmp_path)
    assert "lain_hook" in machine.hook("pre_edit.py", payload, folder=tmp_path).stderr


def test_a_mistyped_hook_command_does_not_exit_with_the_code_that_blocks(machine):
    assert machine.run(LAIN, "hooks", "claim", "--no-such-flag").returncode == 1
