"""Scanning, the fact cache and the resolved graph."""
