"""find_similar."""

from typing import Annotated

import msgspec

from lain_server.api.tools import recording
from lain_server.api.tools.call import Call, Summarised
from lain_server.api.tools.evidence import wording
from lain_server.api.tools.evidence.arguments import Count
from lain_server.api.tools.registry import Answer, tool
from lain_server.common.errors import LainError
from lain_server.common.text import plain
from lain_server.gate.learning import Finding
from lain_server.impact.paths import relative_path
from lain_server.impact.similar.search import Match, similar_code
from lain_server.index.graph import Graph

_MAX_RESULTS = 50
_LIKE = 0.15
_MAX_LINES = 60
_MAX_CHARS = 3000


class Similar(Summarised):
    code: Annotated[str, msgspec.Meta(description="A draft, a signature, or a few words.")]
    limit: Count = 5
    language: str = ""
    path_hint: Annotated[str, msgspec.Meta(description="Only paths that contain this.")] = (
        msgspec.field(default="", name="pathHint")
    )


@tool(read_only=True)
async def find_similar(call: Call, given: Similar) -> Answer:
    """Existing code that uses the same identifiers as `code`. Call it before you write a new
    file or helper, to reuse or follow what is there."""
    if not given.code.strip():
        raise LainError("`code` is empty: give a draft, a signature, or a few words.")
    answer, cited = await call.ask(lambda graph: _answer(graph, given), given.path_hint)
    recording.record_search(call)
    await recording.record(call, "find_similar", dict.fromkeys(cited, Finding(cited=True)))
    return answer


def _answer(graph: Graph, given: Similar) -> tuple[Answer, list[str]]:
    hint = given.path_hint.strip().replace("\\", "/").strip("*").removeprefix("./")
    if hint.startswith(str(graph.root)):
        hint = relative_path(graph, hint)
    matches = similar_code(graph, given.code, given.language, hint)[
        : min(given.limit, _MAX_RESULTS)
    ]
    if matches:
        heading = "Most alike first:" if matches[0].score >= _LIKE else "Only weak matches:"
        lines = [heading, *wording.bullets([_line(each) for each in matches], 20)]
    else:
        narrowed = " Try it without language and pathHint." if hint or given.language else ""
        lines = [
            f"No code shares enough identifiers with this.{narrowed} "
            "The search goes by words, so like code under other names is missed."
        ]
    fields = {"results": [_row(graph, match) for match in matches], "caveats": list(graph.gaps)}
    prose = wording.paragraphs(lines, wording.notes(graph.gaps))
    return Answer(prose, fields), [match.chunk.path for match in matches]


def _line(match: Match) -> str:
    path, symbol, line, end_line = match.chunk
    return f"{plain(path)}:{line}-{end_line} {plain(symbol) or 'top level'} ({match.score:.2f})"


def _row(graph: Graph, match: Match) -> dict[str, object]:
    path, symbol, line, end_line = match.chunk
    lines = graph.text(path).split("\n")[line - 1 : end_line]
    content = "\n".join(lines[:_MAX_LINES])
    return {
        "content": content[:_MAX_CHARS],
        "score": match.score,
        "metadata": {"file": path, "startLine": line, "endLine": end_line, "symbolName": symbol},
        "truncated": len(lines) > _MAX_LINES or len(content) > _MAX_CHARS,
    }
