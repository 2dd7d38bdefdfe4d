"""The tables in which a language's `dispatch.py` describes its syntax and its dispatch patterns."""
