"""All the breaks that stand in a checkout."""

from pathlib import Path
from typing import Literal

import msgspec

from lain_server.changes.contents import read_file
from lain_server.common.errors import LainError
from lain_server.common.tasks import off_loop
from lain_server.common.text import counted
from lain_server.impact.tree_breaks import breaks_between
from lain_server.languages.registry import is_indexed
from lain_server.overview.sources import Sources
from lain_server.repo import commits
from lain_server.repo.status import status_of

_INDEX_WAIT_SECS = 20
_MAX_FILES = 500


class BreakRow(msgspec.Struct, frozen=True):
    filepath: str
    line: int
    target: str
    certainty: Literal["broken", "check"]
    reason: str
    author: str
    """The name of the agent whose change it was. Empty for a person's."""
    target_path: str


async def breaks_in(
    sources: Sources, root: str, wait: float = _INDEX_WAIT_SECS
) -> tuple[list[BreakRow], list[str]]:
    """Those of agents' recent changes, even committed ones, and of all that differs from HEAD."""
    found: dict[tuple[str, int, str], BreakRow] = {}
    caveats: list[str] = []
    for find in (_recorded, _since_head):
        try:
            for row in await find(sources, root, wait, caveats):
                found.setdefault((row.filepath, row.line, row.target), row)
        except LainError as error:
            caveats.append(f"Some breaks may be missing: {error}")
    rows = sorted(found.values(), key=lambda row: (row.certainty, row.filepath, row.line))
    return rows, list(dict.fromkeys(caveats))


async def _recorded(sources: Sources, root: str, wait: float, caveats: list[str]) -> list[BreakRow]:
    if any(
        sources.assessments.under_way(agent.id)
        for agent in sources.agents.table
        if agent.root == root
    ):
        caveats.append("The latest edits are still being assessed.")
    standing = sources.standing_breaks
    here = await standing.among(
        [row for row in sources.breaks.table if row.place.root == root], wait
    )
    return [
        BreakRow(
            call.filepath,
            call.line,
            row.change.symbol,
            "broken" if call.fits is False else "check",
            call.reason,
            sources.agents.name_of(row.agent_id),
            row.place.path,
        )
        for row, calls in await standing.uses_in(root, here[::-1], wait)
        for call in calls
    ]


async def _since_head(
    sources: Sources, root: str, wait: float, caveats: list[str]
) -> list[BreakRow]:
    def committed() -> dict[str, bytes | None]:
        paths = [
            path
            for path, letters in status_of(root).items()
            if is_indexed(path) and letters != "??"
        ]
        if len(paths) > _MAX_FILES:
            caveats.append(
                f"{counted(len(paths) - _MAX_FILES, 'changed file')} were not compared with HEAD."
            )
        blobs = commits.blobs(Path(root), [f"HEAD:{path}" for path in paths[:_MAX_FILES]])
        before = {name.removeprefix("HEAD:"): data for name, data in blobs.items()}
        return {
            path: data for path, data in before.items() if data != read_file(f"{root}/{path}").data
        }

    head = await off_loop(committed)
    found = await sources.gate.checkouts.ask(
        root, lambda graph: breaks_between(graph, head, {}), wait
    )
    caveats += found.caveats
    return [
        BreakRow(use.filepath, use.line, use.target, use.certainty, use.reason, "", use.target_path)
        for use in found.uses
    ]
