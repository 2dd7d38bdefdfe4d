"""find_anchors."""

import os
from typing import Annotated

import msgspec

from lain_server.api.tools import recording
from lain_server.api.tools.call import Call, Summarised
from lain_server.api.tools.evidence import wording
from lain_server.api.tools.evidence.arguments import Count, spelled
from lain_server.api.tools.registry import Answer, tool
from lain_server.common.text import plain
from lain_server.gate.learning import Finding
from lain_server.impact.anchors import MIN_FAN_IN, hubs_in, ranked_anchors
from lain_server.impact.boundaries.lookup import boundaries_for
from lain_server.impact.paths import find_file, relative_path
from lain_server.index.graph import Graph

_MAX_ROWS = 200


class Anchors(Summarised):
    path: Annotated[str, msgspec.Meta(description="A file or folder; by default all.")] = ""
    limit: Count = 10


@tool(read_only=True)
async def find_anchors(call: Call, given: Anchors) -> Answer:
    """The definitions that the most other code uses, where a change spreads furthest."""
    path, limit = spelled(call, given.path), min(given.limit, _MAX_ROWS)
    answer, findings = await call.ask(lambda graph: _answer(graph, path, limit), path)
    await recording.record(call, "find_anchors", findings)
    return answer


def _answer(graph: Graph, typed: str, limit: int) -> tuple[Answer, dict[str, Finding]]:
    path, findings = relative_path(graph, typed), {}
    if not os.path.isdir(graph.root / path):
        path = find_file(graph, typed)
        hubs, boundaries = hubs_in(graph, path), boundaries_for(graph.root, path)
        findings[path] = Finding(checks={"anchors": bool(hubs), "boundaries": bool(boundaries)})
    anchors = ranked_anchors(graph, path)
    scope = plain(path) or "the checkout"
    rows = [f"{plain(f'{a.filepath}::{a.symbol}')}: {a.fan_in} users" for a in anchors[:limit]]
    lines = [f"Most used in {scope}:", *wording.bullets(rows, 20)]
    if not anchors:
        lines = [
            f"No definition in {scope} has {MIN_FAN_IN} or more sure users. "
            "get_blast_radius lists single and uncertain ones."
        ]
    fields = {
        "anchors": anchors[:limit],
        "truncated": len(anchors) > limit,
        "anchorCount": len(anchors),
        "caveats": list(graph.gaps),
    }
    return Answer(wording.paragraphs(lines, wording.notes(graph.gaps)), fields), findings
