"""Bad input: one file with a chain of classes, each of which overrides its base's method."""

from collections.abc import Iterator

from benchmarks.speed.bench import Bench
from benchmarks.speed.edits import Window
from benchmarks.speed.figures import Figure
from benchmarks.speed.server import Server, cpu_seconds, resident_megabytes
from tests.support.repo import Repo

_CLASSES = 1500
_CLASS = "class C{}({}):\n    def step(self, size):\n        return super().step(size)\n"


def measure(bench: Bench) -> Iterator[Figure]:
    source = "".join(_CLASS.format(n, f"C{n - 1}" if n else "") for n in range(_CLASSES))
    user = f"from chain import *\nC0().step(1)\nC{_CLASSES - 1}().step(1)\n"
    repo = Repo.create(bench.folder(), {"chain.py": source, "app.py": user})
    with Server(bench, repo.root) as server:
        server.settle()
        before = cpu_seconds(pid := server.process.pid)
        caveats = server.call("get_blast_radius", symbol="chain.py")["caveats"]
        asked = cpu_seconds(pid)
        yield Figure("CPU for the file's blast radius", asked - before, " s", " ".join(caveats))
        window = Window(server)
        edit = {
            "file_path": str(repo / "chain.py"),
            "old_string": "C0():\n    def step(self",
            "new_string": "C0():\n    def step(self, extra",
        }
        window.before(edit)
        window.after(edit)
        window.stop()
        server.settle()
        yield Figure("CPU for an edit and the finish check", cpu_seconds(pid) - asked, " s")
        yield Figure("memory", resident_megabytes(pid), " MB", at_most=400)
