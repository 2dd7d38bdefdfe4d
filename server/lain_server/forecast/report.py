"""A forecast as `get_forecast` and `lain forecast` give it."""

from collections.abc import Mapping, Sequence
from typing import Literal

import msgspec

from lain_server.common.text import counted, plain
from lain_server.forecast.findings import Site

State = Literal["open", "landed", "empty", "unknown", "trunk"]
MAX_ROWS = 1000


class BranchRow(msgspec.Struct, frozen=True):
    name: str
    root: str | None
    agents: Sequence[str]
    state: State
    """`landed` has commits and nothing left to merge. `unknown` could not be merged."""


class FindingRow(msgspec.Struct, frozen=True):
    kind: str
    branches: Sequence[str]
    path: str
    line: int
    detail: str
    sites: Sequence[Site]
    keeps_both: bool
    subject: str
    """A break's definition, or a sequence's number or parent."""


class Report(msgspec.Struct, frozen=True):
    base: str
    branches: Sequence[BranchRow]
    conflicts: Sequence[FindingRow]
    checks: Sequence[FindingRow]
    """Uses that may break."""
    order: Sequence[str]
    reasons: Mapping[str, str]
    caveats: Sequence[str]
    complete: bool
    """Whether every merge was made and checked."""


def prose_of(report: Report, limit: int = MAX_ROWS) -> str:
    order = [f"{at}. {plain(it)}: {report.reasons[it]}" for at, it in enumerate(report.order, 1)]
    sections = {
        "": _table(report),
        "Findings": _listed(report.conflicts, limit),
        "Check": _listed(report.checks, limit // 4),
        "Merge order": order,
        "Caveats": list(report.caveats),
    }
    blocks = (
        "\n".join([*[title] * bool(title), *(f"  {line}" for line in lines)])
        for title, lines in sections.items()
        if lines
    )
    return "\n\n".join([_headline(report), *blocks])


def _headline(report: Report) -> str:
    base, count = plain(report.base), counted(len(report.order), "branch", "branches")
    if report.conflicts:
        return f"{counted(len(report.conflicts), 'finding')} in {count} to merge into {base}."
    if report.caveats or not report.complete:
        return f"Nothing was found in what could be checked against {base}. See the caveats."
    if not report.order:
        return f"No branch has work to merge into {base}."
    return f"No conflicts in {count} to merge into {base}."


def _table(report: Report) -> list[str]:
    """Columns go by the rows' numbers, since names are long."""
    known = {row.name: row for row in report.branches}
    names = list(dict.fromkeys([report.base, *known]))
    kinds: dict[frozenset[str], set[str]] = {}
    for row in report.conflicts:
        kinds.setdefault(frozenset(row.branches), set()).add(row.kind)
    states = {name: known[name].state if name != report.base else "open" for name in names}
    columns = [name for name in names if states[name] == "open"]

    def cell(name: str, other: str) -> str:
        if name == other or states[name] != "open":
            return "-" if name == other else ""
        return "+".join(sorted(kinds.get(frozenset((name, other)), ()))) or (
            "ok" if report.complete else "?"
        )

    notes = {"landed": "landed", "empty": "no changes", "unknown": "cannot be merged"}
    rows = [["", "", *(str(names.index(each)) for each in columns), ""]]
    for at, name in enumerate(names):
        remarks = [notes.get(states[name], ""), *(known[name].agents if name in known else ())]
        cells = (cell(name, other) for other in columns)
        rows.append([str(at), plain(name, 60), *cells, ", ".join(filter(None, remarks))])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows] if names[1:] else []


def _listed(rows: Sequence[FindingRow], limit: int) -> list[str]:
    lines = [
        f"{row.kind:8}  {plain(row.path, 240)}:{row.line}  ({plain(', '.join(row.branches))}) "
        f"{row.detail}"
        for row in rows[:limit]
    ]
    return lines + [f"and {len(rows) - limit} more"] * (len(rows) > limit)
