"""What the hook scripts send, and what they print."""

import json
import signal
import sys
from pathlib import Path
from urllib.parse import unquote_to_bytes

import pytest
from hypothesis import given
from hypothesis import strategies as st

import lain_hook
import lain_server
from lain_client.wiring import claude_hooks
from lain_hook.target import Target, quote
from tests.support.impostor import Impostor, http_reply
from tests.support.machine import edit_payload
from tests.support.window import HOOKS

PAYLOADS = sorted(Path(__file__).with_name("payloads").glob("*.json"))
SILENCE = http_reply(Lain_Version=lain_hook.VERSION)


def test_a_conflict_goes_to_the_model_on_stdout_and_as_json_on_stderr(machine, coordinator, repo):
    coordinator.register("alice")("claim_files", files=["a.py"])
    done = machine.use(coordinator).hook("pre_edit.py", edit_payload(repo / "a.py"))
    assert json.loads(done.stdout)["hookSpecificOutput"]["permissionDecision"] == "deny"
    assert json.loads(done.stderr)["conflicts"][0]["name"] == "alice"


def test_a_path_argument_with_quotes_and_accents_is_claimed_and_released(machine, coordinator):
    name, how = 'l\'été "50%" &#?.txt', {"LAIN_AGENT_NAME": "zoë"}
    machine.use(coordinator).hook("pre_edit.py", "", name, **how)
    [held] = coordinator.call("list_occupancy")
    assert (held["path"], held["holders"][0]["name"]) == (name, "zoë")
    machine.hook("post_edit.py", "", name, **how)
    assert coordinator.call("list_occupancy") == []


def test_the_commands_with_no_path_act_as_the_scripts_do(machine, coordinator, repo):
    file = repo / "a.txt"
    machine.use(coordinator).lain("hooks", "claim", stdin=json.dumps(edit_payload(file)))
    rival = json.dumps(edit_payload(file, "window-b"))
    assert "deny" in machine.lain("hooks", "claim", "--agent-name", "bob", stdin=rival).stdout
    machine.lain("hooks", "release", stdin=json.dumps(edit_payload(file, event="PostToolUse")))
    assert coordinator.call("list_occupancy") == []


def test_every_payload_of_the_real_client_is_taken_without_a_denial(machine, coordinator, repo):
    machine.use(coordinator)
    for file in PAYLOADS:
        script, _ = claude_hooks.EVENTS.get(file.name.partition(".")[0], ("session.py", []))
        text = file.read_text().replace("/repo", str(repo.root))
        done = machine.hook(script, text, LAIN_CONFLICTS="advise")
        assert "permissionDecision" not in json.loads(done.stdout or "{}").get(
            "hookSpecificOutput", {}
        )
    assert coordinator.call("get_audit_log")


def test_settings_travel_encoded_and_secrets_do_not_travel(machine):
    secrets = {"LAIN_STORE": "postgresql://secret", "LAIN_API_KEYS": "secret", "OTHER": "secret"}
    with Impostor(machine.port, lambda *_: [SILENCE]) as server:
        machine.hook("session.py", "{}", "--client", "codex", LAIN_GATE="a\r\nX: b", **secrets)
    [request] = server.requests
    assert request.startswith(b"POST /hooks/codex?script=session HTTP/1.1\r\n")
    assert b"Lain-Env-LAIN_GATE: a%0D%0AX%3A%20b\r\n" in request
    assert b"secret" not in request


def test_a_url_with_a_path_is_reached_through_the_general_client(machine):
    reply = http_reply(b'{"systemMessage": "hello"}', Lain_Version=lain_hook.VERSION)
    with Impostor(machine.port, lambda *_: [reply]) as server:
        done = machine.hook("pre_edit.py", "", LAIN_URL=f"{machine.url}/lain/mcp/")
    assert "hello" in done.stdout
    assert server.requests[0].startswith(b"POST /lain/hooks/claude-code")


@pytest.mark.parametrize(
    ("url", "is_sent"),
    [
        ("http://localhost:9999/mcp", True),
        ("127.0.0.1:9999/", True),
        ("http://[::1]:9999", True),
        ("https://lain.example", False),
        ("http://127.0.0.1.example:9999", False),
        ("http://localhost.example", False),
    ],
)
def test_the_local_token_is_only_for_loopback(machine, url, is_sent):
    machine.home.mkdir()
    (machine.home / "token").write_text("abc\n")
    assert Target(url).headers().get("Lain-Token") == ("abc" if is_sent else None)


@given(st.binary())
def test_quoting_is_what_the_standard_library_undoes(value):
    assert unquote_to_bytes(quote(value)) == value
    assert quote(value).isprintable()


def test_a_hook_that_is_answered_imports_only_the_socket_module_and_its_own(machine):
    def imported(*arguments):
        report = machine.run(sys.executable, "-I", "-S", "-X", "importtime", *arguments).stderr
        return {line.rpartition("|")[2].strip() for line in report.splitlines()}

    with Impostor(machine.port, lambda *_: [SILENCE]):
        extra = imported(HOOKS / "pre_edit.py") - imported("-c", "pass")
    assert {name.partition(".")[0] for name in extra} == {"_socket", "lain_hook"}


def test_the_hooks_the_plugin_and_the_coordinator_have_one_version():
    manifest = json.loads((HOOKS / ".claude-plugin/plugin.json").read_text())
    assert lain_hook.VERSION == manifest["version"] == lain_server.__version__


def test_the_plugin_wires_what_setup_wires_and_its_own_command():
    wired = json.loads((HOOKS / "hooks/hooks.json").read_text())["hooks"]
    assert wired.pop("UserPromptExpansion") == wired["Stop"]
    in_plugin = 'python3 -I -S "${{CLAUDE_PLUGIN_ROOT}}/{}" || true'.format
    wired["FileChanged"][0]["hooks"][0]["command"] += " || true"  # It must be able to exit with 2.
    assert wired == claude_hooks.groups(in_plugin)


def test_a_notice_in_a_reply_that_its_hook_gave_up_on_comes_again(coordinator, window, repo):
    repo.commit({"a.py": "one = 1\ntwo = 2\n"})
    alice, bob = window("alice"), window("bob")
    alice.edit("a.py", "= 1", "= 10")
    bob.edit("a.py", "= 2", "= 20")
    coordinator.process.send_signal(signal.SIGSTOP)
    try:
        assert not alice.end_batch().context
    finally:
        coordinator.process.send_signal(signal.SIGCONT)
    assert "bob also has uncommitted lines" in alice.end_batch().context
