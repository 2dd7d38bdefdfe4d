"""200 agents on three coordinators that share one PostgreSQL, against three that share nothing."""

import statistics
from collections.abc import Iterator
from contextlib import ExitStack

from benchmarks.speed.bench import Bench, UnavailableError
from benchmarks.speed.crowd import Agent, enrol, latencies
from benchmarks.speed.figures import Figure, duration, p99, timed
from benchmarks.speed.server import Server
from tests.support.postgres import Postgres, find_postgres
from tests.support.repo import Repo

_SHARES = (67, 67, 66)
_ROUNDS, _SECS = 2, 3.0


def measure(bench: Bench) -> Iterator[Figure]:
    if not (programs := find_postgres()):
        raise UnavailableError("PostgreSQL is not installed")
    with ExitStack() as stack:
        store = stack.enter_context(Postgres(programs)).new_database()
        origin = bench.small_repo()
        servers, sharing = _team(stack, bench, origin, store)
        _, apart = _team(stack, bench, origin, "")
        shared: list[float] = []
        alone: list[float] = []
        shared_secs = alone_secs = 0.0
        for _ in range(_ROUNDS):
            alone_secs += timed(lambda: alone.extend(latencies(apart, _SECS)))
            shared_secs += timed(lambda: shared.extend(latencies(sharing, _SECS)))
        single = latencies(sharing[:1], 1)
        problems = [each for server in servers for each in server.call("get_health")["problems"]]
        seen = len(servers[0].call("list_active_agents"))
    if problems or seen != len(sharing):
        raise RuntimeError(f"sharing failed, with {seen} agents in view: {problems}")
    rate, rate_alone = len(shared) / shared_secs, len(alone) / alone_secs
    detail = f"{rate:.0f} / {rate_alone:.0f} requests a second"
    yield Figure("rate on PostgreSQL / on SQLite alone", rate / rate_alone, "x", detail)
    detail = f"{duration(p99(shared))} / {duration(p99(alone))}"
    yield Figure("p99 on PostgreSQL / on SQLite alone", p99(shared) / p99(alone), "x", detail)
    yield Figure("one request while the others rest", statistics.median(single) * 1000, " ms")


def _team(
    stack: ExitStack, bench: Bench, origin: Repo, store: str
) -> tuple[list[Server], list[Agent]]:
    servers, agents = [], []
    for share in _SHARES:
        clone = Repo(bench.folder())
        clone.git("clone", "-q", origin.root, ".")
        clone.git("remote", "set-url", "origin", "https://example.com/acme/shop")
        servers.append(stack.enter_context(Server(bench, clone.root, LAIN_STORE=store)))
        servers[-1].settle()
        agents += enrol(servers[-1], share)
    return servers, agents
