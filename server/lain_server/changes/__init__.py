"""Revisions, views and line authorship, and the saved contents behind them."""
