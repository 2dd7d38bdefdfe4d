from itertools import product
from pathlib import PurePosixPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lain_server.claims.patterns import overlap
from lain_server.claims.rules import Claim, judge
from lain_server.repo.locations import Location, comparable
from lain_server.repo.repositories import remote_name


def claim(agent, path="a.py", root="/main", repository="shop", **fields):
    return Claim(agent, Location(repository, root, path, path), 0, **fields)


def outcome(wanted, held):
    verdict = judge([wanted], [held])
    return "conflict" if verdict.conflicts else "advisory" if verdict.advisories else "free"


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        ({}, {}, "conflict"),
        ({"intent": "read"}, {}, "advisory"),
        ({"intent": "read"}, {"intent": "read"}, "free"),
        ({"path": "b.py"}, {}, "free"),
        ({"symbols": ("f",)}, {}, "conflict"),
        ({"symbols": ("f",)}, {"symbols": ("g",)}, "free"),
        ({"symbols": ("Cart",)}, {"symbols": ("Cart.add",)}, "conflict"),
        ({"symbols": ("Cart",)}, {"symbols": ("Cart::add",)}, "conflict"),
        ({"symbols": ("Cart",)}, {"symbols": ("CartItem.add",)}, "free"),
        ({"symbols": ("Cart.add",)}, {"symbols": ("Cart.remove",)}, "free"),
        ({"root": "/worktree"}, {}, "advisory"),
        ({"root": "/worktree", "scope": "repository"}, {}, "conflict"),
        ({"root": "/other", "repository": "other", "scope": "repository"}, {}, "free"),
        ({"parent_id": "b"}, {}, "free"),
        ({"parent_id": "p"}, {"parent_id": "p"}, "conflict"),
        ({"path": "src/a.py"}, {"path": "src", "shape": "folder"}, "conflict"),
        ({"path": "src2/a.py"}, {"path": "src", "shape": "folder"}, "free"),
    ],
)
def test_two_claims_collide_alike_whichever_came_first(ours, theirs, expected):
    one, other = claim("a", **ours), claim("b", **theirs)
    assert outcome(one, other) == outcome(other, one) == expected


@pytest.mark.parametrize(
    ("glob", "other", "shape", "expected"),
    [
        ("billing/**", "billing/tax/vat.py", "file", True),
        ("billing/*.py", "billing/tax/vat.py", "file", False),
        ("**/*.py", "a.py", "file", True),
        ("**/*.py", "**/*.md", "glob", False),
        ("src/a*", "src/*z", "glob", True),
        ("**/*.py", "docs", "folder", True),
        ("src/*.{ts,tsx}", "src/a.tsx", "file", True),
        ("src/[ab].py", "src/b.py", "file", True),
        ("src/[!ab].py", "src/b.py", "file", False),
        ("app/[id]/**", "app/[id]/page.tsx", "file", True),
    ],
)
def test_globs_meet_files_folders_and_other_globs(glob, other, shape, expected):
    assert overlap(glob, "glob", other, shape) == overlap(other, shape, glob, "glob") == expected


segments = st.text("ab*?", min_size=1, max_size=2).filter(lambda text: text != "**")
globs = st.lists(segments, min_size=1, max_size=2).map("/".join)
NAMES = ["".join(letters) for size in (1, 2, 3) for letters in product("ab", repeat=size)]
PATHS = [PurePosixPath("/", *parts) for size in (1, 2) for parts in product(NAMES, repeat=size)]


@given(globs, globs)
def test_two_globs_overlap_exactly_when_some_path_matches_both(left, right):
    witnessed = any(path.match(f"/{left}") and path.match(f"/{right}") for path in PATHS)
    assert overlap(left, "glob", right, "glob") == witnessed


def test_scenario_7_spellings_are_one_name_where_the_filesystem_folds_them():
    assert comparable("Caf\u00e9.ts", folds_case=True) == comparable(
        "cafe\u0301.ts", folds_case=True
    )
    assert comparable("Caf\u00e9.ts", folds_case=False) != comparable(
        "cafe\u0301.ts", folds_case=False
    )


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:Acme/shop.git",
        "ssh://git@example.com:22/acme/shop",
        "https://user:secret@Example.com/acme/shop.git/",
    ],
)
def test_spellings_of_a_remote_name_one_repository(url):
    assert remote_name(url) == "example.com/acme/shop"
