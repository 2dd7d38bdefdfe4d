import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import psutil
import pytest

from lain_server.index.cache import FactCache
from lain_server.index.loader import Loader
from lain_server.index.service import Indexes
from lain_server.index.workers import Worker
from lain_server.languages.extraction import extract
from lain_server.languages.library import Library
from lain_server.languages.reading import MAX_BYTES
from tests.index.asking import CLOCK, TICKS, graph, users

CALLER = "# café\nimport clock\n\ndef run():\n    clock.tick()\n"


@pytest.mark.parametrize(
    "source",
    [
        CALLER.encode("utf-8-sig"),
        CALLER.encode("utf-16"),
        CALLER.encode("latin-1"),
        CALLER.replace("café", "coding: nonsense é").encode("latin-1"),
        CALLER.replace("\n", "\r\n").encode(),
        CALLER.replace("\n", "\r").encode(),
    ],
    ids=["BOM", "UTF-16", "Latin-1", "unknown coding", "CRLF", "CR"],
)
def test_source_is_read_however_it_was_saved(indexes, repo, source):
    repo.write(CLOCK | {"app.py": source})
    with graph(indexes, repo) as fresh:
        [use] = fresh.users(fresh.definitions("tick")[0])
        assert (use.user.qualified, use.line) == ("run", 5)
        assert fresh.line("app.py", 5) == "    clock.tick()"
        assert fresh.caveats("clock.py") == []


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        (b"tick\0\1\2", "binary"),
        (b"tick();" * 2000, "minified"),
        (b"tick()\n" + b"\n" * MAX_BYTES, "larger than 2 MiB"),
        (b"x = " + b"[\n" * 5000 + b"tick" + b"]\n" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_skipped_file_is_named_with_its_reason_where_it_may_matter(indexes, repo, source, reason):
    repo.write(CLOCK | {"odd.py": source, "app.py": TICKS})
    assert users(indexes, repo) == ["app.py"]
    with graph(indexes, repo) as fresh:
        assert reason in fresh.caveats("odd.py")[0]
        assert reason in fresh.caveats(symbol=fresh.definitions("tick")[0])[0]
        assert fresh.caveats(symbol=fresh.definitions("tock")[0]) == []


def test_links_that_leave_the_checkout_and_pipes_are_not_read(indexes, repo, tmp_path):
    repo.commit(CLOCK | {"pipe.py": ""})
    (tmp_path / "secret.py").write_text(TICKS)
    (repo / "leak.py").symlink_to(tmp_path / "secret.py")
    (repo / "loop.py").symlink_to("loop.py")
    (repo / "outside").symlink_to(tmp_path)
    (repo / "pipe.py").unlink()
    os.mkfifo(repo / "pipe.py")
    assert users(indexes, repo) == []
    with graph(indexes, repo) as fresh:
        assert "leaves the checkout" in fresh.caveats("leak.py")[0]
        assert "not a regular file" in fresh.caveats("pipe.py")[0]
        assert fresh.text("leak.py") == fresh.text("../secret.py") == ""


def test_odd_file_names_are_indexed(indexes, repo):
    names = ["a b/é'\".py", ":(top)x.py", "new\nline.py", "[*]/-x.py"]
    repo.write(CLOCK)
    users(indexes, repo)
    repo.write(dict.fromkeys(names, TICKS))
    assert users(indexes, repo) == sorted(names)


def test_long_chains_and_cycles_end_with_an_answer(indexes, repo):
    chain = "".join(f"v{n + 1} = v{n}.next()\n" for n in range(300))
    repo.write(
        {
            "link.py": "class Link:\n    def next(self): return Link()\n    def last(self): ...\n",
            "chain.py": f"from link import Link\nv0 = Link()\n{chain}v300.last()\n",
            "dots.py": "import link\nlink" + "\\\n.next" * 1200,
            "cycle.py": "class A(B): ...\nclass B(A): ...\na = b\nb = a\na.last()\nA().last()\n",
        }
    )
    assert "chain.py" in users(indexes, repo, "last")
    assert "chain.py" in users(indexes, repo, "next")


def test_a_file_that_takes_too_long_is_skipped_and_the_next_is_read():
    with closing(Worker(cpu_seconds=0.25)) as worker:
        assert (
            worker.extract("a.py", b"f(a.b, c)\n" * 200_000).skipped == "parsing it takes too long"
        )
        assert not worker.extract("a.py", b"x = 1").skipped


def test_a_worker_that_died_is_replaced_and_none_is_left_after_closing():
    before = set(psutil.Process().children())
    with closing(Worker()) as worker:
        worker.extract("a.py", b"")
        [process] = set(psutil.Process().children()) - before
        process.send_signal(signal.SIGKILL)
        assert not worker.extract("a.py", b"x = 1").skipped
    assert set(psutil.Process().children()) <= before


def test_a_worker_ends_when_its_coordinator_is_killed():
    script = (
        "import os, psutil; from lain_server.index.workers import Worker\n"
        "worker = Worker(); worker.extract('a.py', b'')\n"
        "print(psutil.Process().children()[0].pid, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    for _ in range(600):
        if not psutil.wait_procs([worker], timeout=0.05)[1] or worker.status() == "zombie":
            return
    pytest.fail("the worker outlived its coordinator")


def test_a_restart_and_a_second_worktree_need_no_parsing(tmp_path, repo, monkeypatch):
    repo.commit(CLOCK | {"app.py": TICKS})
    with closing(Indexes(tmp_path / "home")) as first:
        users(first, repo)
    monkeypatch.setattr(sys, "executable", "/no/parser")
    with closing(Indexes(tmp_path / "home")) as second:
        assert users(second, repo) == users(second, repo.worktree("other")) == ["app.py"]


def overwrite(path):
    path.write_bytes(b"not a database" * 500)


def truncate(path):
    os.truncate(path, 5000)


def spoil_rows(path):
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE facts SET data = substr(data, 2)")


@pytest.mark.parametrize("damage", [overwrite, truncate, spoil_rows])
def test_a_damaged_cache_is_rebuilt(tmp_path, repo, damage, monkeypatch):
    def ask():
        with closing(Indexes(tmp_path / "home")) as indexes:
            return users(indexes, repo)

    repo.write(CLOCK | {"app.py": TICKS})
    ask()
    damage(FactCache(tmp_path / "home").path)
    assert ask() == ["app.py"]
    monkeypatch.setattr(sys, "executable", "/no/parser")
    assert ask() == ["app.py"]


def test_indexing_works_when_the_cache_cannot_be_written(tmp_path, repo):
    (tmp_path / "not a folder").touch()
    repo.write(CLOCK | {"app.py": TICKS})
    with closing(Indexes(tmp_path / "not a folder")) as indexes:
        assert users(indexes, repo) == ["app.py"]


def test_the_cache_stays_near_its_limit_and_keeps_the_newest(tmp_path):
    packed = extract("a.py", "".join(f"name_{n}()\n" for n in range(300)).encode())
    with closing(FactCache(tmp_path, max_bytes=200_000)) as cache:
        for number in range(200):
            cache.put({str(number): packed})
        assert cache.path.stat().st_size <= 200_000
        assert list(cache.get(["0", "199"])) == ["199"]


def test_a_large_load_follows_links_only_inside_the_checkout(tmp_path, repo):
    (outside := tmp_path / "outside").mkdir()
    (outside / "secret.py").write_text("def hidden(): ...\n")
    repo.write({"inner/real.py": "def shown(): ...\n", "inner/twin.py": "def shown(): ...\n"})
    (repo.root / "near").symlink_to("inner")
    (repo.root / "far").symlink_to(outside)
    (repo.root / "inner/out.py").symlink_to(outside / "secret.py")
    many = {f"m{number}.py": f"x{number} = 1\n" + "#\n" * 3000 for number in range(70)}
    repo.write(many)
    inside, leaving = ["inner/real.py", "inner/twin.py", "near/real.py", *many], ["far/secret.py"]
    leaving.append("inner/out.py")
    with closing(Loader(tmp_path / "home")) as loader:
        batches = loader.load(repo.root, inside + leaving, Library())
        files = [file for batch in batches for file in batch]
    assert sorted(each.path for each in files if each.symbols) == sorted(inside)
    assert sorted(each.path for each in files if "leaves" in each.packed.skipped) == leaving
