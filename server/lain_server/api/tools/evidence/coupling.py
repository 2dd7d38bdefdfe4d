"""get_coupling_radar."""

import asyncio

from lain_server.api.tools import recording
from lain_server.api.tools.call import Call, Summarised
from lain_server.api.tools.evidence import wording
from lain_server.api.tools.evidence.arguments import SymbolName, path_list, spelled
from lain_server.api.tools.registry import Answer, tool
from lain_server.common.errors import LainError
from lain_server.common.text import counted, plain
from lain_server.gate.learning import Finding
from lain_server.impact.boundaries.lookup import boundaries_for
from lain_server.impact.co_change import CoChange, co_change
from lain_server.impact.paths import find_file
from lain_server.impact.targets import find_target
from lain_server.index.graph import Graph
from lain_server.repo.checkout import Checkout

_MAX_ROWS = 50


class Coupling(Summarised):
    symbol: SymbolName = ""
    paths: str | list[str] = ""


@tool(read_only=True)
async def get_coupling_radar(call: Call, given: Coupling) -> Answer:
    """Files that git history shows changing together with a `symbol`'s file, or with `paths`.
    They often need the same change though no import links them."""
    if not given.symbol and not given.paths:
        raise LainError("get_coupling_radar needs the argument `symbol` or `paths`.")
    symbol = given.symbol and spelled(call, given.symbol)
    typed = path_list(call, "paths", given.paths) if given.paths else []

    def files(graph: Graph) -> list[str]:
        named = [find_target(graph, symbol).path] if symbol else []
        return list(dict.fromkeys(named + [find_file(graph, path) for path in typed]))

    paths = await call.ask(files, symbol, *typed)
    coupling, findings = await asyncio.to_thread(_read_history, call.checkout(), paths)
    await recording.record(call, "get_coupling_radar", findings)
    fields = {
        "partners": coupling.partners[:_MAX_ROWS],
        "truncated": len(coupling.partners) > _MAX_ROWS,
        "partnerCount": len(coupling.partners),
        "caveats": coupling.caveats,
    }
    return Answer(
        wording.paragraphs(_summary(paths, coupling), wording.notes(coupling.caveats)), fields
    )


def _read_history(checkout: Checkout, paths: list[str]) -> tuple[CoChange, dict[str, Finding]]:
    findings = {
        path: Finding(
            checks={
                "co_change": bool(co_change(checkout, [path]).partners),
                "boundaries": bool(boundaries_for(checkout.root, path)),
            }
        )
        for path in paths
    }
    return co_change(checkout, paths), findings


def _summary(paths: list[str], coupling: CoChange) -> list[str]:
    subject = wording.paths(paths, 3)
    if not coupling.partners:
        return [
            f"No other file has repeatedly changed with {subject} in recent commits. "
            "That says nothing of code that uses it: get_blast_radius shows that."
        ]
    partners = [
        f"{plain(each.filepath)}: {counted(each.count, 'commit')} ({each.confidence:.0%})"
        for each in coupling.partners
    ]
    return [f"Changed together with {subject}:", *wording.bullets(partners, 10)]
