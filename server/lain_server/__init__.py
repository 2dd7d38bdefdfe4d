"""The coordinator: who holds which file, and whether its impact has been analysed."""

__version__ = "0.2.0"
