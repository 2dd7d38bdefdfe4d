"""`lain commit`."""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from lain_client import options
from lain_client.coordinator import Coordinator, Json
from lain_client.here import from_here
from lain_client.output import print_json, print_text
from lain_client.sharing import wording
from lain_client.sharing.committing import Made, commit_plan, one_at_a_time
from lain_client.sharing.landing import refuse_if_under_way
from lain_client.sharing.workbench import workbench
from lain_server.common.errors import LainError
from lain_server.common.text import listed, plain

_ATTEMPTS = 10


def commit(
    paths: options.ChangedPaths = None,
    message: Annotated[
        list[str] | None, typer.Option("--message", "-m", help="A paragraph of the message.")
    ] = None,
    file: Annotated[
        str,
        typer.Option("--file", "-F", metavar="FILE", help="Read the message from a file, or -."),
    ] = "",
    agent: options.WhoseChange = "",
    others: options.WithChanges = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only check and list it.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Skip the check for breaks.")] = False,
    as_json: options.AsJson = False,
    _all: Annotated[bool, typer.Option("--all", "-a", hidden=True)] = False,  # Typed from habit.
) -> None:
    """Commit your own lines and nobody else's, if they stand alone."""
    if message and file:
        raise LainError("Give the message with -m or with -F, not both.")
    choice: Json = {"agent": agent, "others": others or [], "paths": [*map(from_here, paths or ())]}
    text = _read(file) if file else os.fsencode("\n\n".join(message or ()))
    with workbench() as bench, one_at_a_time(bench):
        lain, text = Coordinator(), bench.git("stripspace", stdin=text)
        for _ in range(_ATTEMPTS):
            refuse_if_under_way(bench.checkout, moves_head=True)
            plan = lain.call("plan_change", **choice, checks_breaks=not force, waits=not dry_run)
            _refuse_unless_sound(plan, paths or [], as_json)
            if dry_run:
                return _report(plan, None, "", as_json)
            if not text:
                raise LainError("Give the commit a message, with -m or -F.")
            if made := commit_plan(lain, bench, choice | {"agent": plan["agent_id"]}, plan, text):
                branch = bench.git.word("branch", "--show-current") or "detached HEAD"
                return _report(plan, made, branch, as_json)
    raise LainError("HEAD kept moving, so nothing was committed. Try again.")


def _read(file: str) -> bytes:
    text = sys.stdin.buffer.read() if file == "-" else Path(file).read_bytes()
    if b"\0" in text:
        raise LainError(f"{plain(file)} is not UTF-8 text, so it cannot be a commit's message.")
    return text.removeprefix(b"\xef\xbb\xbf")


def _refuse_unless_sound(plan: Json, paths: list[str], as_json: bool) -> None:
    name = plain(plan["agent"])
    if not plan["files"]:
        where = f" in {plain(listed(paths))}" if paths else ""
        words = f"{name} has no uncommitted change{where}, so there is nothing to commit."
        raise LainError(" ".join([words, *wording.left_out_note(plan)]))
    if reasons := wording.why_not_alone(plan):
        if as_json:
            print_json(_as_json(plan, None))
        head = f"The change of {name} does not stand alone, so nothing was committed."
        raise LainError("\n".join([head, *reasons, *wording.ways_on(plan, "commit")]))


def _report(plan: Json, made: Made | None, branch: str, as_json: bool) -> None:
    if as_json:
        return print_json(_as_json(plan, made))
    lines = [
        f"[{branch} {made.commit[:7]}] {made.subject}" if made else "It would commit:",
        *wording.file_lines(plan["files"]),
        *wording.inferred_note(plan["files"]),
        *wording.doubts(plan),
        *wording.left_out_note(plan),
    ]
    print_text("\n".join(lines))


def _as_json(plan: Json, made: Made | None) -> Json:
    fields = {name: plan[name] for name in ("agent", "files", "snags", "caveats", "left_out")}
    return {"commit": made and made.commit, **fields}
