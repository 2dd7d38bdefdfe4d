"""What a repository's branches, reflog and stash stack hold. All but `marks_of` start git."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lain_server.repo.checkout import Checkout, first_line
from lain_server.repo.git import git, git_paths

_MAX_COMMITS = "500"
_FORMAT = "--format=%H%n%at%n%ct%n%gs%n%s"
_TRUTHS = ("true", "yes", "on", "1", "merges", "m", "interactive", "i")


class Commit(NamedTuple):
    id: str
    authored_at: int
    committed_at: int
    why: str
    """The reflog's reason, for a commit that comes from one."""
    subject: str

    @property
    def identity(self) -> str:
        """What a rebase leaves the same."""
        return f"{self.authored_at} {self.subject}"


class Marks(NamedTuple):
    """They change when HEAD or the stash stack does, even to go away and come back."""

    head_log: tuple[int, ...]
    stash_log: tuple[int, ...]
    top_stash: str
    """Empty where only git could say."""


def marks_of(checkout: Checkout) -> Marks:
    def mark(folder: Path, log: str) -> tuple[int, ...]:
        for name in (log, "reftable/tables.list"):
            with suppress(OSError):
                status = os.stat(f"{folder}/{name}")
                return status.st_ino, status.st_size, status.st_mtime_ns
        return ()

    return Marks(
        mark(checkout.git_dir, "logs/HEAD"),
        mark(checkout.common_dir, "logs/refs/stash"),
        first_line(checkout.common_dir / "refs/stash"),
    )


def commit_named(root: Path, name: str) -> str:
    """Empty if there is none."""
    if "\0" in name or "\n" in name:
        return ""
    asked = os.fsencode(f"{name}^{{commit}}\n")
    answer = git(root, "cat-file", "--batch-check=%(objectname)", stdin=asked).split()
    return answer[0].decode() if len(answer) == 1 else ""


def branch_named(root: Path, revision: str) -> str:
    """Empty for a revision that is no local branch."""
    asked = "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", revision
    ref = os.fsdecode(git(root, "rev-parse", *asked, also_fine=1)).strip()
    return ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else ""


def tracked_by(root: Path, branch: str, kind: str = "upstream") -> str:
    """The remote-tracking ref that a branch pulls from, or with `push` pushes to."""
    return os.fsdecode(
        git(root, "for-each-ref", f"--format=%({kind})", f"refs/heads/{branch}")
    ).partition("\n")[0]


def merge_base(root: Path, one: str, other: str) -> str:
    return git(root, "merge-base", one, other, also_fine=1).decode().strip()


def commit_at(root: Path, revision: str) -> Commit | None:
    found = commit_named(root, revision)
    return _log(root, f"{found}^!")[0] if found else None


def commits_in(root: Path, tip: str, without: str = "") -> list[Commit]:
    """Newest first."""
    return _log(root, tip, *([f"^{without}"] if without else []))


def on_no_other_ref(root: Path, tip: str, branch: str) -> set[str]:
    """The commits that only `branch` keeps."""
    others = "--not", f"--exclude={branch or 'HEAD'}", "--branches", "--remotes", "--tags"
    return set(git(root, "rev-list", "-n", _MAX_COMMITS, tip, *others, "--").decode().split())


def head_log(root: Path) -> list[Commit]:
    return _log(root, "-g", "HEAD") if commit_named(root, "HEAD") else []


def stash_stack(root: Path) -> list[Commit]:
    return _log(root, "-g", "refs/stash") if commit_named(root, "refs/stash") else []


def paths_in(root: Path, commits: Sequence[str]) -> set[str]:
    """The files that these commits change."""
    asked = "-z", "--stdin", "-r", "--root", "--no-commit-id", "--name-only", "--no-renames"
    request = "".join(f"{commit}\n" for commit in commits).encode()
    return set(os.fsdecode(git(root, "diff-tree", *asked, stdin=request)).split("\0")) - {""}


def differing_from(
    folder: Path, commit: str, pathspecs: Sequence[str], *, staged: bool
) -> set[str]:
    asked = "--name-only", "--no-renames", "--no-relative", *["--cached"] * staged
    return set(git_paths(folder, "diff", *asked, commit, "--", *pathspecs))


def is_tracked(folder: Path, pathspec: str) -> bool:
    return bool(git(folder, "ls-files", "-z", "--", pathspec))


def is_set(root: Path, keys: Sequence[str], given: Sequence[str]) -> bool:
    """The truth of the first of `keys` that has a value. `given` are the values of `git -c`."""
    stored = (entry.partition("\n") for entry in git_paths(root, "config", "--list"))
    entries = [*stored, *(entry.partition("=") for entry in given)]
    values = {key.lower(): value if has_value else "true" for key, has_value, value in entries}
    return (
        next((values[key.lower()] for key in keys if key.lower() in values), "").lower() in _TRUTHS
    )


def pull_rebases(root: Path, branch: str, given: Sequence[str]) -> bool:
    return is_set(root, [f"branch.{branch}.rebase", "pull.rebase"], given)


def _log(root: Path, *revisions: str) -> list[Commit]:
    output = git(root, "log", "-z", "-n", _MAX_COMMITS, _FORMAT, *revisions, "--")
    rows = (row.split("\n", 4) for row in output.decode(errors="replace").split("\0") if row)
    return [
        Commit(id, int(authored or 0), int(committed or 0), why, subject[:200])
        for id, authored, committed, why, subject in rows
    ]
