"""TypeScript, Ruby and PHP are read however deep or broken their source is."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lain_server.languages.extraction import extract
from lain_server.languages.registry import language_name
from lain_server.languages.symbols import USES, SourceFile
from tests.languages.test_cases import read_cases

DEPTH = 1500
SAMPLES = [
    (path, re.findall(rb"\w+|\s+|.", source))
    for case in read_cases()
    for path, source in case.values[0].items()
    if source and language_name(path) in ("typescript", "ruby", "php")
]


@pytest.mark.parametrize(
    ("path", "start", "opener", "middle", "closer"),
    [
        ("a.ts", "", "(", "needle()", ")"),
        ("a.ts", "", "", "needle()", ".then(f)"),
        ("a.ts", "", "f(() => {", "needle()", "})"),
        ("a.ts", "", "if (a) {} else", "{ needle() }", ""),
        ("a.ts", "const x = ", "{a:", "needle", "}"),
        ("a.ts", "type X = ", "Box<", "needle", ">"),
        ("a.jsx", "", "<Box>", "{needle}", "</Box>"),
        ("a.rb", "", "a do", "needle", "end"),
        ("a.rb", "", "module A", "needle", "end"),
        ("a.php", "<?php ", "if ($a) {", "needle();", "}"),
        ("a.php", "<?php ", "f([", "needle()", "])"),
    ],
)
def test_a_name_at_the_bottom_of_deep_nesting_is_found(path, start, opener, middle, closer):
    source = start + f"{opener}\n" * DEPTH + middle + f"\n{closer}" * DEPTH
    assert SourceFile(path, "", extract(path, source.encode())).has(USES + "needle")


@given(st.sampled_from(SAMPLES), st.lists(st.tuples(st.integers(0), st.integers(0)), max_size=4))
def test_source_with_misplaced_words_still_gives_facts(sample, moves):
    path, words = sample[0], list(sample[1])
    for origin, destination in moves:
        words.insert(destination % len(words), words.pop(origin % len(words)))
    packed = extract(path, b"".join(words))
    assert not packed.skipped
    assert SourceFile(path, "", packed).scopes
