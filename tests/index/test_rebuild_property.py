"""After any sequence of changes, the live graph answers as one built from nothing does."""

import shutil
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from lain_server.index.service import Indexes
from tests.index.asking import LINES, PATHS, START, answers, graph
from tests.support.graph import graph_of
from tests.support.repo import Repo

FOLDERS = st.sampled_from(["p", "q", "src", "a"])
CHANGES = st.one_of(
    st.tuples(st.just("write"), PATHS, st.lists(LINES, max_size=3).map("".join)),
    st.tuples(st.just("write"), st.just(".gitignore"), st.sampled_from(["", "q/", "a.py"])),
    st.tuples(st.just("move"), PATHS, PATHS),
    st.tuples(st.just("move"), FOLDERS, FOLDERS),
    st.tuples(st.just("remove"), PATHS | FOLDERS),
    st.tuples(st.just("git"), st.sampled_from(["add -A", "reset -q --hard", "clean -qfdx"])),
)


def apply(repo, change):
    match change:
        case "write", path, text:
            repo.write({path: text})
        case "move", source, target:
            with suppress(OSError):
                (repo / source).rename(repo / target)
        case "remove", path:
            shutil.rmtree(repo / path, ignore_errors=True)
            (repo / path).unlink(missing_ok=True)
        case "git", command:
            repo.git(*command.split())


def test_any_sequence_of_changes_gives_the_same_graph_as_a_rebuild(tmp_path, watcher):
    @settings(max_examples=15, suppress_health_check=[HealthCheck.too_slow])
    @given(st.lists(st.lists(CHANGES, min_size=1, max_size=3), min_size=2, max_size=6))
    def check(rounds):
        repo = Repo.create(Path(tempfile.mkdtemp(dir=tmp_path)), START)
        for changes in [[], *rounds]:
            for change in changes:
                apply(repo, change)
            with graph(indexes, repo) as live:
                assert answers(live) == answers(graph_of(repo))
        indexes.detach(repo.root)

    with closing(Indexes(tmp_path / "home", watcher)) as indexes:
        indexes.attach(graph_of(Repo.create(tmp_path / "keeps the worker running")).checkout)
        check()
