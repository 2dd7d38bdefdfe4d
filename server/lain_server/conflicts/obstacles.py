"""What `LAIN_CONFLICTS` does with anything that stands in the way of a write."""

from collections.abc import Callable, Sequence

import msgspec

from lain_server.agents.caller import Caller
from lain_server.agents.presence import Presence
from lain_server.claims.rules import Clash
from lain_server.common.limits import MAX_MESSAGE_CHARS
from lain_server.common.recent import Recent
from lain_server.notices.notice import Note
from lain_server.notices.outbox import Outbox
from lain_server.notices.reply import fitted

_BRIEF_LINES = 2


class Obstacle(msgspec.Struct, frozen=True):
    topic: str
    """The same for as long as the obstacle is, so that a repeat is recognised."""
    fact: str
    action: str
    details: Sequence[str] = ()
    always_passable: bool = False
    """A likely slip or a doubt, and no conflict, which even `block` pauses only once."""
    recurs: bool = False
    """Getting past it once does not settle the next time."""
    clashes: Sequence[Clash] = ()
    """As `claim_files` would report it."""
    on_denied: Callable[[], None] = lambda: None
    on_passed: Callable[[], None] = lambda: None
    """Called once, when the agent goes ahead regardless."""


class _Pause(msgspec.Struct, frozen=True):
    """A denial that a repeat of the attempt gets past."""

    attempt: str
    batch: int


class Pauses:
    def __init__(self, presence: Presence, outbox: Outbox) -> None:
        self._presence, self._outbox = presence, outbox
        self._pauses: Recent[tuple[str, str, int], _Pause] = Recent(1000)

    def denial(
        self, caller: Caller, obstacles: Sequence[Obstacle], attempt: str, *, exact: bool
    ) -> str:
        """Nothing if it may go ahead. `attempt` tells a repeat from another call in its batch.

        With `exact` only the same attempt is ever a repeat: another command is a way round.
        """
        agent_id, mode = caller.agent.id, caller.settings.conflicts
        batch = self._presence.of(agent_id).batch

        def is_final(obstacle: Obstacle) -> bool:
            return mode == "block" and not obstacle.always_passable

        def stops(obstacle: Obstacle) -> bool:
            if is_final(obstacle) or mode == "advise":
                return mode == "block"
            if self._outbox.was_told(agent_id, f"passed:{obstacle.topic}"):
                return False
            pause = self._pauses.get(_key(caller, obstacle, attempt, exact))
            # Within one batch the model has not read the denial yet, so that is no repeat.
            return pause is None or (0 < pause.batch == batch and pause.attempt != attempt)

        stopping = [obstacle for obstacle in obstacles if stops(obstacle)]
        for obstacle in stopping:
            self._pauses[_key(caller, obstacle, attempt, exact)] = _Pause(attempt, batch)
            obstacle.on_denied()
        way_past = "" if any(map(is_final, stopping)) else " To go ahead anyway, repeat this call."
        return f"lain: {_message(stopping, way_past)}" if stopping else ""

    def let_through(
        self, caller: Caller, obstacles: Sequence[Obstacle], attempt: str, *, exact: bool
    ) -> None:
        agent_id = caller.agent.id
        new = [
            it
            for it in obstacles
            if it.recurs or self._outbox.first_time(agent_id, f"passed:{it.topic}")
        ]
        for obstacle in new:
            self._pauses.pop(_key(caller, obstacle, attempt, exact), None)
            obstacle.on_passed()
        if new and caller.settings.conflicts == "advise":
            self._outbox.send(agent_id, Note(new[0].topic, _message(new, "")))

    def forget(self, agent_id: str, topic: str = "") -> None:
        """The next attempt is no repeat, since the agent has read the file or lost its context."""
        for key in [it for it in self._pauses if it[0] == agent_id and it[1].startswith(topic)]:
            del self._pauses[key]


def _key(caller: Caller, obstacle: Obstacle, attempt: str, exact: bool) -> tuple[str, str, int]:
    return caller.agent.id, obstacle.topic, hash(attempt) if exact else 0


def _message(obstacles: Sequence[Obstacle], way_past: str) -> str:
    """A few of the facts, then the first one that has details, with as many as fit."""
    detailed = next((obstacle for obstacle in obstacles if obstacle.details), None)
    others = list(
        {it.fact: it for it in obstacles if not detailed or it.fact != detailed.fact}.values()
    )
    lines = []
    for other in others[:3] if detailed else others:
        is_brief = len(other.details) <= _BRIEF_LINES
        lines += (
            [f"lain: {other.fact}", *other.details] if is_brief else [f"lain: {other.fact[:-1]}."]
        )
    lines += [f"lain: {detailed.fact}", *detailed.details] if detailed else []
    head, action = lines[0].removeprefix("lain: "), obstacles[0].action + way_past
    return fitted(head, lines[1:], action, MAX_MESSAGE_CHARS - 60)
