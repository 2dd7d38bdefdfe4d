"""List a file's saved versions, and bring one back."""

import os
from pathlib import Path

import msgspec

from lain_server.agents.caller import Caller
from lain_server.changes.contents import digest_of, read_content
from lain_server.common.errors import LainError
from lain_server.common.files import replace_file
from lain_server.common.text import listed, plain
from lain_server.operations.coordinator import Coordinator
from lain_server.repo.locations import Location

_SHORT_DIGEST = 12


class Version(msgspec.Struct):
    version: str
    agent_id: str
    name: str
    """Empty, like `agent_id`, for content that an agent found in the file."""
    ts_unix: int
    current: bool


def saved_versions(lain: Coordinator, place: Location) -> list[Version]:
    return [version for version, _ in _history(lain, place)]


def restore(
    lain: Coordinator, caller: Caller, place: Location, agent: str, version: str
) -> tuple[Version, str]:
    """The version brought back, and the one that it replaced."""
    chosen, digest = _choose(lain, caller, place, agent, version)
    content, current = lain.versions.load(digest), read_content(place.file)
    path = plain(place.path)
    if content is None:
        raise LainError(f"Version {chosen.version} of {path} is damaged. `lain log` lists others.")
    if content == current:
        return chosen, ""
    replaced = lain.versions.save(current)
    if os.path.lexists(place.file) and not lain.versions.is_saved(replaced):
        raise LainError(f"The current {path} cannot be saved first, so it was left as it is.")
    try:
        _replace(Path(place.file), content)
    except OSError as error:
        raise LainError(f"{path} cannot be written: {error.strerror}.") from None
    # The work is its author's again, so that it is protected as theirs.
    author = lain.agents.get(chosen.agent_id) or caller.agent
    lain.work.record(author, place, current, content, save=True)
    lain.agents.log("restored", caller.agent.id, place, f"version {chosen.version}")
    return chosen, replaced[:_SHORT_DIGEST]


def _choose(
    lain: Coordinator, caller: Caller, place: Location, agent: str, version: str
) -> tuple[Version, str]:
    history, path = _history(lain, place), plain(place.path)
    if not history:
        raise LainError(f"No version of {path} is saved.")
    if agent or version:
        matches = [
            entry
            for entry in history
            if entry[1].startswith(version) and agent in ("", entry[0].name, entry[0].agent_id)
            if not agent or entry[0].agent_id
        ]
        if not matches:
            names = listed(list(dict.fromkeys(each.name for each, _ in history if each.name)))
            wanted = f"version {plain(version)}" if version else f"version by {plain(agent)}"
            raise LainError(f"{path} has no saved {wanted}. Written by: {names}. See `lain log`.")
        return matches[-1]
    others = [entry for entry in history if not entry[0].current]
    if not others:
        raise LainError(f"The only saved version of {path} is the one that it has now.")
    own = [entry for entry in history if entry[0].agent_id == caller.agent.id]
    return own[-1] if own and not own[-1][0].current else others[-1]


def _history(lain: Coordinator, place: Location) -> list[tuple[Version, str]]:
    current, previous, history = digest_of(read_content(place.file)), "", []
    for edit in lain.work.of_file(place):
        found = [(edit.before, "")] if edit.before != previous else []
        for digest, writer in [*found, (edit.after, edit.agent_id)]:
            if lain.versions.is_saved(digest):
                name = lain.agents.name_of(writer) if writer else ""
                short = digest[:_SHORT_DIGEST]
                history.append(
                    (Version(short, writer, name, int(edit.at), digest == current), digest)
                )
        previous = edit.after
    return history


def _replace(file: Path, content: bytes) -> None:
    if file.exists():
        replace_file(file, content, file.stat().st_mode)
    else:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
