"""A checkout with a scratch folder beside it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from lain_client.here import checkout_here, root_here
from lain_client.sharing.git import Git
from lain_hook.target import home
from lain_server.repo.checkout import Checkout
from lain_server.store.slots import Slot, free_slot, slots_of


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

    def empty_tree(self) -> str:
        return self.git.word("hash-object", "-t", "tree", "--stdin")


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
