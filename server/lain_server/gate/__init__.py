"""The gate: what an agent has learned about a file, and whether that lets it edit."""
