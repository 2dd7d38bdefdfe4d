"""`lain hooks claim`, `release`, `pre-commit` and `overlap-check`."""

import json
import shlex

from tests.support.machine import LAIN


def claim(shell, name, *arguments, **how):
    return shell.lain("hooks", "claim", "--agent-name", name, "--path", *arguments, **how)


def release(shell, name, *arguments):
    return shell.lain("hooks", "release", "--agent-name", name, *arguments).stdout


def test_a_conflict_is_one_json_line_on_stderr_and_fails_only_when_strict(shell):
    assert claim(shell, "alice", "a.py", "b.py").stdout == "lain hook: 2 granted, 0 conflict(s)\n"
    done = claim(shell, "bob", "b.py", "--path", "c.py")
    assert done.stdout == "lain hook: 0 granted, 1 conflict(s)\n"
    [line] = done.stderr.splitlines()
    assert json.loads(line)["conflicts"][0]["name"] == "alice"
    claim(shell, "bob", "b.py", "--strict", "--wait", "0.05", exits=1)


def test_a_release_frees_only_ones_own_claims_unless_forced(shell):
    claim(shell, "alice", "a.py", "b.py", "c.py")
    assert release(shell, "bob", "--path", "a.py") == "lain hook: released 0 file(s)\n"
    assert release(shell, "bob", "--path", "a.py", "--force") == "lain hook: released 1 file(s)\n"
    assert release(shell, "alice", "--all") == "lain hook: released 2 file(s)\n"


def test_the_flags_become_the_terms_of_the_claim(shell, coordinator):
    terms = "--symbol total --intent read --scope repository --ttl-seconds 90 --agent-kind ci"
    url = f"{coordinator.url}/mcp"
    claim(shell, "alice", "shop/pricing.py", *terms.split(), "--url", url, LAIN_URL="bad url")
    report = shell.json("status")
    [held], [agent] = report["claims"], report["agents"]
    assert (held["symbols"], held["intent"], held["scope"]) == (["total"], "read", "repository")
    assert (held["expires_at"] - held["claimed_at"], agent["kind"]) == (90, "ci")


def test_a_path_counts_from_the_current_folder_unless_only_the_root_has_it(shell, repo):
    repo.write({"shop/lonely.py": ""})
    claim(shell, "alice", "lonely.py", "new.py", "tests/test_checkout.py", cwd=repo / "shop")
    held = {each["path"] for each in shell.json("status")["claims"]}
    assert held == {"shop/lonely.py", "shop/new.py", "tests/test_checkout.py"}


def test_with_no_coordinator_a_claim_warns_and_a_release_is_silent(machine):
    assert "Nothing was claimed" in claim(machine, "alice", "a.py", LAIN_AUTOSTART="0").stderr
    claim(machine, "alice", "a.py", "--strict", LAIN_AUTOSTART="0", exits=1)
    done = machine.lain("hooks", "release", "--path", "a.py")
    assert (done.stdout, done.stderr, machine.coordinators()) == ("", "", [])


def commit(shell, repo, *arguments, **env):
    hook = repo / ".git/hooks/pre-commit"
    hook.write_text(f"#!/bin/sh\nexec {shlex.quote(str(LAIN))} hooks pre-commit\n")
    hook.chmod(0o755)
    return shell.run("git", "commit", "-m", "change", *arguments, **env)


def test_a_commit_with_a_live_peers_file_is_refused_and_the_peers_own_is_not(shell, repo, window):
    window("alice").edit("lonely.py", "1", "2")
    refused = commit(shell, repo, "-a", LAIN_AGENT_NAME="bob")
    assert refused.returncode == 1
    assert "lonely.py  has uncommitted work by alice" in refused.stderr
    assert commit(shell, repo, "-a", LAIN_AGENT_NAME="alice").returncode == 0


def test_a_commit_needs_a_passing_smoke_run_even_with_no_coordinator(machine, repo):
    repo.commit({"a.txt": "1"})
    repo.write({"a.txt": "2"})
    how = {"LAIN_AUTOSTART": "0", "LAIN_SMOKE_CMD": 'test -e fixed -a -z "$GIT_INDEX_FILE"'}
    assert "smoke command failed" in commit(machine, repo, "-a", **how).stderr
    repo.write({"fixed": ""})
    assert commit(machine, repo, "-a", **how).returncode == 0


def test_overlap_check_prints_the_symbols_that_both_sides_changed(shell, repo):
    repo.git("branch", "other")
    repo.commit({"lonely.py": "def unused():\n    return 2\n"})
    repo.git("switch", "other")
    repo.commit({"lonely.py": "def unused():\n    return 3\n"})
    report = json.loads(shell.lain("hooks", "overlap-check", "--base", "main").stdout)
    assert report["total_overlaps"] == 1
    assert "nowhere" in shell.lain("hooks", "overlap-check", "--base", "nowhere", exits=1).stderr
