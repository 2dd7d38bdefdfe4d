"""Undoing layout is never a loss, so nothing that changes the meaning may pass for it."""

import pytest

from lain_server.changes.contents import Content
from lain_server.changes.lines import lines_of
from lain_server.changes.rewrites import rewrite_of
from lain_server.changes.weave import committed_weave

LAYOUT = [
    ("a.py", "x = f('a',b)\n", 'x = f(\n    "a",\n    b,\n)\n'),
    ("a.py", "x = [\n    a\n    # more\n]\n", "x = [\n    a,\n    # more\n]\n"),
    ("a.py", "if a:\n  b()\n", "if a:\r\n    b()\r\n"),
    ("a.ts", "let a = {\n  b: 1\n}\n", "let a = {\n  b: 1,\n};\n"),
    ("a.sh", "if a; then\nrm  -f $b\nfi\n", "if a; then\n  rm -f \\\n    $b\nfi\n"),
    ("a.css", "a .b{top:0}\n", "a  .b { top: 0 }\n"),
    ("a.md", "- a\n  - b\n", "- a\n    - b\n"),
    ("Makefile", "all:  a\n\tcc a.c\n", "all: a\n\tcc  a.c\n"),
]
MEANING = [
    ("a.py", "x = [\n    'a'\n    'b',\n]\n", "x = [\n    'a',\n    'b',\n]\n"),
    ("a.py", "x = a\n", "x = a,\n"),
    ("a.py", "x = (a)\n", "x = (a,)\n"),
    ("a.py", "x = d[a]\n", "x = d[a,]\n"),
    ("a.py", "x = a * b + c\n", "x = a * (b + c)\n"),
    ("a.py", "x = s.split(' ')\n", "x = s.split('  ')\n"),
    ("a.py", "if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"),
    ("a.json", '{\n "a": 1\n "b": 2\n}\n', '{\n "a": 1,\n "b": 2\n}\n'),
    ("a.csv", "a,b,\nc,d\n", "a,b\nc,d\n"),
    ("a.sh", "rm -r $d /tmp\n", "rm -r $d/tmp\n"),
    ("a.sh", "a = 5\n", "a=5\n"),
    ("a.sh", "echo '$a'\n", 'echo "$a"\n'),
    (".env", "A = 5\n", "A=5\n"),
    ("a.css", "a .b { top: 0 }\n", "a.b { top: 0 }\n"),
    ("a.md", "- a\n- b\n", "- a\n  - b\n"),
    ("Makefile", "all:\n    cc a.c\n", "all:\n\tcc a.c\n"),
]


@pytest.mark.parametrize("case", LAYOUT + MEANING)
def test_only_what_keeps_the_meaning_is_layout(case):
    path, *texts = case
    one, other = (lines_of(path, Content(text.encode())) for text in texts)
    for old, new in ((one, other), (other, one)):
        kinds = {piece.kind for piece in rewrite_of(path, committed_weave(old), new).pieces()}
        assert (kinds == {"layout"}) == (case in LAYOUT)
