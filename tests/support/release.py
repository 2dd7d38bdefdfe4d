"""A released lain, taken from this repository's history and run with today's dependencies."""

import os
import subprocess
from pathlib import Path

import pytest

from tests.support.coordinator import Coordinator

FIRST_RELEASE = "073dc71cb5c572faa5041b737db4cd3e046509ab"
"""0.1.0"""
_ROOT = Path(__file__).resolve().parents[2]
_SOURCES = ["server", "cli", "hooks/claude-code"]


class Release:
    def __init__(self, commit, folder):
        git = ["git", "-C", _ROOT]
        if subprocess.run([*git, "cat-file", "-e", commit], capture_output=True).returncode:
            pytest.skip(f"this copy of the source lacks commit {commit[:7]}: git fetch --unshallow")
        archive = subprocess.check_output([*git, "archive", commit, *_SOURCES])
        folder.mkdir(exist_ok=True)
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        self.hooks = folder / "hooks/claude-code"
        self.env = {"PYTHONPATH": os.pathsep.join(str(folder / each) for each in _SOURCES)}

    def coordinator(self, home, *workspaces, **environment):
        """Windows that are opened on it run this release's hook scripts too."""
        coordinator = Coordinator(home, *workspaces, **self.env, **environment)
        coordinator.hooks = self.hooks
        return coordinator
