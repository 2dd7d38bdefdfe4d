"""The tables on disk: choosing one for a tree, and having a new one built."""

import hashlib
import logging
import os
import sqlite3
import subprocess
import sys
import threading
import time
import uuid
import weakref
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

from lain_server.common.limits import DAY
from lain_server.index.cache import edition
from lain_server.index.table import builder
from lain_server.index.table.coverage import Coverage, differing
from lain_server.index.table.reader import DamagedTable, LinkTable
from lain_server.languages.tree import Tree
from lain_server.repo.checkout import Checkout

MIN_FILES = 1500
"""A smaller tree is resolved on demand quickly enough, unless its files are large."""
_FACT_BYTES_PER_FILE = 6000
_PER_REPOSITORY = 3
_MAX_BYTES = 1024**3
_UNUSED_SECS, _ABANDONED_SECS = 14 * DAY, 600
_log = logging.getLogger(__name__)


class Shelf:
    def __init__(self, home: Path, min_files: int = MIN_FILES) -> None:
        self._folder = home / "index" / "links"
        self._min_files = min_files
        self._open = weakref.WeakValueDictionary[Path, LinkTable]()
        self._opening, self._building = threading.Lock(), threading.Lock()

    def is_worth_a_table(self, tree: Tree) -> bool:
        size = sum(len(blob.packed.body) for blob in tree.sources.values())
        return max(len(tree.sources), size // _FACT_BYTES_PER_FILE) >= self._min_files

    def coverage(self, checkout: Checkout, tree: Tree) -> Coverage | None:
        """By the nearest of the repository's tables, whichever worktree it was built for."""
        tables = [
            (differing(table, tree), table)
            for table in filter(None, map(self._table, self._files(checkout)))
            if not table.summary.reads_root or table.summary.root == ascii(checkout.root.name)
        ]
        for paths, table in sorted(tables, key=lambda each: len(each[0]))[:1]:
            with suppress(OSError):
                os.utime(table.file)
            return Coverage(table).after(checkout.root, tree, paths)
        return None

    def build(
        self, checkout: Checkout, current: Callable[[], Tree], goes_on: Callable[[int], bool]
    ) -> None:
        """One at a time. `goes_on` is told how many files are done, and may call the work off."""
        with self._building:
            # Another worktree may have had one built while this one waited.
            found = self.coverage(checkout, tree := current())
            if (found and not found.is_worn) or not goes_on(0):
                return
            finished = self._folder / f"{_prefix(checkout)}-{uuid.uuid4().hex[:8]}.sqlite3"
            draft = finished.with_suffix(".draft")
            try:
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                builder.prepare(draft, checkout.root, tree)
                if _run_builder(draft, checkout.root, goes_on):
                    draft.rename(finished)
                    self._prune(checkout)
            except (OSError, sqlite3.Error, subprocess.CalledProcessError) as error:
                _log.warning("No link table could be built for %s: %s", checkout.root, error)
            finally:
                with suppress(OSError):
                    draft.unlink()

    def _files(self, checkout: Checkout) -> list[Path]:
        """The last used comes first."""
        with suppress(OSError):
            return sorted(self._folder.glob(f"{_prefix(checkout)}-*.sqlite3"), key=_age)
        return []

    def _table(self, file: Path) -> LinkTable | None:
        with self._opening, suppress(DamagedTable):
            table = self._open[file] = self._open.get(file) or LinkTable(file)
            return table
        return None

    def _prune(self, checkout: Checkout) -> None:
        """A table that is open goes on working after its file is deleted."""
        surplus, size = self._files(checkout)[_PER_REPOSITORY:], 0
        with suppress(OSError):
            for rank, file in enumerate(sorted(self._folder.iterdir(), key=_age)):
                size += file.stat().st_size
                patience = _ABANDONED_SECS if file.suffix == ".draft" else _UNUSED_SECS
                if file in surplus or (rank and size > _MAX_BYTES) or _age(file) > patience:
                    file.unlink()


def _run_builder(draft: Path, root: Path, goes_on: Callable[[int], bool]) -> bool:
    # -P and the working folder keep a checkout's own modules off the import path.
    command = [sys.executable, "-P", "-m", builder.__name__, str(draft.absolute()), str(root)]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet, cwd="/"
    ) as process:
        assert process.stdout
        if not all(goes_on(int(line)) for line in process.stdout):
            process.kill()
            return False
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, builder.__name__)
    return True


def _prefix(checkout: Checkout) -> str:
    return hashlib.sha256(os.fsencode(checkout.common_dir) + _code_edition()).hexdigest()[:16]


@cache
def _code_edition() -> bytes:
    """No version of lain opens another's tables."""
    digest = hashlib.sha256(edition().encode())
    for file in sorted(Path(__file__).parents[1].rglob("*.py")):
        digest.update(file.read_bytes())
    return digest.digest()


def _age(file: Path) -> float:
    return time.time() - file.stat().st_mtime
