"""How an evidence tool credits its caller with what it found."""

from collections.abc import Mapping

from lain_server.api.tools.call import Call
from lain_server.operations import learning
from lain_server.operations.learning import Finding


async def record(call: Call, tool: str, findings: Mapping[str, Finding]) -> None:
    """`findings` are by path, relative to the call's checkout."""
    root, lain = call.checkout().root, call.lain
    places = {
        lain.checkouts.locate(path, call.origin, root): each for path, each in findings.items()
    }
    await learning.learn(lain, call.agent, call.settings(), tool, places)


def record_search(call: Call) -> None:
    repository = call.lain.checkouts.repository(call.checkout())
    learning.note_similar_search(call.lain, call.agent, repository)
