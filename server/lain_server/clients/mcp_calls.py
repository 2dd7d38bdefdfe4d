"""Join an MCP call to the hook that announced it, which knows the session and the subagent."""

import json
from collections.abc import Mapping

from lain_server.common.origin import Origin
from lain_server.operations.hook_events import table_at, text_at


def announced_id(params: Mapping[str, object], origin: Origin) -> str:
    """`params` are those of `tools/call`."""
    meta, environment = params.get("_meta"), origin.environment
    if given := text_at(meta, "claudecode/toolUseId") or text_at(meta, "callId"):
        return given
    client = environment.get("COPILOT_AGENT_SESSION_ID") or environment.get("OPENCODE_PID")
    return (
        call_key(client, text_at(params, "name"), table_at(params, "arguments")) if client else ""
    )


def call_key(client: str, tool: str, arguments: Mapping[str, object]) -> str:
    """For a client that gives its calls no id. `client` is what its MCP server knows it by."""
    return f"{client}:{tool}:{hash(json.dumps(arguments, sort_keys=True))}"
