"""A fair queue for claims that are worth waiting for."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field

from lain_server.agents.roster import Agents
from lain_server.claims.rules import Claim, Verdict, judge
from lain_server.claims.store import Claims
from lain_server.common.errors import LainError
from lain_server.common.limits import MAX_WAITERS
from lain_server.common.text import plain

# A release wakes a waiter at once. A holder's death or a lapsed TTL has to be looked for.
_LOOK_AGAIN_SECS = 0.2


@dataclass(eq=False)
class _Waiter:
    agent_id: str
    wanted: Callable[[], Sequence[Claim]]
    """Made anew for each try, so that a TTL counts from the grant."""
    granted: asyncio.Future[Verdict] = field(default_factory=asyncio.Future)


class WaitQueue:
    def __init__(self, agents: Agents, claims: Claims, is_held: Callable[[Claim], bool]) -> None:
        self._agents, self._claims, self._is_held = agents, claims, is_held
        self._queue: list[_Waiter] = []
        self._serving = False
        claims.on_release.append(self._serve)
        agents.wait_checks.append(
            lambda agent_id: any(it.agent_id == agent_id for it in self._queue)
        )

    async def wait(
        self,
        agent_id: str,
        wanted: Callable[[], Sequence[Claim]],
        seconds: float,
        hung_up: Callable[[], Awaitable[bool]],
    ) -> Verdict:
        """Grant `wanted` as soon as it is free and earlier waiters have had their turn."""
        if len(self._queue) >= MAX_WAITERS:
            raise LainError(f"{MAX_WAITERS} requests are waiting already. Try again later.")
        if cycle := self._cycle(agent_id, wanted(), agent_id, set()):
            raise LainError(f"Waiting would deadlock: {'; '.join(cycle)}. Release a claim first.")
        waiter = _Waiter(agent_id, wanted)
        self._queue.append(waiter)
        try:
            loop = asyncio.get_running_loop()
            deadline = loop.time() + seconds
            while (left := deadline - loop.time()) > 0 and not waiter.granted.done():
                if await hung_up() and not waiter.granted.done():
                    raise LainError("The caller stopped waiting.")
                if agent := self._agents.get(agent_id):
                    self._agents.renew(agent)
                self._serve()
                await asyncio.wait([waiter.granted], timeout=min(left, _LOOK_AGAIN_SECS))
        finally:
            if waiter in self._queue:
                self._queue.remove(waiter)
        return waiter.granted.result() if waiter.granted.done() else self._claims.grant(wanted())

    def is_queued(self, agent_id: str) -> bool:
        return any(waiter.agent_id == agent_id for waiter in self._queue)

    def _serve(self) -> None:
        if self._serving or not self._queue:
            return
        self._serving = True
        try:
            passed_over: list[Claim] = []
            for waiter in list(self._queue):
                wanted = waiter.wanted()
                if any(map(self._is_held, wanted)) or self._is_behind(waiter, passed_over):
                    passed_over += wanted
                else:
                    self._queue.remove(waiter)
                    waiter.granted.set_result(self._claims.grant(wanted))
        finally:
            self._serving = False

    def _is_behind(self, waiter: _Waiter, earlier: Sequence[Claim]) -> bool:
        # An agent that holds something may be what the earlier waiter is waiting for.
        contested = judge(waiter.wanted(), earlier).conflicts
        return bool(contested) and not self._claims.of(waiter.agent_id)

    def _cycle(
        self, agent_id: str, wanted: Sequence[Claim], start: str, seen: set[str]
    ) -> list[str]:
        """The chain of waits from `agent_id` back to `start`, if there is one."""
        for clash in self._claims.judge(wanted).conflicts:
            holder, name_of = clash.held.agent_id, self._agents.name_of
            path = plain(clash.held.place.path)
            step = f"{name_of(agent_id)} waits for {path}, held by {name_of(holder)}"
            if holder == start:
                return [step]
            if holder in seen:
                continue
            seen.add(holder)
            theirs = [
                c for other in self._queue if other.agent_id == holder for c in other.wanted()
            ]
            if rest := self._cycle(holder, theirs, start, seen):
                return [step, *rest]
        return []
