"""`lain mcp`."""

from lain_client import options


def mcp(agent_name: options.AgentName = "", url: options.Url = "") -> None:
    """Serve the tools over MCP on stdin and stdout."""
    from lain_client.mcp_bridge import serve_stdio

    options.act_as(agent_name, "", "", url)
    serve_stdio()
