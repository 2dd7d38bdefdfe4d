"""Questions that the index's tests put to a live index."""

from hypothesis import strategies as st

from lain_server.repo.checkout import find_checkout

CLOCK = {"clock.py": "def tick(): ...\ndef tock(): ...\n"}
TICKS = "from clock import tick\n"
START = {
    "a.py": "def f(): return C()\nclass C:\n    def m(self): ...\n",
    "b.py": "from a import *\nclass D(C):\n    def m(self): ...\n",
    "p/__init__.py": "from .a import f as g\n",
    "p/a.py": "from b import D\ndef f() -> D: ...\n",
    "src/c.py": "import a, p\na.f().m()\np.g().m()\ndef h(x): x.m()\n",
}
PATHS = st.sampled_from([*START, "src/a.py", "a/__init__.py", "q/a.py", "q/r/b.py", "p/b.pyi"])
LINES = st.sampled_from(
    [
        *START.values(),
        "from a import f\n",
        "from a import C as D\n",
        "from . import a\n",
        "from q.a import *\n",
        "from c import h as f\n",
        "__all__ = ['f']\n",
        "f().m()\n",
        "def broken(f:\n",
    ]
)


def graph(indexes, repo):
    return indexes.attach(find_checkout(repo.root)).graph(wait=60)


def users(indexes, repo, name="tick"):
    with graph(indexes, repo) as fresh:
        assert fresh.complete
        return sorted({use.path for each in fresh.definitions(name) for use in fresh.users(each)})


def answers(graph):
    found = {"other files": sorted(graph.other_files())}
    for path in sorted(graph.files()):
        found[path] = graph.imports(path), graph.caveats(path), rows(graph.file_users(path))
        for symbol in graph.file(path).scopes:
            found[path, symbol.index] = rows(graph.users(symbol)), rows(graph.uses(symbol))
    return found


def rows(uses):
    return [
        (repr(u.user), u.label, repr(u.target), u.line, u.confidence, u.kind, u.arguments)
        for u in uses
    ]
