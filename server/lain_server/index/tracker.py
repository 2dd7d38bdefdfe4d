"""Turns a watcher's events into the files that changed, by git's idea of which files count."""

import os
import sys
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lain_server.common.text import plain
from lain_server.index.cookies import CookieWatcher
from lain_server.index.inotify import InotifyWatcher
from lain_server.index.listing import INSTALLED, ignored_folders, listed_files
from lain_server.index.watching import (
    CannotWatch,
    ScanningWatcher,
    Stamp,
    Watcher,
    entries,
    stamp_of,
)
from lain_server.languages.tree import folders_of
from lain_server.repo.checkout import Checkout
from lain_server.repo.git import GitError

_BUILT = INSTALLED | {"build", "dist", "target", "venv"}
"""Without git, these and hidden folders stand in for the ignore rules."""
_MAX_REMEMBERED = 10_000


class _Unwatched(NamedTuple):
    """What no watch reports."""

    root_inode: Stamp
    git_index: Stamp
    ignore_files: list[Stamp]


def best_watcher(checkout: Checkout) -> Watcher:
    """`LAIN_WATCHER` names the first one to try."""
    first = os.environ.get("LAIN_WATCHER", "").strip().lower()
    if first not in ("events", "scan"):
        with suppress(CannotWatch):
            return InotifyWatcher(checkout.root)
    if first != "scan":
        with suppress(CannotWatch):
            return CookieWatcher(checkout)
    return ScanningWatcher(checkout.root)


class Tracker:
    def __init__(self, checkout: Checkout, watcher: Callable[[Checkout], Watcher]) -> None:
        self._root = checkout.root
        self._new_watcher = partial(watcher, checkout)
        self._watcher: Watcher = ScanningWatcher(self._root)
        """Until the first look, because a real one may take a while to start."""
        self._git_index = checkout.git_dir / "index"
        config = Path(os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config"))
        self._ignore_files = (checkout.common_dir / "info/exclude", config / "git/ignore")
        self._watched_root: Stamp | None = None
        self._seen: _Unwatched | None = None
        self._listed: set[str] = set()
        self._ignored: set[str] = set()
        self.problem = ""
        """Why the list of files may be wrong."""

    def is_quiet(self) -> bool:
        return self._watcher.is_quiet() and self._seen == self._outside_state()

    def peek(self) -> set[str] | None:
        """The paths that `changes` may report, without taking them. None if it takes git to say."""
        events = self._watcher.peek()
        if events is None or events.folders or self._seen != self._outside_state():
            return None
        if any(map(_is_rule, events.files)):
            return None
        # An editor's temporary file has come and gone.
        new = filter(self._is_file, events.files - self._listed - self._ignored)
        return None if any(new) else events.files & self._listed

    def changes(self) -> dict[str, bool]:
        """Each file that may have changed since the last call, and whether it counts now."""
        before, self._seen = self._seen, None  # after a failure, everything is looked at again
        state = self._outside_state()
        try:
            if state.root_inode != self._watched_root:
                self._watcher.close()
                self._watcher, self._watched_root = self._new_watcher(), state.root_inode
            found = self._changes(before, state)
        except CannotWatch:
            self._watcher.close()
            self._watcher, self._watched_root = ScanningWatcher(self._root), state.root_inode
            found = self._changes(None, state)
        found = {sys.intern(path): counts for path, counts in found.items()}  # worktrees share them
        self._listed.difference_update(path for path, counts in found.items() if not counts)
        self._listed.update(path for path, counts in found.items() if counts)
        self._seen = state
        return found

    def forget(self) -> None:
        """Report every file again next time."""
        self._seen = None

    def close(self) -> None:
        self._watcher.close()

    def _outside_state(self) -> _Unwatched:
        ignore_files = [_stamp(each) for each in self._ignore_files]
        return _Unwatched(_stamp(self._root)[:1], _stamp(self._git_index), ignore_files)

    def _changes(self, before: _Unwatched | None, state: _Unwatched) -> dict[str, bool]:
        events = self._watcher.drain()
        replaced = {each for each in events.folders if not _is_marker(each)}
        if before is None or before.root_inode != state.root_inode:
            replaced = {""}
        rules = {
            path.rpartition("/")[0] for path in events.files | events.folders if _is_rule(path)
        }
        if before and before.ignore_files != state.ignore_files:
            rules.add("")
        unsure = events.files - self._listed - self._ignored
        if before and before.git_index != state.git_index and "" not in replaced | rules:
            unsure |= self._tracked_differently()
        unsure = {path for path in unsure if not _is_marker(path) and self._is_file(path)}
        parents = {path.rpartition("/")[0] for path in unsure}
        rules.update(each for each in parents if each not in self._watcher.watched())

        found = {path: self._is_file(path) for path in events.files & self._listed}
        for folder in _within(self._watcher.watched(), replaced):
            self._watcher.unwatch(folder)
        if replaced or rules or unsure:
            was = {*_within(self._listed, replaced | rules), *(unsure & self._listed)}
            now = self._survey(replaced | rules, unsure)
            found |= dict.fromkeys(was - now, False)
            found |= dict.fromkeys([*(now - was), *_within(now, replaced)], True)
        return found

    def _tracked_differently(self) -> set[str]:
        """An ignored file counts once it is added by force, and stops when it is taken out."""
        try:
            return listed_files(self._root, [""]) ^ self._listed
        except GitError:
            return set()

    def _survey(self, folders: set[str], files: set[str]) -> set[str]:
        """The files that count in and at these places. Watches the folders on the way."""
        if folders or len(self._ignored) > _MAX_REMEMBERED:
            self._ignored.clear()
        folders = {each for each in folders if self._is_folder(each)}
        scopes = folders | files
        if not os.path.isdir(self._root):
            self.problem = "The checkout's folder no longer exists."
            return set()
        try:
            listed = listed_files(self._root, scopes) if scopes else set()
            present = files | self._walk(folders, folders_of(listed), ignored_folders)
            if folders and not present <= listed:  # some may have come before the watch did
                listed = listed_files(self._root, scopes)
            self.problem = "" if "" in folders else self.problem
        except GitError as error:
            self.problem = f"Files were listed without git's ignore rules: {plain(str(error))}"
            present = listed = files | self._walk(folders, set(), _guess_ignored)
        self._ignored |= files - listed
        return present & listed

    def _walk(
        self,
        level: set[str],
        wanted: set[str],
        ignored: Callable[[Path, Collection[str]], set[str]],
    ) -> set[str]:
        files: set[str] = set()
        pending: list[str] = []
        doubtful = set(level)
        while pending or doubtful:
            if not pending:
                pending += doubtful - ignored(self._root, doubtful - wanted - {""})
                doubtful = set()
                continue
            folder = pending.pop()
            self._watcher.watch(folder)
            inside = entries(self._root, folder)
            if folder and folder not in wanted and any(each.name == ".git" for each in inside):
                continue  # another repository, or a worktree
            for entry in inside:
                path = f"{folder}/{entry.name}" if folder else entry.name
                if entry.name == ".git":
                    continue
                if not entry.is_dir(follow_symlinks=False):
                    files.add(path)
                elif path in wanted:
                    pending.append(path)
                else:
                    doubtful.add(path)
        return files

    def _is_file(self, path: str) -> bool:
        return os.path.lexists(f"{self._root}/{path}") and not self._is_folder(path)

    def _is_folder(self, path: str) -> bool:
        full = f"{self._root}/{path}".rstrip("/")
        return os.path.isdir(full) and not os.path.islink(full)


def _stamp(path: Path) -> Stamp:
    try:
        return stamp_of(os.stat(path))
    except OSError:
        return ()


def _is_marker(path: str) -> bool:
    return path.rpartition("/")[2] == ".git"


def _is_rule(path: str) -> bool:
    return path.rpartition("/")[2] in (".git", ".gitignore")


def _within(paths: Collection[str], folders: set[str]) -> list[str]:
    if "" in folders or not folders:
        return list(paths) if folders else []
    prefixes = tuple(f"{folder}/" for folder in folders)
    return [path for path in paths if path.startswith(prefixes) or path in folders]


def _guess_ignored(root: Path, folders: Collection[str]) -> set[str]:
    names = {folder: folder.rpartition("/")[2] for folder in folders}
    return {folder for folder, name in names.items() if name in _BUILT or name.startswith(".")}
