"""The shared database. Each machine writes only its own rows, and reads the others'."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any

import psycopg
from psycopg.rows import TupleRow

from lain_server.common.errors import LainError
from lain_server.common.limits import HISTORY_SECS, LEASE_SECS
from lain_server.team.rows import Message, Row, RowKey

Connection = psycopg.AsyncConnection[TupleRow]

LEAST_SERVER = 11
"""For `hashtextextended`."""
SCHEMA_VERSION = 1
_SCHEMA = f"""
CREATE TABLE lain_schema (version integer NOT NULL);
INSERT INTO lain_schema VALUES ({SCHEMA_VERSION});
CREATE TABLE lain_machines (id text PRIMARY KEY, lease_until timestamptz NOT NULL);
CREATE TABLE lain_rows (
    machine text, kind text, key text, repository text NOT NULL, value bytea NOT NULL,
    expires_at timestamptz, PRIMARY KEY (machine, kind, key));
CREATE TABLE lain_messages (
    machine text, id bigint, repository text NOT NULL, value bytea NOT NULL,
    at timestamptz NOT NULL DEFAULT now(), PRIMARY KEY (machine, id));
"""
_CHANNEL = "lain"
_MESSAGES_PER_READ = 2000


async def connect(url: str) -> Connection:
    connection = await Connection.connect(
        url,
        autocommit=True,
        connect_timeout=3,
        keepalives_idle=15,
        keepalives_interval=5,
        application_name="lain",
    )
    # A machine that freezes while it holds a repository's lock must not hold up the team.
    await connection.execute("SET idle_in_transaction_session_timeout = '3s'")
    # Arbitration reads after it has waited for a lock, and must see what the last holder wrote.
    # At any stricter level, which a database may have as its default, it would read from before.
    await connection.execute("SET default_transaction_isolation = 'read committed'")
    return connection


async def changes_by_others(connection: Connection, machine: str) -> AsyncIterator[None]:
    await connection.execute(f"LISTEN {_CHANNEL}")
    yield None
    async for notification in connection.notifies():
        if notification.payload != machine:
            yield None


class SharedStore:
    def __init__(self, connection: Connection, machine: str) -> None:
        self._connection, self._machine = connection, machine

    async def prepare(self) -> set[RowKey]:
        """Create or check the schema, and list the rows that this machine left there."""
        if (release := self._connection.info.server_version // 10_000) < LEAST_SERVER:
            raise LainError(f"it runs PostgreSQL {release}, and lain needs {LEAST_SERVER} or later")
        async with self._connection.transaction():
            await self._run("SELECT pg_advisory_xact_lock(hashtextextended('lain_schema', 0))")
            if not (await self._fetch("SELECT to_regclass('lain_schema') IS NOT NULL"))[0][0]:
                await self._connection.execute(_SCHEMA)
            version = (await self._fetch("SELECT max(version) FROM lain_schema"))[0][0]
        if version > SCHEMA_VERSION:
            raise LainError(
                f"it was set up by a newer lain (schema {version}; this one reads "
                f"{SCHEMA_VERSION}), so upgrade lain here"
            )
        return set(
            await self._fetch("SELECT kind, key FROM lain_rows WHERE machine = %s", self._machine)
        )

    @asynccontextmanager
    async def arbitration(self, repositories: Mapping[str, bool]) -> AsyncIterator[None]:
        """A transaction that locks each repository, alone where the value is true."""
        async with self._connection.transaction():
            for name, alone in sorted(repositories.items()):
                lock = "pg_advisory_xact_lock" if alone else "pg_advisory_xact_lock_shared"
                await self._run(f"SELECT {lock}(hashtextextended(%s, 1))", name)
            yield

    async def others_rows(self, repositories: Sequence[str]) -> list[tuple[str, bytes]]:
        """Kinds and values. A row stands until its own time, or else for its machine's lease."""
        return await self._fetch(
            "SELECT kind, value FROM lain_rows JOIN lain_machines ON id = machine"
            " WHERE machine <> %s AND repository = ANY(%s)"
            " AND coalesce(expires_at, lease_until) > clock_timestamp()",
            self._machine,
            ["", *repositories],
        )

    async def others_messages(
        self, repositories: Sequence[str], cursors: Mapping[str, int]
    ) -> list[tuple[str, int, bytes]]:
        """One cursor for each machine, since only one machine's ids are committed in order."""
        return await self._fetch(
            "SELECT m.id, next.id, next.value FROM lain_machines m"
            " LEFT JOIN unnest(%s::text[], %s::bigint[]) AS seen (machine, id)"
            "  ON seen.machine = m.id,"
            " LATERAL (SELECT id, value FROM lain_messages WHERE machine = m.id"
            "  AND id > coalesce(seen.id, 0) AND repository = ANY(%s) ORDER BY id LIMIT %s) next"
            " WHERE m.id <> %s ORDER BY next.id",
            list(cursors),
            list(cursors.values()),
            ["", *repositories],
            _MESSAGES_PER_READ,
            self._machine,
        )

    async def write(
        self,
        rows: Mapping[RowKey, Row],
        removed: Sequence[RowKey],
        messages: Sequence[Message],
        now: float,
    ) -> None:
        """Renew this machine's lease too. Times are made relative, as machines' clocks differ."""
        await self._run(
            "WITH lease AS (INSERT INTO lain_machines"
            "  VALUES (%s, now() + make_interval(secs => %s))"
            "  ON CONFLICT (id) DO UPDATE SET lease_until = excluded.lease_until),"
            " put AS (INSERT INTO lain_rows SELECT %s, kind, key, repository, value,"
            "  now() + make_interval(secs => secs) FROM unnest(%s::text[], %s::text[], %s::text[],"
            "  %s::bytea[], %s::float8[]) AS given (kind, key, repository, value, secs)"
            "  ON CONFLICT (machine, kind, key) DO UPDATE SET repository = excluded.repository,"
            "  value = excluded.value, expires_at = excluded.expires_at),"
            " gone AS (DELETE FROM lain_rows WHERE machine = %s"
            "  AND (kind, key) IN (SELECT * FROM unnest(%s::text[], %s::text[]))),"
            " sent AS (INSERT INTO lain_messages SELECT %s, *"
            "  FROM unnest(%s::bigint[], %s::text[], %s::bytea[]) ON CONFLICT DO NOTHING)"
            " SELECT pg_notify(%s, %s) WHERE %s",
            *(self._machine, LEASE_SECS),
            *(self._machine, [kind for kind, _ in rows], [key for _, key in rows]),
            [row.repository for row in rows.values()],
            [row.value for row in rows.values()],
            [row.expires_at and float(row.expires_at - now) for row in rows.values()],
            *(self._machine, [kind for kind, _ in removed], [key for _, key in removed]),
            *(self._machine, [message.id for message in messages]),
            [message.repository for message in messages],
            [message.value for message in messages],
            *(_CHANNEL, self._machine, bool(rows or removed or messages)),
        )

    async def trim(self) -> None:
        await self._run(
            "WITH old AS (SELECT now() - make_interval(secs => %s) AS at),"
            " gone AS (DELETE FROM lain_machines USING old"
            "  WHERE lease_until < old.at RETURNING id),"
            " theirs AS (DELETE FROM lain_rows WHERE machine IN (SELECT id FROM gone))"
            " DELETE FROM lain_messages WHERE at < now() - interval '1 day'",
            HISTORY_SECS,
        )

    async def _run(self, statement: str, *parameters: object) -> None:
        await self._connection.execute(statement.encode(), parameters)

    async def _fetch(self, statement: str, *parameters: object) -> list[Any]:
        cursor = await self._connection.execute(statement.encode(), parameters, binary=True)
        return await cursor.fetchall()
