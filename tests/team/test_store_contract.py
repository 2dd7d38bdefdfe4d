"""What holds between two clones, whether SQLite or PostgreSQL stands between them."""

from concurrent.futures import ThreadPoolExecutor

import pytest

LOCK = {"path": "uv.lock", "scope": "repository"}
CALL = "from price import total\n\ntotal([1])\n"


@pytest.fixture(params=["sqlite", "postgresql"])
def pair(request, clones):
    shared = request.param == "postgresql"
    return clones(2, request.getfixturevalue("postgres").new_database() if shared else "")


@pytest.fixture
def agents(pair):
    return pair[0].register("alice"), pair[1].register("bob")


def names(rows):
    return sorted(row["name"] for row in rows)


def test_agents_claims_and_events_are_seen_from_the_other_clone(agents):
    alice, bob = agents
    alice("claim_files", files=["a.py"])
    assert names(bob("list_active_agents")) == ["alice", "bob"]
    assert names(bob("list_occupancy", path="a.py")[0]["holders"]) == ["alice"]
    assert [(e["name"], e["event"]) for e in bob("get_audit_log", path_glob="a.py")] == [
        ("alice", "claimed")
    ]
    alice("unregister_agent")
    assert (names(bob("list_active_agents")), bob("list_occupancy")) == (["bob"], [])


def test_the_same_path_is_an_advisory_and_repository_scope_a_conflict(agents):
    alice, bob = agents
    alice("claim_files", files=["a.py", LOCK])
    result = bob("claim_files", files=["a.py"])
    assert result["granted"] and names(result["advisories"]) == ["alice"]
    assert names(bob("claim_files", files=["b.py", "uv.lock"])["conflicts"]) == ["alice"]
    assert [row["path"] for row in bob("my_claims")] == ["a.py"]
    alice("release_files", files=["uv.lock"])
    assert bob("claim_files", files=[LOCK])["granted"]


def test_racers_in_both_clones_get_one_grant(pair):
    racers = [pair[number % 2].register(f"agent-{number}") for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        for number in range(15):
            files = [{"path": f"{number}.sql", "scope": "repository"}]
            results = [pool.submit(racer, "claim_files", files=files) for racer in racers]
            assert sum(bool(each.result()["granted"]) for each in results) == 1


def test_a_claim_survives_its_coordinator_being_killed(pair, agents):
    alice, bob = agents
    alice("claim_files", files=[LOCK])
    pair[0].coordinator.restart()
    assert names(bob("claim_files", files=[LOCK])["conflicts"]) == ["alice"]


def test_a_waiter_wakes_on_a_release_in_the_other_clone(pair, agents):
    alice, bob = agents
    alice("claim_files", files=[LOCK])
    with ThreadPoolExecutor(1) as pool, pair[1].coordinator.http.stream("GET", "/events") as events:
        waiting = pool.submit(bob, "claim_files", files=[LOCK], wait_seconds=30)
        next(line for line in events.iter_lines() if '"waiting"' in line)
        alice("release_files", all=True)
        assert waiting.result()["granted"]


def test_a_hook_is_paused_by_the_other_clones_claim_and_its_holder_is_told(pair):
    alice, bob = pair[0].window("alice"), pair[1].window("bob")
    alice.call("claim_files", files=[LOCK])
    assert "held by alice" in bob.write("uv.lock", "1").denial
    assert not bob.write("uv.lock", "1").denial
    bob.call("heartbeat")
    pair[0].coordinator.call("list_active_agents")
    assert "bob is changing uv.lock" in alice.end_batch().context


def test_a_break_alert_from_another_clone_names_only_lines_that_its_reader_wrote(pair):
    alice, bob = pair[0].window("alice"), pair[1].window("bob")
    pair[1].repo.commit({"pay.py": "from price import total\n\nOLD = total([])\nN = 1\n"})
    bob.edit("pay.py", "N = 1", "N = total([2])")
    alice.edit("price.py", "(items)", "(items, tax)")
    alice.call("heartbeat")
    pair[1].coordinator.call("list_active_agents")
    assert "Your work uses it at pay.py:4. " in bob.end_batch().context


@pytest.mark.parametrize("undone", [False, True])
def test_a_break_alert_reaches_the_other_clone_unless_it_is_undone(pair, undone):
    alice, bob = pair[0].window("alice"), pair[1].window("bob")
    bob.write("pay.py", CALL)
    alice.edit("price.py", "(items)", "(items, tax)")
    if undone:
        alice.edit("price.py", "(items, tax)", "(items)")
    alice.call("heartbeat")
    pair[1].coordinator.call("list_active_agents")
    assert ("added `tax`" in bob.end_batch().context) != undone
