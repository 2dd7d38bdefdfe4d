"""Agents that claim and release as fast as they are answered, each on a connection of its own."""

import asyncio
import itertools
import time
from collections.abc import Sequence
from dataclasses import dataclass

import uvloop

from benchmarks.speed.server import Server, body_length


@dataclass(frozen=True)
class Agent:
    port: int
    requests: tuple[bytes, ...]


def enrol(server: Server, count: int) -> list[Agent]:
    """Each has a file of its own, so that every claim is granted and written."""
    agents = []
    for number in range(count):
        name = f"agent-{server.port}-{number}"
        issued = server.call("register_agent", name=name)
        given = {key: issued[key] for key in ("agent_id", "session_token")}
        requests = tuple(
            server.tool_request(tool, files=[f"src/{name}.py"], **given)
            for tool in ("claim_files", "release_files")
        )
        agents.append(Agent(server.port, requests))
    return agents


def latencies(agents: Sequence[Agent], seconds: float) -> list[float]:
    """Of every request that the agents make in this time."""

    async def together() -> list[float]:
        end = time.perf_counter() + seconds
        found = await asyncio.gather(*(_work(agent, end) for agent in agents))
        return list(itertools.chain.from_iterable(found))

    return uvloop.run(together())


async def _work(agent: Agent, end: float) -> list[float]:
    reader, writer = await asyncio.open_connection("127.0.0.1", agent.port)
    times = []
    while time.perf_counter() < end:
        for request in agent.requests:
            start = time.perf_counter()
            writer.write(request)
            body = await reader.readexactly(body_length(await reader.readuntil(b"\r\n\r\n")))
            times.append(time.perf_counter() - start)
            if b'"isError":false' not in body or b'"granted":[]' in body:
                raise RuntimeError(f"a request failed: {body!r}")
    writer.close()
    return times
