"""Starting, stopping and reaching the coordinator."""

import errno
import fcntl
import json
import os
import subprocess
import sys

import pytest

from lain_client import app
from lain_hook import VERSION, starter
from tests.support.coordinator import Coordinator, free_port
from tests.support.impostor import Impostor, coordinator_of, http_reply
from tests.support.machine import LAIN, edit_payload
from tests.support.repo import Repo


def test_start_and_stop_can_be_repeated_and_claims_outlast_them(machine):
    first, second = machine.json("start"), machine.json("start")
    assert (first["started"], second["started"], first["pid"]) == (True, False, second["pid"])
    machine.lain("hooks", "claim", "--path", "a.py")
    assert "Stopped" in machine.lain("stop").stdout
    assert "No coordinator" in machine.lain("stop").stdout
    assert [claim["path"] for claim in machine.json("status")["claims"]] == ["a.py"]


def test_stop_ends_a_coordinator_that_hangs(machine):
    machine.lain("start")
    machine.coordinators()[0].suspend()
    machine.lain("stop")
    assert machine.coordinators() == []


def test_the_server_runs_in_the_foreground_on_the_checkout_that_it_starts_in(machine, repo):
    command = [LAIN, "server", "--port", str(machine.port), "--transport", "http"]
    with subprocess.Popen(
        command, cwd=repo.root, env=machine.env, stderr=subprocess.PIPE
    ) as server:
        try:
            assert b"is listening" in server.stderr.readline()
            assert machine.json("status", cwd="/")["workspace"] == str(repo.root)
            assert "is running" in machine.lain("server", exits=1).stderr
            machine.lain("stop")
            assert server.wait() == 0
        finally:
            server.kill()


def test_with_no_coordinator_a_report_says_what_to_do(machine):
    done = machine.lain("status", exits=1, LAIN_AUTOSTART="0")
    assert (done.stdout, "lain start" in done.stderr) == ("", True)


def test_a_command_replaces_an_older_coordinator(machine):
    with Impostor(machine.port, coordinator_of("0.0.9")):
        assert machine.json("status")["version"] == VERSION


def test_a_foreign_program_on_the_port_is_named_and_gets_no_token(machine):
    machine.home.mkdir()
    (machine.home / "token").write_text("secret")
    with Impostor(machine.port, lambda *_: [http_reply(b"<html>")]) as foreign:
        assert "Another program" in machine.lain("status", exits=1).stderr
    assert b"secret" not in b"".join(foreign.requests)


def test_a_proxy_in_the_environment_does_not_catch_loopback_calls(shell):
    proxy = f"http://127.0.0.1:{free_port()}"
    proxies = dict.fromkeys(["HTTP_PROXY", "http_proxy", "ALL_PROXY"], proxy)
    assert shell.json("status", NO_PROXY="", no_proxy="", **proxies)["version"] == VERSION


def test_a_coordinator_with_keys_takes_the_key_and_names_it_when_missing(machine):
    with Coordinator(machine.home, LAIN_API_KEYS="one,two") as guarded:
        assert "LAIN_API_KEY" in machine.use(guarded).lain("status", exits=1).stderr
        machine.lain("status", LAIN_API_KEY="two")


@pytest.mark.parametrize("arguments", [["--help"], ["hooks", "claim", "--path", "a.py"]])
def test_quick_commands_import_no_library_beyond_typer_httpx_and_msgspec(shell, arguments):
    def libraries(*command):
        report = shell.run(sys.executable, "-X", "importtime", *command).stderr
        names = {line.rpartition("|")[2].strip().partition(".")[0] for line in report.splitlines()}
        return {
            name for name in names - sys.stdlib_module_names if not name.startswith(("lain_", "_"))
        }

    allowed = libraries("-c", "import typer, httpx, msgspec; httpx.Client()")
    assert libraries("-m", "lain_client", *arguments) <= allowed


def test_the_version_and_shell_completion_need_no_coordinator(machine):
    assert machine.lain("--version").stdout == f"lain {VERSION}\n"
    completing = {"_LAIN_COMPLETE": "complete_bash", "COMP_WORDS": "lain hooks re"}
    assert machine.lain(COMP_CWORD="2", **completing).stdout.split() == ["release"]
    assert machine.coordinators() == []


def test_path_prints_one_thing_at_a_time(machine, repo):
    (repo / "sub").mkdir()
    assert machine.lain("path", "--root", cwd=repo / "sub").stdout == f"{repo.root}\n"
    assert machine.lain("path", "--store").stdout == f"{machine.home}\n"
    assert "py" in machine.lain("path", "--extensions").stdout.splitlines()
    assert "exactly one" in machine.lain("path", exits=1).stderr
    assert "git checkout" in machine.lain("path", "--root", cwd="/", exits=1).stderr


@pytest.mark.parametrize("command", ["status", "start", "stop", "log"])
@pytest.mark.parametrize("autostart", ["0", "1"])
def test_scenario_90_a_sandboxed_shell_is_told_what_it_is(machine, monkeypatch, command, autostart):
    """From inside, the home is read-only, its lock is held, and nothing answers on the port."""
    for name, value in (machine.settings | {"LAIN_AUTOSTART": autostart}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(starter, "_UNHEARD_SECONDS", 0)
    monkeypatch.setattr(os, "access", lambda _, mode: mode != os.W_OK)
    machine.home.mkdir()
    with (machine.home / f"server-{machine.port}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with pytest.raises(SystemExit, match=r"is running, but .* outside the sandbox"):
            app.run([command])


def test_scenario_90_a_command_that_begins_in_the_home_is_told_too(machine, repo, monkeypatch):
    def refuse(path, *_, **__):
        raise OSError(errno.EROFS, "Read-only file system", str(path))

    monkeypatch.chdir(repo.root)
    monkeypatch.setattr(os, "mkdir", refuse)
    with pytest.raises(SystemExit, match="outside the sandbox"):
        app.run(["diff"])


def test_scenario_90_a_second_home_on_the_port_is_told_so(shell, repo, tmp_path):
    second, elsewhere = {"LAIN_HOME": str(tmp_path / "second")}, Repo.create(tmp_path / "other")
    edit = edit_payload(elsewhere / "a.py")
    for said in (
        shell.lain("start", exits=1, **second).stderr,
        shell.lain("status", **second).stderr,
        shell.lain("status", cwd=elsewhere.root, exits=1, **second).stderr,
        shell.lain("doctor", exits=2, **second).stdout,
        json.loads(shell.hook("pre_edit.py", edit, **second).stdout)["systemMessage"],
    ):
        assert "another LAIN_HOME" in said and "LAIN_URL" in said
    assert shell.hook("pre_edit.py", edit, **second).stdout == ""
    assert shell.lain("status").stderr == ""
