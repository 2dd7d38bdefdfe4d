import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.index.asking import CLOCK, LINES, PATHS, START, TICKS, answers
from tests.support.graph import graph_of
from tests.support.repo import Repo


def users(graph, name="tick"):
    return sorted({use.path for each in graph.definitions(name) for use in graph.users(each)})


def test_an_overlay_adds_changes_and_removes_files_and_nests(repo):
    graph = graph_of(repo, CLOCK | {"app.py": TICKS, "old.py": TICKS})
    with graph.overlaid({"old.py": None, "jobs/new.py": TICKS.encode()}):
        assert users(graph) == ["app.py", "jobs/new.py"]
        with graph.overlaid({"app.py": b"pass\n", "old.py": TICKS.encode()}):
            assert users(graph) == ["jobs/new.py", "old.py"]
            assert (graph.line("app.py", 1), graph.text("jobs/new.py")) == ("pass", TICKS)
        assert users(graph) == ["app.py", "jobs/new.py"]
    assert users(graph) == ["app.py", "old.py"]
    assert graph.text("app.py") == TICKS


def test_an_overlaid_configuration_file_steers_imports(repo):
    files = {"lib/clock.ts": "export function tick() {}", "app.ts": "import {tick} from '@/clock'"}
    graph = graph_of(repo, files)
    assert graph.imports("app.ts")[0].paths == ()
    with graph.overlaid({"tsconfig.json": b'{"compilerOptions": {"paths": {"@/*": ["./lib/*"]}}}'}):
        assert graph.imports("app.ts")[0].paths == ("lib/clock.ts",)
    assert graph.imports("app.ts")[0].paths == ()


def test_the_checkouts_answers_outlast_an_overlay_even_one_that_fails(repo):
    graph, reads = graph_of(repo, {"a.toml": "a", "b.toml": "b"}), []

    def read_both():
        for path in ("a.toml", "b.toml"):
            graph.remember(path, lambda path=path: reads.append(graph.text(path)))

    graph.remember("a.toml", lambda: reads.append(graph.text("a.toml")))
    with pytest.raises(KeyError), graph.overlaid({"a.toml": b"other", "b.toml": b"b"}):
        read_both()
        raise KeyError
    read_both()
    assert reads == ["a", "other", "b"]


def test_an_overlay_answers_as_the_same_files_on_disk_do(tmp_path):
    changes = st.dictionaries(PATHS, st.none() | st.lists(LINES, max_size=3).map("".join))
    repo, copy = Repo.create(tmp_path / "a/repo", START), Repo.create(tmp_path / "b/repo", START)
    graph = graph_of(repo)
    own = answers(graph)

    def visit(layers):
        for path, text in layers[0].items():
            copy.write({path: text} if text is not None or (copy / path).exists() else {})
        expected = answers(graph_of(copy))
        contents = {
            path: None if text is None else text.encode() for path, text in layers[0].items()
        }
        with graph.overlaid(contents):
            if layers[1:]:
                visit(layers[1:])
            assert answers(graph) == expected

    @settings(max_examples=25, phases=[Phase.generate])
    @given(st.lists(changes, min_size=1, max_size=3))
    def check(layers):
        copy.git("checkout", "-q", ".")
        copy.git("clean", "-qfd")
        visit(layers)
        assert answers(graph) == own

    check()
