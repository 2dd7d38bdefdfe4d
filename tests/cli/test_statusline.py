"""`lain statusline`, and how setup turns it on."""

import json
import sys

import pytest

from lain_server.overview import reports
from tests.support.impostor import Impostor, hang
from tests.support.window import HOOKS

LOCAL = ".claude/settings.local.json"


@pytest.fixture
def coordinator(in_process):
    return in_process


@pytest.fixture
def line(shell, coordinator, repo, monkeypatch):
    monkeypatch.setattr(reports, "_REST_PER_WORK", 0)

    def shown(window=None):
        """Breaks are worked out behind one refresh, for the next."""
        payload = {"session_id": window.session_id, "cwd": str(repo.root)} if window else {}
        for _ in range(20):
            coordinator.settle()
            printed = shell.lain("statusline", stdin=json.dumps(payload)).stdout.rstrip("\n")
            if not printed.endswith(("…", "no answer")):
                break
        return printed

    return shown


def test_it_counts_peers_conflicts_and_breaks_while_they_stand(line, window):
    alice, bob = window("alice", LAIN_GATE="off"), window("bob", LAIN_GATE="off")
    alice.hook("SessionStart", source="startup")
    alice.subagent("helper").read("lonely.py")
    assert line(alice) == "lain: no peers"
    bob.call("claim_files", files=["lonely.py"])
    assert (line(alice), line(bob), line()) == ("lain: 1 peer", "lain: 1 peer", "lain: 2 peers")
    alice.begin_edit("lonely.py")
    bob.edit("shop/pricing.py", "total(items)", "total(items, tax)")
    assert line(alice) == "lain: 1 peer · 1 conflict · 1 break"
    bob.call("release_files", all=True)
    bob.edit("shop/pricing.py", "tax)", "tax=0)")
    assert line(alice) == "lain: 1 peer"


def test_a_busy_index_is_not_taken_for_no_breaks(shell, window, coordinator, repo):
    window("bob", LAIN_GATE="off").edit("shop/pricing.py", "total(items)", "total(items, tax)")
    coordinator.settle()
    with coordinator.busy_index(repo.root):
        assert "breaks not fully checked" in shell.lain("statusline").stdout


@pytest.mark.parametrize("stdin", ["", "{", "[]", '{"session_id": "new", "cwd": "\\u0000"}'])
def test_any_input_gives_a_line_and_makes_no_agent(shell, coordinator, line, stdin):
    line()
    assert shell.lain("statusline", stdin=stdin).stdout.startswith("lain: no peers")
    assert coordinator.call("list_active_agents") == []


def test_it_says_when_there_is_nothing_to_show(machine, coordinator, tmp_path):
    assert machine.lain("statusline").stdout == "lain: not running\n"
    assert machine.coordinators() == []
    with Impostor(machine.port, hang):
        assert machine.lain("statusline").stdout == "lain: no answer\n"
    assert "not in a git" in machine.use(coordinator).lain("statusline", cwd=tmp_path).stdout


def test_it_imports_no_more_than_a_hook(shell):
    def imported(*command):
        report = shell.run(sys.executable, "-X", "importtime", *command, stdin="{}").stderr
        return {row.rpartition("|")[2].strip() for row in report.splitlines()}

    hook, own = imported("-I", "-S", HOOKS / "session.py"), "lain_hook.status_line"
    assert imported("-I", "-S", HOOKS / "statusline.py") - hook == {own}
    command = imported("-m", "lain_client", "statusline")
    assert own in command and not command & {"typer", "httpx", "msgspec", "lain_server"}


def test_setup_offers_it_turns_it_on_keeps_it_and_takes_it_out(shell, repo, line):
    def setting():
        return json.loads((repo / LOCAL).read_text()).get("statusLine")

    assert "lain setup --statusline" in shell.lain("setup").stdout and setting() is None
    shell.lain("setup", "--statusline")
    assert shell.json("setup")["changed"] == []
    line()
    assert shell.run("sh", "-c", setting()["command"]).stdout.startswith("lain: no peers")
    shell.lain("setup", "--remove")
    assert not (repo / LOCAL).exists()


@pytest.mark.parametrize("place", [LOCAL, ".claude/settings.json", "../user/.claude/settings.json"])
def test_setup_never_replaces_or_hides_the_users_own(machine, repo, place):
    own = {"type": "command", "command": "my-line; lain statusline"}
    repo.write({place: json.dumps({"statusLine": own})})
    assert "stays" in machine.lain("setup", "--statusline").stderr
    assert json.loads((repo / LOCAL).read_text()).get("statusLine", own) == own
    machine.lain("setup", "--remove")
    assert json.loads((repo / place).read_text()) == {"statusLine": own}
