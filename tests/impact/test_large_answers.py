"""Answers that are too long for one page, names that are too common, and absurd hierarchies."""

import pytest

from lain_server.api.tools.evidence import blast_radius as radius_tool
from lain_server.impact import reach
from lain_server.impact import reaching_tests as near
from lain_server.impact.blast_radius import blast_radius
from lain_server.impact.dependents import caveats_of
from lain_server.impact.suite import selection
from lain_server.impact.suite.reachability import Budget, reaching_tests
from lain_server.impact.suite.steps import Step
from lain_server.impact.targets import find_target
from lain_server.index import users
from tests.support.coordinator import Coordinator, ToolError
from tests.support.graph import graph_of, refresh, with_table

CROWD = 230
FILES = {
    "hub.py": "def log(): ...\n",
    **{f"near/n{n}.py": "from hub import log\ndef go():\n    log()\n" for n in range(CROWD)},
    **{f"far/f{n}.py": f"from near.n{n} import go\ndef run():\n    go()\n" for n in range(CROWD)},
}


def pages(lain, tool, **arguments):
    found = [lain.call(tool, **arguments)]
    while cursor := found[-1]["nextCursor"]:
        assert found[-1]["truncated"]
        found.append(lain.call(tool, **arguments, cursor=cursor))
    return found


def test_a_cut_answer_is_continued_until_every_user_has_come_once(tmp_path, repo):
    repo.write(FILES)
    near, far = (sorted(path for path in FILES if path.startswith(f)) for f in ("near", "far"))
    with Coordinator(tmp_path / "home", repo.root) as lain:
        radii = pages(lain, "get_blast_radius", symbol="hub.py")
        assert radii[0]["directCount"] == CROWD
        assert "indirect ones are missing" in radii[0]["caveats"][0]
        assert sorted(row["filepath"] for page in radii for row in page["direct"]) == near
        assert sorted(row["filepath"] for page in radii for row in page["indirect"]) == far

        lists = pages(lain, "get_dependents", filepath="hub.py", depth=2, maxNodes=150)
        paths = [row["filepath"] for page in lists for row in page["dependents"]]
        assert (sorted(paths[:CROWD]), sorted(paths[CROWD:])) == (near, far)

        cursor = radii[0]["nextCursor"]
        for wrong in ({"symbol": "log", "cursor": cursor}, {"symbol": "hub.py", "cursor": "2"}):
            with pytest.raises(ToolError, match="same arguments"):
                lain.call("get_blast_radius", **wrong)
        repo.write({"new.py": ""})
        later = lain.call("get_blast_radius", symbol="hub.py", cursor=cursor)
        assert "Files have changed" in later["caveats"][0]


def test_direct_uses_are_complete_however_small_the_budget(repo, monkeypatch):
    monkeypatch.setattr(reach, "_USES", 1)
    graph = graph_of(repo, FILES)
    radius = blast_radius(graph, find_target(graph, "log"), 3)
    assert (len(radius.direct), radius.indirect, radius.exhausted) == (CROWD, [], True)


def test_a_common_member_name_does_not_tie_sibling_packages_together(repo):
    plugin = """
        from base.climate import Climate
        class {0}Climate(Climate):
            def mode(self): ...
            def report(self, device, climate):
                return device.mode(), climate.mode(), self.state(), super().state()
    """
    files = {f"{name}/climate.py": plugin.format(name.title()) for name in "abcdefg"}
    files["base/climate.py"] = "class Climate:\n def mode(self): ...\n def state(self): self.mode()"
    files["app.py"] = "from base.climate import Climate\ndef show(it: Climate): it.state()\n"
    files["a/setup.py"] = "def start(climate): climate.mode()\n"
    files["tool.py"] = "import a.climate\ndef probe(thing): thing.mode()\n"
    graph = graph_of(repo, files)
    for text in ("a/climate.py", "AClimate.mode"):
        radius = blast_radius(graph, find_target(graph, text), 2)
        direct = {row.filepath for row in radius.direct} - {"a/climate.py"}
        assert direct == {"base/climate.py", "a/setup.py", "tool.py"}
        assert {row.filepath for row in radius.indirect} == {"app.py"}


@pytest.mark.parametrize("text", ["chain.py", "C0.root", "C300.step"])
def test_an_absurd_chain_of_classes_is_answered_with_a_caveat(repo, text):
    chain = "".join(f"class C{n + 1}(C{n}):\n    def step(self): ...\n" for n in range(300))
    files = {
        "chain.py": f"class C0:\n    def root(self): ...\n{chain}",
        "app.py": "from chain import C300\nC300().root()\nC300().step()\n",
    }
    graph = graph_of(repo, files)
    target = find_target(graph, text)
    assert "app.py" in {row.filepath for row in blast_radius(graph, target, 1).direct}
    assert "generations deep" in " ".join(caveats_of(graph, target))
    assert len(graph.resolver.members.lineage(graph.definitions("C300")[0])) < 40


def test_a_search_for_tests_says_when_it_ran_out_of_room(repo):
    def search(room):
        graph = graph_of(repo, _calls(20))
        found = reaching_tests(graph, map(Step, graph.definitions("f0")), Budget(60, room))
        return found, graph.project.decoded_bytes

    whole, size = search(10**9)
    cut, _ = search(size // 2)
    assert (whole.tests, whole.caveats) == (["test_0.py", "test_20.py"], [])
    assert cut.tests == ["test_0.py"]
    assert "only the nearest" in cut.caveats[0]


def test_only_a_large_checkouts_search_for_tests_keeps_to_the_hook(repo, tmp_path, monkeypatch):
    files = {"m.py": "def f(): return 2\n", "test_m.py": "import m\ndef test_it(): m.f()\n"}
    edits = {"m.py": (b"def f(): return 1\n", files["m.py"].encode())}
    monkeypatch.setattr(selection, "_LARGE_CHECKOUT_SECS", -1)
    assert selection.select_tests(graph_of(repo, files), edits).tests == ["test_m.py"]
    large = with_table(graph_of(repo), tmp_path / "links")
    assert "cut short" in selection.select_tests(large, edits).caveats[0]


def _calls(count):
    """A chain of calls from `f0`, with a test at each end."""
    files = {f"m{n + 1}.py": f"import m{n}\ndef f{n + 1}(): m{n}.f{n}()\n" for n in range(count)}
    files |= {f"test_{n}.py": f"import m{n}\ndef test_it(): m{n}.f{n}()\n" for n in (0, count)}
    return files | {"m0.py": "def f0(): ...\n"}


def test_a_large_checkouts_cut_search_for_tests_can_be_finished(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(near, "_IN_LARGE_CHECKOUT", 5)
    graph = with_table(graph_of(repo, _calls(20)), tmp_path / "links")
    target = find_target(graph, "f0")
    cut = blast_radius(graph, target, 1)
    assert (cut.tests, len(cut.tests_caveats)) == (["test_0.py"], 1)
    whole = blast_radius(graph, target, 1, for_tests=near.THOROUGH)
    assert (whole.tests, whole.tests_caveats) == (["test_0.py", "test_20.py"], [])


def test_imports_are_followed_without_decoding_and_past_the_budget(repo, tmp_path):
    graph = with_table(graph_of(repo, _calls(200)), tmp_path / "links")
    starts = [Step(graph.file("m0.py").top)]
    before = graph.project.decoded_bytes
    found = reaching_tests(graph, starts, Budget(60, definitions=0))
    assert (found.tests, found.complete) == (["test_0.py", "test_200.py"], True)
    assert graph.project.decoded_bytes == before


@pytest.mark.parametrize(
    ("path", "loading", "inert"),
    [
        ("b.py", "import a\n", "from typing import *\nif TYPE_CHECKING:\n    import a\n"),
        (
            "b.py",
            "if TYPE_CHECKING: ...\nelse:\n  import a\n",
            "if __name__ == '__main__':\n  import a\n",
        ),
        ("b.ts", "import { A } from './a'\n", "import type {\n  A,\n} from './a'\n"),
        ("b.ts", "export { A } from './a'\n", "export type { A } from './a'\n"),
    ],
)
@pytest.mark.parametrize("has_table", [False, True])
def test_the_tests_that_load_a_file_follow_each_edit(
    repo, tmp_path, has_table, path, loading, inert
):
    files = {
        "a.py": "class A: ...\n",
        "test_b.py": "import b\ndef test_it(): ...\n",
        "a.ts": "export class A {}\n",
        "b.test.ts": "import './b'\n",
    }
    graph = graph_of(repo, files | {path: inert})
    graph = with_table(graph, tmp_path / "links") if has_table else graph
    loaded, test = ("a.py", "test_b.py") if path == "b.py" else ("a.ts", "b.test.ts")

    def search():
        return reaching_tests(graph, [Step(graph.file(loaded).top)], Budget(60))

    for text, tests in ((inert, []), (loading, [test]), (inert + "\n", []), (loading, [test])):
        repo.write({path: text})
        refresh(graph, path)
        assert graph.remember("tests", search).tests == tests


@pytest.mark.parametrize("has_table", [False, True])
def test_a_name_that_a_package_offers_lazily_loads_its_file(repo, tmp_path, has_table):
    files = {
        "p/a.py": "def boot(): ...\nboot()\nclass Thing: ...\n",
        "p/__init__.py": "import typing\nif typing.TYPE_CHECKING:\n    from .a import Thing\n",
        "test_p.py": "from p import Thing\ndef test_it(): ...\n",
    }
    graph = graph_of(repo, files)
    graph = with_table(graph, tmp_path / "links") if has_table else graph
    assert near.tests_of(graph, find_target(graph, "boot")).tests == ["test_p.py"]


def test_namesakes_that_all_match_the_same_lines_are_cut_and_keep_their_sure_uses(
    repo, monkeypatch
):
    monkeypatch.setattr(users, "_MAX_REPEATS", 100)
    shape = "export interface I{0} {{ m(): void }}\nexport function u{0}(x: I{0}) {{ x.m() }}\n"
    files = {
        "shapes.ts": "".join(map(shape.format, range(60))),
        "classes.ts": "".join(f"export class C{n} {{ m() {{}} }}\n" for n in range(60)),
        "app.ts": "import { C59 } from './classes'\nnew C59().m()\n",
    }
    graph = graph_of(repo, files)
    uses = graph.file_users("classes.ts")
    assert ("app.ts", "C59.m") in {(use.path, use.target.qualified) for use in uses}
    assert len({use.line for use in uses if use.path == "shapes.ts"}) == 60
    assert len(uses) < 400
    assert "very many definitions of m" in " ".join(graph.caveats("classes.ts"))


def test_a_call_among_hundreds_of_overloads_may_mean_any(repo):
    overloads = "".join(f"  void put(T{n} value) {{}}\n" for n in range(201))
    files = {
        "Sink.java": f"class Sink {{\n{overloads}}}\n",
        "App.java": "class App { void run(Sink sink, T7 value) { sink.put(value); } }\n",
    }
    graph = graph_of(repo, files)
    assert [row.filepath for row in blast_radius(graph, find_target(graph, "put"), 1).direct] == [
        "App.java"
    ]
    for each in graph.definitions("put")[7:9]:
        assert [(use.path, use.confidence) for use in graph.users(each)] == [
            ("App.java", "inferred")
        ]


def test_a_cut_list_of_tests_names_the_argument_that_finishes_it(repo, in_process, monkeypatch):
    monkeypatch.setattr(radius_tool, "FOR_TOOL", Budget(60, definitions=2))
    repo.commit(_calls(8))
    cut = in_process.call("get_blast_radius", symbol="f0")
    assert (cut["tests"], "all_tests=true" in " ".join(cut["caveats"])) == (["test_0.py"], True)
    whole = in_process.call("get_blast_radius", symbol="f0", all_tests=True)
    assert (whole["tests"], whole["caveats"]) == (["test_0.py", "test_8.py"], [])


@pytest.mark.parametrize("condition", ["TYPE_CHECKING or EAGER", "__name__ == 'b'"])
def test_an_import_under_a_condition_that_can_hold_loads_its_file(repo, condition):
    files = {
        "a.py": "class A: ...\n",
        "b.py": f"if {condition}:\n    import a\n",
        "test_b.py": "import b\ndef test_it(): ...\n",
    }
    graph = graph_of(repo, files)
    assert reaching_tests(graph, [Step(graph.file("a.py").top)], Budget(60)).tests == ["test_b.py"]


def test_a_test_that_comes_to_start_a_script_is_found_by_the_next_question(repo):
    test = "import subprocess\ndef test_it(): subprocess.run(['{}'])\n"
    graph = graph_of(repo, {"tool.py": "def main(): ...\n", "test_run.py": test.format("ls")})
    assert near.tests_of(graph, find_target(graph, "main")).tests == []
    repo.write({"test_run.py": test.format("tool.py")})
    refresh(graph, "test_run.py")
    assert near.tests_of(graph, find_target(graph, "main")).tests == ["test_run.py"]
