"""The test without the graph never hides a change that the full comparison finds."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lain_server.impact.edit_diff import edit_impact
from lain_server.impact.quick_test import may_change_contract
from tests.support.graph import graph_of
from tests.support.repo import Repo

FILES = {
    "a.py": """\
# Money's parts
RATE = 20  # in all
UNIT: str = 'cent'
class Cart:
    limit = 3

    @cached
    def total(
        self, tax=3
    ):
        self.seen = 3
        if tax:
            return 41 + 3
        return 3

    def size(self): ...


def other(a):
    return a, 3
""",
    "a.ts": """\
export class Cart {
  limit = 3
  total(
    tax: { rate: 3 },
  ): {
    net: 3
  } {
    if (tax) {
      return 41 + '{'
    }
  }
}
export const api = {
  list: 3,
}
export interface Row {
  id(): {
    n: 3
  }
}
""",
    "a.go": "package a\n\ntype T struct {\n\tn [3]int\n}\n\nfunc (t *T) Total(n [3]int) int {\n"
    "\tif n {\n\t\treturn 41\n\t}\n\treturn 3\n}\n",
    "a.rs": "pub struct T {\n    n: [u8; 3],\n}\nimpl T {\n"
    "    pub fn total<'a>(&'a self) -> u32 {\n"
    "        41 + 3\n    }\n    fn size() {}\n}\n",
    "A.java": "class A {\n  int limit = 3;\n  @Deprecated\n  public int total(int n)\n  {\n"
    "    return 41 + 3;\n  }\n  enum E {\n    ONE(3) {\n      int n = 3;\n    };\n  }\n}\n",
    "a.rb": "class Cart\n  def total(tax)\n    @seen = 3\n    41 + 3\n  end\n\n"
    "  def size\n  end\nend\n",
}
PIECES = [
    "",
    "x",
    ", y",
    "(",
    ")",
    "{",
    "}",
    "\n",
    "\n}\n",
    "\nend\n",
    '"',
    "/*",
    "#",
    "\nclass Z:",
]


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return graph_of(Repo.create(tmp_path_factory.mktemp("quick"), FILES))


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("path", FILES)
def test_an_edit_inside_a_body_needs_no_graph(path, line_end):
    before = FILES[path].replace("\n", line_end).encode()
    assert not may_change_contract(path, before, before.replace(b"41", b"f(42)"))
    assert may_change_contract(path, before, before.replace(b"otal", b"ally"))
    assert may_change_contract(path, before, None)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("self.seen", "self.known"),
        ("return a, 3", "return a, 3, 4"),
        ("41 + 3", "(41"),
        ("tax=3", "tax"),
        ("RATE", "PART"),
        ("RATE", "# RATE"),
        ("= 20", "= 2, 0"),
        ("parts\n", "parts "),
        ("# Money", '# """'),
    ],
)
def test_a_python_body_can_change_a_contract(old, new):
    before = FILES["a.py"]
    assert may_change_contract("a.py", before.encode(), before.replace(old, new).encode())


@pytest.mark.parametrize(
    ("old", "new"),
    [("20", "-2.5"), ("cent", "a b"), ("parts", "bits"), ("def other", "# Why.\n\ndef other")],
)
def test_a_python_comment_or_constant_needs_no_graph(old, new):
    before = FILES["a.py"]
    assert not may_change_contract("a.py", before.encode(), before.replace(old, new).encode())


def test_a_file_that_is_not_code_changes_no_contract():
    assert not may_change_contract("notes.txt", b"a", b"b")


@settings(max_examples=600, derandomize=True, deadline=None)
@given(
    st.sampled_from(list(FILES)), st.integers(0, 300), st.integers(0, 12), st.sampled_from(PIECES)
)
def test_what_it_passes_breaks_nothing(graph, path, at, length, piece):
    before, at = FILES[path], at % len(FILES[path])
    after = (before[:at] + piece + before[at + length :]).encode()
    if not may_change_contract(path, before.encode(), after):
        changes = edit_impact(graph, path, before.encode(), after).changes
        assert [each for each in changes if each.may_break] == []
