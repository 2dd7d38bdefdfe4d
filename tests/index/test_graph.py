import pytest

from lain_server.languages.calls import fits
from lain_server.languages.expressions import dotted
from tests.index.asking import CLOCK, TICKS
from tests.support.graph import graph_of, refresh


def test_users_of_a_removed_name_are_found_by_assuming_the_old_version(repo):
    graph = graph_of(repo, {"app.py": TICKS})
    old = graph.parse("clock.py", CLOCK["clock.py"].encode())
    with graph.assuming(old):
        assert [(use.path, use.confidence) for use in graph.users(old.symbols[0])] == [
            ("app.py", "resolved")
        ]
    assert graph.definitions("tick") == []
    assert graph.imports("app.py")[0].paths == ()


def test_what_a_definition_uses_and_what_a_file_imports(repo):
    app = "import os, clock\nfrom .gone import x\ndef run():\n    clock.tick()\nclock.tock()\n"
    graph = graph_of(repo, CLOCK | {"app.py": app})
    used = {repr(use.target) for use in graph.uses(graph.definitions("run")[0])}
    assert used == {"clock.py::", "clock.py::tick"}
    assert [(each.module, each.paths, each.unresolved) for each in graph.imports("app.py")] == [
        ("os", (), False),
        ("clock", ("clock.py",), False),
        (".gone", (), True),
    ]


def test_constants_and_dotted_paths_are_followed_across_files(repo):
    files = {"topics.py": "class Topic:\n    PAID = 'order.paid'\n", "app.py": "import topics as t"}
    graph = graph_of(repo, files)
    scope = graph.file("app.py").top
    assert graph.strings(scope, dotted("t.Topic.PAID")) == ["order.paid"]
    assert graph.resolve(scope, dotted("t.Topic.PAID")) == graph.definitions("Topic.PAID")


def test_a_remembered_result_lapses_only_when_what_it_read_changes(repo):
    graph = graph_of(repo, {"a.toml": "1", "b.toml": ""})
    reads = []

    def read():
        return graph.remember("a", lambda: reads.append(graph.text("a.toml")))

    read()
    for change in range(600):
        refresh(graph, "b.toml")
        if change % 100 == 0:
            read()
    repo.write({"a.toml": "2"})
    refresh(graph, "a.toml")
    for _ in range(600):
        refresh(graph, "b.toml")
    read()
    assert reads == ["1", "2"]


@pytest.mark.parametrize(
    ("parameters", "call", "expected"),
    [
        ("a, b=1", "Cart().add(1)", True),
        ("a, b", "Cart().add(1)", False),
        ("a", "Cart().add(1, 2)", False),
        ("a", "Cart.add(cart, 1)", True),
        ("a", "Cart().add(1, a=2)", False),
        ("a, /", "Cart().add(a=1)", False),
        ("a, /, **more", "Cart().add(1, a=2)", True),
        ("*rest, key", "Cart().add(1, 2, key=3)", True),
        ("*, key", "Cart().add(*rest)", False),
        ("a, b", "Cart().add(**options)", None),
    ],
)
def test_a_call_fits_by_count_and_by_name(repo, parameters, call, expected):
    source = f"class Cart:\n    def add(self, {parameters}): ...\n{call}\n"
    graph = graph_of(repo, {"cart.py": source})
    [add] = graph.definitions("Cart.add")
    [use] = graph.users(add)
    assert fits(add.definition.parameters, use.arguments) is expected
