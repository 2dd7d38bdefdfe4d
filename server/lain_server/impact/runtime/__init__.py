"""Calls that `lain trace` saw happen, kept for as long as both files stay as they were."""
