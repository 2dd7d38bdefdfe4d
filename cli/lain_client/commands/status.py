"""`lain status`."""

import shlex
from collections.abc import Callable, Hashable, Iterable
from typing import Annotated

import typer

from lain_client.coordinator import Coordinator, Json
from lain_client.options import AsJson
from lain_client.output import ago, local_time, print_json, section
from lain_client.watch import watch
from lain_server.common.errors import LainError
from lain_server.common.text import counted, listed, plain

Watching = Annotated[bool, typer.Option("--watch", "-w", help="Keep it live, with a timeline.")]
Everything = Annotated[bool, typer.Option("--all", help="List every file, not the first 30.")]
_FILES_SHOWN, _FINDINGS_SHOWN = 30, 5
_VERBS = {"conflict": "wanted", "waiting": "waits for", "overrode": "went ahead on"}


def status(
    as_json: AsJson = False, watching: Watching = False, everything: Everything = False
) -> None:
    """Show each agent's task and uncommitted change, what is not settled, claims and statuses."""
    if watching and as_json:
        raise LainError("--watch cannot print JSON. GET /events streams the log as JSON.")
    lain = Coordinator()
    if watching:
        return watch(lain, status_lines)
    report = {"url": lain.target.url, **lain.call("get_status")}
    if as_json:
        print_json(report)
    else:
        print("\n".join(status_lines(report, None if everything else _FILES_SHOWN)))


def status_lines(report: Json, most_files: int | None = None) -> list[str]:
    """What needs a person comes first, where a short screen does not cut it off."""
    root, everyone = report["workspace"], report["agents"] + report["ended"]
    losses = _grouped(
        (it for it in report["losses"] if not it["dismissed"]),
        lambda it: (it["workspace"], it["victim_id"], it["writer_id"]),
    )
    conflicts = _grouped(
        report["conflicts"], lambda it: (it["workspace"], it["agent_id"], it["event"], it["detail"])
    )
    nobody = ["", "No agents are active."]
    if not everyone:
        nobody[1] += " `lain setup` wires a client to this checkout."
    return [
        *_title(report),
        *(() if report["agents"] else nobody),
        *section("Problems", [[problem] for problem in report["problems"]]),
        *section("Losses", [row for each in losses for row in _loss(each, root)]),
        *section("Breaks", [row for each in report["breaks"] for row in _break(each, root)]),
        *section("Not checked", [[caveat] for caveat in report["caveats"]]),
        *section("Conflicts", [[_conflict(each, root)] for each in conflicts]),
        *section("Forecast", _forecast(report)),
        *section("Agents", [_agent(agent, report) for agent in everyone]),
        *section("Claims", [_claim(claim, root) for claim in report["claims"]]),
        *_files(report, most_files),
        *(
            ["", "For one agent's change: lain diff|commit|undo --agent NAME"]
            * bool(report["changes"])
        ),
    ]


def _title(report: Json) -> list[str]:
    index, root = report["index"], report["workspace"]
    lines = [f"lain {plain(report['version'])} at {report['url']} (pid {report['pid']})"]
    if root:
        ready = index["state"] == "ready"
        progress = "indexed" if ready else f"indexing, {index['done']} of"
        extent = f"{progress} {counted(index['files'], 'file')}"
        if "linked" in index:
            extent = (
                f"indexed {counted(index['files'], 'file')}, linking them ({index['linked']} done)"
            )
        lines.append(f"{plain(root)}: {extent if ready or index['files'] else 'listing its files'}")
    return lines


def _loss(losses: list[Json], root: str | None) -> list[list[str]]:
    first, lines = losses[0], counted(sum(it["lines"] for it in losses), "line")
    writer, victim = (first[side] or "a person or a tool" for side in ("writer", "victim"))
    paths = list(dict.fromkeys(_path(it, root) for it in losses))
    where = [first["workspace"]] if first["workspace"] not in (root, "") else []
    whose = ["--agent", first["victim"]] if first["victim"] else []
    return [
        [f"{writer} overwrote {lines} by {victim} in {listed(paths)}, {ago(first['ts_unix'])}"],
        [f"  {shlex.join(['lain', 'restore', *where, '--lost', *whose])}"],
    ]


def _break(cause: Json, root: str | None) -> list[list[str]]:
    rows = [
        [f"{cause['author'] or 'A person or a tool'} {cause['change']} in {_path(cause, root)}"]
    ]
    for sites in _grouped(cause["sites"], lambda it: it["agent_id"] or it["certainty"]):
        first = sites[0]
        words = "No longer fits:" if first["certainty"] == "broken" else "Check"
        words = f"reaches {first['name']} at" if first["name"] else words
        places = [f"{_path(site, root)}:{site['line']}" for site in sites]
        rows.append([f"  {words} {listed(places)}"])
    return rows


def _conflict(events: list[Json], root: str | None) -> str:
    first, paths = events[0], listed([_path(it, root) or "the checkout" for it in events])
    detail = f": {'over ' * (first['event'] == 'overrode')}{first['detail']}" * bool(
        first["detail"]
    )
    return f"{first['name']} {_VERBS[first['event']]} {paths}{detail}, {ago(first['ts_unix'])}"


def _forecast(report: Json) -> list[list[str]]:
    rows = [
        [f"{it['path']}:{it['line']} ({', '.join(it['branches'])}): {it['detail']}"]
        for it in report["forecast"][:_FINDINGS_SHOWN]
    ]
    left = report["forecast_count"] - len(rows)
    return [*rows, *[[f"and {left} more: lain forecast"]] * bool(left)]


def _agent(agent: Json, report: Json) -> list[str]:
    changes = [it for it in report["changes"] if it["agent_id"] == agent["agent_id"]]
    held = counted(agent["claims_count"], "claim") * bool(agent["claims_count"])
    work = f"{counted(len(changes), 'file')} {_counts(changes)}" * bool(changes)
    where = agent["workspace"] if agent["workspace"] != report["workspace"] else ""
    return [
        agent["name"],
        agent["kind"],
        agent["state"],
        " in ".join(filter(None, [agent["branch"], where])),
        ", ".join(filter(None, [work, held])),
        f"seen {ago(agent['last_heartbeat'])}",
        plain(agent.get("task") or "", 80),
    ]


def _claim(claim: Json, root: str | None) -> list[str]:
    symbols = f" ({', '.join(claim['symbols'])})" if claim["symbols"] else ""
    until = f", until {local_time(claim['expires_at'])}" if claim["expires_at"] else ""
    taken = ago(claim["claimed_at"]) + (until if claim["hold"] == "deliberate" else "")
    return [_path(claim, root) + symbols, claim["name"], claim["intent"], taken, claim["reason"]]


def _files(report: Json, most: int | None) -> list[str]:
    def key(row: Json) -> tuple[str, ...]:
        return row["agent_id"], row["workspace"], row["path"]

    changes, rows = {key(it): it for it in report["changes"]}, []
    for file in report["files"][:most]:
        change = changes.get(key(file))
        changed = f"{_counts([change])}, changed {ago(change['changed_at'])}" if change else ""
        state = file["status"] if file["gated"] else "not gated"
        rows.append([_path(file, report["workspace"]), file["name"], state, changed])
    left = len(report["files"]) - len(rows)
    return [*section("Files", rows), *[f"  and {left} more: lain status --all"] * bool(left)]


def _counts(changes: list[Json]) -> str:
    return f"+{sum(it['added'] for it in changes)} -{sum(it['removed'] for it in changes)}"


def _grouped(rows: Iterable[Json], key: Callable[[Json], Hashable]) -> list[list[Json]]:
    groups: dict[Hashable, list[Json]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return list(groups.values())


def _path(row: Json, root: str | None) -> str:
    elsewhere = row["workspace"] and row["workspace"] != root
    return f"{row['workspace']}/{row['path']}" if elsewhere else str(row["path"])
