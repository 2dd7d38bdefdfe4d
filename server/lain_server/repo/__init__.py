"""Checkouts, paths and git, asked as named questions."""
