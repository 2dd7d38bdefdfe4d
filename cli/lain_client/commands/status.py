"""`lain status`."""

from typing import Annotated

import typer

from lain_client.coordinator import Coordinator, Json
from lain_client.options import AsJson
from lain_client.output import ago, local_time, print_json, section
from lain_client.watch import watch
from lain_server.common.errors import LainError
from lain_server.common.text import counted, plain

Watching = Annotated[bool, typer.Option("--watch", "-w", help="Keep it live, with a timeline.")]


def status(as_json: AsJson = False, watching: Watching = False) -> None:
    """Show the agents, their claims, and each file's impact status."""
    if watching and as_json:
        raise LainError("--watch cannot print JSON. GET /events streams the log as JSON.")
    lain = Coordinator()
    if watching:
        return watch(lain, status_lines)
    report = {"url": lain.target.url, **lain.call("get_status")}
    if as_json:
        print_json(report)
    else:
        print("\n".join(status_lines(report)))


def status_lines(report: Json) -> list[str]:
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
    if not report["agents"]:
        lines += ["", "No agents are active. `lain setup` wires a client to this checkout."]
    return [
        *lines,
        *section("Agents", map(_agent, report["agents"])),
        *section("Claims", [_claim(claim, root) for claim in report["claims"]]),
        *section("Files", [_file(file, root) for file in report["files"]]),
        *section("Alerts", map(_alert, report["alerts"])),
        *section("Problems", [[problem] for problem in report["problems"]]),
    ]


def _agent(agent: Json) -> list[str]:
    claims = counted(agent["claims_count"], "claim")
    return [agent["name"], agent["kind"], claims, f"seen {ago(agent['last_heartbeat'])}"]


def _claim(claim: Json, root: str | None) -> list[str]:
    symbols = f" ({', '.join(claim['symbols'])})" if claim["symbols"] else ""
    until = f", until {local_time(claim['expires_at'])}" if claim["expires_at"] else ""
    taken = ago(claim["claimed_at"]) + (until if claim["hold"] == "deliberate" else "")
    return [_path(claim, root) + symbols, claim["name"], claim["intent"], taken]


def _file(file: Json, root: str | None) -> list[str]:
    changed = f"changed {ago(file['changed_at'])}" if file["changed_at"] else ""
    state = file["status"] if file["gated"] else "not gated"
    return [_path(file, root), file["name"], state, changed]


def _alert(alert: Json) -> list[str]:
    reach = f"reaches {alert['name']} at {', '.join(alert['calls'])}"
    return [alert["path"], f"{alert['author']}: {alert['change']}; {reach}"]


def _path(row: Json, root: str | None) -> str:
    elsewhere = row["workspace"] and row["workspace"] != root
    return f"{row['workspace']}/{row['path']}" if elsewhere else str(row["path"])
