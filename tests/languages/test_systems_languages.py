"""Go, Rust, C and C++: what the cases, which show only edges, cannot."""

import random
import re
from pathlib import Path

import pytest

from lain_server.impact.edit_diff import edit_impact
from lain_server.languages.calls import fits
from lain_server.languages.registry import is_indexed, language_of
from tests.support.graph import graph_of, refresh
from tests.support.repo import Repo

CASES = Path(__file__).with_name("cases")
FUNCTIONS = {
    "a.go": "package p\nfunc target() {}\nfunc f() { _ = %s }\n",
    "a.rs": "fn target() {}\nfn f() { %s; }\n",
    "a.c": "void target(void) {}\nvoid f(void) { %s; }\n",
    "a.cc": "void target() {}\nvoid f() { %s; }\n",
}
DEEP = {
    "brackets": "(" * 2000 + "target()" + ")" * 2000,
    "arguments": "g(" * 2000 + "target()" + ")" * 2000,
    "chain": "target()" + ".next()" * 2000,
    "sum": "target()" + " + 1" * 2000,
}


def projects(folder):
    for file in sorted((CASES / folder).glob("*.txt")):
        for case in file.read_text().split("\n=== "):
            yield dict(re.findall(r"(?ms)^--- (\S+)\n(.*?)(?=^---|^\?\?\?)", case))


def samples(folder):
    return [each for files in projects(folder) for each in files.items() if is_indexed(each[0])]


def edges(graph):
    symbols = (symbol for path in graph.files() for symbol in graph.file(path).scopes)
    uses = (use for symbol in symbols for use in graph.users(symbol))
    return {(use.path, use.line, repr(use.target), use.confidence) for use in uses}


def mangled(source, rng):
    tokens = re.findall(r"\w+|\s+|.", source)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(tokens) + 1)
        tokens[at : at + rng.randint(0, 3)] = rng.choices(tokens or [""], k=rng.randint(0, 2))
    return "".join(tokens)


@pytest.mark.parametrize("folder", ["go", "rust", "c"])
def test_source_in_mid_edit_gives_definitions_that_lie_inside_it(folder):
    rng = random.Random(1)
    for path, source in samples(folder) * 10:
        broken = mangled(source, rng).encode()
        facts = language_of(path).extract(broken, path.rpartition(".")[2])
        assert all(each.span[0] <= len(broken) for each in facts.definitions), broken


@pytest.mark.parametrize("folder", ["go", "rust", "c"])
def test_answers_recover_when_an_emptied_file_is_written_again(tmp_path, folder):
    for number, files in enumerate(projects(folder)):
        (root := tmp_path / str(number)).mkdir()
        repo = Repo(root)
        repo.git("init", "-q")
        graph = graph_of(repo, files)
        whole = edges(graph)
        for path, source in files.items():
            graph.project.memo.invalidate(files)
            for version in ("", source):
                repo.write({path: version})
                refresh(graph, path)
                now = edges(graph)
            assert now == whole, path


@pytest.mark.parametrize("path", FUNCTIONS)
@pytest.mark.parametrize("shape", DEEP)
def test_a_use_is_found_however_deeply_it_is_nested(repo, path, shape):
    graph = graph_of(repo, {path: FUNCTIONS[path] % DEEP[shape] + "\n" * 50})
    [target] = graph.definitions("target", path)
    assert [use.user.name for use in graph.users(target)] == ["f"]


@pytest.mark.parametrize(
    ("path", "definition", "calls"),
    [
        (
            "a.go",
            "package p\ntype T int\nfunc (t T) put(a, b int, rest ...int) {}\nfunc f(t T) {",
            {"t.put(1, 2, 3)": True, "t.put(1)": False, "T.put(t, 1)": False, "t.put(two())": None},
        ),
        (
            "a.rs",
            "struct T;\nimpl T { fn put(&self, a: u8) {} }\nfn f(t: T) {",
            {"t.put(1);": True, "T::put(&t, 1);": True, "assert!(t.put(1, 2));": False},
        ),
        (
            "a.hpp",
            "int put(int a, int b = 0);\nvoid f() {",
            {"put(1);": True, "put();": False, "put(1, 2, 3);": False},
        ),
    ],
)
def test_a_call_is_judged_against_the_parameters(repo, path, definition, calls):
    graph = graph_of(repo, {path: "\n".join([definition, *calls, "}\n"])})
    [put] = graph.definitions("put", path)
    verdicts = [fits(put.definition.parameters, use.arguments) for use in graph.users(put)]
    assert verdicts == list(calls.values())


def test_a_rust_test_module_counts_as_a_test_of_its_own_file(repo):
    source = "pub fn a() { 1; }\npub fn b() { 2; }\n#[cfg(test)]\nmod t { fn t() { super::a() } }\n"
    graph = graph_of(repo, {"src/lib.rs": source})

    def tests_after(old):
        return edit_impact(graph, "src/lib.rs", source.replace(old, "0").encode(), source.encode())

    assert list(tests_after("1").tests) == ["src/lib.rs"]
    assert list(tests_after("2").tests) == []


@pytest.mark.parametrize(
    ("path", "prototype", "definition", "call"),
    [
        ("add.c", "int add(int a);", "int add(int a) { return a; }", "add(1)"),
        (
            "add.cc",
            "struct K { int add(int a); };",
            "int K::add(int a) { return a; }",
            "K().add(1)",
        ),
    ],
)
def test_a_prototype_left_behind_does_not_hide_that_its_definition_is_gone(
    repo, path, prototype, definition, call
):
    include = '#include "add.h"\n'
    caller = path.replace("add", "use")
    files = {"add.h": prototype, path: include, caller: f"{include}int f() {{ return {call}; }}\n"}
    graph = graph_of(repo, files)
    [change] = edit_impact(graph, path, (include + definition).encode(), include.encode()).changes
    assert change.kind == "removed"
    assert [(each.filepath, each.fits) for each in change.callers] == [(caller, False)]


@pytest.mark.parametrize("is_written", [True, False])
def test_a_definition_that_outgrows_its_prototype_keeps_its_callers(repo, is_written):
    before = '#include "tax.h"\nint vat(int x) { return x; }\n'
    after = before.replace("int x", "int x, int y")
    cart = '#include "tax.h"\nint total(void) { return vat(1); }\n'
    files = {"include/tax.h": "int vat(int x);\n", "src/tax.c": before, "src/cart.c": cart}
    graph = graph_of(repo, files)
    assert [use.path for use in graph.file_users("src/tax.c")] == ["src/cart.c"]
    if is_written:
        repo.write({"src/tax.c": after})
        refresh(graph, "src/tax.c")
    [change] = edit_impact(graph, "src/tax.c", before.encode(), after.encode()).changes
    assert [(each.filepath, each.line, each.fits) for each in change.callers] == [
        ("src/cart.c", 2, False)
    ]
