"""A file printed by a command has been seen, as far as the output shows it."""

from collections.abc import Sequence

from lain_server.agents.caller import Caller
from lain_server.changes.deltas import Delta
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.shell.places import located

_MAX_FILES = 50


def note_reads(lain: Coordinator, caller: Caller, paths: Sequence[str], output: str) -> None:
    """With no `output` to go by, the files count as seen whole."""
    agent_id = caller.agent.id
    for path in paths[:_MAX_FILES]:
        if place := located(lain, caller, path):
            unseen = lain.work.unseen(agent_id, place)
            lain.work.mark_seen(agent_id, [e for e in unseen if _shows(output, lain.work.delta(e))])
            lain.work.note_read(agent_id, place, shown=range(0))


def _shows(output: str, delta: Delta | None) -> bool:
    added = [line[1:].strip() for line in delta.diff() if line[0] == "+"] if delta else []
    return not output or all(line in output for line in added)
