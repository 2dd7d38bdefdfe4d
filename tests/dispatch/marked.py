"""Projects whose comments say what must be found, and so also what must not.

`>> a, b` marks a line as a heuristic caller of `a` and `b`. `??` marks a blind spot.
"""

import re

from lain_server.impact.dispatch.linking import links_into
from lain_server.impact.dispatch.links import blind_spots
from lain_server.impact.rows import label
from tests.support.graph import graph_of


def split_files(project):
    _, *pieces = re.split(r"(?m)^--- (.+)\n", project)
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def check(repo, project):
    files = split_files(project)
    repo.write({path: text.encode() for path, text in files.items()})
    expected = set()
    for path, text in files.items():
        for number, line in enumerate(text.split("\n"), 1):
            names = re.findall(r"[\w.<>]+", line.partition(" >> ")[2])
            expected.update((path, number, name) for name in names + ["??"] * (" ??" in line))
    graph = graph_of(repo)
    found = set()
    for path in files:
        found.update((link.path, link.line, label(link.target)) for link in links_into(graph, path))
        found.update((spot.filepath, spot.line, "??") for spot in blind_spots(graph, path))
    assert found == expected, (
        f"missing {sorted(expected - found)}, extra {sorted(found - expected)}"
    )
