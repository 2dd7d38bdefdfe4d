"""Keep in step with the shared database, one transaction at a time, and outlast its absence."""

import asyncio
import logging
import re
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Protocol

from lain_server.claims.rules import Claim, Verdict
from lain_server.common.clock import Clock
from lain_server.common.text import plain
from lain_server.team import postgres
from lain_server.team.rows import Message, Row, RowKey, claim_key, judge_across

log = logging.getLogger(__name__)
_RENEW_SECS, _RETRY_SECS, _ROUND_LIMIT_SECS, _TRIM_SECS = 10, 0.5, 5, 3600
_MAX_UNSENT = 10_000
_CREDENTIALS = re.compile(r"(?<=://)\S*@|password=\S+")


class Member(Protocol):
    """This machine's side of the exchange."""

    machine: str
    cursors: dict[str, int]

    def repositories(self) -> list[str]: ...

    def own_rows(self) -> dict[RowKey, Row]: ...

    def take_rows(self, rows: Sequence[tuple[str, bytes]]) -> list[Claim]:
        """Replace what is known of the other machines, and return their claims."""

    def take_messages(self, messages: Sequence[tuple[str, int, bytes]]) -> None: ...

    def rejoined(self) -> None: ...


@dataclass(eq=False)
class _Request:
    wanted: Sequence[Claim]
    verdict: asyncio.Future[Verdict | None] = field(default_factory=asyncio.Future)


class Link:
    """Requests that come while a transaction runs share the next one."""

    def __init__(self, url: str, member: Member, clock: Clock) -> None:
        self._url, self._member, self._clock = url, member, clock
        self._requests: list[_Request] = []
        self._undecided: Counter[RowKey] = Counter()
        self._unsent: deque[Message] = deque(maxlen=_MAX_UNSENT)
        self._last_message_id = 0
        self._wanted = asyncio.Event()
        self.problem = ""
        """Why sharing is off now. It stays the same for the whole of one absence."""

    def wake(self) -> None:
        self._wanted.set()

    def send(self, repository: str, value: bytes) -> None:
        self._last_message_id = max(self._last_message_id + 1, time.time_ns())
        self._unsent.append(Message(self._last_message_id, repository, value))
        self.wake()

    @contextmanager
    def undecided(self, wanted: Sequence[Claim]) -> Iterator[None]:
        """Claims granted here stay unpublished until the database has agreed to them."""
        keys = Counter(map(claim_key, wanted))
        self._undecided += keys
        try:
            yield
        finally:
            self._undecided -= keys
            self.wake()

    async def arbitrate(self, wanted: Sequence[Claim], patience: float) -> Verdict | None:
        """None when the database did not answer in time. With nothing wanted, just catch up."""
        if self.problem:
            return None
        request = _Request(wanted)
        self._requests.append(request)
        self.wake()
        await asyncio.wait([request.verdict], timeout=patience)
        return request.verdict.result() if request.verdict.done() else None

    def went_away(self, reason: str) -> None:
        if not self.problem:
            reason = plain(_CREDENTIALS.sub("", reason.partition("\n")[0]))
            self.problem = (
                f"The team database has been away since {time.strftime('%H:%M:%S')} ({reason}). "
                "Claims on this machine still hold, and sharing resumes by itself."
            )
            log.warning("%s", self.problem)
        self._member.take_rows([])

    async def run(self) -> None:
        while True:
            try:
                await self._stay_connected()
            except Exception as error:
                while isinstance(error, ExceptionGroup):
                    error = error.exceptions[0]
                self.went_away(str(error) or "it did not answer")
            _answer(self._take_requests(), lambda _: None)
            await asyncio.sleep(_RETRY_SECS)

    async def _stay_connected(self) -> None:
        connections: list[postgres.Connection] = []
        try:
            async with asyncio.timeout(_ROUND_LIMIT_SECS):
                for _ in range(2):
                    connections.append(await postgres.connect(self._url))
                store = postgres.SharedStore(connections[0], self._member.machine)
                published: dict[RowKey, Row | None] = dict.fromkeys(await store.prepare())
            async with asyncio.TaskGroup() as group:
                group.create_task(self._listen(connections[1]))
                group.create_task(self._exchange_forever(store, published))
        finally:
            for connection in connections:
                await connection.close()

    async def _listen(self, connection: postgres.Connection) -> None:
        async for _ in postgres.changes_by_others(connection, self._member.machine):
            self.wake()

    async def _exchange_forever(
        self, store: postgres.SharedStore, published: dict[RowKey, Row | None]
    ) -> None:
        next_trim = 0.0
        while True:
            self._wanted.clear()
            requests = self._take_requests()
            verdicts: Mapping[_Request, Verdict] = {}
            try:
                async with asyncio.timeout(_ROUND_LIMIT_SECS):
                    verdicts = await self._exchange(store, published, requests)
            finally:
                _answer(requests, verdicts.get)
            if self.problem or not next_trim:
                self.problem = ""
                self._member.rejoined()
            if self._clock() > next_trim:
                next_trim = self._clock() + _TRIM_SECS
                await asyncio.wait_for(store.trim(), _ROUND_LIMIT_SECS)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wanted.wait(), _RENEW_SECS)

    async def _exchange(
        self,
        store: postgres.SharedStore,
        published: dict[RowKey, Row | None],
        requests: Sequence[_Request],
    ) -> Mapping[_Request, Verdict]:
        member, locks = self._member, _locks(requests)
        repositories = list({*member.repositories(), *locks})
        async with store.arbitration(locks):
            theirs = member.take_rows(await store.others_rows(repositories))
            verdicts = {request: judge_across(request.wanted, theirs) for request in requests}
            agreed = {
                claim_key(claim)
                for request, verdict in verdicts.items()
                for claim in request.wanted
                if not verdict.conflicts
            }
            own, held_back = member.own_rows(), self._undecided.keys() - agreed
            rows = {
                k: row for k, row in own.items() if published.get(k) != row and k not in held_back
            }
            removed, unsent = [key for key in published if key not in own], list(self._unsent)
            await store.write(rows, removed, unsent, self._clock())
        published.update(rows)
        for key in removed:
            del published[key]
        while unsent and self._unsent and self._unsent[0].id <= unsent[-1].id:
            self._unsent.popleft()
        member.take_messages(await store.others_messages(repositories, member.cursors))
        return verdicts

    def _take_requests(self) -> list[_Request]:
        requests, self._requests = self._requests, []
        return requests


def _locks(requests: Sequence[_Request]) -> dict[str, bool]:
    """Only a claim on the whole repository excludes other machines, so only it locks alone."""
    locks: dict[str, bool] = {}
    for claim in (claim for request in requests for claim in request.wanted):
        name = claim.place.repository
        locks[name] = locks.get(name, False) or claim.scope == "repository"
    return locks


def _answer(requests: Sequence[_Request], verdict_of: Callable[[_Request], Verdict | None]) -> None:
    for request in requests:
        request.verdict.set_result(verdict_of(request))
