"""What each revision by an agent broke, and for whom. It may be late, but is never dropped."""

import asyncio
from collections.abc import Sequence
from itertools import islice

from msgspec.structs import replace

from lain_server.agents.presence import Presence
from lain_server.agents.roster import Agent, Agents
from lain_server.breaks.alerts import Alerts
from lain_server.breaks.anticipation import Anticipation, Interest
from lain_server.breaks.records import Breaks
from lain_server.breaks.standing import StandingBreaks
from lain_server.changes.calls import Write
from lain_server.changes.journal import Journal, Observed
from lain_server.changes.revisions import Revision
from lain_server.common.errors import LainError
from lain_server.common.settings import Settings
from lain_server.common.tasks import Background
from lain_server.common.text import counted, plain
from lain_server.gate.steering import gate_mode
from lain_server.impact.edit_diff import Change, EditImpact
from lain_server.languages.extraction import is_code
from lain_server.notices import wording
from lain_server.notices.impact import EditReport, Finding
from lain_server.notices.outbox import Outbox
from lain_server.repo.locations import Location


class Assessments:
    def __init__(
        self,
        agents: Agents,
        presence: Presence,
        journal: Journal,
        breaks: Breaks,
        standing: StandingBreaks,
        alerts: Alerts,
        anticipation: Anticipation,
        outbox: Outbox,
        background: Background,
    ) -> None:
        self._agents, self._presence, self._journal, self._breaks = (
            agents,
            presence,
            journal,
            breaks,
        )
        self._standing, self._alerts, self._anticipation = standing, alerts, anticipation
        self._outbox, self._background = outbox, background
        self._latest: dict[str, asyncio.Task[None]] = {}

    def anticipate(self, agent: Agent, settings: Settings, write: Write) -> None:
        """For a write that has been let through."""
        place, known = write.place, self._journal.content_of(write.place)
        before = known.data if known else None
        if write.result and before is not None and self._is_wanted(agent, settings, place, before):
            self._anticipation.start(
                place, before, write.result, self._interest(agent, settings, place)
            )

    def take_up(self, observed: Observed) -> None:
        """An edit and what a formatter then made of it are assessed as one."""
        by_agent: dict[str, list[Revision]] = {}
        for revision, change in observed.changes:
            if revision.agent_id and not change.result.is_layout:
                by_agent.setdefault(revision.agent_id, []).append(revision)
        for revisions in by_agent.values():
            self._queue(revisions[0], revisions[-1].after)

    def resume(self) -> None:
        """Those that the last coordinator had not finished."""
        for revision in self._journal.revisions.table:
            if revision.unassessed:
                self._queue(revision, revision.after)

    def under_way(self, agent_id: str) -> list[asyncio.Task[None]]:
        task = self._latest.get(agent_id)
        return [task] if task and not task.done() else []

    def forget(self, agent_id: str) -> None:
        self._latest.pop(agent_id, None)

    def _queue(self, revision: Revision, after: str) -> None:
        """Each agent's are made in order, so that one command's many files hold up nobody else."""
        agent, place, load = (
            self._agents.get(revision.agent_id),
            revision.place,
            self._journal.contents.load,
        )
        settings = self._presence.settings_of(revision.agent_id, place.root)
        if (
            not agent
            or not revision.before
            or not self._is_wanted(agent, settings, place, load(revision.before))
        ):
            return
        earlier, reports = self.under_way(agent.id), self._reports(agent, settings)

        async def assess() -> None:
            if earlier:
                await asyncio.wait(earlier)
            try:
                report = await self._assess(
                    agent, settings, replace(revision, after=after), reports=reports
                )
            except LainError as error:
                report = EditReport(
                    [place.path], [], [f"Its callers were not checked: {plain(str(error))}"]
                )
            if report.findings or report.remarks:
                self._outbox.send(agent.id, report)
            self._mark(revision, unassessed=False)

        self._mark(revision, unassessed=True)
        self._latest[agent.id] = self._background.start(assess())

    async def _assess(
        self, agent: Agent, settings: Settings, revision: Revision, *, reports: bool
    ) -> EditReport:
        place, load = revision.place, self._journal.contents.load
        before, after = load(revision.before), load(revision.after)
        if before is None or (revision.after and after is None):
            raise LainError("a saved version of the file is damaged or missing.")
        interest = self._interest(agent, settings, place)
        impact = await self._anticipation.impact_of(place, before, after, interest)
        if (
            self._breaks.is_shared
        ):  # Other machines cannot look for themselves whether one was undone.
            await self._standing.among(self._breaks.table.where("file", place.identity))
        breaking = [change for change in impact.changes if change.may_break]
        breaks = self._breaks.add(agent, revision, breaking, alerting=settings.break_alerts)
        remarks = (await self._alerts.affected_peers(breaks, (revision, impact)))[:3]
        findings = self._findings(agent, settings, place, impact) if reports else []
        if findings and settings.report == "full":
            remarks += wording.tests_reaching("this", impact.tests, is_whole=impact.has_all_tests)
        if reports and (breaking or findings or not impact.changes):
            remarks += self._new_caveats(agent, place, impact.caveats)
        return EditReport([place.path], findings, remarks)

    def _findings(
        self, agent: Agent, settings: Settings, place: Location, impact: EditImpact
    ) -> list[Finding]:
        findings, is_full = [], settings.report == "full"
        for change in impact.changes:
            others = [each for each in change.callers if each.filepath != place.path]
            if change.may_break:
                # A file breaks itself at every step of a refactoring, so that is said once a turn.
                topic = f"own:{agent.turn}:{place.file}:{change.symbol}"
                if any(is_full or not each.fits for each in others) or (
                    change.broken_callers and self._outbox.first_time(agent.id, topic)
                ):
                    findings.append(_finding(place, change, full=is_full))
            # A body's callers are news once, and not at all in files that this agent is changing.
            elif (
                is_full
                and not self._journal.revisions.has_edited(
                    agent.id, place.root, {it.filepath for it in others}
                )
                and self._outbox.first_time(agent.id, _callers_topic(place, change))
            ):
                what = f"{wording.what_changed(change)}, used at {wording.sites(others)}"
                findings.append(Finding(place.path, change.symbol, what))
        return findings

    def _new_caveats(self, agent: Agent, place: Location, caveats: Sequence[str]) -> list[str]:
        """Each once, and a few at a time."""
        topics = {it: f"caveat:{place.root}:{it}" for it in caveats}
        new = (it for it in topics if self._outbox.first_time(agent.id, topics[it]))
        return [plain(it, 200) for it in islice(new, 2)]

    def _interest(self, agent: Agent, settings: Settings, place: Location) -> Interest:
        is_full = settings.report == "full"

        def needs_tests(change: Change) -> bool:
            was_told = self._outbox.was_told(agent.id, _callers_topic(place, change))
            return is_full and bool(change.callers) and (change.may_break or not was_told)

        return Interest(needs_tests, in_bodies=is_full)

    def _reports(self, agent: Agent, settings: Settings) -> bool:
        return gate_mode(self._agents, agent, settings) != "off"

    def _is_wanted(
        self, agent: Agent, settings: Settings, place: Location, content: bytes | None
    ) -> bool:
        is_read = settings.break_alerts or settings.finish_check or self._reports(agent, settings)
        return is_read and bool(place.root) and is_code(place.path, content, None)

    def _mark(self, revision: Revision, *, unassessed: bool) -> None:
        table, revision.unassessed = self._journal.revisions.table, unassessed
        if table.get(f"{revision.number:012}") is revision:
            table.put(revision)


def _callers_topic(place: Location, change: Change) -> str:
    return f"callers:{place.file}:{change.symbol}"


def _finding(place: Location, change: Change, *, full: bool) -> Finding:
    broken, unsure, fitting = (
        [each for each in change.callers if each.fits is fits] for fits in (False, None, True)
    )
    detail = ""
    if fitting and full:
        others = counted(len(fitting), "other call still fits", "other calls still fit")
        detail = f"{others}." if broken else f"Still fits: {wording.sites(fitting)}."
    return Finding(
        place.path,
        change.symbol,
        wording.what_changed(change),
        wording.site_list(broken),
        "No longer fits:" if change.kind == "signature" else "Still used at",
        wording.site_list(unsure),
        detail,
    )
