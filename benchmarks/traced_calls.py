"""Trace some of Django's own tests, and count the cross-file calls that each kind of edge finds.

Only calls from one file of the `django/` package to another count.

Usage: .venv/bin/python benchmarks/traced_calls.py [TEST_LABEL]...
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from contextlib import chdir, closing
from functools import cache
from pathlib import Path

from accuracy.corpora import checkout

from lain_client.tracer.run import run_traced
from lain_server.impact.dispatch.links import heuristic_callers
from lain_server.impact.rows import NAMING_ONLY, is_local, label
from lain_server.impact.runtime.recording import SeenCall, called_symbol
from lain_server.index.lanes import Terms
from lain_server.index.service import Indexes
from lain_server.repo.checkout import find_checkout

PACKAGE = "pypi:django==5.2"
REQUIREMENTS = ["asgiref==3.8.1", "sqlparse==0.5.3"]
LABELS = ["basic", "dispatch", "generic_views", "middleware", "signals", "urlpatterns_reverse"]


def trace(root, scratch, labels):
    subprocess.run([sys.executable, "-m", "venv", scratch / "env"], check=True)
    python = str(scratch / "env/bin/python")
    subprocess.run([python, "-m", "pip", "install", "-q", *REQUIREMENTS], check=True)
    os.environ.update(PYTHONPATH=str(root), PYTHONDONTWRITEBYTECODE="1")
    with chdir(root):
        traced = run_traced([python, "tests/runtests.py", "--parallel=1", *labels], root)
    del os.environ["PYTHONPATH"]
    if traced.exit_code or traced.displaced:
        sys.exit("The tests failed or displaced the recorder, so the trace is not complete.")
    return [SeenCall(*call) for call in traced.calls]


def observed(graph, calls):
    """Distinct pairs of a calling definition and a called one in another file."""
    pairs = set()
    for call in calls:
        caller, callee = graph.file(call.caller_path), graph.file(call.path)
        if caller and callee and caller is not callee and (symbol := called_symbol(callee, call)):
            is_named = symbol.name == call.name and not is_local(symbol)
            pairs.add(((caller.path, label(caller.scope_at(call.line))), symbol, is_named))
    return pairs


def kind_of(symbol, is_named):
    if not is_named:
        return "nested functions and lambdas"
    is_special = symbol.name.startswith("__") and symbol.definition.kind != "constructor"
    return "special methods" if is_special else "functions, methods and constructors"


def report(graph, calls):
    @cache
    def callers_of(symbol):
        uses = [use for use in graph.users(symbol) if use.kind not in NAMING_ONLY]
        rows = heuristic_callers(graph, symbol.path, symbol.qualified) if symbol.name else []
        static = {(use.path, label(use.user)) for use in uses}
        return static, static | {(row.filepath, row.symbol) for row in rows}

    found = defaultdict(list)
    for caller, symbol, is_named in observed(graph, calls):
        for kind in ("all", kind_of(symbol, is_named)):
            found[kind].append([caller in known for known in callers_of(symbol)])
    print("| Called | Calls | Static | Static and heuristic |\n| --- | --- | --- | --- |")
    for kind, rows in sorted(found.items()):
        static, both = (sum(column) / len(rows) for column in zip(*rows, strict=True))
        print(f"| {kind} | {len(rows)} | {static:.1%} | {both:.1%} |")


def main():
    root = checkout(PACKAGE).resolve()
    with tempfile.TemporaryDirectory() as folder:
        calls = trace(root, Path(folder), sys.argv[1:] or LABELS)
        package = Path(folder, "package").resolve()
        shutil.copytree(root / "django", package / "django")
        subprocess.run(["git", "init", "-q", package], check=True)
        with (
            closing(Indexes(Path(folder, "home"))) as indexes,
            indexes.attach(find_checkout(package)).graph(600, Terms(cpu_seconds=3600)) as graph,
        ):
            report(graph, calls)


if __name__ == "__main__":
    main()
