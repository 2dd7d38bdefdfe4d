import signal
import subprocess

import pytest

from lain_client.watch import fitted
from tests.support.machine import LAIN, Machine

NO_SCREEN = {"DISPLAY": "", "WAYLAND_DISPLAY": "", "BROWSER": ""}


@pytest.fixture
def machine(tmp_path, repo, coordinator):
    with Machine(tmp_path, repo.root) as scratch:
        yield scratch.use(coordinator)


def test_lain_board_gives_the_token_to_the_browser_alone(machine, coordinator, repo, tmp_path):
    browser = tmp_path / "browser"
    browser.write_text('#!/bin/sh\nprintf %s "$1" > "$0.link"\n')
    browser.chmod(0o755)

    done = machine.lain("board", BROWSER=str(browser))

    link = f"{coordinator.url}/?checkout={repo.root}#token={coordinator.token}"
    assert browser.with_suffix(".link").read_text() == link
    assert coordinator.token not in done.stdout + done.stderr
    assert coordinator.call("list_active_agents") == []


@pytest.mark.skipif("sys.platform == 'darwin'", reason="macOS always has a browser")
def test_lain_board_prints_the_link_when_no_browser_opens(machine, coordinator):
    said = machine.lain("board", LAIN_API_KEY="a&b", **NO_SCREEN).stdout
    assert said.startswith("No browser could be opened")
    assert said.endswith(f"#token={coordinator.token}&key=a%26b\n")


def test_watching_follows_changes_and_outlasts_a_stop_without_undoing_it(machine, coordinator):
    command, env = [LAIN, "status", "--watch"], machine.env | {"LAIN_AUTOSTART": "1"}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    # A shell's background job, as the tests may be, starts with Ctrl-C ignored.
    pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, cwd=machine.cwd, env=env, **pipes) as watching:

        def shows(text):
            return any(text in line for line in watching.stdout)

        try:
            assert shows("No agents are active")
            for name in ("alice", "bob"):
                coordinator.register(name)("claim_files", files=["shop/cart.py"])
            assert shows("Conflicts")
            assert shows("held by alice")
            coordinator.stop()
            assert shows("No coordinator is running")
            coordinator.start()
            assert shows("alice")
            watching.send_signal(signal.SIGINT)
            assert watching.wait() == 0
        finally:
            watching.kill()


def test_a_short_screen_keeps_a_share_of_every_section():
    files = [f"  file{number}" for number in range(40)]
    lines = ["lain", "", "Files", *files, "", "Timeline", "  joined"]
    assert fitted(lines, 50) == lines
    assert fitted(lines, 9) == [*lines[:5], "  and 38 more", *lines[-3:]]
    assert fitted(lines, 2) == lines[:2]


def test_watching_cannot_be_json(machine):
    assert "/events" in machine.lain("status", "--watch", "--json", exits=1).stderr
