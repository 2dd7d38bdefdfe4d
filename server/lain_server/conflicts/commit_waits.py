"""Tell an agent whose commit was refused when the lines that it needed are committed."""

import msgspec

from lain_server.changes.journal import Journal
from lain_server.common.text import listed
from lain_server.notices.notice import Note
from lain_server.notices.outbox import Outbox
from lain_server.notices.waking import Waker
from lain_server.repo.locations import identity_in
from lain_server.store.database import Database
from lain_server.store.table import Table

_KEY = "commit wait"


class CommitWait(msgspec.Struct, frozen=True):
    agent_id: str
    root: str
    head: str
    names: list[str]
    authors: frozenset[str]
    paths: list[str]
    """The files in which those authors have the lines."""


class CommitWaits:
    def __init__(self, database: Database, journal: Journal, outbox: Outbox, waker: Waker) -> None:
        self._journal, self._outbox, self._waker = journal, outbox, waker
        self.table = Table(database, "commit wait", CommitWait, lambda it: [it.agent_id])

    def forget(self, agent_id: str) -> None:
        self.table.delete(*filter(None, [self.table.get(agent_id)]))
        self._outbox.withdraw(agent_id, _KEY)

    async def check(self) -> None:
        for wait in list(self.table):
            await self._journal.changed_files(wait.root)
            rows = (
                self._journal.histories.table.get(*identity_in(wait.root, it)) for it in wait.paths
            )
            histories = list(filter(None, rows))
            if self.table.get(wait.agent_id) is not wait or any(
                history.workers & wait.authors for history in histories
            ):
                continue
            self.table.delete(wait)
            is_committed = any(history.head != wait.head for history in histories)
            outcome = "committed" if is_committed else "taken back"
            words = (
                f"{listed(wait.names)} {'have' if wait.names[1:] else 'has'} {outcome} the lines "
                "that your change needed. Run `lain commit` again."
            )
            self._waker.wake(wait.agent_id, Note(_KEY, words))
