"""Trial commits and merges, in an object store of lain's own. It all blocks.

The store borrows the repository's objects, and has none of its configuration but how to merge.
So git finds no driver, filter or hook to run, and nothing is added to the repository.
"""

import io
import os
import re
import shutil
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from lain_server.repo.checkout import Checkout
from lain_server.repo.fitness import LEAST_GIT_FOR_MERGES
from lain_server.repo.git import GitError, git

MARKER_SIZE = 40
"""Of a conflict's markers: longer than any that a file is likely to hold."""
_TIMEOUT_SECS = 60
_MERGE_SETTINGS = (
    r"^(merge\.(renames|renamelimit|directoryrenames|renormalize)|diff\.rename(s|limit))$"
)
_OBJECT_ID = re.compile(r"[0-9a-f]{40,64}")
_SIGNATURE = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    # Git walks the newest commits first, and a fixed date gives the same work the same id.
    for field, value in (("NAME", "lain"), ("EMAIL", "lain"), ("DATE", "@4000000000 +0000"))
}


class Entry(NamedTuple):
    mode: str
    id: str


class Difference(NamedTuple):
    old: Entry | None
    new: Entry | None


class Conflict(NamedTuple):
    path: str
    stages: dict[int, Entry]
    """1 is the base, 2 the first side and 3 the second."""
    reason: str
    """Git's own words, for anything but lines that both have changed."""


class Merge(NamedTuple):
    tree: str
    """With markers, in diff3 style, where it conflicts."""
    conflicts: list[Conflict]


class TrialStore:
    """Its folder, inside `parent`, goes when it does."""

    def __init__(self, checkout: Checkout, parent: Path, objects: Path | None = None) -> None:
        """`objects` is a private object folder to share, which borrows the repository's already."""
        require_merge_tree(checkout.root)
        self.root = checkout.root
        """The worktree whose `.gitattributes` count."""
        self.commits_made = 0
        self._common = checkout.common_dir
        self._folder = folder = Path(tempfile.mkdtemp(prefix="lain-trial-", dir=parent))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        form = git(self.root, "rev-parse", "--show-object-format").decode().strip()
        git(folder, "init", "-q", "--bare", "--template=", f"--object-format={form}")
        if objects:
            shutil.rmtree(folder / "objects")
            (folder / "objects").symlink_to(objects)
        else:
            (folder / "objects/info/alternates").write_bytes(_quoted(self._common / "objects"))
        (folder / "info").mkdir()
        attributes = _read(self._common / "info/attributes")
        (folder / "info/attributes").write_bytes(
            attributes + b"\n* conflict-marker-size=%d\n" % MARKER_SIZE
        )
        self.shallow = _read(self._common / "shallow")
        """The commits at which a shallow clone is cut off."""
        if self.shallow:
            (folder / "shallow").write_bytes(self.shallow)
        chosen = git(self.root, "config", "--get-regexp", _MERGE_SETTINGS, also_fine=1).decode()
        for key, _, value in (row.partition(" ") for row in chosen.splitlines()):
            self._git("config", key, value or "true")
        self._git("config", "merge.conflictStyle", "diff3")

    @property
    def is_outdated(self) -> bool:
        return self.shallow != _read(self._common / "shallow") or not self._folder.is_dir()

    # Making trees and commits

    def tree_of_worktree(self, checkout: Checkout, head: str, paths: Iterable[str]) -> str:
        """What `git add` of these paths would leave in the index, had it no filter to run."""
        with self._index() as index:
            variables = {"GIT_INDEX_FILE": index, "GIT_OBJECT_DIRECTORY": f"{self._folder}/objects"}
            try:
                shutil.copy2(checkout.git_dir / "index", index)
            except FileNotFoundError:
                git(checkout.root, "read-tree", head, variables=variables)
            asked = "--add", "--remove", "--replace", "--ignore-skip-worktree-entries", "-z"
            names = b"".join(os.fsencode(path) + b"\0" for path in paths)
            git(checkout.root, "update-index", *asked, "--stdin", stdin=names, variables=variables)
            tree = git(checkout.root, "write-tree", "--missing-ok", variables=variables)
        return tree.decode().strip()

    def tree_with(self, tree: str, entries: Mapping[str, Entry]) -> str:
        rows = (f"{mode} {blob}\t{path}\0" for path, (mode, blob) in entries.items())
        with self._index() as index:
            self._git("read-tree", tree, index=index)
            self._git("update-index", "-z", "--index-info", stdin="".join(rows), index=index)
            return self._git("write-tree", "--missing-ok", index=index).strip()

    def add_blob(self, content: bytes) -> str:
        return self._git("hash-object", "-w", "--stdin", stdin=os.fsdecode(content)).strip()

    def commit(self, tree: str, *parents: str) -> str:
        """`tree` may be a commit, for its tree."""
        self.commits_made += 1
        flags = (word for parent in dict.fromkeys(parents) for word in ("-p", parent))
        return self._git("commit-tree", "-m", "trial", *flags, f"{tree}^{{tree}}").strip()

    def merge(self, first: str, second: str) -> Merge:
        asked = "merge-tree", "--write-tree", "-z", first, second
        output = self._git(*asked, also_fine=1)
        staged, _, messages = output.partition("\0\0")
        tree, *rows = staged.rstrip("\0").split("\0")
        if not _OBJECT_ID.fullmatch(tree):
            self._git(*asked)  # Only a failure has git's reason.
            raise GitError("git merge-tree gave no tree.")
        stages: dict[str, dict[int, Entry]] = {}
        for facts, _, path in (row.partition("\t") for row in rows):
            mode, blob, stage = facts.split()
            stages.setdefault(path, {})[int(stage)] = Entry(mode, blob)
        reasons: dict[str, str] = {}
        for paths, kind, words in _messages(messages):
            if kind.startswith("CONFLICT") and kind != "CONFLICT (contents)":
                named = [path for path in paths if path in stages] or paths[:1]
                reasons |= {path: words for path in named if path not in reasons}
        paths = list(stages | reasons)
        return Merge(tree, [Conflict(it, stages.get(it, {}), reasons.get(it, "")) for it in paths])

    # Questions

    def differences(self, old: str, new: str) -> dict[str, Difference]:
        asked = "-r", "-z", "--no-renames", "--ignore-submodules=none", old, new
        fields, found = self._git("diff-tree", *asked).split("\0"), {}
        for facts, path in zip(fields[::2], fields[1::2], strict=False):
            old_mode, new_mode, old_id, new_id, status = facts[1:].split()
            found[path] = Difference(
                None if status == "A" else Entry(old_mode, old_id),
                None if status == "D" else Entry(new_mode, new_id),
            )
        return found

    def renames(self, old: str, new: str) -> dict[str, str]:
        """Each old path with its new one."""
        asked = "-r", "-z", "-M", "--diff-filter=R", "--name-status", old, new
        fields = self._git("diff-tree", *asked).split("\0")
        return dict(zip(fields[1::3], fields[2::3], strict=False))

    def blobs(self, names: Iterable[str], max_bytes: int) -> dict[str, bytes]:
        """By id or `tree:path`. One that is larger comes as a NUL, and a missing one not at all."""
        names = [name for name in names if "\n" not in name]
        sizes = self._cat("--batch-check=%(objecttype) %(objectsize)", names).splitlines()
        known = {
            name: int(row[5:])
            for name, row in zip(names, sizes, strict=True)
            if re.fullmatch(rb"blob \d+", row)
        }
        wanted = [name for name, size in known.items() if size <= max_bytes]
        found, stream = dict.fromkeys(known, b"\0"), io.BytesIO(self._cat("--batch", wanted))
        for name in wanted:
            stream.readline()
            found[name] = stream.read(known[name] + 1)[:-1]
        return found

    def names_in(self, tree: str, folder: str) -> list[str]:
        rows = self._git("ls-tree", "-z", "--name-only", tree, "--", f":(literal){folder or '.'}/")
        return [row.rpartition("/")[2] for row in rows.split("\0") if row]

    def merge_base(self, first: str, second: str) -> str:
        """Empty if they have none."""
        return self._git("merge-base", first, second, also_fine=1).strip()

    def commits(self, tip: str, without: str, limit: int) -> list[str]:
        """Newest first."""
        return self._git("rev-list", f"-n{limit}", tip, f"^{without}", "--").split()

    def history(self, tip: str, without: str, limit: int) -> list[tuple[str, set[str]]]:
        """The oldest commits along first parents, each with the paths that it changed."""
        commits = self._git("rev-list", "--first-parent", "--reverse", tip, f"^{without}", "--")
        asked = "--stdin", "-r", "-z", "--raw", "--no-renames", "--diff-merges=first-parent"
        some = "".join(commits.splitlines(keepends=True)[:limit])
        fields = iter(self._git("diff-tree", *asked, stdin=some).split("\0"))
        found: list[tuple[str, set[str]]] = []
        for field in fields:
            if field.startswith(":"):
                found[-1][1].add(next(fields))
            elif field:
                found.append((field, set()))
        return found

    def programs_for(self, paths: Sequence[str]) -> list[tuple[str, str]]:
        """What a real merge would run on these files, such as `merge driver "lock"`."""
        asked = "check-attr", "-z", "--stdin", "merge", "filter"
        fields = self._git(*asked, stdin="\0".join(paths)).split("\0") if paths else []
        built_in = "unspecified", "unset", "set", "text", "binary", "union"
        return [
            (path, f"{'merge driver' if attribute == 'merge' else 'filter'} `{value}`")
            for path, attribute, value in zip(fields[::3], fields[1::3], fields[2::3], strict=False)
            if value not in built_in
        ]

    def _cat(self, form: str, names: Sequence[str]) -> bytes:
        request = "".join(f"{name}\n" for name in names)
        return os.fsencode(self._git("cat-file", form, stdin=request)) if names else b""

    def _git(self, *words: str, stdin: str = "", also_fine: int = 0, index: str = "") -> str:
        variables = _SIGNATURE | {
            "GIT_INDEX_FILE": index or str(self._folder / "index"),
            "GIT_DIR": str(self._folder),
            "GIT_WORK_TREE": str(self.root),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GIT_CONFIG_NOSYSTEM": "1",
        }
        output = git(
            self.root,
            *words,
            stdin=os.fsencode(stdin),
            timeout=_TIMEOUT_SECS,
            also_fine=also_fine,
            variables=variables,
        )
        return os.fsdecode(output)

    @contextmanager
    def _index(self) -> Iterator[str]:
        with tempfile.TemporaryDirectory(dir=self._folder) as folder:
            yield f"{folder}/index"


def require_merge_tree(root: Path) -> None:
    said = git(root, "version").decode(errors="replace").strip()
    version = re.search(r"(\d+)\.(\d+)", said)
    if version and (int(version[1]), int(version[2])) < LEAST_GIT_FOR_MERGES:
        raise GitError(
            f"Trial merges need git 2.38 or later, for `merge-tree --write-tree`. This is {said}, "
            "which is too old."
        )


def _messages(text: str) -> Iterator[tuple[list[str], str, str]]:
    """Git gives each as a count, that many paths, a kind and a sentence."""
    fields = iter(text.split("\0"))
    while (count := next(fields, "")).isdigit():
        yield [next(fields) for _ in range(int(count))], next(fields), next(fields).strip()


def _quoted(path: Path) -> bytes:
    return b'"%s"\n' % b"".join(b"\\%03o" % byte for byte in os.fsencode(path))


def _read(file: Path) -> bytes:
    with suppress(OSError):
        return file.read_bytes()
    return b""
