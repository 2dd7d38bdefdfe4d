"""Each detector's precision, on a model-labelled sample of its links in real applications.

Usage: score.py [--quick] labels/*.json
The sample is fixed by hashing: for each application, the links into 300 of its files, and of those
8 for each detector. A link is right if that line can run the target by that mechanism, or names it
for something that will. Links of the sample that have no label yet are shown, and the exit status
is 1 if there are any, or if a detector is under 0.8. With --quick, only the files that some
label leads into are searched, so new links into other files are not seen.
"""

import hashlib
import json
import sys
import tempfile
from collections import defaultdict
from contextlib import closing
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))
from accuracy.corpora import checkout

from lain_server.impact.dispatch.effort import QUESTION_SECS, within
from lain_server.impact.dispatch.linking import links_into
from lain_server.impact.rows import label
from lain_server.index.lanes import Terms
from lain_server.index.service import Indexes
from lain_server.languages.registry import is_indexed
from lain_server.repo.checkout import find_checkout

FILES, PER_DETECTOR, TARGET = 300, 8, 0.8


def shuffled(names):
    return sorted(names, key=lambda name: hashlib.sha256(name.encode()).digest())


def links_by_detector(graph, known):
    found, paths = defaultdict(dict), shuffled(filter(is_indexed, graph.files()))[:FILES]
    if "--quick" in sys.argv:
        labelled = {name.partition(" -> ")[2].partition("::")[0] for name in known}
        paths = filter(labelled.__contains__, paths)
    for path in paths:
        for link in within(QUESTION_SECS, partial(links_into, graph, path)) or ():
            found[link.detector][f"{link.path}:{link.line} -> {path}::{label(link.target)}"] = link
    return found


def show(graph, name, link):
    definition = link.target.definition
    print(f"unlabelled {link.detector} {link.match} [{link.key}] {name}")
    print("   ", graph.line(link.path, link.line).strip()[:160])
    print("   ", graph.line(link.target.path, definition.start_line).strip()[:120])


def main():
    verdicts, counts = defaultdict(list), defaultdict(int)
    for file in (Path(each) for each in sys.argv[1:] if each != "--quick"):
        labels = json.loads(file.read_text())
        root = checkout(labels["corpus"])
        known = dict.fromkeys(labels["right"], True) | dict.fromkeys(labels["wrong"], False)
        with (
            tempfile.TemporaryDirectory() as home,
            closing(Indexes(Path(home))) as indexes,
            indexes.attach(find_checkout(root)).graph(900, Terms(cpu_seconds=3600)) as graph,
        ):
            for detector, links in links_by_detector(graph, known).items():
                counts[detector] += len(links)
                for name in shuffled(links)[:PER_DETECTOR]:
                    verdicts[detector].append(known.get(name))
                    if name not in known:
                        show(graph, name, links[name])
    print("| Detector | Links | Sampled | Right | Precision |\n| --- | --- | --- | --- | --- |")
    for detector, row in sorted(verdicts.items()):
        right = row.count(True)
        print(
            f"| {detector} | {counts[detector]} | {len(row)} | {right} | {right / len(row):.2f} |"
        )
    sys.exit(any(None in row or row.count(True) < TARGET * len(row) for row in verdicts.values()))


if __name__ == "__main__":
    main()
