"""Java, Kotlin, C# and Swift are read however deep or broken their source is."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lain_server.languages.extraction import extract
from lain_server.languages.symbols import USES, SourceFile
from tests.languages.test_cases import read_cases

IN_A_FUNCTION = {
    "java": "class A { void f() { %s; } }",
    "cs": "class A { void f() { %s; } }",
    "kt": "fun f() { %s }",
    "swift": "func f() { %s }",
}
NESTINGS = [
    *((extension, "f(", ")") for extension in IN_A_FUNCTION),
    *((extension, "", ".next()") for extension in IN_A_FUNCTION),
    *((extension, "", " + a") for extension in IN_A_FUNCTION),
    *((extension, "if (a) { b(); } else ", "") for extension in ("java", "cs", "kt")),
    ("java", "f(x ->\n", ")"),
    ("java", "new A() { void f() {\n", ";} }"),
    ("cs", "f(x =>\n", ")"),
    ("cs", "new A { B =\n", "}"),
    ("kt", "run {\n", "}"),
    ("kt", "object : A() { fun f() {\n", "}\n}"),
    ("swift", "run {\n", "}"),
    ("swift", "if let a = b {\n", "}"),
    ("swift", "", ".next"),
]
SOURCES = [
    (path, re.findall(rb"\w+|\W", source))
    for case in read_cases()
    for path, source in case.values[0].items()
    if path.rpartition(".")[2] in IN_A_FUNCTION
]


@pytest.mark.parametrize(("extension", "opener", "closer"), NESTINGS)
def test_a_call_at_the_bottom_of_deep_nesting_is_found(extension, opener, closer):
    nested = opener * 600 + "needle()" + f"{closer}\n".replace("a\n", "a") * 600
    source = "\n" * 20 + IN_A_FUNCTION[extension] % nested
    packed = extract(f"a.{extension}", source.encode())
    assert not packed.skipped
    assert SourceFile("", "", packed).has(USES + "needle")


@given(st.sampled_from(SOURCES), st.sets(st.integers(0, 120), max_size=6))
def test_source_with_words_missing_still_gives_facts(source, missing):
    path, words = source
    packed = extract(path, b"".join(w for index, w in enumerate(words) if index not in missing))
    assert not packed.skipped
