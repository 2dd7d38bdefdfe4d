"""What `LAIN_CONFLICTS` does with anything that stands in the way of a write."""

from collections.abc import Callable, Sequence

import msgspec

from lain_server.agents.caller import Caller
from lain_server.common.limits import MAX_MESSAGE_CHARS
from lain_server.notices.reply import Reply, fitted
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.memory import Pause


class Obstacle(msgspec.Struct, frozen=True):
    topic: str
    """The same for as long as the obstacle is, so that a repeat is recognised."""
    fact: str
    action: str
    details: Sequence[str] = ()
    always_passable: bool = False
    """A likely slip and no conflict, which even `block` pauses only once."""
    on_denied: Callable[[], None] = lambda: None
    on_passed: Callable[[], None] = lambda: None
    """Called once, when the agent goes ahead regardless."""


def confront(
    lain: Coordinator,
    caller: Caller,
    obstacles: Sequence[Obstacle],
    attempt: str,
    reply: Reply,
    *,
    exact: bool = False,
) -> None:
    """Deny or advise. `attempt` tells a repeated call from another one in the same batch.

    With `exact` only the same attempt is ever a repeat: another command is a way round.
    """
    agent_id, mode = caller.agent.id, caller.settings.conflicts
    memory = lain.memory.of(agent_id)

    def pause_key(obstacle: Obstacle) -> str:
        return f"{obstacle.topic}:{hash(attempt)}" if exact else obstacle.topic

    def is_final(obstacle: Obstacle) -> bool:
        return mode == "block" and not obstacle.always_passable

    def stops(obstacle: Obstacle) -> bool:
        if is_final(obstacle) or mode == "advise":
            return mode == "block"
        if lain.inbox.was_told(agent_id, f"passed:{obstacle.topic}"):
            return False
        pause = memory.pauses.get(pause_key(obstacle))
        # Within one batch the model has not read the denial yet, so that is no repeat.
        return pause is None or (0 < pause.batch == memory.batch and pause.attempt != attempt)

    if stopping := [obstacle for obstacle in obstacles if stops(obstacle)]:
        for obstacle in stopping:
            memory.pauses[pause_key(obstacle)] = Pause(attempt, memory.batch)
            obstacle.on_denied()
        way_past = "" if any(map(is_final, stopping)) else " To go ahead anyway, repeat this call."
        reply.denial.append(_message(stopping, way_past))
        return
    new = [each for each in obstacles if lain.inbox.first_time(agent_id, f"passed:{each.topic}")]
    for obstacle in new:
        memory.pauses.pop(pause_key(obstacle), None)
        obstacle.on_passed()
    if new and mode == "advise":
        reply.context.append(_message(new, ""))


def _message(obstacles: Sequence[Obstacle], way_past: str) -> str:
    facts = list(dict.fromkeys(f"lain: {obstacle.fact}" for obstacle in obstacles))
    if len(facts) == 1:
        return fitted(facts[0], list(obstacles[0].details), obstacles[0].action + way_past)
    lines = facts[1:]
    if detailed := next((obstacle for obstacle in obstacles if obstacle.details), None):
        lines = [fact for fact in facts if fact != f"lain: {detailed.fact}"][:3]
        lines += [f"lain: {detailed.fact}", *detailed.details]
        facts[0] = lines.pop(0)
    return fitted(facts[0], lines, obstacles[0].action + way_past, MAX_MESSAGE_CHARS - 50)
