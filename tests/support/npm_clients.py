"""Find the agent clients that tests/clients pins. A copy on PATH is never used."""

from pathlib import Path

from tests.support.needs import missing

_INSTALLED = Path(__file__).resolve().parents[1] / "clients" / "node_modules" / ".bin"


def npm_client(name):
    program = _INSTALLED / name
    if not program.exists():
        missing(f"{name} is not installed: run scripts/test-clients, which needs npm")
    return program
