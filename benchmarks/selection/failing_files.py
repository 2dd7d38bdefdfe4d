"""A pytest plugin that notes which files fail, and skips the rest of a file once it has."""

import json
import os
from pathlib import Path

import pytest

KNOWN = set(json.loads(Path(os.environ["KNOWN_FAILURES"]).read_text()))
IS_BASELINE = "BASELINE" in os.environ
files, failed, failed_files = set(), set(), set()


def note(report):
    if report.failed and report.nodeid not in KNOWN:
        failed.add(report.nodeid)
        failed_files.add(report.nodeid.partition("::")[0])


pytest_collectreport = pytest_runtest_logreport = note


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    path = item.nodeid.partition("::")[0]
    files.add(path)
    if item.nodeid in KNOWN or (path in failed_files and not IS_BASELINE):
        pytest.skip()


def pytest_sessionfinish():
    outcome = {"files": sorted(files), "failed": sorted(failed)}
    Path(os.environ["OUTCOME"]).write_text(json.dumps(outcome))
