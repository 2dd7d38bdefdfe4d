"""A team upgrades one machine at a time, so 0.1.0 and this release share a PostgreSQL."""

import psycopg
import pytest

from tests.support.coordinator import Coordinator

LOCK = {"path": "uv.lock", "scope": "repository"}


@pytest.fixture(params=["0.1.0 acts", "0.1.0 hears"])
def pair(request, clones, postgres, release):
    """The first creates the tables, and is where things are done."""
    starters = [release.coordinator, Coordinator][:: 1 if "acts" in request.param else -1]
    made = clones(2, url := postgres.new_database(), starters)
    assert sum(it.coordinator.call("get_health")["version"] == "0.1.0" for it in made) == 1
    yield made
    assert [each.coordinator.call("get_health")["problems"] for each in made] == [[], []]
    with psycopg.connect(url) as database:
        assert database.execute("SELECT version FROM lain_schema").fetchall() == [(1,)]


def deliver(sender, clone):
    sender.call("heartbeat")
    clone.coordinator.call("list_active_agents")


def test_agents_claims_events_and_notices_cross(pair):
    alice, bob = pair[0].window("alice"), pair[1].window("bob")
    assert alice.call("claim_files", files=[LOCK])["granted"]
    assert {row["name"] for row in bob.call("list_active_agents")} == {"alice", "bob"}
    assert [row["event"] for row in bob.call("get_audit_log", path_glob="uv.lock")] == ["claimed"]
    assert bob.call("claim_files", files=[LOCK])["conflicts"][0]["name"] == "alice"
    assert "held by alice" in bob.write("uv.lock", "1").denial
    assert not bob.write("uv.lock", "1").denial
    deliver(bob, pair[0])
    assert "bob is changing uv.lock" in alice.end_batch().context
    alice.call("release_files", all=True)
    assert bob.call("claim_files", files=[LOCK])["granted"]


def test_a_break_alert_crosses(pair):
    alice, bob = pair[0].window("alice"), pair[1].window("bob")
    bob.write("pay.py", "from price import total\n\ntotal([1])\n")
    alice.edit("price.py", "(items)", "(items, tax)")

    def heard():
        deliver(alice, pair[1])
        return bob.end_batch().context

    # On a busy machine the edit is assessed after its hook has answered.
    told = next(filter(None, (heard() for _ in range(200))))
    assert "alice" in told and "pay.py:3" in told
