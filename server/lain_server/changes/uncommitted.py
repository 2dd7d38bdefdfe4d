"""Which recorded edits are still in the working tree and not yet in a commit."""

import asyncio
import io
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from lain_server.changes.contents import digest_of, read_content
from lain_server.changes.deltas import lines_of
from lain_server.changes.work import Edit, RecentWork
from lain_server.repo.git import GitError, git
from lain_server.repo.locations import Location


async def uncommitted(work: RecentWork, edits: Sequence[Edit]) -> list[Edit]:
    """One git call for each checkout. Where git cannot answer, nothing counts as committed."""
    return await asyncio.to_thread(_uncommitted, work, edits) if edits else []


def _uncommitted(work: RecentWork, edits: Sequence[Edit]) -> list[Edit]:
    by_root: dict[str, dict[Location, list[Edit]]] = defaultdict(lambda: defaultdict(list))
    for edit in edits:
        by_root[edit.place.root][edit.place].append(edit)
    found = []
    for root, files in by_root.items():
        head = committed_contents(root, [place.path for place in files])
        for place, changes in files.items():
            current, committed = read_content(place.file), head.get(place.path)
            if _with_lf(current) == _with_lf(committed):
                continue
            now, then = lines_of(place.path, current), lines_of(place.path, committed)
            for edit in changes:
                delta = work.delta(edit)
                if edit.after == digest_of(current) or not delta or delta.is_lost(now, then):
                    found.append(edit)
    return sorted(found, key=lambda edit: edit.number)


def _with_lf(content: bytes | None) -> bytes | None:
    """git may store LF for a file that it checks out with CRLF."""
    return content and content.replace(b"\r\n", b"\n")


def committed_contents(root: str, paths: list[str]) -> dict[str, bytes]:
    paths = [path for path in paths if root and "\n" not in path]
    request = "".join(f"HEAD:{path}\n" for path in paths).encode()
    try:
        output = git(Path(root), "cat-file", "--batch", stdin=request, timeout=5) if paths else b""
    except GitError:
        return {}
    contents, stream = {}, io.BytesIO(output)
    for path in paths:
        size = stream.readline().split()[-1]
        if size.isdigit():
            contents[path] = stream.read(int(size) + 1)[:-1]
    return contents
