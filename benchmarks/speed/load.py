"""32 agents claiming and releasing, against bare starlette with one SQLite commit a request."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.speed.bare_server import bare_server
from benchmarks.speed.bench import Bench
from benchmarks.speed.crowd import enrol, latencies
from benchmarks.speed.figures import Figure, duration, p99
from benchmarks.speed.server import Server

_AGENTS, _ROUNDS, _SECS = 32, 4, 1.0
_SLICE_SECS = 0.25


def measure(bench: Bench) -> Iterator[Figure]:
    cold = bench.django().root
    with Server(bench, bench.small_repo().root) as server, bare_server(bench) as port:
        server.settle()
        agents = enrol(server, _AGENTS)
        bare, idle, busy = [], [], []
        for _ in range(_ROUNDS):
            bare += latencies([replace(agent, port=port) for agent in agents], _SECS)
            idle += latencies(agents, _SECS)
        while not server.is_indexed(cold):
            busy += latencies(agents, _SLICE_SECS)
    rates = " / ".join(f"{len(each) / _ROUNDS / _SECS:.0f}" for each in (idle, bare))
    yield Figure("rate", len(idle) / len(bare), "x", f"{rates} requests a second", at_least=1 / 3)
    detail = f"{duration(p99(busy))} / {duration(p99(idle))}, worst {duration(max(busy))}"
    yield Figure("p99 during a cold index / idle", p99(busy) / p99(idle), "x", detail, at_most=5)
