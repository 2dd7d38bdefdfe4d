"""A private copy of each settings file as it was before lain was wired into it."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

from lain_server.common.home import lain_home


def save(path: Path, content: bytes | None) -> None:
    """Best effort: without the copy, `--remove` still takes out lain's entries."""
    with suppress(OSError):
        copy = _copy_of(path)
        copy.unlink(missing_ok=True)
        if content is not None:
            lain_home().mkdir(0o700, parents=True, exist_ok=True)
            copy.parent.mkdir(0o700, exist_ok=True)
            copy.touch(0o600)
            copy.write_bytes(content)


def load(path: Path) -> bytes | None:
    try:
        return _copy_of(path).read_bytes()
    except OSError:
        return None


def _copy_of(path: Path) -> Path:
    return lain_home() / "setup" / hashlib.sha256(os.fsencode(path)).hexdigest()[:32]
