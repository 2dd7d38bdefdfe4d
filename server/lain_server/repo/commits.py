"""What a repository's commits hold. All but `quick_head` start git, so they block."""

import hashlib
import io
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lain_server.common.recent import Recent
from lain_server.repo.checkout import Checkout, start_of
from lain_server.repo.git import git, git_paths

NO_COMMIT = ""
_TIMEOUT_SECS = 10
_PATHS_PER_CALL = 200
_RECENT_COMMITS = "20"
_OBJECT_ID = re.compile(rb"[0-9a-f]{40,64}\n?")
_CACHED_STAT = re.compile(rb"([^\0]+)\0.*?mtime: (\d+):(\d+).*?size: (\d+)[^\n]*\n", re.DOTALL)
_packed_heads: Recent[tuple[object, ...], str] = Recent(256)


class Entry(NamedTuple):
    mode: str
    blob: str
    size: int


def quick_head(checkout: Checkout) -> str | None:
    """HEAD's commit without starting git, or None where only git can say."""
    try:
        pointer = start_of(f"{checkout.git_dir}/HEAD")
        if pointer.startswith(b"ref: "):
            pointer = start_of(f"{checkout.common_dir}/{os.fsdecode(pointer[5:].strip())}")
        if _OBJECT_ID.fullmatch(pointer):
            return pointer.strip().decode()
    except (OSError, ValueError):
        pass
    return _packed_heads.get(_packing(checkout))


def head_of(checkout: Checkout) -> str:
    """`NO_COMMIT` on a branch that has none yet."""
    if (head := quick_head(checkout)) is None:
        packing = _packing(checkout)
        found = git(checkout.root, "cat-file", "--batch-check", stdin=b"HEAD\n").split()[0]
        _packed_heads[packing] = head = found.decode() if found != b"HEAD" else NO_COMMIT
    return head


def entries_at(root: Path, commit: str, paths: Sequence[str]) -> dict[str, Entry]:
    entries = {}
    for some in _in_calls(paths) if commit else ():
        literal = (f":(literal){path}" for path in some)
        for row in git_paths(root, "ls-tree", "-l", commit, "--", *literal, timeout=_TIMEOUT_SECS):
            facts, _, path = row.partition("\t")
            mode, kind, blob, size = facts.split()
            if kind == "blob":
                entries[path] = Entry(mode, blob, int(size) if size.isdigit() else 0)
    return entries


def blobs(root: Path, names: Sequence[str]) -> dict[str, bytes]:
    """By object id or `commit:path`. One that git does not have is left out."""
    names = [name for name in names if "\n" not in name]
    request = os.fsencode("".join(f"{name}\n" for name in names))
    output = (
        git(root, "cat-file", "--batch", stdin=request, timeout=_TIMEOUT_SECS) if names else b""
    )
    found, stream = {}, io.BytesIO(output)
    for name in names:
        size = stream.readline().split()[-1]
        if size.isdigit():
            found[name] = stream.read(int(size) + 1)[:-1]
    return found


def is_blob(data: bytes, blob: str) -> bool:
    digest = hashlib.new("sha1" if len(blob) == 40 else "sha256", b"blob %d\0" % len(data))
    digest.update(data)
    return digest.hexdigest() == blob


def filtered(root: Path, paths: Sequence[str]) -> set[str]:
    """The files that git stores in another form than they have in the checkout, as with LFS."""
    attributes = "filter", "ident", "working-tree-encoding"
    fields = _about_each(root, paths, "check-attr", *attributes)
    return {
        fields[at]
        for at in range(0, len(fields) - 2, 3)
        if fields[at + 2] not in ("unspecified", "unset")
    }


def ignored(root: Path, paths: Sequence[str]) -> set[str]:
    spelled = [f"./{path}" for path in paths]  # A leading colon would be a pathspec's magic.
    return {path[2:] for path in _about_each(root, spelled, "check-ignore") if path}


def untouched_since_staged(root: Path, paths: Sequence[str]) -> set[str]:
    """By size and time alone, since comparing the content would run the file's filter."""
    found = set()
    for some in _in_calls(paths):
        listing = git(root, "ls-files", "-z", "--debug", "--", *(f":(literal){it}" for it in some))
        for name, seconds, nanos, size in _CACHED_STAT.findall(listing):
            with suppress(OSError):
                status = os.lstat(root / os.fsdecode(name))
                now = status.st_mtime_ns if int(nanos) else int(status.st_mtime) * 10**9
                if (now, status.st_size % 2**32) == (int(seconds) * 10**9 + int(nanos), int(size)):
                    found.add(os.fsdecode(name))
    return found


def head_moves(root: Path, since: str) -> list[tuple[str, str]]:
    """Each commit that HEAD went to after `since`, newest first, with the reflog's reason."""
    rows = git_paths(root, "log", "-g", "-n", _RECENT_COMMITS, "--format=%H %gs", "HEAD", "--")
    moves = [(row.partition(" ")[0], row.partition(" ")[2]) for row in rows]
    commits = [commit for commit, _ in moves]
    # The newest entry is where HEAD is now, even if it has been away and come back.
    end = commits.index(since, 1) if since in commits[1:] else len(moves)
    return [move for at, move in enumerate(moves[:end]) if commits[at + 1 : at + 2] != [move[0]]]


def made_since(root: Path, time: float) -> list[str]:
    """The commits that HEAD has lately been at, and that are no older than `time`."""
    rows = git_paths(root, "log", "-g", "-n", _RECENT_COMMITS, "--format=%H %ct", "HEAD", "--")
    return [commit for commit, made in map(str.split, rows) if int(made) >= time]


def only_committed(moves: Sequence[tuple[str, str]]) -> bool:
    """Whether HEAD only took in what the checkout had, so that git changed no file."""
    return bool(moves) and all(
        why.startswith("commit") and "(merge)" not in why for _, why in moves
    )


def stashes(root: Path) -> list[str]:
    return git(root, "stash", "list", "-n", _RECENT_COMMITS, "--format=%H").decode().split()


def branch_tips(git_dir: Path) -> list[str]:
    newest = "--sort=-committerdate", f"--count={_RECENT_COMMITS}", "--format=%(objectname)"
    return git(git_dir, "for-each-ref", *newest, "refs/heads", "refs/stash").decode().split()


def paths_between(root: Path, old: str, new: str) -> list[str]:
    return git_paths(root, "diff-tree", "-r", "--name-only", "--no-renames", old, new)


def _about_each(root: Path, paths: Sequence[str], command: str, *arguments: str) -> list[str]:
    request = os.fsencode("".join(f"{path}\0" for path in paths))
    if not request:
        return []
    output = git(root, command, "-z", "--stdin", *arguments, stdin=request, also_fine=1)
    return os.fsdecode(output).split("\0")


def _in_calls(paths: Sequence[str]) -> Iterator[Sequence[str]]:
    return (paths[at : at + _PATHS_PER_CALL] for at in range(0, len(paths), _PATHS_PER_CALL))


def _packing(checkout: Checkout) -> tuple[object, ...]:
    """Changes whenever a branch that has no file of its own could."""
    folders = checkout.git_dir, checkout.common_dir
    stamps: list[object] = [checkout.git_dir]
    for name in ("HEAD", "packed-refs", "reftable/tables.list"):
        for folder in folders:
            with suppress(OSError):
                status = os.stat(f"{folder}/{name}")
                stamps.append((status.st_ino, status.st_ctime_ns))
    return tuple(stamps)
