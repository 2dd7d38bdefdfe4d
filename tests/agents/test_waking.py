"""Scenario 62: a holder hears who waits, and an idle window is woken when the wait is over."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from lain_server.notices.notice import Note
from lain_server.operations import upkeep
from tests.support.machine import Machine
from tests.support.window import HOOKS


class Sleeper:
    """A window with its client's side of waking: the watch, and the hook that follows a change."""

    def __init__(self, window):
        self.window = window
        start = {"session_id": window.session_id, "cwd": str(window.repo.root)}
        self._payload = start | {"hook_event_name": "FileChanged"}
        answer, _ = window.coordinator.hook(start | {"hook_event_name": "SessionStart"}, window.env)
        paths = json.loads(answer or "{}").get("hookSpecificOutput", {}).get("watchPaths", [])
        self.watched = dict.fromkeys(map(Path, paths), "")
        window.hook("UserPromptSubmit", prompt="Edit a.py")

    def woken_with(self):
        self.window.coordinator.settle()
        earlier, self.watched = self.watched, {path: path.read_text() for path in self.watched}
        if earlier == self.watched:
            return None
        done = subprocess.run(
            [sys.executable, "-I", "-S", HOOKS / "wake.py"],
            input=json.dumps(self._payload),
            env=self.window.env,
            capture_output=True,
            text=True,
        )
        assert (done.returncode, done.stdout) == (2 if done.stderr else 0, "")
        return done.stderr.strip() or None


FREE = "lain: a.py is free now. Read it again, then edit it."


@pytest.fixture
def alice(window, repo):
    repo.commit({"a.py": "A = 1\n", "b.py": "B = 1\n"})
    holder = window("alice", LAIN_GATE="off")
    holder.call("claim_files", files=["a.py"], reason="Renaming\nthe constants")
    return holder


@pytest.fixture
def bob(window, alice):
    sleeper = Sleeper(window("bob", LAIN_GATE="off"))
    assert 'Its reason: "Renaming the constants"' in sleeper.window.begin_edit("a.py").denial
    return sleeper


def test_the_holder_hears_once_and_the_idle_window_is_woken(alice, bob):
    bob.window.stop()
    assert "bob is waiting for a.py, which you hold. Release it" in alice.stop().text
    assert not alice.read("b.py").text
    assert bob.woken_with() is None
    alice.call("release_files", all=True)
    assert bob.woken_with() == FREE
    assert not bob.window.edit("a.py", "1", "2").text


@pytest.mark.parametrize("ending", ["exit", "ttl", "restart"])
def test_any_end_of_the_claim_wakes(alice, bob, coordinator, ending):
    bob.window.stop()
    if ending == "restart":
        coordinator.restart()
    if ending == "ttl":
        alice.call("claim_files", files=[{"path": "a.py", "ttl_seconds": 5}])
        coordinator.advance(6)
        coordinator.run(upkeep.sweep)
    else:
        alice.hook("SessionEnd")
    assert bob.woken_with() == FREE


def test_a_working_window_hears_with_its_next_call_instead(alice, bob):
    alice.call("release_files", all=True)
    assert bob.woken_with() is None
    assert FREE in bob.window.read("b.py").text
    bob.window.stop()
    assert bob.woken_with() is None


def test_a_release_that_the_turns_end_missed_still_wakes(alice, bob):
    alice.call("release_files", all=True)
    assert not bob.window.stop(again=True).text
    assert bob.woken_with() == FREE


def test_a_file_that_is_taken_again_first_wakes_nobody_yet(alice, bob):
    bob.window.stop()
    alice.call("release_files", all=True)
    alice.call("claim_files", files=["a.py"])
    assert bob.woken_with() is None
    alice.call("release_files", all=True)
    assert bob.woken_with() == FREE


def test_a_window_that_its_user_stopped_stays_stopped(alice, bob):
    bob.window.hook("Interrupt")
    alice.call("release_files", all=True)
    assert bob.woken_with() is None
    assert FREE in bob.window.hook("UserPromptSubmit", prompt="Go on").text


def test_waking_can_be_turned_off(window):
    assert not Sleeper(window(LAIN_WAKE="off")).watched


def test_the_holder_does_not_hear_of_a_waiter_that_has_gone(alice, bob):
    bob.window.hook("SessionEnd")
    assert not alice.read("b.py").text


def test_a_refused_claim_carries_the_reason_and_counts_as_a_wait(alice, window):
    carol = Sleeper(window("carol"))
    (conflict,) = carol.window.call("claim_files", files=["a.py"])["conflicts"]
    assert conflict["reason"] == "Renaming the constants"
    carol.window.stop()
    assert "carol is waiting for a.py" in alice.read("b.py").text
    alice.call("release_files", all=True)
    assert carol.woken_with() == FREE


def test_any_notice_can_wake_and_a_closed_windows_mailbox_goes(window, coordinator):
    sleeper = Sleeper(window("carol"))
    agent_id = sleeper.window.call("who_am_i")["agent_id"]
    sleeper.window.stop()

    async def wake(lain):
        lain.waker.wake(agent_id, Note("news", "it is done."))

    coordinator.run(wake)
    assert sleeper.woken_with() == "lain: it is done."
    sleeper.window.hook("SessionEnd")
    coordinator.run(upkeep.trim)
    assert not any(path.parent.exists() for path in sleeper.watched)


def test_the_commands_take_a_reason_and_show_one_agents_history(
    alice, window, coordinator, repo, tmp_path
):
    machine = Machine(tmp_path, repo.root).use(coordinator)
    window("bob", LAIN_GATE="off").edit("b.py", "1", "2")
    machine.lain("hooks", "claim", "--path", "b.py", "--reason", "Release", "--agent-name", "ci")
    assert 'Its reason: "Release"' in alice.begin_edit("b.py").denial

    def events(*options):
        return [line.split()[-3:] for line in machine.lain("log", *options).stdout.splitlines()]

    assert events("--agent", "bob")[1:] == [["bob", "edited", "b.py"]]
    assert [it[1] for it in events("--agent", "bob", "--all")[1:]] == [
        "claimed",
        "edited",
        "released",
    ]
    assert "Agents: alice, bob, ci" in machine.lain("log", "--agent", "bobby", exits=1).stderr
