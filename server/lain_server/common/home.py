"""The folder that holds state, indexes, logs and the local token."""

import os
from pathlib import Path

MAILBOX = "lain-mailbox"
"""The name of each file that wakes a window, which is also what its hook matches."""


def lain_home() -> Path:
    return Path(os.path.abspath(os.path.expanduser(os.environ.get("LAIN_HOME") or "~/.lain")))
