"""`lain impact`."""

import os
from collections.abc import Iterable
from itertools import islice
from typing import Annotated

import typer

from lain_client.coordinator import Coordinator, Json
from lain_client.here import from_here
from lain_client.options import AsJson
from lain_client.output import print_json, section
from lain_client.progress import wait_for_index
from lain_server.common.text import plain

_INDEX_PATIENCE_SECONDS = 600


def impact(
    target: Annotated[str, typer.Argument(help="A file, a name, Class.method or path::name.")],
    depth: Annotated[int | None, typer.Option(min=1, help="How many hops to follow.")] = None,
    all_tests: Annotated[
        bool, typer.Option("--all-tests", help="Search for tests for up to 20 s.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Show what a change may break, and which tests reach it."""
    lain = Coordinator()
    wait_for_index(lain, _INDEX_PATIENCE_SECONDS)
    symbol = _spelled(target)
    radius = lain.call("get_blast_radius", symbol=symbol, depth=depth, all_tests=all_tests)
    dispatch = lain.call("explain_dispatch", symbol=symbol)
    # The last caveat of an empty radius asks a model for the call that was just made.
    caveats = dict.fromkeys([*radius["caveats"], *dispatch["caveats"]])
    report = dispatch | radius
    report["caveats"] = [each for each in caveats if "Call explain_dispatch" not in each]
    report["truncated"] = radius["truncated"] or dispatch["truncated"]
    if as_json:
        print_json(report)
    else:
        print("\n".join(_lines(report)))


def _spelled(target: str) -> str:
    path, separator, name = target.partition("::")
    is_file_here = os.path.isfile(path) and os.path.splitext(path)[1]
    return from_here(path) + separator + name if is_file_here else target


def _lines(report: Json) -> list[str]:
    target = "::".join(filter(None, report["target"].values()))
    heuristic = [[*_use(row), row["detector"], row["key"]] for row in report["heuristic_callers"]]
    blind = [
        [f"{row['filepath']}:{row['line']}", row["symbol"], row["expression"]]
        for row in report["blind_spots"]
    ]
    partners = [
        [row["filepath"], f"{row['count']} commits"] for row in report["co_change_partners"]
    ]
    elsewhere = [
        [f"{row['filepath']}:{row['line']}", row["name"], row["workspace"]]
        for row in report["other_worktrees"]
    ]
    caveats = (each.replace("all_tests=true", "--all-tests") for each in report["caveats"])
    return [
        plain(target),
        *_first(40, "Used by", map(_use, report["direct"]), report["directCount"]),
        *_first(15, "Through those", map(_use, report["indirect"]), report["indirectCount"]),
        *section("Used only in other worktrees", elsewhere),
        *section("Reached by dynamic dispatch", heuristic),
        *section("Blind spots", blind),
        *section("Seen in a trace", map(_use, report["runtime_callers"])),
        *_first(10, "Tests", [[test] for test in report["tests"]], report["testCount"]),
        *section("Usually changes with", partners),
        *section("Caveats", [[caveat] for caveat in caveats]),
        "",
        f"Verdict: {report['verdict']}. {plain(report['next_step'], 1000)}",
    ]


def _first(limit: int, title: str, rows: Iterable[list[str]], total: int) -> list[str]:
    count = f"{limit} of {total}; --json lists more" if total > limit else total
    return section(f"{title} ({count})", islice(rows, limit))


def _use(row: Json) -> list[str]:
    return [f"{row['filepath']}:{row['line']}", row["symbol"] or "", row["confidence"]]
