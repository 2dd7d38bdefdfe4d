"""`lain mcp`, under the official SDK's client."""

import asyncio
import json
import subprocess
from contextlib import asynccontextmanager

import pytest
from mcp import ClientSession, StdioServerParameters, stdio_client

from lain_server.api.tools.registry import tool
from tests.support.machine import LAIN


@asynccontextmanager
async def connected(machine, **env):
    server = StdioServerParameters(
        command=str(LAIN), args=["mcp"], env=machine.env | env, cwd=machine.cwd
    )
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        yield session


def test_it_lists_tools_with_no_coordinator_and_its_calls_outlast_a_restart(shell, coordinator):
    async def converse():
        coordinator.stop()
        async with connected(shell, LAIN_AGENT_NAME="alice") as session:
            assert "claim_files" in [each.name for each in (await session.list_tools()).tools]
            refused = await session.call_tool("who_am_i")
            assert refused.is_error
            assert "lain start" in refused.content[0].text
            coordinator.start()
            await session.call_tool("claim_files", {"files": ["a.py"]})
            coordinator.restart()
            me = json.loads((await session.call_tool("who_am_i")).content[0].text)
            assert (me["name"], len(me["claims"])) == ("alice", 1)

    asyncio.run(converse())


def test_a_call_belongs_to_the_window_whose_hook_announced_it(shell, window):
    window("bob").hook(
        "PreToolUse", tool_name="mcp__lain__who_am_i", tool_input={}, tool_use_id="toolu_1"
    )

    async def converse():
        async with connected(shell) as session:
            return await session.call_tool("who_am_i", meta={"claudecode/toolUseId": "toolu_1"})

    assert asyncio.run(converse()).structured_content["name"] == "bob"


def test_a_client_that_gave_up_on_discovery_during_a_slow_start_still_gets_the_tools(machine):
    client = {"name": "impatient", "version": "1"}
    envelope = {"protocolVersion": "2026-07-28", "clientInfo": client, "clientCapabilities": {}}
    meta = {f"io.modelcontextprotocol/{name}": value for name, value in envelope.items()}
    handshake = {"protocolVersion": "2025-11-25", "clientInfo": client, "capabilities": {}}
    messages = [
        {"id": 1, "method": "server/discover", "params": {"_meta": meta}},
        {"id": 2, "method": "initialize", "params": handshake},
        {"method": "notifications/initialized"},
        {"id": 3, "method": "tools/list"},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([LAIN, "mcp"], env=machine.env, text=True, **pipes) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
        listing = next(it for it in map(json.loads, server.stdout) if it["id"] == 3)
    assert "claim_files" in [each["name"] for each in listing["result"]["tools"]]
    assert server.returncode == 0


def test_the_tools_that_take_something_away_say_so(machine):
    async def hints():
        async with connected(machine) as session:
            return {each.name: each.annotations for each in (await session.list_tools()).tools}

    found = asyncio.run(hints())
    destructive = {name for name, each in found.items() if each.destructive_hint}
    assert destructive == {"release_files", "unregister_agent"}
    assert found["get_blast_radius"].read_only_hint and not found["claim_files"].read_only_hint


@pytest.mark.parametrize("hints", [{}, {"read_only": False}, {"destructive": True}])
def test_a_new_tool_must_declare_its_hints(hints):
    with pytest.raises(TypeError, match="must declare"):
        tool(**hints)
