"""The lain command."""
