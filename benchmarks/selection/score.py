"""Compare the selected tests with those that really fail when a function is broken.

Usage: score.py [--misses] [--traced] truth/*.json
With --traced, each suite is first run once under `lain trace`.
Exits 1 unless, over all packages, 0.95 of the failing files are selected, and on average under
half of a suite.
"""

import json
import sys
import tempfile
import time
from contextlib import chdir, closing
from pathlib import Path
from statistics import mean

from make_truth import broken, checkout, installed

from lain_client.tracer.run import run_traced
from lain_server.impact.runtime.recording import SeenCall, record_calls
from lain_server.impact.suite.selection import select_tests
from lain_server.index.lanes import Terms
from lain_server.index.service import Indexes
from lain_server.repo.checkout import find_checkout


def trace(truth, scratch):
    root = installed(truth["corpus"], truth["requirements"], scratch)
    suite = f"{scratch}/env/bin/python -m pytest -o addopts= {truth['tests']} > /dev/null"
    with chdir(root):
        traced = run_traced(["sh", "-c", suite], root)
    return root, [SeenCall(*call) for call in traced.calls + traced.during]


def measure(graph, truth, show_misses):
    """For each break: failing files, those found, the shares selected and failing, CPU seconds."""
    suite = set(truth["suite"])
    for each in truth["breaks"]:
        before = graph.source(each["path"])
        started = time.thread_time()
        selection = select_tests(graph, {each["path"]: (before, broken(before, each["line"]))})
        seconds = time.thread_time() - started
        failing, selected = set(each["failing"]), suite.intersection(selection.tests)
        if show_misses:
            print(f"  {each['path']}:{each['line']} {each['name']}: {len(failing)} fail,", end=" ")
            print(
                len(selected),
                "selected, missed",
                *sorted(failing - selected)[:4],
                *selection.caveats,
            )
        shares = len(selected) / len(suite), len(failing) / len(suite)
        yield len(failing), len(failing & selected), *shares, seconds


def report(name, rows):
    failing, found, selected, failed, seconds = zip(*rows, strict=True)
    recall = sum(found) / sum(failing)
    print(
        f"| {name} | {sum(found)} of {sum(failing)} | {recall:.3f} | {mean(selected):.2f} "
        f"| {mean(failed):.2f} | {max(seconds):.1f} s |"
    )
    return recall >= 0.95 and mean(selected) < 0.5


def main():
    print(
        "| Package | Failing files selected | Recall | Share selected | Share failing | Slowest |"
    )
    print("| --- | --- | --- | --- | --- | --- |")
    every = []
    for file in (Path(each) for each in sys.argv[1:] if not each.startswith("--")):
        truth = json.loads(file.read_text())
        with tempfile.TemporaryDirectory() as home, closing(Indexes(Path(home))) as indexes:
            root, calls = checkout(truth["corpus"]), []
            if "--traced" in sys.argv:
                root, calls = trace(truth, home)
            with indexes.attach(find_checkout(root)).graph(600, Terms(cpu_seconds=3600)) as graph:
                if calls:
                    record_calls(graph, calls, time.time())
                rows = list(measure(graph, truth, "--misses" in sys.argv))
        report(truth["corpus"].partition(":")[2].replace("==", " "), rows)
        every += rows
    sys.exit(not report("All", every))


if __name__ == "__main__":
    main()
