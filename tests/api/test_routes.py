import asyncio
import json
import subprocess

import pytest
from mcp import Client

from lain_server import __version__
from tests.support.coordinator import Coordinator, ToolError, unwrap
from tests.support.repo import Repo

BARE = '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"list_active_agents"}}'


def test_a_bare_curl_call_gets_plain_json(coordinator):
    coordinator.register("alice")
    output = subprocess.check_output(
        ["curl", "-s", "--noproxy", "*", "-d", BARE, f"{coordinator.url}/mcp"]
    )
    assert [agent["name"] for agent in unwrap(json.loads(output)["result"])] == ["alice"]
    listing = coordinator.http.post(
        "/mcp", content='{"jsonrpc":"2.0","id":1,"method":"tools/list"}'
    )
    assert "claim_files" in [tool["name"] for tool in listing.json()["result"]["tools"]]


def test_the_sdks_own_client_lists_and_calls_tools(coordinator):
    async def session():
        async with Client(f"{coordinator.url}/mcp") as client:
            tools = (await client.list_tools()).tools
            return tools, await client.call_tool("get_health"), await client.call_tool("my_claims")

    tools, health, failure = asyncio.run(session())
    assert all(tool.description and tool.input_schema["type"] == "object" for tool in tools)
    loaded = {tool.name for tool in tools if tool.meta == {"anthropic/alwaysLoad": True}}
    assert {"get_blast_radius", "explain_dispatch", "find_similar"} <= loaded
    assert "register_agent" not in loaded and len(loaded) <= 8
    assert health.structured_content["version"] == __version__
    assert failure.is_error and "register_agent" in failure.content[0].text


def test_a_foreign_host_or_origin_is_refused(coordinator):
    def status(**headers):
        return coordinator.http.post("/mcp", content=BARE, headers=headers).status_code

    assert status(Host="evil.example") == status(Host="localhost.evil.example:80") == 403
    assert status(Origin="http://evil.example") == status(Origin="null") == 403
    assert status(Origin="http://127.0.0.1:1") == 403
    assert status(Origin=coordinator.url) == status(Host=f"localhost:{coordinator.port}") == 200


def test_without_the_token_a_request_stays_in_attached_checkouts(coordinator, tmp_path):
    other = Repo.create(tmp_path / "other", {"secret.py": "def key(): ...\n"})
    identity = coordinator.register("alice").identity
    for tool, arguments in [
        ("find_symbol", {"name": "key", "workspace": str(other.root)}),
        ("claim_files", {"files": [str(other / "secret.py")]}),
        ("release_files", {"files": ["a.py"], "force": True}),
        ("restore_file", {"path": "a.py"}),
    ]:
        with pytest.raises(ToolError, match="token"):
            unwrap(coordinator.raw(tool, arguments | identity, headers={}))
    assert coordinator.http.post("/shutdown").status_code == 403
    coordinator.call("get_health", workspace=str(other.root))
    assert unwrap(
        coordinator.raw("find_symbol", {"name": "key", "workspace": str(other.root)}, headers={})
    )


def test_with_keys_everything_but_health_needs_one(tmp_path):
    with Coordinator(tmp_path / "home", LAIN_API_KEYS="first, second") as keyed:
        assert keyed.http.get("/health").json() == {
            "status": "ok",
            "server": "lain",
            "version": __version__,
        }
        for key, status in [("", 401), ("Bearer third", 401), ("Bearer second", 200)]:
            headers = {"Authorization": key, "Lain-Token": keyed.token}
            assert keyed.http.post("/mcp", content=BARE, headers=headers).status_code == status
        assert keyed.http.get("/events").status_code == 401


def test_with_several_checkouts_and_no_hint_the_error_lists_them(tmp_path):
    roots = [Repo.create(tmp_path / name).root for name in ("one", "two")]
    with Coordinator(tmp_path / "home") as running:
        for root in roots:
            running.call("get_health", workspace=str(root))
        with pytest.raises(ToolError, match=f"{roots[0]}, {roots[1]}"):
            running.call("find_symbol", name="x")


def test_bad_bodies_get_clear_answers(coordinator):
    post = coordinator.http.post
    assert "not JSON" in post("/mcp", content="{").json()["error"]["message"]
    assert "nested" in post("/mcp", content="[" * 100_000).json()["error"]["message"]
    assert "no tool named 'nope'" in coordinator.raw("nope")["content"][0]["text"]
    assert post("/hooks/nope").status_code == 404
    for body in (
        "",
        "{",
        "[]",
        '{"hook_event_name": "Future"}',
        '{"hook_event_name": 1, "tool_input": 2}',
    ):
        reply = post("/hooks/claude-code?script=pre", content=body)
        assert (reply.status_code, reply.content) == (200, b"")


def test_events_resume_from_the_last_id_and_carry_no_token(coordinator):
    alice = coordinator.register("alice")
    alice("claim_files", files=["a.py"])
    coordinator.restart()
    with coordinator.http.stream("GET", "/events", headers={"Last-Event-ID": "1"}) as stream:
        data = (line for line in stream.iter_lines() if line.startswith("data: "))
        missed = next(data)
        alice("release_files", files=["a.py"])
        lines = [missed, next(data)]
    assert [json.loads(line[6:])["event"] for line in lines] == ["claimed", "released"]
    assert alice.identity["session_token"] not in "".join(lines)
