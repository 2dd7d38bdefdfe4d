import json
import subprocess
import sys

import pytest

from tests.support.coordinator import ToolError
from tests.support.repo import Repo

RACER = """
import json, sys, urllib.request
opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
for path in sys.stdin:
    arguments = json.loads(sys.argv[2]) | {"files": [path.strip()]}
    params = {"name": "claim_files", "arguments": arguments}
    body = {"id": 1, "method": "tools/call", "params": params}
    with opener.open(sys.argv[1], json.dumps(body).encode()) as reply:
        print(json.load(reply)["result"]["content"][0]["text"], flush=True)
"""


def holders(result):
    return [each["name"] for each in result["conflicts"]]


def test_a_request_is_granted_whole_or_not_at_all(coordinator):
    alice, bob = coordinator.register("alice"), coordinator.register("bob")
    assert alice("claim_files", files=["a.py"])["granted"] == [{"path": "a.py", "symbols": []}]
    refused = bob("claim_files", files=["b.py", "a.py"])
    assert (refused["granted"], holders(refused), bob("my_claims")) == ([], ["alice"], [])
    assert alice("release_files", files=["a.py", "b.py"]) == {"released": ["a.py"]}
    assert len(bob("claim_files", files=["b.py", "a.py"])["granted"]) == 2


def test_scenario_4_sixteen_racing_processes_get_one_grant_that_survives_sigkill(coordinator):
    agents = [coordinator.register(f"agent-{number}") for number in range(16)]
    racers = [
        subprocess.Popen(
            [
                sys.executable,
                "-IS",
                "-c",
                RACER,
                f"{coordinator.url}/mcp",
                json.dumps(each.identity),
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )
        for each in agents
    ]
    winners = {}
    for path in (f"schema{number}.sql" for number in range(20)):
        for racer in racers:
            print(path, file=racer.stdin, flush=True)
        results = [json.loads(racer.stdout.readline()) for racer in racers]
        (winner,) = [f"agent-{number}" for number, each in enumerate(results) if each["granted"]]
        assert [holders(each) for each in results if not each["granted"]] == [[winner]] * 15
        winners[path] = winner
    for racer in racers:
        racer.communicate()
    coordinator.restart()
    occupancy = coordinator.call("list_occupancy")
    assert {row["path"]: row["holders"][0]["name"] for row in occupancy} == winners


def test_a_file_has_one_name_however_it_is_spelled(coordinator, repo):
    repo.commit({"src/a.py": ""})
    (repo / "link").symlink_to("src")
    coordinator.register("alice")("claim_files", files=["src/a.py"])
    bob = coordinator.register("bob")
    for spelling in [
        "./src//a.py",
        "src\\a.py",
        "link/a.py",
        "src/../src/a.py",
        f"{repo.root}/src/a.py",
        "src",
        "src/",
        "**/*.py",
        ".",
    ]:
        assert holders(bob("claim_files", files=[spelling])) == ["alice"], spelling


def test_scenario_7_two_spellings_are_one_claim_only_where_they_are_one_file(coordinator, repo):
    composed, combining = "Caf\u00e9.ts", "cafe\u0301.ts"
    repo.write({composed: ""})
    coordinator.register("alice")("claim_files", files=[composed])
    result = coordinator.register("bob")("claim_files", files=[combining])
    assert bool(result["conflicts"]) == (repo / combining).exists()


@pytest.mark.parametrize("kind", ["worktree", "clone"])
def test_another_checkout_gets_an_advisory_unless_the_scope_is_the_repository(
    coordinator, repo, tmp_path, kind
):
    if kind == "clone":
        repo.git("clone", "-q", ".", tmp_path / "clone")
    other = repo.worktree("other") if kind == "worktree" else Repo(tmp_path / "clone")
    alice, bob = coordinator.register("alice"), coordinator.register("bob")
    alice("claim_files", files=["a.py", {"path": "uv.lock", "scope": "repository"}])
    result = bob("claim_files", files=[str(other / "a.py")])
    assert result["granted"] and [each["name"] for each in result["advisories"]] == ["alice"]
    assert holders(bob("claim_files", files=[str(other / "uv.lock")])) == ["alice"]


def test_symbols_add_up_and_can_be_given_back_one_by_one(coordinator):
    alice, bob = coordinator.register("alice"), coordinator.register("bob")
    for symbol in ("f", "g"):
        alice("claim_files", files=[{"path": "a.py", "symbols": [symbol]}])
    alice("release_files", files=[{"path": "a.py", "symbols": ["g"]}])
    assert bob("claim_files", files=[{"path": "a.py", "symbols": ["g"]}])["granted"]
    assert holders(bob("claim_files", files=[{"path": "a.py", "symbols": ["f"]}])) == ["alice"]


def test_scenario_1_a_claim_with_a_ttl_outlasts_a_long_build_and_a_revocation_is_told(coordinator):
    alice, bob = coordinator.register("alice"), coordinator.register("bob")
    alice("claim_files", files=[{"path": "billing/**", "ttl_seconds": 3 * 3600}])
    coordinator.advance(50 * 60)
    assert holders(bob("claim_files", files=["billing/tax.py"])) == ["alice"]
    assert bob("release_files", files=["billing/**"], force=True) == {"released": ["billing/**"]}
    assert "revoked" in [row["event"] for row in bob("get_audit_log", path_glob="billing/**")]
    told = coordinator.raw("heartbeat", alice.identity)["content"][1]["text"]
    assert "no longer hold billing/**" in told and "bob" in told


def test_a_ttl_ends_a_claim_of_a_live_agent(coordinator):
    alice, bob = coordinator.register("alice"), coordinator.register("bob")
    alice("claim_files", files=[{"path": "a.py", "ttl_seconds": 60}])
    coordinator.advance(61)
    assert bob("claim_files", files=["a.py"])["granted"]


def test_any_call_renews_the_lease_and_silence_ends_it(coordinator):
    alice = coordinator.register("alice")
    alice("claim_files", files=["a.py"])
    for _ in range(3):
        coordinator.advance(400)
        assert [row["path"] for row in alice("my_claims")] == ["a.py"]
    coordinator.advance(601)
    assert coordinator.call("list_active_agents") == coordinator.call("list_occupancy") == []


def test_unregistering_releases_everything_and_ends_the_token(coordinator):
    alice = coordinator.register("alice")
    alice("claim_files", files=["a.py"])
    assert alice("unregister_agent") == {"released": ["a.py"], "removed": True}
    with pytest.raises(ToolError, match="agent_id"):
        alice("heartbeat")


def test_two_registrations_of_one_name_are_two_agents(coordinator):
    coordinator.register("worker")("claim_files", files=["a.py"])
    assert coordinator.register("worker")("claim_files", files=["a.py"])["conflicts"]


BAD_ARGUMENTS = [
    ({}, "files"),
    ({"files": []}, "files"),
    ({"files": 3}, "files"),
    ({"files": [{"symbols": []}]}, "path"),
    ({"files": [{"path": "a", "intent": "burn"}]}, "intent"),
    ({"files": [{"path": "a", "ttl_seconds": 0}]}, "ttl_seconds"),
    ({"files": [{"path": "a", "ttl_seconds": 86_401}]}, "ttl_seconds"),
    ({"files": ["a\0b"]}, "not a path"),
    ({"files": ["a"] * 1001}, "1000"),
    ({"files": ["a"], "wait_seconds": 1e6}, "wait_seconds"),
    ({"files": ["a"], "workspace": "/no/such/folder"}, "workspace"),
    ({"files": ["a"], "session_token": "wrong"}, "session_token"),
]


def test_a_bad_argument_gets_a_sentence_that_names_it(coordinator):
    identity = coordinator.register("alice").identity
    for arguments, named in BAD_ARGUMENTS:
        with pytest.raises(ToolError, match=named):
            coordinator.call("claim_files", **(identity | arguments))


def test_claiming_again_without_a_ttl_is_not_cut_short_by_the_earlier_one(coordinator):
    alice = coordinator.register("alice")
    alice("claim_files", files=[{"path": "a.py", "ttl_seconds": 5}])
    alice("claim_files", files=[{"path": "b.py", "ttl_seconds": 5000}])
    alice("claim_files", files=["a.py", "b.py"])
    coordinator.advance(6)
    assert [row["path"] for row in coordinator.call("list_occupancy")] == ["a.py", "b.py"]
    coordinator.advance(601)
    assert [row["path"] for row in coordinator.call("list_occupancy")] == ["b.py"]


def test_agents_and_claims_stay_listed_when_the_repository_gets_a_remote(coordinator, window, repo):
    window("alice").call("claim_files", files=["a.py"])
    repo.git("remote", "add", "origin", "https://example.com/shop/till.git")
    coordinator.advance(61)
    here = {"workspace": str(repo.root)}
    assert [row["name"] for row in coordinator.call("list_active_agents", **here)] == ["alice"]
    assert [row["path"] for row in coordinator.call("list_occupancy", **here)] == ["a.py"]
