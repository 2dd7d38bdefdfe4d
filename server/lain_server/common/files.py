"""Replace a file whole or not at all, so that a full disk cannot leave half of it."""

import os
import tempfile
from pathlib import Path

_DRAFT = ".lain-draft-"


def replace_file(file: Path, content: bytes, mode: int) -> None:
    descriptor, draft = tempfile.mkstemp(dir=file.parent, prefix=_DRAFT)
    try:
        with open(descriptor, "wb") as stream:
            stream.write(content)
        os.chmod(draft, mode)
        os.replace(draft, file)
    finally:
        Path(draft).unlink(missing_ok=True)


def clear_drafts(folder: Path) -> None:
    """Those that a killed process left. The caller is the only one that replaces files there."""
    for draft in folder.glob(f"{_DRAFT}*"):
        draft.unlink(missing_ok=True)
