"""Files as commits hold them, in the form that they have in a checkout. It all blocks."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from lain_server.changes.contents import ABSENT, Content, Mode, stand_in
from lain_server.changes.lines import can_be_lost, is_mode, lines_of
from lain_server.changes.rewrites import positions_from_reordered, positions_of
from lain_server.changes.selection import authors_in
from lain_server.changes.weave import Weave
from lain_server.common.limits import MAX_VERSION_BYTES
from lain_server.repo import commits
from lain_server.repo.commits import Entry

_MODES: dict[str, Mode] = {"100755": "executable", "120000": "link"}


class Known(NamedTuple):
    """What lain has of a file, which often saves reading its blob."""

    blob: str | None
    """The one that it last compared the file with."""
    earlier: Content
    now: Content


class Committed(NamedTuple):
    blob: str
    """With its mode. Empty for a file that the commit lacks."""
    content: Content | None
    """None when the blob is the known one."""
    is_ignored: bool = False


def committed_files(root: Path, commit: str, files: Mapping[str, Known]) -> dict[str, Committed]:
    entries, found = commits.entries_at(root, commit, list(files)), {}
    unread: dict[str, Entry] = {}
    for path, known in files.items():
        entry = entries.get(path)
        blob = f"{entry.mode} {entry.blob}" if entry else ""
        if blob == known.blob or entry is None:
            found[path] = Committed(blob, None if blob == known.blob else ABSENT)
        elif same := [it for it in (known.earlier, known.now) if _is_entry(it, entry)]:
            found[path] = Committed(blob, _content(entry, same[0]))
        else:
            unread[path] = entry
    new = [path for path, known in files.items() if known.blob is None and path not in entries]
    found |= dict.fromkeys(commits.ignored(root, new), Committed("", ABSENT, is_ignored=True))
    for path, data in _working_forms(root, unread, files).items():
        entry = unread[path]
        found[path] = Committed(f"{entry.mode} {entry.blob}", _content(entry, Content(data)))
    return found


def is_kept(
    git_dir: Path, names: Sequence[str], path: str, weave: Weave, work: Collection[int]
) -> bool:
    """Whether one of these commits or stashes has the change at the positions `work`."""
    wanted = [f"{name}{part}:{path}" for name in names for part in ("", "^3")]
    now = Content(b"".join(weave.live_lines[:5]))
    for data in dict.fromkeys(commits.blobs(git_dir, wanted).values()):
        lines = lines_of(path, Content(with_ends_of(now, data)))
        held = positions_from_reordered(weave, lines, [lambda tag: tag.in_head])
        held_at = set((held or positions_of(weave, lines, weave.live)).values())
        if all(
            (at in held_at) == weave.tags[at].live for at in work if can_be_lost(weave.lines[at])
        ):
            return True
    return False


def authors_in_blobs(root: Path, files: Mapping[str, tuple[Weave, str]]) -> dict[str, set[str]]:
    """Whose work each of these versions adds to HEAD. A name that git lacks stands for no file.

    A file that git stores through a filter cannot be read by line, and is left out.
    """
    opaque = commits.filtered(root, list(files))
    stored = commits.blobs(root, [name for path, (_, name) in files.items() if path not in opaque])
    found = {}
    for path in files.keys() - opaque:
        weave, data = files[path][0], stored.get(files[path][1])
        now = Content(b"".join(weave.live_lines[:5]))
        lines = lines_of(path, Content(data and with_ends_of(now, data)))
        mode = filter(is_mode, weave.lines_at(weave.positions(lambda tag: tag.in_head)[:2]))
        found[path] = authors_in(weave, [lines[0], *mode, *lines[1:]] if lines else [])
    return found


def _working_forms(
    root: Path, entries: Mapping[str, Entry], files: Mapping[str, Known]
) -> dict[str, bytes]:
    """The coordinator runs no filter, so it knows a filtered file only from the checkout."""
    opaque = commits.filtered(root, list(entries))
    opaque |= {path for path, entry in entries.items() if entry.size > MAX_VERSION_BYTES}
    clean = commits.untouched_since_staged(root, list(opaque))
    stored = commits.blobs(root, [it.blob for path, it in entries.items() if path not in opaque])
    forms = {}
    for path, entry in entries.items():
        known = files[path]
        if path in clean and known.now.data is not None:
            forms[path] = known.now.data
        elif entry.blob in stored and path not in opaque:
            model = known.earlier if known.earlier.data is not None else known.now
            forms[path] = with_ends_of(model, stored[entry.blob])
        else:
            forms[path] = stand_in(f"blob {entry.blob}")
    return forms


def with_ends_of(model: Content, data: bytes) -> bytes:
    """git may store LF for a file that it checks out with CRLF."""
    if b"\r\n" in (model.data or b"") and b"\r\n" not in data and b"\0" not in data:
        return data.replace(b"\n", b"\r\n")
    return data


def _is_entry(content: Content, entry: Entry) -> bool:
    data = content.data
    return data is not None and len(data) == entry.size and commits.is_blob(data, entry.blob)


def _content(entry: Entry, content: Content) -> Content:
    return Content(content.data, _MODES.get(entry.mode, ""))
