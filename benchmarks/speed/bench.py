"""A benchmark's scratch folder, and the repositories in it."""

import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from benchmarks.accuracy.corpora import checkout
from tests.support.repo import Repo


class UnavailableError(Exception):
    """A program that a benchmark needs is not installed."""


def django_package() -> Path:
    return checkout("pypi:django==5.2") / "django"


@dataclass(frozen=True)
class Bench:
    scratch: Path
    package: Path
    with_peers: bool

    @property
    def env(self) -> dict[str, str]:
        """No setting of the user's counts, and Python keeps its bytecode, as an install does."""
        return {"PATH": os.environ["PATH"], "HOME": str(self.scratch), "LANG": "C.UTF-8"}

    def folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self.scratch)).resolve()

    def django(self) -> Repo:
        root = self.folder()
        shutil.copytree(self.package, root / "django")
        return Repo.create(root)

    def djangos(self, count: int) -> Repo:
        """Copies of the Python files, each package under a name and with contents of its own."""
        files = {}
        for file in self.package.rglob("*.py"):
            for name in ["django", *(f"django{number}" for number in range(1, count))]:
                source = file.read_text().replace("django", name) + f"# {name}\n"
                files[f"{name}/{file.relative_to(self.package)}"] = source.encode()
        return Repo.create(self.folder(), files)

    def small_repo(self) -> Repo:
        return Repo.create(self.folder(), {"main.py": "def main():\n    return 0\n"})
