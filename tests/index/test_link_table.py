"""With a link table, every answer is the one that resolving on demand gives."""

import os
import random
import sqlite3
import sys
import threading
from contextlib import closing

import pytest

from lain_server.impact.similar.search import similar_code
from lain_server.index.service import Indexes
from lain_server.index.table import builder
from lain_server.index.table.linker import Linker
from lain_server.index.table.shelf import Shelf
from lain_server.repo.checkout import find_checkout
from tests.index.asking import CLOCK, TICKS, answers, users
from tests.support.cases import read_cases
from tests.support.graph import graph_of, refresh, with_table
from tests.support.repo import Repo

HUB = """\
class Cart:
    def total(self): ...
class Bag:
    def total(self): ...
def load(key) -> Cart:
    return lookup(key)
def other(): ...
"""
SHOP = {
    "hub.py": HUB,
    "pay.py": "from hub import load\nload(1).total()\n",
    "idle.py": "from hub import other\nother()\n",
}


def mutations(files, chance):
    """Each file is removed, loses a line, and has a word replaced by another of the case's."""
    words = sorted({w for text in files.values() for w in text.split() if w.isalnum()})
    for path, text in files.items():
        lines = text.splitlines(keepends=True) or [b""]
        del lines[chance.randrange(len(lines))]
        yield {path: None}
        yield {path: b"".join(lines)}
        yield {path: text.replace(chance.choice(text.split() or [b""]), chance.choice(words), 1)}


@pytest.mark.parametrize(
    ("files", "checks"), [case for case in read_cases() if "<-" in repr(case.values[1])]
)
def test_the_language_cases_answer_alike_before_and_after_edits(tmp_path, files, checks):
    repo, chance = Repo(tmp_path), random.Random(repr(checks))
    repo.git("init", "-q")
    plain = graph_of(repo, files)
    linked = with_table(graph_of(repo), tmp_path / ".git/links")
    assert answers(linked) == answers(plain)
    for edit in chance.sample(list(mutations(files, chance)), 3):
        with plain.overlaid(edit), linked.overlaid(edit):
            assert linked.coverage
            assert answers(linked) == answers(plain), edit


@pytest.fixture
def shop(repo, tmp_path):
    return with_table(graph_of(repo, SHOP), tmp_path / "links")


def change(graph, repo, files):
    repo.write(files)
    refresh(graph, *files)
    assert answers(graph) == answers(graph_of(repo))
    return set(graph.coverage.stale) - graph.coverage.changed


@pytest.mark.parametrize(
    ("old", "new", "stale"),
    [
        ("class Cart", "import os\n\nclass Cart", set()),
        ("lookup(key)", "lookup(key + 1)", set()),
        ("def other()", "def fresh(): ...\ndef other(more)", set()),
        ("-> Cart", "-> Bag", {"pay.py"}),
        ("def other", "def another", {"idle.py"}),
    ],
)
def test_an_edit_to_a_hub_spoils_only_the_links_that_read_what_changed(shop, repo, old, new, stale):
    answers(shop)
    assert change(shop, repo, {"hub.py": HUB.replace(old, new)}) == stale
    assert change(shop, repo, {"hub.py": HUB}) == set()


def test_a_new_file_takes_over_an_import_and_a_namesake_elsewhere_does_not(repo, tmp_path):
    files = {"lib/const.py": "X = 1\n", "app/use.py": "from lib.const import X\n"}
    graph = with_table(graph_of(repo, files), tmp_path / "links")
    assert change(graph, repo, {"new/__init__.py": "", "new/const.py": "X = 2\n"}) == set()
    assert change(graph, repo, {"app/lib/const.py": "X = 3\n"}) == {"app/use.py"}


def test_reads_that_are_stored_as_a_group_are_followed(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(builder, "_GROUP_SIZE", 5)
    parts = {f"p{n}.ts": f"export function f{n}() {{}}\n" for n in range(30)}
    barrel = "".join(f"export * from './p{n}'\n" for n in range(30))
    files = parts | {"index.ts": barrel, "app.ts": "import {f7, g} from './index'\nf7(); g()\n"}
    graph = with_table(graph_of(repo, files), tmp_path / "links")
    assert change(graph, repo, {"p3.ts": "export function f3() {}\nexport const h = 1\n"}) == set()
    more = {"more.ts": "export function g() {}\n", "p9.ts": "export * from './more'\n"}
    assert "app.ts" in change(graph, repo, more)


def test_users_of_a_hub_are_listed_without_decoding_their_files(shop):
    uses = shop.file_users("hub.py")
    assert {use.path for use in uses} == {"pay.py", "idle.py"}
    assert not any(use.file.has_symbols_in_use for use in uses)


def test_similar_code_comes_from_the_table_and_from_what_changed_since(shop, repo):
    def found(words):
        return [(match.chunk.path, match.chunk.symbol) for match in similar_code(shop, words)]

    assert found("lookup key")[0] == ("hub.py", "load")
    change(shop, repo, {"hub.py": HUB.replace("lookup", "fetch"), "new.py": "def lookup(): ...\n"})
    assert found("lookup") == [("new.py", "lookup")]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_path_that_is_not_unicode_is_resolved_on_demand(repo, tmp_path):
    odd = os.fsdecode(b"caf\xe9.py")
    graph = with_table(graph_of(repo, CLOCK | {odd: TICKS}), tmp_path / "links")
    assert {use.path for use in graph.file_users("clock.py")} == {odd}


def test_a_file_that_takes_the_builder_too_long_is_resolved_on_demand(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(builder, "_SECONDS_PER_FILE", -1)
    slow = TICKS + "".join(f"name{n}()\n" for n in range(300)) + "tick()\n"
    graph = with_table(graph_of(repo, CLOCK | {"slow.py": slow}), tmp_path / "links")
    assert graph.coverage.changed == {"slow.py"}
    assert answers(graph) == answers(graph_of(repo))


def linked(indexes, repo):
    """The table that the checkout uses, once there is one."""
    index = indexes.attach(find_checkout(repo.root))
    users(indexes, repo)
    for thread in threading.enumerate():
        if thread.name == "lain-links":
            thread.join()
    with index.graph(60) as graph:
        assert index.progress().linked is None
        return graph.coverage and graph.coverage.table.file


def test_one_table_serves_worktrees_and_restarts_and_is_rebuilt_when_damaged(tmp_path, repo):
    repo.commit(CLOCK | {"app.py": TICKS})
    other = repo.worktree("other")
    other.write({"job.py": TICKS})
    with closing(Indexes(tmp_path / "home", table_from=2)) as indexes:
        file = linked(indexes, repo)
        assert file.exists()
        assert linked(indexes, other) == file
        assert (users(indexes, repo), users(indexes, other)) == (["app.py"], ["app.py", "job.py"])
    with closing(sqlite3.connect(file)) as database, database:
        database.execute("UPDATE links SET data = substr(data, 2)")
    with closing(Indexes(tmp_path / "home", table_from=2)) as indexes:
        assert users(indexes, repo) == ["app.py"]
        assert not file.exists()
        repo.write({"more.py": TICKS})
        assert linked(indexes, repo).exists()
        assert users(indexes, repo) == ["app.py", "more.py"]


def test_answers_do_not_need_a_table_that_cannot_be_written(tmp_path, repo):
    (tmp_path / "not a folder").touch()
    repo.write(CLOCK | {"app.py": TICKS})
    with closing(Indexes(tmp_path / "not a folder", table_from=1)) as indexes:
        assert linked(indexes, repo) is None
        assert users(indexes, repo) == ["app.py"]


def test_a_worn_table_is_replaced_only_after_a_while(tmp_path, repo):
    graph, now = graph_of(repo, CLOCK | {"app.py": TICKS}), 0
    linker = Linker(graph.checkout, Shelf(tmp_path / "home", 1), lambda: None, lambda: now)

    def settled():
        for _ in range(2):
            graph.move_to(linker.covered(graph.snapshot))
            linker.join(60)
        return graph.coverage.changed

    assert settled() == set()
    repo.write({"app.py": ""})
    refresh(graph, "app.py")
    assert settled() == {"app.py"}
    now = 601
    assert settled() == set()
