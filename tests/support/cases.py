"""The files and checks of the language cases: see tests/languages/test_cases.py."""

import re
from pathlib import Path

import pytest

CASES = Path(__file__).parents[1] / "languages/cases"


def read_cases():
    for file in sorted(CASES.glob("*/*.txt")):
        for block in re.split(r"(?m)^=== ", file.read_text())[1:]:
            title, _, body = block.partition("\n")
            checks = re.findall(r"(?m)^\?\?\? (.*)$", body)
            _, *pieces = re.split(r"(?m)^--- (\S+)\n", re.sub(r"(?m)^\?\?\? .*\n?", "", body))
            files = dict(zip(pieces[::2], map(str.encode, pieces[1::2]), strict=True))
            yield pytest.param(files, checks, id=f"{file.parent.name}: {title}")
