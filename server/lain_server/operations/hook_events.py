"""What a hook reports, in terms that every client shares."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol

import msgspec

from lain_server.agents.identity import Window
from lain_server.common.origin import Origin
from lain_server.notices.reply import Reply
from lain_server.operations.writes import Rewrite

Payload = Mapping[str, Any]
Kind = Literal[
    "before_edit",
    "after_edit",
    "failed_edit",
    "before_command",
    "after_command",
    "read",
    "before_lain_tool",
    "batch_end",
    "turn_end",
    "finish",
    "start",
    "cleared",
    "end",
    "gate_command",
    "other",
]


class Delivery(msgspec.Struct, frozen=True):
    body: bytes
    origin: Origin
    script: str = ""
    """`pre`, `post` or `session`; empty for an HTTP hook."""
    path: str = ""
    """The script's argument."""


class FileUse(msgspec.Struct, frozen=True):
    path: str
    result: Rewrite | None = None
    blind: bool = False
    """As in `gate.writes.Write`."""
    original: Rewrite | None = None
    """The old content from the new one, for when no hook saw the file before the edit."""
    shown: range | None = None
    """The lines that a read returned, when not all of them."""


class HookEvent(msgspec.Struct):
    kind: Kind
    name: str
    """The client's own name for it."""
    window: Window
    cwd: str = ""
    tool_use_id: str = ""
    files: Sequence[FileUse] = ()
    text: str = ""
    """A shell command, a slash command's arguments, or what identifies an edit."""
    output: str = ""
    hears: bool = True
    """Whether a reply to it can carry context to the model."""
    again: bool = False
    """A hook has already kept this turn from ending."""


class Adapter(Protocol):
    def parse(self, payload: Payload, delivery: Delivery) -> HookEvent | None:
        """None for a payload that is not this client's. It never raises."""

    def render(self, event: HookEvent, reply: Reply) -> dict[str, Any]: ...


def text_at(payload: object, key: str) -> str:
    value = payload.get(key) if isinstance(payload, Mapping) else None
    return value if isinstance(value, str) else ""


def table_at(payload: object, key: str) -> Payload:
    value = payload.get(key) if isinstance(payload, Mapping) else None
    return value if isinstance(value, Mapping) else {}
