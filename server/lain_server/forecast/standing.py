"""Keep each repository's forecast up to date while agents work in it.

A change that looks like meeting another line's is worked out at once, and hooks wait for that.
Any other waits for a lull, so that hooks are as quick as a lone agent's.
"""

import asyncio
import logging
import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from lain_server.agents.caller import Caller
from lain_server.agents.identity import SHELL_AGENT
from lain_server.breaks.records import Breaks
from lain_server.changes.journal import Journal, Observed
from lain_server.common.errors import LainError
from lain_server.common.limits import LATE_ANSWER_SECS
from lain_server.common.tasks import Background, off_loop
from lain_server.common.text import plain
from lain_server.forecast.expectation import Expectation
from lain_server.forecast.footprints import WHOLE_FILE, footprint_of
from lain_server.forecast.forecaster import Forecast, Forecaster
from lain_server.forecast.lines import Lines, lines_of
from lain_server.forecast.pairs import Depth
from lain_server.forecast.reading import interface_changes
from lain_server.forecast.report import Report
from lain_server.forecast.summary import report_of
from lain_server.forecast.telling import Teller
from lain_server.index.checkouts import Checkouts
from lain_server.notices.notice import Once
from lain_server.notices.outbox import Outbox, person_at
from lain_server.repo import worktrees
from lain_server.repo.checkout import Checkout, checkout_at
from lain_server.repo.locations import Location

log = logging.getLogger(__name__)
_LULL_SECS, _LONGEST_DELAY_SECS = 0.5, 3.0
_QUICK_INDEX_SECS, _ASKED_SECS = 2, 90
_UNWATCHED_SECS, _UNWATCHED_SHARE = 3, 0.02
"""How often at most, and for what share of the time, worktrees are read on the off chance."""
_BYTES_ON_THE_LOOP = 256 * 1024
_AWAY_SECS, _DROP_SECS = 600, 1800
_REST_PER_WORK = 2


@dataclass(eq=False)
class _Watch:
    """One repository."""

    checkout: Checkout
    forecaster: Forecaster
    expectation: Expectation
    forecast: Forecast | None = None
    asked: Forecast | None = None
    """The last one that was made for other refs, or for nobody who is at work."""
    ref_stamps: dict[str, tuple[int, int]] = field(default_factory=dict)
    is_alone: bool = False
    """One line of work, which no edit can bring against another."""
    is_wanted: bool = False
    unread: set[str] = field(default_factory=set)
    """Worktrees that are known to have changed."""
    told: set[tuple[str, str]] = field(default_factory=set)
    """The agents, with their roots, that the forecast was published to."""
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    queued: asyncio.Task[None] | None = None
    awaited: asyncio.Task[None] | None = None
    waited: set[str] = field(default_factory=set)
    timer: asyncio.Task[None] | None = None
    deepening: asyncio.Task[None] | None = None
    hook_at: float = 0
    all_due_at: float = 0
    """When the worktrees that no index watches are next read."""

    @property
    def repository(self) -> str:
        return str(self.checkout.common_dir)

    @property
    def is_awaited(self) -> bool:
        return _is_running(self.awaited)

    @property
    def has_moved(self) -> bool:
        """Whether a line has moved, come or gone since the last round, if there was one."""
        return not self.is_wanted or _stamps(self.ref_stamps) != self.ref_stamps


class Forecasts:
    def __init__(
        self,
        home: Path,
        journal: Journal,
        breaks: Breaks,
        checkouts: Checkouts,
        teller: Teller,
        outbox: Outbox,
        background: Background,
    ) -> None:
        self._journal, self._breaks, self._checkouts = journal, breaks, checkouts
        self.teller, self._outbox, self._background = teller, outbox, background
        self._folder = home / "trials"
        shutil.rmtree(self._folder, ignore_errors=True)  # A killed coordinator leaves its stores.
        self._watches: dict[Path, _Watch] = {}
        self._by_root: dict[str, _Watch] = {}

    # What hooks call

    def before_news(self, caller: Caller) -> asyncio.Task[None] | None:
        """The work that a hook should wait for, if there may be news in it."""
        agent = caller.agent
        if not (watch := self._watch_of(caller)):
            return None
        if watch.has_moved:
            watch.is_wanted, watch.ref_stamps = True, _stamps(watch.ref_stamps)
            self._expect(watch)
        elif watch.expectation.meets_new_breaks(watch.forecast):
            self._expect(watch)
        elif watch.forecast and (agent.id, agent.root) not in watch.told:
            self._publish(watch)
            watch.told.add((agent.id, agent.root))
        # A finding that waits to be told may have been undone since.
        is_waiting = self.teller.is_waiting(agent.id) and not watch.is_awaited
        if is_waiting and self._note_changes(watch):
            self._expect(watch)
        if not watch.is_awaited or agent.id in watch.waited:
            return None
        watch.waited.add(agent.id)
        return watch.awaited

    def take_up(self, observed: Observed) -> None:
        place, watch = observed.place, self._by_root.get(observed.place.root)
        if not (watch and watch.is_wanted and observed.changes) or watch.is_alone:
            return
        watch.unread.add(place.root)
        watch.hook_at = asyncio.get_running_loop().time()
        load, changes = self._journal.contents.load, observed.changes
        if watch.queued:
            self._expect(watch)
            return
        before, after = load(changes[0][0].before), load(changes[-1][0].after)
        is_large = max(len(before or b""), len(after or b"")) > _BYTES_ON_THE_LOOP
        footprint = WHOLE_FILE if is_large else footprint_of(before, after)
        if watch.expectation.meets(watch.forecast, place, footprint):
            self._expect(watch)
        else:
            self._refresh_later(watch)

    async def on_read(self, caller: Caller, places: Sequence[Location]) -> None:
        """Tells what other lines have changed in these files' interfaces."""
        if not (watch := self._watch_of(caller)):
            return
        places = [place for place in places if place.root == caller.agent.root]
        if any(map(watch.expectation.is_changed_elsewhere, places)):
            self._expect(watch)
        if (task := self.before_news(caller)) and not self._checkouts.is_busy(caller.agent.root):
            await asyncio.wait([task])
        if forecast := watch.forecast:
            for place in places:
                changes = await interface_changes(self._checkouts, forecast, place)
                self.teller.on_read(watch.repository, forecast, caller.agent, place.path, changes)

    def start_finish_check(self, caller: Caller) -> asyncio.Task[None] | None:
        """Brings the agent's part of the forecast up to date, for `list_at_finish`."""
        watch, root = self._watch_of(caller), caller.agent.root
        if not watch or (watch.is_alone and not watch.has_moved):
            return None

        async def check() -> None:
            if watch.has_moved or self._note_changes(watch) or watch.lock.locked():
                watch.is_wanted = True
                await asyncio.wait([self._expect(watch)])
            if forecast := watch.forecast:
                pairs = [pair for pair, _ in forecast.pairs_in(root)]
                await watch.forecaster.check_uses(
                    forecast, pairs, Depth.FULL, _QUICK_INDEX_SECS, urgent=True
                )
                self._publish(watch)

        return self._background.start(check())

    def list_at_finish(self, caller: Caller) -> None:
        """What stands, as far as that is known by now."""
        if (watch := self._watch_of(caller)) and watch.forecast:
            watch.waited.add(caller.agent.id)
            watch.told.add((caller.agent.id, caller.agent.root))
            self.teller.list_at_finish(watch.repository, watch.forecast, caller.agent)

    # What tools and upkeep call

    async def report(self, checkout: Checkout, base: str, refs: Sequence[str]) -> Report:
        """With everything read afresh and fully checked."""
        watch = self._watch(checkout)
        is_standing = watch.is_wanted and not (base or refs or watch.is_alone)
        async with watch.lock:
            lines = await self._lines(watch, checkout, base, refs)
            last = watch.forecast if is_standing else watch.asked or watch.forecast
            forecast = await watch.forecaster.merge(checkout, lines, last, lambda _: False)
            if is_standing:  # Findings must not be published as gone while they are looked for.
                pairs = forecast.pairs.values()
                await watch.forecaster.check_uses(forecast, pairs, Depth.QUICK, 0, urgent=True)
                watch.forecast = forecast
            else:
                watch.asked = forecast
        with suppress(TimeoutError):  # What is left is a caveat, and the next call goes on with it.
            async with asyncio.timeout(_ASKED_SECS):
                for depth in (Depth.QUICK, Depth.FULL):
                    await watch.forecaster.check_uses(
                        forecast, forecast.pairs.values(), depth, _ASKED_SECS / 3, urgent=False
                    )
        if is_standing:
            self._publish(watch)
        return self._report_of(forecast)

    def latest(self, checkout: Checkout) -> Report | None:
        """The standing forecast, at no cost. None where there is none."""
        watch = self._watches.get(checkout.common_dir)
        return (
            self._report_of(watch.forecast)
            if watch and watch.forecast and not watch.is_alone
            else None
        )

    def sweep(self) -> None:
        """For what changes with no hook: a person's edit, a fetch, a commit."""
        now = asyncio.get_running_loop().time()
        for key, watch in list(self._watches.items()):
            if now - watch.hook_at > _DROP_SECS:
                del self._watches[key]
                self._by_root = {it: w for it, w in self._by_root.items() if w is not watch}
            is_due = watch.has_moved or (now > watch.all_due_at and not watch.is_alone)
            if is_due and watch.is_wanted and now - watch.hook_at < _AWAY_SECS:
                self._refresh_later(watch)

    # Rounds

    def _watch_of(self, caller: Caller) -> _Watch | None:
        root = caller.agent.root
        if not root or not caller.settings.forecast:
            return None
        if watch := self._by_root.get(root):
            watch.hook_at = asyncio.get_running_loop().time()
            return watch
        checkout = checkout_at(root)
        return self._watch(checkout) if checkout else None

    def _watch(self, checkout: Checkout) -> _Watch:
        if not (watch := self._watches.get(checkout.common_dir)):
            forecaster = Forecaster(self._folder, self._checkouts)
            watch = _Watch(checkout, forecaster, Expectation(self._breaks))
            self._watches[checkout.common_dir] = watch
        watch.hook_at = asyncio.get_running_loop().time()
        self._by_root[str(checkout.root)] = watch
        return watch

    def _expect(self, watch: _Watch) -> asyncio.Task[None]:
        """A round that hooks wait for, each agent's once."""
        if (task := self._refresh(watch)) is not watch.awaited:
            watch.awaited, watch.waited = task, set()
        return task

    def _note_changes(self, watch: _Watch) -> bool:
        """Whether a worktree has changed, or may have, behind the hooks' back."""
        for line in watch.forecast.all_lines if watch.forecast else ():
            if line.has_files and not watch.forecaster.is_unchanged(line.root):
                watch.unread.add(line.root)
        return bool(watch.unread)

    def _refresh(self, watch: _Watch) -> asyncio.Task[None]:
        """A round that starts after this call."""
        if watch.queued is None:
            watch.queued = self._background.start(self._round(watch))
        return watch.queued

    def _refresh_later(self, watch: _Watch) -> None:
        async def wait() -> None:
            await _lull(watch)
            self._refresh(watch)

        if not _is_running(watch.timer):
            watch.timer = self._background.start(wait())

    async def _round(self, watch: _Watch) -> None:
        async with watch.lock:
            watch.queued = None
            with watch.expectation.catching_up():
                try:
                    watch.forecast = await self._forecast(watch)
                except (LainError, OSError) as error:
                    watch.forecast = None
                    self._give_up(watch, error)
            self._publish(watch)
        if watch.forecast and watch.forecast.pairs and not _is_running(watch.deepening):
            watch.deepening = self._background.start(self._deepen(watch))

    async def _forecast(self, watch: _Watch) -> Forecast:
        loop, unread, watch.unread = asyncio.get_running_loop(), watch.unread, set()
        started = loop.time()
        if reads_all := started > watch.all_due_at:
            watch.all_due_at = started + _UNWATCHED_SECS
        checkout, before = self._living_checkout(watch), _stamps(watch.ref_stamps)
        lines = await self._lines(watch, checkout)
        watch.ref_stamps = {it: before.get(it) or _stamp(it) for it in lines.ref_files}
        self._by_root |= {each.root: watch for each in lines.worktrees}
        watch.is_alone = await off_loop(_is_alone, checkout, lines)
        if watch.is_alone:
            return Forecast(lines)
        last = watch.forecast or watch.asked
        forecast = await watch.forecaster.merge(
            checkout, lines, last, lambda root: not reads_all and root not in unread
        )
        if reads_all:
            watch.all_due_at += min((loop.time() - started) / _UNWATCHED_SHARE, _AWAY_SECS / 10)
        if forecast.host and not self._checkouts.is_busy(forecast.host.root):
            for pair in forecast.pairs.values():
                await watch.forecaster.check_uses(
                    forecast, [pair], Depth.QUICK, _QUICK_INDEX_SECS, urgent=watch.is_awaited
                )
                if forecast.index_problem:
                    break
        return forecast

    async def _deepen(self, watch: _Watch) -> None:
        """Checks the rest, a pair at a time, and rests for longer than it works."""
        loop = asyncio.get_running_loop()
        while forecast := watch.forecast:
            if all(pair.depth == Depth.FULL for pair in forecast.pairs.values()):
                return
            await _lull(watch)
            forecast, started = watch.forecast or forecast, loop.time()
            pair = min(forecast.pairs.values(), key=lambda it: it.depth, default=None)
            if pair is None:
                return
            was, depth = pair.findings, Depth(min(pair.depth + 1, Depth.FULL))
            await watch.forecaster.check_uses(
                forecast, [pair], depth, LATE_ANSWER_SECS, urgent=False
            )
            if pair.depth < depth:
                return  # The next round tries again.
            if pair.findings != was:
                self._publish(watch)
            await asyncio.sleep(min((loop.time() - started) * _REST_PER_WORK, _LONGEST_DELAY_SECS))

    async def _lines(
        self, watch: _Watch, checkout: Checkout, base: str = "", refs: Sequence[str] = ()
    ) -> Lines:
        recent = self.teller.recent_branches(watch.repository)
        busy = [
            it for it, own in self._by_root.items() if own is watch and self.teller.agents_in(it)
        ]
        return await off_loop(lines_of, checkout, base, refs, recent, busy)

    def _living_checkout(self, watch: _Watch) -> Checkout:
        roots = [str(watch.checkout.root), *(it for it, w in self._by_root.items() if w is watch)]
        for checkout in filter(None, map(checkout_at, roots)):
            if checkout.common_dir == watch.checkout.common_dir:
                return checkout
        raise LainError(f"{plain(str(watch.checkout.root))} is no longer a git checkout.")

    def _report_of(self, forecast: Forecast) -> Report:
        present = {line.root: self.teller.agents_in(line.root) for line in forecast.all_lines}
        names = {
            root: [it.name for it in agents if it.name != SHELL_AGENT]
            for root, agents in present.items()
        }
        return report_of(forecast, names)

    def _publish(self, watch: _Watch) -> None:
        if watch.forecast:
            self.teller.publish(watch.repository, watch.forecast)

    def _give_up(self, watch: _Watch, error: Exception) -> None:
        """Only someone with several worktrees would miss the forecast."""
        log.info("no forecast for %s: %s", watch.repository, error)
        common = watch.checkout.common_dir
        watch.ref_stamps = _stamps(
            [*watch.ref_stamps, f"{common}/worktrees", f"{common}/refs/heads"]
        )
        watch.is_alone = not os.path.isdir(common / "worktrees")
        words = f"merges between branches are not being forecast. {plain(str(error), 300)}"
        for root, own in self._by_root.items():
            if own is watch and not watch.is_alone:
                self._outbox.send(person_at(root), Once("forecast", words))


def _is_alone(checkout: Checkout, lines: Lines) -> bool:
    trunk, others = lines.trunk, lines.others
    if len(others) == 1 and not trunk.has_files:
        return worktrees.is_ancestor(checkout.root, trunk.head, others[0].head)
    return not others


async def _lull(watch: _Watch) -> None:
    loop = asyncio.get_running_loop()
    latest = loop.time() + _LONGEST_DELAY_SECS
    while (left := min(watch.hook_at + _LULL_SECS, latest) - loop.time()) > 0:
        await asyncio.sleep(left)


def _is_running(task: asyncio.Task[None] | None) -> bool:
    return task is not None and not task.done()


def _stamps(files: Iterable[str]) -> dict[str, tuple[int, int]]:
    return {file: _stamp(file) for file in files}


def _stamp(file: str) -> tuple[int, int]:
    """Git replaces a ref's file to change it."""
    with suppress(OSError):
        status = os.stat(file)
        return status.st_ino, status.st_mtime_ns
    return 0, 0
