"""A scratch copy of one tree, in a repository of its own.

What runs there sees the branch, the history and the settings, but no stash, ref or index that it
changes is the user's. The files are kept for the next command, which rewrites only what differs.
"""

import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from lain_client.sharing.git import COPY_OF, Git, GitFailedError, outside_hooks
from lain_client.sharing.local_files import add_local_files
from lain_client.sharing.workbench import Workbench

_OWN_SETTINGS = """\
[core]
bare = false
fsmonitor = false
sparseCheckout = false
splitIndex = false
[gc]
auto = 0
[maintenance]
auto = false
"""


@dataclass(frozen=True, slots=True)
class Copy:
    root: Path
    original: Path
    git: Git

    def environment(self) -> dict[str, str]:
        variables, redirect = outside_hooks(), Path(__file__).with_name("redirect")
        paths = [redirect, *map(self.inside, variables.get("PYTHONPATH", "").split(os.pathsep))]
        return variables | {
            COPY_OF: str(self.original),
            "LAIN_COPY": str(self.root),
            "PYTHONPATH": os.pathsep.join(filter(None, map(str, paths))),
            "UV_NO_SYNC": "1",  # It would point the user's own environment at the copy.
        }

    def inside(self, word: str) -> str:
        """A path in the checkout becomes the same in the copy, unless both lead to one file."""
        if not f"{word}/".startswith(f"{self.original}/"):
            return word
        moved = str(self.root) + word.removeprefix(str(self.original))
        return word if os.path.realpath(moved) == os.path.realpath(word) else moved


@contextmanager
def copy_of(bench: Workbench, head: str, tree: str, left_out: Collection[str]) -> Iterator[Copy]:
    """HEAD is at `head` there, and `tree` is staged. `left_out` are others' changed files."""
    original = bench.checkout.root
    root, kept_index = bench.slot.folder / original.name, bench.slot.folder / ".index"
    if not kept_index.exists():
        shutil.rmtree(root, ignore_errors=True)
    copy = Copy(root, original, Git(root))
    _start_repository(bench, root / ".git", head, len(tree))
    with suppress(FileNotFoundError):
        kept_index.rename(root / ".git" / "index")
    try:
        copy.git("-c", f"core.hooksPath={os.devnull}", "read-tree", "--reset", "-u", tree)
        added = add_local_files(bench.git, root, left_out)
        with (root / ".git" / "info" / "exclude").open("ab") as excluded:
            excluded.write(b"\n" + b"".join(_pattern(path) for path in added))
        yield copy
    finally:
        try:
            copy.git.having(GIT_DIR=root / ".git")("clean", "-ffdxq")
            (root / ".git" / "index").rename(kept_index)
            shutil.rmtree(root / ".git")
        except (GitFailedError, OSError):
            shutil.rmtree(root, ignore_errors=True)


def _start_repository(bench: Workbench, git_dir: Path, head: str, id_length: int) -> None:
    common, git = bench.checkout.common_dir, bench.git
    for name in ("refs", "info"):
        (git_dir / name).mkdir(parents=True, exist_ok=True)
    (git_dir / "objects").symlink_to(bench.objects)
    (git_dir / "hooks").symlink_to(common / "hooks")
    for name in ("shallow", "info/exclude", "info/attributes"):
        with suppress(FileNotFoundError):
            shutil.copyfile(common / name, git_dir / name)
    listing = "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags"
    (git_dir / "packed-refs").write_bytes(git("for-each-ref", *listing))
    if branch := git.word("symbolic-ref", "-q", "HEAD", also_fine=1):
        (git_dir / "HEAD").write_bytes(os.fsencode(f"ref: {branch}\n"))
    if head:
        (git_dir / (branch or "HEAD")).parent.mkdir(parents=True, exist_ok=True)
        (git_dir / (branch or "HEAD")).write_text(f"{head}\n")
    hashes = "sha1" if id_length == 40 else "sha256"
    settings = (
        f"[core]\nrepositoryformatversion = 1\n[extensions]\nobjectFormat = {hashes}\n"
        if hashes != "sha1"
        else ""
    )
    settings += f"[lfs]\nstorage = {_quoted(common / 'lfs')}\n"
    settings += f"[include]\npath = {_quoted(common / 'config')}\n{_OWN_SETTINGS}"
    (git_dir / "config").write_bytes(os.fsencode(settings))


def _quoted(path: Path) -> str:
    return '"' + str(path).replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def _pattern(path: str) -> bytes:
    """`node_modules/` in a .gitignore does not match a link of that name."""
    return os.fsencode("/" + "".join(f"\\{it}" if it in "\\*?[ " else it for it in path) + "\n")
