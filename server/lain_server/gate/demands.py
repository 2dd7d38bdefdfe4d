"""The one action that moves a file's status forward."""

import os

from lain_server.common.settings import Settings
from lain_server.common.text import plain
from lain_server.gate.policy import Decision, Status
from lain_server.gate.status import smoke_command
from lain_server.languages.registry import is_test_file
from lain_server.repo.locations import Location

REASONS: dict[Status, str] = {
    "unanalyzed": "is unanalyzed: you have not looked at what depends on it",
    "stale": "is stale: someone else changed it, or added a dependent, since your analysis",
    "insufficient_evidence": (
        "has insufficient_evidence: an empty blast radius only means that no static edge was found"
    ),
    "needs_smoke": "needs_smoke: no dependent was found, which does not prove that there is none",
    "needs_broad_smoke": "needs_broad_smoke: it has no static dependent, but other signs of use",
}


def next_step(decision: Decision, place: Location, settings: Settings) -> str:
    """A sentence, or nothing when nothing is owed."""
    path = plain(place.path)
    match decision.status:
        case "analyzed":
            return ""
        case "unanalyzed" | "stale" if not os.path.lexists(place.file):
            return "Call find_similar with the code that you are about to write."
        case "unanalyzed" | "stale":
            return f'Call get_blast_radius with symbol "{path}".'
        case "insufficient_evidence":
            return f'Call explain_dispatch with symbol "{path}".'
        case _ if is_test_file(place.path):
            return ""
        case _ if not smoke_command(settings):
            return "No smoke command is set (LAIN_SMOKE_CMD), so run the project's tests yourself."
        case "needs_smoke":
            return "Run `lain smoke` when you have finished editing."
        case _:
            return "Run `lain smoke --broad`."
