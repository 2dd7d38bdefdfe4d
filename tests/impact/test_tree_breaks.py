"""Uses that fit in one tree and not in another."""

from lain_server.impact.tree_breaks import breaks_between
from tests.support.graph import graph_of

QUOTE = b"def quote(item): ...\n"
CALL = b"from prices import quote\nquote(1)\n"


def sites(found):
    return [(use.filepath, use.line, use.target, use.certainty) for use in found.uses]


def test_a_call_that_needs_a_peers_uncommitted_signature(repo):
    mine = CALL.replace(b"(1)", b"(1, 2)")
    graph = graph_of(repo, {"prices.py": b"def quote(item, tax): ...\n", "cart.py": mine})
    found = breaks_between(graph, {}, {"prices.py": QUOTE})
    assert sites(found) == [("cart.py", 2, "quote", "broken")]
    assert (found.uses[0].target_path, found.caveats) == ("prices.py", [])
    assert found.uses[0].reason


def test_a_rename_with_its_callers_breaks_only_the_one_that_a_merge_brings(repo):
    graph = graph_of(repo, {"prices.py": QUOTE, "cart.py": CALL})
    renamed = {"prices.py": QUOTE, "cart.py": CALL}
    renamed = {path: text.replace(b"quote", b"price") for path, text in renamed.items()}
    assert sites(breaks_between(graph, {}, renamed)) == []
    theirs = {"till.py": CALL}
    assert sites(breaks_between(graph, theirs, renamed | theirs))[-1][:2] == ("till.py", 2)
    assert graph.file("till.py") is None


def test_a_file_that_cannot_be_read_is_a_caveat(repo):
    graph = graph_of(repo, {"prices.py": QUOTE, "cart.py": CALL})
    found = breaks_between(graph, {}, {"prices.py": b"def quote(item:\n"})
    assert found.uses == []
    assert "syntax error" in found.caveats[0]


def test_a_moved_file_breaks_its_importers_and_its_own_relative_imports(repo):
    cart = b"import { tax } from './tax'\nexport const total = tax\n"
    files = {"cart.ts": cart, "tax.ts": "export const tax = 1", "app.ts": "import './cart'"}
    found = breaks_between(graph_of(repo, files), {}, {"cart.ts": None, "shop/cart.ts": cart})
    assert sites(found) == [
        ("app.ts", 1, "cart.ts", "broken"),
        ("shop/cart.ts", 1, "tax.ts", "broken"),
    ]


def test_a_call_that_needs_a_peers_uncommitted_file_or_field(repo):
    row = b"from dataclasses import dataclass\n@dataclass\nclass Row:\n    id: int\n"
    mine = CALL + b"from rows import Row\nRow(id=1, age=2)\n"
    files = {"prices.py": QUOTE, "rows.py": row + b"    age: int = 0\n", "cart.py": mine}
    found = breaks_between(graph_of(repo, files), {}, {"prices.py": None, "rows.py": row})
    assert {(use.line, use.certainty) for use in found.uses} == {(2, "broken"), (4, "broken")}
