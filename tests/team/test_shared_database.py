import asyncio

import psycopg
import pytest

from lain_server.common.errors import LainError
from lain_server.team import postgres as shared
from lain_server.team.rows import Row
from tests.support.coordinator import Coordinator, ToolError

LOCK = {"path": "uv.lock", "scope": "repository"}


def until_shared(clone):
    with clone.coordinator.http.stream("GET", "/events") as events:
        if clone.coordinator.call("get_health")["problems"]:
            next(line for line in events.iter_lines() if '"rejoined"' in line)


def test_with_the_database_away_local_claims_hold_and_sharing_resumes(clones, postgres):
    here, there = clones(2, postgres.new_database())
    alice, bob = here.window("alice", LAIN_GATE="off"), here.window("bob", LAIN_GATE="off")
    alice.call("heartbeat")
    postgres.stop()
    assert "team database" in alice.begin_edit("a.py").notice
    assert alice.begin_edit("b.py").notice == ""
    assert "held by alice" in bob.begin_edit("a.py").denial
    with pytest.raises(ToolError, match="database is away"):
        bob.call("claim_files", files=[LOCK])
    assert bob.call("my_claims") == []
    postgres.start()
    for clone in (here, there):
        until_shared(clone)
    assert [row["path"] for row in there.register("carol")("list_occupancy")] == ["a.py", "b.py"]


def test_the_databases_clock_ends_a_silent_machines_lease_but_not_a_ttl(clones, postgres):
    url = postgres.new_database()
    here, there = clones(2, url)
    timed = {"path": "1.sql", "scope": "repository", "ttl_seconds": 3600}
    here.register("alice")("claim_files", files=[LOCK, timed])
    here.coordinator.stop()
    there.coordinator.advance(7200)
    bob = there.register("bob")
    assert bob("claim_files", files=[LOCK])["conflicts"]
    with psycopg.connect(url) as database:
        database.execute("UPDATE lain_machines SET lease_until = now() - interval '1 second'")
    assert bob("claim_files", files=[LOCK])["granted"]
    assert bob("claim_files", files=[timed])["conflicts"]


def test_tokens_and_file_contents_stay_on_the_machine(clones, postgres):
    url = postgres.new_database()
    alice = clones(1, url)[0].window("alice")
    token = alice.call("register_agent", name="alice")["session_token"]
    alice.write("price.py", "def total(items, tax):\n    return 'private text'\n")
    alice.call("heartbeat")
    with psycopg.connect(url) as database:
        rows = database.execute(
            "SELECT value FROM lain_rows UNION ALL SELECT value FROM lain_messages"
        )
        stored = b"".join(value for (value,) in rows).decode()
    assert "total(items, tax)" in stored
    assert token not in stored and "private text" not in stored


def test_a_newer_schema_is_refused_and_not_touched(clones, postgres):
    url = postgres.new_database()
    with psycopg.connect(url) as database:
        database.execute("CREATE TABLE lain_schema AS SELECT 99 AS version")
    alice = clones(1, url)[0].register("alice")
    assert alice("claim_files", files=["a.py"])["granted"]
    assert "newer lain" in alice("get_health")["problems"][0]
    with psycopg.connect(url) as database:
        assert database.execute("SELECT to_regclass('lain_rows')").fetchone() == (None,)


def test_a_store_that_is_no_postgresql_url_is_named(tmp_path):
    coordinator = Coordinator(tmp_path / "home", LAIN_STORE="mysql://db")
    with (
        pytest.raises(AssertionError, match="LAIN_STORE must be a postgresql:// URL"),
        coordinator.http,
    ):
        coordinator.start()


@pytest.mark.parametrize("default", ["repeatable read", "serializable"])
def test_arbitration_sees_what_it_waited_for_whatever_the_default_isolation(postgres, default):
    url = postgres.new_database()
    with psycopg.connect(url, autocommit=True) as admin:
        setting = f"SET default_transaction_isolation = '{default}'"
        admin.execute(f"ALTER DATABASE {admin.info.dbname} {setting}")

    async def read(store):
        async with store.arbitration({"shop": True}):
            return await store.others_rows(["shop"])

    async def contend():
        waiting = "SELECT 1 FROM pg_locks WHERE NOT granted"
        async with await shared.connect(url) as one, await shared.connect(url) as two:
            first, second = shared.SharedStore(one, "one"), shared.SharedStore(two, "two")
            await first.prepare()
            async with first.arbitration({"shop": True}):
                reading = asyncio.create_task(read(second))
                while not await (await one.execute(waiting)).fetchone():
                    await asyncio.sleep(0.01)
                await first.write({("claim", "a"): Row("shop", b"held")}, [], [], 0)
            return await reading

    assert asyncio.run(contend()) == [("claim", b"held")]


def test_a_server_that_is_too_old_is_named_and_left_alone(postgres, monkeypatch):
    monkeypatch.setattr(shared, "LEAST_SERVER", 99)

    async def prepare():
        async with await shared.connect(postgres.new_database()) as connection:
            with pytest.raises(LainError, match=r"runs PostgreSQL \d+, and lain needs 99"):
                await shared.SharedStore(connection, "one").prepare()
            return await (await connection.execute("SELECT to_regclass('lain_rows')")).fetchone()

    assert asyncio.run(prepare()) == (None,)


def test_another_machine_knows_an_agents_branch_and_state_but_never_its_task(clones, postgres):
    url = postgres.new_database()
    here, there = clones(2, url)
    here.repo.git("switch", "-qc", "rounding")
    alice, bob = here.window("alice", LAIN_GATE="off"), there.window("bob", LAIN_GATE="off")
    for agent in (alice, bob):
        agent.hook("UserPromptSubmit", prompt="Secret plans")
    alice.call("claim_files", files=[LOCK], reason="Upgrading")
    denial = bob.begin_edit("uv.lock").denial
    assert 'working on branch rounding). Its reason: "Upgrading"' in denial
    bob.stop()
    states = {row["name"]: row["state"] for row in here.coordinator.call("list_active_agents")}
    assert states == {"alice": "working", "bob": "waiting"}
    assert "bob is waiting for uv.lock" in alice.read("price.py").text
    with psycopg.connect(url) as connection:
        tables = connection.execute("SELECT tablename FROM pg_tables WHERE tablename LIKE 'lain%'")
        stored = [connection.execute(f"SELECT * FROM {it}").fetchall() for (it,) in tables]
    assert "rounding" in repr(stored) and "Secret" not in repr(stored)
