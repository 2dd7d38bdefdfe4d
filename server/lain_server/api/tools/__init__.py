"""The tools that MCP clients and commands call, one module per subject."""
