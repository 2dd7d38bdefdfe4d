"""A worktree's uncommitted changes, as a trial commit. It blocks."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from lain_server.changes.stamps import Stamp, stamp_of
from lain_server.common.errors import LainError
from lain_server.common.limits import MAX_BYTES_PER_COMMAND, MAX_FILES_PER_COMMAND
from lain_server.common.limits import MAX_VERSION_BYTES as MAX_FILE_BYTES
from lain_server.common.text import counted, plain
from lain_server.repo.checkout import checkout_at
from lain_server.repo.refs import differing_from
from lain_server.repo.status import is_by_product, status_of
from lain_server.repo.trials import TrialStore


@dataclass(frozen=True, slots=True)
class Snapshot:
    head: str
    commit: str
    """`head` itself when nothing is uncommitted."""
    stamps: dict[str, Stamp | None]
    """Of the uncommitted files. None for one that was too fresh to be known by its stamp."""
    caveat: str = ""
    """Which files were left out, if any were."""


def snapshot_of(store: TrialStore, root: str, head: str, last: Snapshot | None = None) -> Snapshot:
    if not (checkout := checkout_at(root)):
        raise LainError(f"{plain(root)} is no longer a git checkout.")
    status = status_of(root)
    stamps = {path: stamp_of(f"{root}/{path}") for path in _work_in(status)}
    if last and (last.head, last.stamps) == (head, stamps):
        return last
    settled = {path: stamp if stamp.is_settled else None for path, stamp in stamps.items()}
    kept, room = set[str](), MAX_BYTES_PER_COMMAND
    for path in sorted(stamps, key=lambda path: (status[path] == "??", stamps[path].size)):
        if len(kept) < MAX_FILES_PER_COMMAND and stamps[path].size <= min(room, MAX_FILE_BYTES):
            kept.add(path)
            room -= stamps[path].size
    caveat = ""
    if left_out := sorted(stamps.keys() - kept):
        caveat = (
            f"{counted(len(left_out), 'uncommitted file')} in {plain(root)}, such as "
            f"{plain(left_out[0])}, did not fit the limits on size and number."
        )
    commit = head
    if kept:
        # Removals come first, since a file may have given way to a folder.
        paths = sorted(kept, key=lambda path: bool(stamps[path].inode))
        commit = store.commit(store.tree_of_worktree(checkout, head, paths), head)
    return Snapshot(head, commit, settled, caveat)


def written_since(snapshot: Snapshot, root: str) -> set[str]:
    """The files that may no longer be as the snapshot has them."""
    staged = differing_from(Path(root), snapshot.head, [], staged=True)
    paths = {*staged, *_work_in(status_of(root)), *snapshot.stamps}
    return {path for path in paths if snapshot.stamps.get(path) != stamp_of(f"{root}/{path}")}


def _work_in(status: Mapping[str, str]) -> list[str]:
    return [
        path
        for path, letters in status.items()
        if not is_by_product(path, letters) and not path.endswith("/")
    ]
