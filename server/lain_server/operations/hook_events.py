"""What a hook reports, in terms that every client shares."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, Protocol

import msgspec

from lain_server.agents.identity import Window
from lain_server.changes.calls import How, Transform
from lain_server.changes.views import Excerpt
from lain_server.common.origin import Origin
from lain_server.notices.reply import Reply

Payload = Mapping[str, Any]
Kind = Literal[
    "before_edit",
    "after_edit",
    "failed_edit",
    "before_command",
    "after_command",
    "read",
    "search",
    "before_lain_tool",
    "batch_end",
    "turn_end",
    "refusal",
    "finish",
    "idle",
    "start",
    "compacted",
    "cleared",
    "end",
    "gate_command",
    "wake",
    "other",
]
Outcome = Literal["passed", "failed", "continues"]
"""How a tool call ended. One that `continues` has gone on in the background."""


class Delivery(msgspec.Struct, frozen=True):
    body: bytes
    origin: Origin
    script: str = ""
    """`pre`, `post` or `session`; empty for an HTTP hook."""
    path: str = ""
    """The script's argument."""


class FileUse(msgspec.Struct, frozen=True):
    """A write, with the fields of `changes.calls.Write`, or a read."""

    path: str
    result: Transform | None = None
    how: How = "edit"
    quoted: tuple[bytes, ...] = ()
    original: Transform | None = None
    confirmed: bool = False
    shown: Excerpt = msgspec.field(default_factory=Excerpt)


class Command(msgspec.Struct, frozen=True):
    text: str = ""
    is_powershell: bool = False
    outcome: Outcome = "passed"
    output: str = ""
    """As much of it as the model was given."""
    more_output: str = ""
    """What else the client reports: stderr, an error's text, and what it cut from `output`."""


class HookEvent(msgspec.Struct):
    kind: Kind
    name: str
    """The client's own name for it."""
    window: Window
    cwd: str = ""
    tool_use_id: str = ""
    files: Sequence[FileUse] = ()
    command: Command = msgspec.field(default_factory=Command)
    text: str = ""
    """An edit's identity, a search's output, a slash command's arguments or a teammate's name."""
    searched: Sequence[str] = ()
    """The paths that a search named."""
    outcomes: Mapping[str, Outcome] = {}
    """For a batch's calls, by tool-use id."""
    hears: bool = True
    """Whether a reply to it can carry context to the model."""
    again: bool = False
    """A hook has already kept this turn from ending."""
    can_be_woken: bool = False
    """The reply can name files for the client to watch."""
    prompt: str | None = None
    """What was submitted, for the event that starts a turn."""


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
