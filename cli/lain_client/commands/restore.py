"""`lain restore`."""

import base64
import os
import shlex
import subprocess
from typing import Annotated

import typer

from lain_client.coordinator import Coordinator, Json
from lain_client.here import from_here
from lain_client.options import AsJson
from lain_client.output import local_time, print_json, print_text
from lain_server.common.errors import LainError
from lain_server.common.text import counted, listed


def restore(
    path: Annotated[
        str,
        typer.Argument(
            help="The file to bring back; with --lost, also a folder or nothing.",
            show_default=False,
        ),
    ] = "",
    agent: Annotated[
        str, typer.Option(help="Take this agent's last version, or its lost lines.")
    ] = "",
    version: Annotated[str, typer.Option(help="Take this version, from `lain log PATH`.")] = "",
    lost: Annotated[
        bool,
        typer.Option(
            "--lost", help="Bring back only lines that were overwritten, and keep later work."
        ),
    ] = False,
    into: Annotated[
        str, typer.Option(metavar="FOLDER", help="With --lost, write the files here instead.")
    ] = "",
    undone: Annotated[
        str, typer.Option(metavar="ID", help="Bring back what this `lain undo` took out.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """Bring back a file's saved version, or its lost lines. Its current bytes are saved first."""
    if undone:
        if path or agent or version or lost or into:
            raise LainError("--undone brings back the whole of one undo. Give it alone.")
        return _redo(undone, as_json)
    if lost and version:
        raise LainError("--lost and --version are two ways to choose. Give one of them.")
    if not lost and (into or not path):
        raise LainError(
            "--into needs --lost." if into else "Name the file to restore, or give --lost."
        )
    lain = Coordinator()
    if lost:
        done = lain.call(
            "restore_lost", path=from_here(path), agent=agent, into=into and os.path.abspath(into)
        )
    else:
        done = _restore_version(lain, {"path": from_here(path), "agent": agent, "version": version})
    if as_json:
        return print_json(done)
    for line in _recovered(done["files"], into=bool(into)) if lost else _restored(done, path):
        print_text(line)


def _redo(undone: str, as_json: bool) -> None:
    done = Coordinator().call("redo_change", id=undone)
    if as_json:
        return print_json(done)
    print_text(f"The change is back in {listed([it['path'] for it in done['files']], 20)}.")


def _restore_version(lain: Coordinator, choice: Json) -> Json:
    """A file with a filter, as with LFS, may be known only as git stores it."""
    done: Json = lain.call("restore_file", **choice, filters=True)
    if "blob" not in done:
        return done
    command = ["git", "cat-file", "--filters", f"--path={done['path']}", done["blob"]]
    smudged = subprocess.run(command, cwd=done["workspace"], capture_output=True, check=False)
    if smudged.returncode:
        raise LainError(
            f"git could not check out that version: {os.fsdecode(smudged.stderr).strip()}"
        )
    filtered = base64.b64encode(smudged.stdout).decode()
    return dict(lain.call("restore_file", **choice, filtered=filtered))


def _restored(done: Json, path: str) -> list[str]:
    restored, quoted = done["restored"], shlex.quote(path)
    author = f" by {restored['name']}" if restored["name"] else ""
    which = f"version {restored['version']}{author}, of {local_time(restored['ts_unix'])}"
    lines = [f"{done['path']} {'is already' if restored['current'] else 'is back at'} {which}."]
    if done["overwrote"]:
        lines.append(
            f"That overwrote work by {listed(done['overwrote'])}, who will be told. "
            f"To keep that too: lain restore {quoted} --lost"
        )
    if done["replaced"]:
        lines.append(f"To undo: lain restore {quoted} --version {done['replaced']}")
    return lines


def _recovered(files: list[Json], *, into: bool) -> list[str]:
    lines = [
        f"{it['file'] if into else it['path']}: {counted(it['lines'], 'line')} put back."
        for it in files
    ]
    if not into:
        lines.append("Where both sides changed one line, both versions are there now.")
    if len(files) == 1 and files[0]["replaced"]:
        path, version = shlex.quote(files[0]["path"]), files[0]["replaced"]
        lines.append(f"To undo: lain restore {path} --version {version}")
    return lines
