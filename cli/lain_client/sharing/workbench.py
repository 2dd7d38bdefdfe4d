"""A checkout with a scratch folder beside it, in which git makes trees."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from lain_client.coordinator import Json
from lain_client.here import checkout_here, root_here
from lain_client.sharing.git import Git, as_input
from lain_hook.target import home
from lain_server.repo.checkout import Checkout
from lain_server.store.slots import Slot, free_slot, slots_of


class FileVersion(msgspec.Struct, frozen=True):
    path: str
    mode: str
    data: bytes | None
    is_in_checkout: bool = False


def versions_in(rows: list[Json]) -> list[FileVersion]:
    return msgspec.convert(rows, list[FileVersion])


@dataclass(frozen=True, slots=True)
class Workbench:
    checkout: Checkout
    slot: Slot
    git: Git

    @property
    def scratch(self) -> Path:
        """Emptied when the command ends."""
        return self.slot.folder / ".scratch"

    @property
    def objects(self) -> Path:
        return self.scratch / "objects"

    @property
    def private_git(self) -> Git:
        """It reads the repository's objects, and writes its own to the scratch folder."""
        return self.git.having(GIT_OBJECT_DIRECTORY=self.objects)

    def tree_with(self, git: Git, base: str, versions: Sequence[FileVersion]) -> str:
        """`base`, a tree or nothing, with these files as `git add` would store them."""
        work = self.scratch / "work"
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir()
        for version in versions:
            self._write(work / version.path, version)
        git = Git(work, git.variables).having(
            GIT_DIR=self.checkout.git_dir, GIT_WORK_TREE=work, GIT_INDEX_FILE=self.scratch / "index"
        )
        plain = ["-c", "core.fsmonitor=false", "-c", "core.splitIndex=false"]
        plain += ["-c", "core.sparseCheckout=false", "-c", f"core.hooksPath={os.devnull}"]
        git(*plain, "read-tree", base or "--empty")
        # Removals come first, since a file may be giving way to a folder of its name.
        paths = as_input(it.path for it in sorted(versions, key=lambda it: it.data is not None))
        git(*plain, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=paths)
        return git.word(*plain, "write-tree")

    def empty_tree(self) -> str:
        return self.git.word("hash-object", "-t", "tree", "--stdin")

    def _write(self, file: Path, version: FileVersion) -> None:
        if version.data is None:
            return None
        file.parent.mkdir(parents=True, exist_ok=True)
        if version.mode == "link":
            return os.symlink(version.data, os.fsencode(file))
        if version.is_in_checkout:
            shutil.copyfile(self.checkout.root / version.path, file)
        else:
            file.write_bytes(version.data)
        file.chmod(0o755 if version.mode == "executable" else 0o644)


def workbench() -> AbstractContextManager[Workbench]:
    """For the checkout that the command runs in."""
    root, checkout = root_here(), checkout_here()
    assert checkout
    return workbench_in(checkout, Path(home()), Git(root))


@contextmanager
def workbench_in(checkout: Checkout, lain_home: Path, git: Git) -> Iterator[Workbench]:
    with free_slot(slots_of(lain_home, checkout.root)) as slot:
        bench = Workbench(checkout, slot, git)
        try:
            (bench.objects / "info").mkdir(parents=True, exist_ok=True)
            shared = os.fsencode(checkout.common_dir / "objects")
            (bench.objects / "info" / "alternates").write_bytes(shared + b"\n")
            yield bench
        finally:
            shutil.rmtree(bench.scratch, ignore_errors=True)
