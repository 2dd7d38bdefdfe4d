"""Agents, claims, files and events as rows for tools, `lain status` and the board."""
