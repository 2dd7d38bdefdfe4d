from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.coordinator import ToolError


@pytest.fixture
def wait_for(coordinator):
    """Start a waiting claim, and return once the coordinator has queued it."""

    def start(agent, *files):
        with coordinator.http.stream("GET", "/events") as events:
            waiting = pool.submit(agent, "claim_files", files=files, wait_seconds=30)
            next(line for line in events.iter_lines() if '"waiting"' in line)
        return waiting

    with ThreadPoolExecutor(4) as pool:
        yield start


def test_waiters_are_served_in_the_order_that_they_came(coordinator, wait_for):
    alice, bob, carol, dave = map(coordinator.register, ["alice", "bob", "carol", "dave"])
    alice("claim_files", files=["x.py"])
    first, second = wait_for(bob, "x.py"), wait_for(carol, "x.py")
    alice("release_files", files=["x.py"])
    assert dave("claim_files", files=["x.py"])["conflicts"][0]["name"] == "bob"
    assert first.result()["granted"] and not second.done()
    bob("unregister_agent")
    assert second.result()["granted"]


def test_a_waiter_for_two_files_is_not_overtaken_by_a_later_one(coordinator, wait_for):
    alice, bob, carol = map(coordinator.register, ["alice", "bob", "carol"])
    alice("claim_files", files=["x.py", "y.py"])
    both, one = wait_for(bob, "x.py", "y.py"), wait_for(carol, "x.py")
    alice("release_files", files=["x.py"])
    alice("release_files", files=["y.py"])
    assert len(both.result()["granted"]) == 2
    bob("release_files", all=True)
    assert one.result()["granted"]


def test_scenario_15_a_wait_that_closes_a_cycle_is_refused_naming_it(coordinator, wait_for):
    alice, bob = coordinator.register("alice"), coordinator.register("bob")
    alice("claim_files", files=["x.py"])
    bob("claim_files", files=["y.py"])
    waiting = wait_for(alice, "y.py")
    cycle = r"bob waits for x\.py, held by alice; alice waits for y\.py, held by bob"
    with pytest.raises(ToolError, match=cycle):
        bob("claim_files", files=["x.py"], wait_seconds=30)
    bob("release_files", all=True)
    assert waiting.result()["granted"]


def test_a_lapsed_ttl_wakes_a_waiter(coordinator, wait_for):
    coordinator.register("alice")("claim_files", files=[{"path": "x.py", "ttl_seconds": 60}])
    waiting = wait_for(coordinator.register("bob"), "x.py")
    coordinator.advance(61)
    assert waiting.result()["granted"]


def test_a_wait_that_runs_out_reports_the_conflict(coordinator):
    coordinator.register("alice")("claim_files", files=["x.py"])
    assert coordinator.register("bob")("claim_files", files=["x.py"], wait_seconds=0.01)[
        "conflicts"
    ]
