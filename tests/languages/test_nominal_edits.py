"""What the post-edit report says about callers in Java, Kotlin, C# and Swift."""

import pytest

from lain_server.impact.edit_diff import edit_impact
from tests.support.graph import graph_of

# Each: the extension, a file with a gap, what fills it before and after, and a caller whose
# first line no longer fits while its second does.
EDITS = {
    "one of two Java overloads": (
        "java",
        "class Shop { void ship(%s) {} void ship(int a, int b, int c) {} }",
        ("int a", "int a, int b"),
        "class User { void f(Shop s) { s.ship(1);\ns.ship(1, 2, 3); } }",
    ),
    "a Java constructor": (
        "java",
        "class Shop { Shop(%s) {} }",
        ("int... all", "int a, int... rest"),
        "class User { Object a = new Shop();\nObject b = new Shop(1, 2); }",
    ),
    "a Java record": (
        "java",
        "record Shop(%s) {}",
        ("int a", "int a, int b"),
        "class User { Object a = new Shop(1);\nObject b = new Shop(1, 2); }",
    ),
    "a Kotlin default before a trailing lambda": (
        "kt",
        "fun ship(%s, done: () -> Unit) {}",
        ("a: Int = 1", "a: Int"),
        "val a = ship { }\nval b = ship(a = 1) { }",
    ),
    "a Kotlin primary constructor": (
        "kt",
        "data class Shop(val a: Int, %s)",
        ("val b: Int = 1", "val b: Int"),
        "val a = Shop(1)\nval b = Shop(1, b = 2)",
    ),
    "a C# extension method, also called statically": (
        "cs",
        "static class Shop { public static void Ship(this string s, %s) {} }",
        ("int a = 1", "int a"),
        'class User { void F() { Shop.Ship("a");\n"a".Ship(a: 1); } }',
    ),
    "a Swift label": (
        "swift",
        "class Shop: UIView { func ship(%s: Int, done: () -> Void) {} }",
        ("to", "towards"),
        "let a = Shop().ship(to: 1) { }\nlet b = Shop().ship(towards: 1) { }",
    ),
    "a Swift memberwise initialiser": (
        "swift",
        "struct Shop {\n  let a: Int\n  var note: String?\n  %s\n}",
        ("", "let b: Int"),
        "let a = Shop(a: 1)\nlet b = Shop(a: 1, b: 2)",
    ),
}


@pytest.mark.parametrize(("extension", "source", "fillings", "user"), EDITS.values(), ids=EDITS)
def test_a_call_that_no_longer_fits_is_told_from_one_that_does(
    repo, extension, source, fillings, user
):
    before, after = (f"{source % each}\n".encode() for each in fillings)
    graph = graph_of(repo, {f"Shop.{extension}": after, f"User.{extension}": f"{user}\n"})
    changes = edit_impact(graph, f"Shop.{extension}", before, after).changes
    verdicts = {
        (c.line, c.fits) for change in changes for c in change.callers if c.fits is not None
    }
    assert verdicts == {(1, False), (2, True)}


def test_a_new_annotation_is_no_change_of_signature(repo):
    before = b"class Shop {\n  void ship() {}\n}\n"
    after = b"class Shop {\n  @Deprecated\n  void ship() {}\n}\n"
    graph = graph_of(repo, {"Shop.java": after})
    changes = edit_impact(graph, "Shop.java", before, after).changes
    assert [(each.symbol, each.kind) for each in changes] == [("Shop.ship", "body")]
