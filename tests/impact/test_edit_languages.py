"""The same edits in every language: `ship` takes one argument, and another file calls it."""

from typing import NamedTuple

import pytest

from lain_server.impact.edit_diff import edit_impact
from tests.support.graph import graph_of


class Sample(NamedTuple):
    path: str
    frame: str
    """The file, with FUNCTION where `function` goes."""
    function: str
    parameter: str
    comment: str
    others: dict[str, str]
    """The caller's file comes first."""


SAMPLES = {
    "python": Sample(
        "post.py",
        "FUNCTION\ndef other(): ...\n",
        "def ship(order):\n    return 41\n",
        ", note",
        "# it's (so",
        {"app.py": "from post import ship\ndef run(): ship(1)\n"},
    ),
    "typescript": Sample(
        "post.ts",
        "FUNCTION\nexport function other() {}\n",
        "export function ship(order: number): number {\n  return 41;\n}\n",
        ", note: string",
        "// it's (so",
        {"app.ts": "import { ship } from './post';\nfunction run() { ship(1); }\n"},
    ),
    "typescript arrow": Sample(
        "post.ts",
        "FUNCTION\nexport const other = 1;\n",
        "export const ship = (order: number): number => {\n  return 41;\n};\n",
        ", note: string",
        "/* it's (so */",
        {"app.ts": "import * as post from './post';\nfunction run() { post.ship(1); }\n"},
    ),
    "typescript method": Sample(
        "post.ts",
        "export class Post {\nFUNCTION\n  other() {}\n}\n",
        "  ship(order: number): number {\n    return 41;\n  }\n",
        ", note: string",
        "// it's (so",
        {"app.ts": "import { Post } from './post';\nfunction run(p: Post) { p.ship(1); }\n"},
    ),
    "go": Sample(
        "post.go",
        "package shop\nFUNCTION\nfunc other() {}\n",
        "func ship(order int) int {\n\treturn 41\n}\n",
        ", note string",
        "// it's (so",
        {"app.go": "package shop\nfunc run() { ship(1) }\n", "go.mod": "module shop\n"},
    ),
    "go method": Sample(
        "post.go",
        "package shop\ntype Post struct{}\nFUNCTION\nfunc other() {}\n",
        "func (p *Post) ship(order int) int {\n\treturn 41\n}\n",
        ", note string",
        "// it's (so",
        {"app.go": "package shop\nfunc run(p *Post) { p.ship(1) }\n", "go.mod": "module shop\n"},
    ),
    "rust": Sample(
        "src/post.rs",
        "FUNCTION\npub fn other<'a>(x: &'a str) {}\n",
        "pub fn ship(order: u32) -> u32 {\n    41\n}\n",
        ", note: &str",
        "// it's (so",
        {
            "src/lib.rs": "mod post;\nfn run() { post::ship(1); }\n",
            "Cargo.toml": '[package]\nname = "shop"\n',
        },
    ),
    "java": Sample(
        "shop/Post.java",
        "package shop;\npublic class Post {\nFUNCTION\n  void other() {}\n}\n",
        "  public int ship(int order) {\n    return 41;\n  }\n",
        ", String note",
        "/** it's (so */",
        {"shop/App.java": "package shop;\nclass App { void run(Post p) { p.ship(1); } }\n"},
    ),
    "kotlin": Sample(
        "Post.kt",
        "package shop\nFUNCTION\nfun other() {}\n",
        "fun ship(order: Int): Int {\n    return 41\n}\n",
        ", note: String",
        "// it's (so",
        {"App.kt": "package shop\nfun run() { ship(1) }\n"},
    ),
    "csharp": Sample(
        "Post.cs",
        "namespace Shop;\npublic class Post {\nFUNCTION\n  void Other() {}\n}\n",
        "  public int ship(int order) {\n    return 41;\n  }\n",
        ", string note",
        "/// it's (so",
        {"App.cs": "namespace Shop;\nclass App { void Run(Post p) { p.ship(1); } }\n"},
    ),
    "ruby": Sample(
        "post.rb",
        "class Post\nFUNCTION\n  def other; end\nend\n",
        "  def ship(order)\n    41\n  end\n",
        ", note",
        "# it's (so",
        {"app.rb": "require_relative 'post'\nPost.new.ship(1)\n"},
    ),
    "php": Sample(
        "Post.php",
        "<?php\nclass Post {\nFUNCTION\n  function other() {}\n}\n",
        "  public function ship($order) {\n    return 41;\n  }\n",
        ", $note",
        "# it's (so",
        {"app.php": "<?php\nfunction run(Post $p) { $p->ship(1); }\n"},
    ),
    "swift": Sample(
        "Post.swift",
        "FUNCTION\nfunc other() {}\n",
        "func ship(_ order: Int) -> Int {\n    return 41\n}\n",
        ", note: String",
        "// it's (so",
        {"App.swift": "import Foundation\nfunc run() { ship(1) }\n"},
    ),
    "c": Sample(
        "post.h",
        "FUNCTION\nvoid other(void);\n",
        "static inline int ship(int order) {\n    return 41;\n}\n",
        ", char *note",
        "/* it's (so */",
        {"app.c": '#include "post.h"\nvoid run(void) { ship(1); }\n'},
    ),
    "cpp": Sample(
        "post.hpp",
        "class Post {\npublic:\nFUNCTION\n  void other();\n};\n",
        "  int ship(int order) {\n    return 41;\n  }\n",
        ", char *note",
        "// it's (so",
        {"app.cpp": '#include "post.hpp"\nvoid run(Post &p) { p.ship(1); }\n'},
    ),
}


def with_parameter(sample):
    head, _, rest = sample.function.partition("order")
    return head + "order" + rest.replace(")", sample.parameter + ")", 1)


def with_comments(sample):
    commented = sample.function.replace("\n", f" {sample.comment}\n\n")
    return f"{sample.comment}\n" + commented.replace("ship(", "ship( ")


EDITS = {
    "body": lambda sample: sample.function.replace("41", "42"),
    "signature": with_parameter,
    "renamed": lambda sample: sample.function.replace("ship", "send"),
    "removed": lambda sample: "",
    "nothing": with_comments,
}


@pytest.mark.parametrize("language", SAMPLES)
def test_each_kind_of_change_is_told_apart_and_reaches_its_caller(repo, language):
    sample = SAMPLES[language]
    before = sample.frame.replace("FUNCTION", sample.function).encode()
    caller = next(iter(sample.others))
    found = {}
    for kind, edit in EDITS.items():
        after = sample.frame.replace("FUNCTION", edit(sample)).encode()
        graph = graph_of(repo, {sample.path: after, **sample.others})
        found[kind] = [
            (
                change.symbol[-4:],
                change.kind,
                [(c.filepath, c.line, c.fits) for c in change.callers],
            )
            for change in edit_impact(graph, sample.path, before, after).changes
        ]
    assert found.pop("nothing") == []
    assert found == {kind: [("ship", kind, [(caller, 2, kind == "body")])] for kind in found}


TYPESCRIPT = "export function ship(order: number, note?: string) {\n  return 'a';\n}\n"
CALLS = "import { ship } from './post';\nship(1);\nship(1, 'x');\n"


def typescript_changes(repo, after, before=TYPESCRIPT, others=None):
    graph = graph_of(repo, {"post.ts": after, "app.ts": CALLS, **(others or {})})
    return edit_impact(graph, "post.ts", before.encode(), after.encode()).changes


@pytest.mark.parametrize(
    ("old", "new", "verdicts"),
    [
        ("note?: string", "note: string", [False, True]),
        ("note?: string", "note?: string, ...rest: number[]", [True, True]),
        ("note?: string", "note = ''", [True, True]),
        (", note?: string", "", [True, False]),
        ("order: number", "order: string", [False, False]),
        ("export function", "function", [False, False]),
    ],
)
def test_typescript_calls_are_judged_by_the_new_signature(repo, old, new, verdicts):
    (change,) = typescript_changes(repo, TYPESCRIPT.replace(old, new))
    assert [caller.fits for caller in sorted(change.callers, key=lambda c: c.line)] == verdicts


def test_a_formatter_changes_nothing_in_typescript(repo):
    after = 'export function ship(\n\torder: number,\n\tnote?: string,\n) {\n\treturn "a"\n}\n'
    assert typescript_changes(repo, after) == []


@pytest.mark.parametrize(
    ("after", "kind"),
    [
        ("export { ship } from './core';\n", "body"),
        ("export * from './core';\n", "body"),
        (TYPESCRIPT.removeprefix("export ") + "export { ship };\n", "body"),
        ("import { ship } from './core';\n", "removed"),
    ],
)
def test_a_moved_typescript_name_is_removed_only_if_it_is_not_exported(repo, after, kind):
    changes = typescript_changes(repo, after, others={"core.ts": TYPESCRIPT})
    assert {change.kind for change in changes} | {"body"} == {kind, "body"}


def test_a_name_dropped_from_a_barrel_breaks_its_importers(repo):
    barrel = "export { ship } from './core';\n"
    (change,) = typescript_changes(repo, "", barrel, {"core.ts": TYPESCRIPT})
    assert (change.symbol, change.broken_callers[0].filepath) == ("ship", "app.ts")


@pytest.mark.parametrize("after", [b"package shop\n", None])
def test_a_go_function_that_moved_within_its_package_breaks_nobody(repo, after):
    sample = SAMPLES["go"]
    source = "package shop\n" + sample.function
    graph = graph_of(
        repo, {"moved.go": source, **sample.others, **({"post.go": after} if after else {})}
    )
    changes = edit_impact(graph, "post.go", source.encode(), after).changes
    assert [change.broken_callers for change in changes] == [[]]


@pytest.mark.parametrize(
    ("before", "after", "caller", "breaks"),
    [
        ("export default function ship() {}", "export default function send() {}", "ship", False),
        ("export default function ship() {}", "export function ship() {}", "ship", True),
        ("export function ship() {}", "export default function ship() {}", "{ ship }", True),
        (
            "function ship() {}\nexport { ship }",
            "function ship() {}\nexport { ship as send }",
            "{ ship }",
            True,
        ),
        (
            "function ship() {}\nmodule.exports = { ship }",
            "function ship() {}\nmodule.exports = {}",
            "{ ship }",
            True,
        ),
        ("export default function ship() {}", "export const other = 1", "ship", True),
        ("export function ship(a) {}", "export const ship = (a) => {}", "{ ship }", False),
    ],
)
def test_javascript_importers_break_only_when_their_export_goes(
    repo, before, after, caller, breaks
):
    graph = graph_of(
        repo, {"post.js": after, "app.js": f"import {caller} from './post';\nship(1);\n"}
    )
    changes = edit_impact(graph, "post.js", before.encode(), after.encode()).changes
    assert any(change.broken_callers for change in changes) == breaks
