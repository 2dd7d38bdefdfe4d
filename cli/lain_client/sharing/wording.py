"""What `lain commit`, `run` and `undo` say about a change."""

import shlex
from collections.abc import Sequence

from lain_client.coordinator import Json
from lain_client.output import table
from lain_server.common.text import counted, listed, plain

_PERSON = "person"
_MAX_SNAGS = 20


def name_with_state(change: Json) -> str:
    return plain(change["agent"]) + ("" if change["live"] else " (ended)")


def file_lines(files: Sequence[Json]) -> list[str]:
    return table(([it["path"], f"+{it['added']} -{it['removed']}"] for it in files), "  ")


def inferred_note(files: Sequence[Json]) -> list[str]:
    paths = [it["path"] for it in files if it["inferred"]]
    words = "Credited by inference, as found after a command that did not name them"
    return [f"{words}: {listed(paths, 20)}."] if paths else []


def left_out_note(plan: Json) -> list[str]:
    parts = [
        f"{name_with_state(it)} in {listed([file['path'] for file in it['files']], 3)}"
        for it in plan["left_out"]
    ]
    return [f"Left uncommitted, as other agents' work: {'; '.join(parts)}."] if parts else []


def doubts(answer: Json) -> list[str]:
    sites = [f"{it['path']}:{it['line']}" for it in answer["snags"] if not it["is_sure"]]
    return [*([f"Check {listed(sites, 10)}."] if sites else []), *answer["caveats"]]


def why_not_alone(plan: Json) -> list[str]:
    """Nothing if it stands alone."""
    sure = [it for it in plan["snags"] if it["is_sure"]]
    rows = [[f"{it['path']}:{it['line']}", _need(it, plan["agent"])] for it in sure]
    return _cut(table(rows, "  "))


def ways_on(plan: Json, command: str) -> list[str]:
    sure = [it for it in plan["snags"] if it["is_sure"]]
    peers = sorted({it["agent"] for it in sure} - {None, plan["agent"]})
    lines = []
    if peers:
        flags = " ".join(f"--with {shlex.quote(name)}" for name in peers)
        agents = [name for name in peers if name != _PERSON]
        waits = agents and command == "commit"
        wait = f"Wait for {listed(agents)} to commit: you will be told. Or add" if waits else "Add"
        lines.append(f"{wait} `{flags}` to {command} those lines too.")
    if any(it["agent"] == plan["agent"] for it in sure):
        lines.append("Name those files too, or none.")
    if any(it["agent"] is None for it in sure):
        lines.append("Fix the lines that break, or add --force to commit regardless.")
    return lines


def why_not_undone(preview: Json) -> list[str]:
    rows = [
        [
            f"{it['path']}:{it['line']}",
            f"{_who(it['agent'])} has built on it"
            + f", and {it['reason']} without it" * bool(it["reason"]),
        ]
        for it in preview["snags"]
        if it["is_sure"] and it["agent"]
    ]
    return _cut(table(rows, "  "))


def _need(snag: Json, own: str) -> str:
    agent, reason = snag["agent"], snag["reason"]
    if agent is None:
        return str(reason)
    if agent == own:
        return f"{reason}, without the files that you left out"
    needs = f"needs uncommitted lines by {_who(agent)}"
    return f"{needs}: {reason}" if reason else needs


def _who(agent: str) -> str:
    return "a person" if agent == _PERSON else agent


def _cut(lines: list[str]) -> list[str]:
    rest = len(lines) - _MAX_SNAGS
    return lines if rest <= 0 else [*lines[:_MAX_SNAGS], f"  and {counted(rest, 'more line')}"]
