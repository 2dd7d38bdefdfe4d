"""What a hook has to say, before a client's adapter gives it a shape."""

import msgspec

from lain_server.common.limits import MAX_MESSAGE_CHARS
from lain_server.notices.outbox import Letter

_SHORTEST_USEFUL_LINE = 80


class Reply(msgspec.Struct):
    denial: list[str] = []
    """Reasons to stop the tool call, which the model reads."""
    for_model: list[Letter] = []
    for_person: list[Letter] = []
    conflict: dict[str, object] | None = None
    """The `claim_files` result, for stderr."""
    watch_paths: list[str] = []
    """Files whose change should wake the window."""

    @property
    def context(self) -> list[str]:
        """What the model reads without being stopped."""
        return [letter.text for letter in self.for_model]

    @property
    def notices(self) -> list[str]:
        return [letter.text for letter in self.for_person]

    @property
    def room(self) -> int:
        """How much more the model can be told in this reply."""
        return MAX_MESSAGE_CHARS - sum(len(text) + 1 for text in self.denial + self.context)


def fitted(head: str, lines: list[str], tail: str = "", room: int = MAX_MESSAGE_CHARS - 100) -> str:
    """`head` and `tail`, with as many of `lines` between them as there is room for."""
    room -= len(head) + len(tail) + len("\n… and 9999 more lines\n")
    kept: list[str] = []
    for line in lines:
        if not kept and len(line) >= room > _SHORTEST_USEFUL_LINE:
            line = line[: room - 2] + "…"
        room -= len(line) + 1
        if room < 0:
            kept.append(f"… and {len(lines) - len(kept)} more lines")
            break
        kept.append(line)
    return "\n".join(filter(None, [head, *kept, tail]))
