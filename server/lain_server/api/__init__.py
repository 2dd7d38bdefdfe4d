"""HTTP: the app factory, routes, MCP tools, the request guard and the board."""
