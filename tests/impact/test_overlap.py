import pytest

from lain_server.common.errors import LainError
from lain_server.impact.overlap import overlapping_symbols, read_fork
from tests.support.graph import graph_of

CART = """\
class Cart:
    def total(self):
        self.cached = 1

    def empty(self):
        return 2


def ship():
    return 3
"""


def fork(repo, on_main, on_topic):
    repo.commit({"cart.py": CART, "notes.md": "0\n"})
    repo.git("branch", "topic")
    repo.commit(on_main)
    repo.git("switch", "-q", "topic")
    repo.commit(on_topic)


@pytest.mark.parametrize(
    ("on_main", "on_topic", "expected"),
    [
        (CART.replace("1", "10"), CART.replace("1", "11"), ["Cart.total"]),
        (CART.replace("1", "10"), CART.replace("2", "20"), []),
        (CART.replace("3", "3  # why"), CART.replace("3", "30"), []),
        (CART.replace("3", "30"), CART.replace("3", "30").replace("2", "20"), []),
        (None, CART.replace("2", "20"), ["Cart.empty"]),
        (CART + "def new(): 4\n", CART + "def new(): 5\n", ["new"]),
        (CART.replace("1", "10"), CART, []),
    ],
)
def test_only_what_both_sides_really_changed_overlaps(repo, on_main, on_topic, expected):
    fork(repo, {"cart.py": on_main}, {"cart.py": on_topic})
    graph, contested = graph_of(repo), read_fork(repo.root, "main", "HEAD").contested
    assert [name for file in contested for name in overlapping_symbols(graph, file)] == expected


def test_the_report_follows_a_rename_and_names_files_that_it_cannot_compare(repo, coordinator):
    moved = {"cart.py": None, "basket.py": CART.replace("3", "31"), "notes.md": "2\n"}
    fork(repo, {"cart.py": CART.replace("3", "30"), "notes.md": "1\n"}, moved)
    report = coordinator.call("check_overlap", base="main")
    assert report["total_overlaps"] == 1
    assert report["files"] == [{"path": "basket.py", "symbols": ["ship"]}]
    assert report["not_compared"] == ["notes.md"]


@pytest.mark.parametrize("ref", ["nowhere", "--all", "", "a\0b"])
def test_a_ref_that_is_no_commit_is_named(repo, ref):
    with pytest.raises(LainError, match="base must name a commit"):
        read_fork(repo.root, ref, "HEAD")


def test_unrelated_histories_are_refused(repo):
    repo.git("switch", "-q", "--orphan", "other")
    repo.commit({"a.py": ""})
    with pytest.raises(LainError, match="share no commit"):
        read_fork(repo.root, "main", "HEAD")
