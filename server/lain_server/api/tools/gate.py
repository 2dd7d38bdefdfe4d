"""Tools that show and steer the gate."""

from typing import Annotated

import msgspec

from lain_server.api.tools.call import Arguments, Call
from lain_server.api.tools.registry import tool
from lain_server.common.limits import MAX_FILES_PER_REQUEST
from lain_server.common.settings import GateMode
from lain_server.gate import learning, steering
from lain_server.gate.demands import next_step
from lain_server.gate.status import file_status, is_gated
from lain_server.overview import rows

Paths = Annotated[list[str], msgspec.Meta(max_length=MAX_FILES_PER_REQUEST)]


class OneFile(Arguments):
    path: str


class GateChange(Arguments):
    mode: GateMode | None = None
    once: bool = False


class SmokeStart(Arguments):
    paths: Paths = []
    broad: bool = False


class SmokeResult(Arguments):
    run: str
    passed: bool


@tool(read_only=True)
async def get_file_status(call: Call, given: OneFile) -> dict[str, object]:
    """Whether you have analysed a file's impact, what is still owed, and who holds the file."""
    lain, place = call.lain, call.place(given.path)
    settings = call.settings()
    decision = await file_status(lain.gate, call.agent, settings, place)
    evidence = call.agent and lain.gate.evidence.get(call.agent.id, place)
    tools = (
        [{"tool": name, "ts_unix": int(evidence.at)} for name in evidence.tools] if evidence else []
    )
    return {
        "path": place.path,
        "status": decision.status,
        "satisfied": decision.satisfied,
        "evidence": tools,
        "holders": rows.claim_rows(lain.overview, rows.claims_on(lain.overview, place)),
        "gated": is_gated(place),
        "next_step": next_step(decision, place, settings) if is_gated(place) else "",
    }


@tool(listed=False, read_only=False)
async def set_gate(call: Call, given: GateChange) -> dict[str, object]:
    """Show the gate's mode for the caller, or set it, with `once` for the next edit alone."""
    caller = call.caller()
    if given.mode:
        steering.set_gate(call.lain.gate, caller.agent, given.mode, once=given.once)
    mode = steering.gate_mode(call.lain.agents, caller.agent, caller.settings)
    return {"mode": mode, "once": caller.agent.gate_once is not None, "agent": caller.agent.name}


@tool(listed=False)
async def begin_smoke(call: Call, given: SmokeStart) -> dict[str, object]:
    """Note the files as they are before `lain smoke` runs its command."""
    root = str(call.checkout(*given.paths).root)
    places = [call.place(path) for path in given.paths]
    agent = call.caller().agent
    return {"run": learning.begin_smoke(call.lain.gate, agent, root, places, broad=given.broad)}


@tool(listed=False, read_only=False)
async def end_smoke(call: Call, given: SmokeResult) -> dict[str, object]:
    """Record how a smoke run ended. A failed run is not evidence."""
    places = await learning.end_smoke(
        call.lain.gate, given.run, call.settings(), passed=given.passed
    )
    return {"passed": given.passed, "files": [place.path for place in places]}
