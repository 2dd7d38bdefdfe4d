"""Claude Code's status line. A window has only one, so lain's never takes the place of another."""

import re
import shlex
from collections.abc import Iterable
from pathlib import Path

from lain_client.wiring import entries, json_syntax, rewriting
from lain_client.wiring.plan import Document
from lain_client.wiring.scripts import script_words

_KEY = "statusLine"
_OURS = re.compile(r"\S.* -I -S .*(lain_client/plugin|hooks/claude-code)/statusline\.py'?")
_REFRESH_SECONDS = 5


def add(settings: Document, *, wanted: bool) -> None:
    """One that is already on is brought up to date, whether it was asked for again or not."""
    if _is_ours(settings) or (wanted and not settings.get(_KEY)):
        line = entries.table_at(settings, _KEY)
        line.update(type="command", command=shlex.join(script_words("statusline.py")))
        line.setdefault("refreshInterval", _REFRESH_SECONDS)


def remove(settings: Document) -> None:
    if _is_ours(settings):
        del settings[_KEY]


def owners(files: Iterable[Path]) -> dict[Path, bool]:
    """The settings files that have a status line, and whether it is lain's."""
    found = {it: rewriting.parse(it, json_syntax, rewriting.read_bytes(it)) for it in files}
    return {path: _is_ours(settings) for path, settings in found.items() if settings.get(_KEY)}


def _is_ours(settings: Document) -> bool:
    return bool(_OURS.fullmatch(str(entries.value_at(settings, _KEY, "command"))))
