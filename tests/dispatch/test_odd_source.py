"""Source in mid-edit, or of an absurd shape, neither crashes nor stalls the detectors."""

import random

import pytest

from lain_server.impact.dispatch.inventory import dispatch_sites
from lain_server.impact.dispatch.links import blind_spots, heuristic_callers
from tests.dispatch import test_other_languages_links, test_python_links, test_typescript_links
from tests.dispatch.marked import split_files
from tests.support.graph import graph_of, refresh

HANDLER = 'def ship(): ...\nbus.subscribe("paid", ship)\n'


@pytest.fixture(autouse=True)
def _no_detector_fails(caplog):
    yield
    assert not caplog.get_records("call")


def rows(graph, paths):
    return [(heuristic_callers(graph, path), blind_spots(graph, path)) for path in sorted(paths)]


@pytest.mark.parametrize(
    "cases", [test_python_links, test_typescript_links, test_other_languages_links]
)
def test_after_random_cuts_the_answers_are_those_of_a_rebuild(repo, cases):
    chance = random.Random(27)
    for project in cases.PROJECTS.values():
        files = {path: text.encode() for path, text in split_files(project).items()}
        graph = graph_of(repo, files)
        rows(graph, files)
        for path in chance.choices(list(files), k=2):
            start = chance.randint(0, len(files[path]))
            repo.write({path: files[path][:start] + files[path][start + chance.randint(1, 30) :]})
            refresh(graph, path)
            rebuilt = graph_of(repo)
            assert rows(graph, files) == rows(rebuilt, files)
            assert dispatch_sites(graph) == dispatch_sites(rebuilt)
        repo.write(dict.fromkeys(files))


@pytest.mark.parametrize(
    "odd",
    [
        "A = B\nB = A\nbus.publish(A)",
        "def a(t): b(t)\ndef b(t):\n    a(t)\n    bus.publish(t)",
        "bus.publish(" + "(\n" * 80 + "x" + ")" * 81,
        "bus.publish(" + '"a" +\n' * 150 + "x)",
        "def f(x):\n" + "    x = x + x\n" * 60 + "    bus.publish(x)",
        "r = APIRouter()\nr.include_router(r, prefix='/a')\n@r.get('/{a}{b}*/*/*')\ndef h(): ...",
    ],
    ids=["constants in a ring", "wrappers in a ring", "deep", "long", "doubling", "own mount"],
)
def test_an_absurd_file_does_not_hide_its_neighbours_links(repo, odd):
    graph = graph_of(repo, {"h.py": HANDLER, "odd.py": odd, "p.py": 'bus.publish("paid")'})
    assert [row.filepath for row in heuristic_callers(graph, "h.py")] == ["p.py"]
    assert heuristic_callers(graph, "odd.py") == []


def test_source_as_windows_saves_it_gives_the_right_line(repo):
    sender = '# café\r\n\r\nbus.publish("paid")\r\n'.encode("utf-8-sig")
    graph = graph_of(repo, {"h.py": HANDLER, "p.py": sender})
    assert [row.line for row in heuristic_callers(graph, "h.py")] == [3]


def test_a_large_test_suite_is_searched_for_the_keys_words(repo):
    tests = {f"tests/test_{n}.py": f'bus.publish("other.{n}")' for n in range(50)}
    graph = graph_of(repo, {**tests, "h.py": HANDLER, "tests/test_7.py": 'bus.publish("paid")'})
    assert [row.filepath for row in heuristic_callers(graph, "h.py")] == ["tests/test_7.py"]


def test_a_file_that_takes_too_long_to_read_is_a_blind_spot(repo):
    doubling = "def f(x):\n" + "    x = x + x\n" * 200 + "    bus.publish(x)"
    graph = graph_of(repo, {"h.py": HANDLER, "odd.py": doubling})
    spots = blind_spots(graph, "h.py")
    assert [(it.filepath, it.expression) for it in spots] == [("odd.py", "too costly to read")]


def test_a_csharp_interpolated_string_that_starts_with_a_word_is_a_key(repo):
    sender = 'class Shop { void Pay(string how) { bus.Publish($"paid.{how}"); } }'
    handler = 'class Post { void Ship() {} void Wire() { bus.Subscribe("paid.card", Ship); } }'
    graph = graph_of(repo, {"Shop.cs": sender, "Post.cs": handler})
    assert [row.key for row in heuristic_callers(graph, "Post.cs")] == ["paid.*"]


@pytest.mark.parametrize(
    "long",
    [f"# {'word ' * 40}\n" * 30, f"DATA = '{'ab12' * 900}'\n", "a=1;" * 150 + "\n"],
    ids=["prose", "data", "packed but small"],
)
def test_a_file_with_long_lines_is_read(repo, long):
    graph = graph_of(repo, {"h.py": long + HANDLER, "p.py": long + 'bus.publish("paid")'})
    assert [row.filepath for row in heuristic_callers(graph, "h.py")] == ["p.py"]
    assert blind_spots(graph, "h.py") == []


def test_a_bundle_is_a_blind_spot_where_it_may_reach(repo):
    files = {
        "bundle.js": "function t(e){a(e);b(e)}" * 100 + 'bus.publish("paid")\n',
        "h.js": 'function ship() {}\nbus.subscribe("paid", ship)\n',
        "packed.py": "a=1;" * 500 + 'load("jobs.nightly.run")\n',
        "jobs/nightly.py": "def run(): ...\n",
        "plain.js": "function idle() {}\n",
    }
    graph = graph_of(repo, files)
    assert heuristic_callers(graph, "h.js") == []
    assert {path: [it.filepath for it in blind_spots(graph, path)] for path in files} == {
        "bundle.js": ["bundle.js"],
        "h.js": ["bundle.js"],
        "packed.py": ["packed.py"],
        "jobs/nightly.py": ["packed.py"],
        "plain.js": [],
    }
    (spot,) = blind_spots(graph, "bundle.js", "t")
    assert spot.expression == "a bundle, which is not read"
