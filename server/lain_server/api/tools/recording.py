"""How an evidence tool credits its caller with what it found."""

from collections.abc import Mapping

from msgspec.structs import replace

from lain_server.api.tools.call import Call
from lain_server.gate import learning
from lain_server.gate.learning import Finding
from lain_server.impact.targets import Target


async def record(call: Call, tool: str, findings: Mapping[str, Finding]) -> None:
    """`findings` are by path, relative to the call's checkout."""
    root, lain = call.checkout().root, call.lain
    places = {
        lain.checkouts.locate(path, call.origin, root): each for path, each in findings.items()
    }
    await learning.learn(lain.gate, call.agent, call.settings(), tool, places)


async def record_target(call: Call, tool: str, target: Target, finding: Finding) -> None:
    """A question about one definition is also evidence on that definition."""
    await record(
        call, tool, {target.path: replace(finding, symbols=[target.name] if target.name else [])}
    )


def record_search(call: Call) -> None:
    repository = call.lain.checkouts.repository(call.checkout())
    learning.note_similar_search(call.lain.gate, call.agent, repository)
