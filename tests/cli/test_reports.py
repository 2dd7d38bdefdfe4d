"""`lain status`, `impact`, `call`, `gate`, `log`, `restore` and `demo`."""

import pytest


def test_status_shows_agents_claims_and_file_statuses(shell, window):
    assert "No agents are active" in shell.lain("status").stdout
    window("alice").begin_edit("shop/pricing.py")
    rows = [line.split()[:3] for line in shell.lain("status").stdout.splitlines()]
    assert ["shop/pricing.py", "alice", "edit"] in rows
    assert ["shop/pricing.py", "alice", "unanalyzed"] in rows


def test_a_path_with_terminal_controls_stays_text(shell):
    shell.lain("hooks", "claim", "--path", "a\x1b[2J\nb.py")
    for command in (["status"], ["log"], ["call", "my_claims"]):
        printed = shell.lain(*command).stdout
        assert "\x1b" not in printed
        assert "[2J\\nb.py" in printed


def test_impact_lists_users_tests_and_a_verdict(shell, repo):
    printed = shell.lain("impact", "pricing.py::total", cwd=repo / "shop").stdout
    assert all(part in printed for part in ("checkout.py:3", "test_checkout.py", "static_only"))
    assert shell.json("impact", "lonely.py")["verdict"] == "insufficient_evidence"
    assert "nonesuch" in shell.lain("impact", "nonesuch", exits=1).stderr


def test_impact_cuts_a_long_list_and_gives_its_full_count(shell, repo):
    repo.write({f"tests/test_{number}.py": "from lonely import unused\n" for number in range(12)})
    assert "Tests (10 of 12; --json lists more)" in shell.lain("impact", "unused").stdout
    assert len(shell.json("impact", "unused")["tests"]) == 12


def test_impact_shows_the_blind_spots_that_it_tells_to_read(shell, repo):
    handler = 'def ship(): ...\nbus.subscribe("paid", ship)\n'
    repo.write({"ship.py": handler, "relay.py": "def relay(topic):\n    bus.publish(topic)\n"})
    printed = shell.lain("impact", "ship.py::ship", "--all-tests").stdout
    assert "Read the blind spots" in printed
    assert "relay.py:2" in printed.partition("Blind spots")[2]


def test_call_acts_as_the_window_whose_shell_it_runs_in(shell, window):
    alice = window()
    alice.read("lonely.py")
    shell.lain("call", "get_blast_radius", "-", stdin='{"symbol": "total"}', **alice.env)
    assert alice.call("get_file_status", path="shop/pricing.py")["status"] == "analyzed"
    assert (
        shell.json("call", "get_file_status", '{"path": "shop/pricing.py"}')["satisfied"] is False
    )
    assert len(shell.json("call", "list_active_agents")) == 2


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["nonesuch"], "nonesuch"),
        (["heartbeat", "{x"], "not JSON"),
        (["heartbeat", "[]"], "object"),
    ],
)
def test_a_bad_call_names_its_fault(shell, arguments, named):
    assert named in shell.lain("call", *arguments, exits=1).stderr


def test_gate_sets_the_mode_of_one_agent_for_good_or_once(shell, window):
    alice, bob = window("alice"), window("bob")
    assert shell.json("gate", **alice.env)["mode"] == "advise"
    assert "block for alice" in shell.lain("gate", "block", **alice.env).stdout
    assert not bob.edit("lonely.py", "1", "2").denial
    shell.lain("gate", "off", "--once", **alice.env)
    assert not alice.edit("shop/pricing.py", "sum", "max").denial
    assert alice.edit("shop/pricing.py", "max", "min").denial
    assert shell.json("gate", "strict", **alice.env)["mode"] == "strict"


def test_log_lists_a_files_versions_and_restore_brings_one_back_and_can_be_undone(
    shell, window, repo
):
    window("alice").write("notes/summary.md", "by alice\n")
    window("bob", LAIN_CONFLICTS="advise").write("notes/summary.md", "by bob\n")
    versions = shell.json("log", "summary.md", cwd=repo / "notes")["versions"]
    assert [each["name"] for each in versions] == ["alice", "bob"]
    assert versions[0]["version"] in shell.lain("log", "notes/summary.md").stdout
    assert all("summary.md" in shell.lain("log", folder).stdout for folder in (".", "notes"))

    undo = shell.lain("restore", "notes/summary.md", "--agent", "alice").stdout
    assert (repo / "notes/summary.md").read_text() == "by alice\n"
    shell.lain(*undo.partition("To undo: lain ")[2].split())
    assert (repo / "notes/summary.md").read_text() == "by bob\n"


def test_the_demo_plays_its_scenes_and_leaves_nothing_behind(machine, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    scenes = machine.json("demo", TMPDIR=str(scratch), LAIN_CONFLICTS="advise")
    assert [scene["denied"] for scene in scenes] == [True, True, *[False] * 4]
    assert "break alert" in scenes[3]["message"]
    assert scenes[5]["message"].count("[main ") == 2
    assert (list(scratch.iterdir()), machine.home.exists()) == ([], False)


def test_impact_lists_another_worktrees_new_caller_apart(shell, window, repo):
    window("bob", repo=repo.worktree("b")).write("pay.py", "from lonely import unused\n")
    assert "pay.py:1" in shell.lain("impact", "unused").stdout.partition("other worktrees")[2]
