"""The state file, and the tables that are written through to it."""
