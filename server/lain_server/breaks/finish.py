"""The check before an agent stops: what its changes still need, on the code as it is now."""

import asyncio
import os
from collections.abc import Iterable, Mapping, Sequence

from lain_server.agents.caller import Caller
from lain_server.agents.relations import own_ids, relation
from lain_server.breaks.alerts import summary_of
from lain_server.breaks.assessments import Assessments
from lain_server.breaks.records import Break, Breaks
from lain_server.breaks.standing import StandingBreaks
from lain_server.breaks.type_checks import TypeChecks
from lain_server.changes.contents import ABSENT
from lain_server.changes.journal import Journal
from lain_server.changes.revisions import Revision
from lain_server.claims.store import Claims
from lain_server.common.errors import LainError
from lain_server.common.limits import LATE_ANSWER_SECS
from lain_server.common.recent import Recent
from lain_server.common.text import counted, plain
from lain_server.gate.state import Gate
from lain_server.gate.status import file_status, is_gated, smoke_command
from lain_server.gate.steering import gate_mode
from lain_server.impact import edit_diff
from lain_server.index.graph import Graph
from lain_server.languages.registry import is_test_file
from lain_server.notices import wording
from lain_server.notices.impact import Unfinished
from lain_server.notices.notice import Once
from lain_server.repo.locations import Location, identity_in
from lain_server.shell.effects import TestRun

_MAX_SITES = 25
_UNRUN = "with no passing run since"
Files = Mapping[Location, Sequence[Revision]]
Edit = tuple[bytes | None, bytes | None]
Owed = list[tuple[list[str], str]]
"""Sentences, each with the topics that keep it from being said twice."""


class FinishCheck:
    def __init__(
        self,
        gate: Gate,
        claims: Claims,
        journal: Journal,
        breaks: Breaks,
        standing: StandingBreaks,
        assessments: Assessments,
    ) -> None:
        self._gate, self._claims, self._journal = gate, claims, journal
        self._breaks, self._standing, self._assessments = breaks, standing, assessments
        self._agents, self._outbox = gate.agents, gate.outbox
        self._test_runs: Recent[TestRun, int] = Recent(256)
        """The number of the newest revision when each run was made."""
        self.type_checks = TypeChecks(gate.checkouts, gate.clock)
        self.late: dict[str, asyncio.Task[None]] = {}
        """Checks whose results an agent has been promised."""

    def note_test_runs(self, runs: Iterable[TestRun], passed_at: int | None) -> None:
        """`passed_at` is a revision's number. A run that failed also takes back its last pass."""
        for run in runs:
            self._test_runs.pop(run, None)
            if passed_at is not None:
                self._test_runs[run] = passed_at

    def start(self, caller: Caller) -> asyncio.Task[None] | None:
        """Leaves what it finds in the outbox. None for an agent that can owe nothing."""
        agent, files = caller.agent, self._files_of_turn(caller)
        if not files and not self._own_breaks(caller) and not self._assessments.under_way(agent.id):
            return None
        return self._gate.background.start(self._check(caller, files, agent.turn))

    def prepare(self, caller: Caller) -> None:
        """An agent that tests or commits will soon stop, and the search for tests is slow."""
        root, files = caller.agent.root, self._files_of_turn(caller)
        edits = {it.path: self._ends(it, files[it]) for it in files if it.root == root}

        def question(graph: Graph) -> None:
            from lain_server.impact.suite.selection import select_tests  # Slow to import.

            select_tests(graph, edits)

        if edits and caller.settings.finish_check and self._standing.is_served(root):
            self._gate.background.start(self._gate.checkouts.study(root, question))

    def _files_of_turn(self, caller: Caller) -> Files:
        files: dict[Location, list[Revision]] = {}
        for revision in self._journal.revisions.of_turn(caller.agent.id, caller.agent.turn):
            if is_gated(revision.place):
                files.setdefault(revision.place, []).append(revision)
        return files

    def _ends(self, place: Location, revisions: Sequence[Revision]) -> Edit:
        first = self._journal.contents.load(revisions[0].before)
        return first, (self._journal.content_of(place) or ABSENT).data

    async def _check(self, caller: Caller, files: Files, turn: int) -> None:
        agent = caller.agent
        if assessing := self._assessments.under_way(agent.id):
            await asyncio.wait(assessing)
        owed: Owed = []
        try:
            owed += await self._broken_callers(caller)
            self._tell(agent.id, owed)  # The search for tests may take far longer.
            owed += await self._unrun_tests(files, turn)
            owed += await self._owed_smoke(caller, files, turn)
        except LainError as error:
            owed.append(
                ([f"failed:{turn}"], f"This check could not be finished: {plain(str(error))}")
            )
        if sentences := self._tell(agent.id, owed):
            self._agents.log("unfinished", agent.id, detail=plain(sentences[0]))

    def _tell(self, agent_id: str, owed: Owed) -> list[str]:
        news = [
            (topics, sentence)
            for names, sentence in owed
            if (
                topics := [
                    it
                    for name in names
                    if not self._outbox.was_told(agent_id, it := f"finish:{name}")
                ]
            )
        ]
        self._outbox.withdraw(agent_id, Unfinished([], []).key)
        if news:
            covers = [topic for topics, _ in news for topic in topics]
            self._outbox.send(agent_id, Unfinished([sentence for _, sentence in news], covers))
        return [sentence for _, sentence in news]

    def _own_breaks(self, caller: Caller) -> list[Break]:
        own = own_ids(self._agents, caller.agent)
        return [row for each in own for row in self._breaks.table.where("agent", each)]

    async def _broken_callers(self, caller: Caller) -> Owed:
        breaks, owed = await self._standing.among(self._own_breaks(caller)), []
        for root in dict.fromkeys(row.place.root for row in breaks):
            here = [row for row in breaks if row.place.root == root]
            for row, calls in await self._standing.uses_in(root, here):
                broken = [call for call in calls if call.fits is False]
                if own := [
                    call for call in broken if not self._handed_to_holder(caller, row, call)
                ]:
                    change = f"You {wording.what_changed(row.change)} in {plain(row.place.path)}"
                    sites = wording.few(wording.site_list(own), _MAX_SITES, 500)
                    rest = " get_breaks lists them all." * sites.endswith(" more")
                    topics = [
                        f"{row.topic}:{it.filepath}" for it in own if f"{it.filepath}:" in sites
                    ]
                    owed.append((topics, f"{change}. Still broken: {sites}. Fix those.{rest}"))
            for rows, sentence in await self.type_checks.owed(root, here):
                owed.append(([f"types:{row.topic}" for row in rows], sentence))
        return owed

    def _handed_to_holder(self, caller: Caller, row: Break, call: edit_diff.Caller) -> bool:
        """A broken call in a file that a peer holds is that peer's to mend."""
        root, key = identity_in(row.place.root, call.filepath)
        holders = {
            claim.agent_id
            for claim in self._claims.on(Location(row.place.repository, root, call.filepath, key))
            if claim.intent == "edit" and claim.place.root == root
            if relation(self._agents, caller.agent, claim.agent_id) == "peer"
        }
        for holder in holders:
            words = (
                f"{summary_of(row)} in {plain(row.place.path)}. That breaks "
                f"{wording.sites([call])}, in a file that you hold. Update it."
            )
            self._outbox.send(
                holder, Once(f"handed:{row.topic}:{call.filepath}:{call.line}", words)
            )
        return bool(holders)

    async def _unrun_tests(self, files: Files, turn: int) -> Owed:
        owed: Owed = []
        await self._journal.look(files)
        for root in dict.fromkeys(place.root for place in files):
            here = {place: revisions for place, revisions in files.items() if place.root == root}
            if self._standing.is_served(root) and (sentence := await self._tests_in(root, here)):
                # Once a turn, so that mending a caller after this check does not bring it back.
                owed.append(([f"tests:{turn}:{root}"], sentence))
        return owed

    async def _tests_in(self, root: str, files: Files) -> str:
        from lain_server.impact.suite.commands import command_for, without_runner  # Slow to import.
        from lain_server.impact.suite.selection import select_tests
        from lain_server.shell.programs.test_runners import covers

        by_runs: dict[tuple[TestRun, ...], dict[str, Edit]] = {}
        for place, revisions in files.items():
            runs = tuple(
                run
                for run, at in self._test_runs.items()
                if at >= revisions[-1].number and run.only_for in ("", revisions[-1].agent_id)
            )
            by_runs.setdefault(runs, {})[place.path] = self._ends(place, revisions)

        def question(graph: Graph) -> str:
            unrun, caveats = dict[str, None](), dict[str, None]()
            for runs, edits in by_runs.items():
                if not any(_is_whole_suite(run, root) for run in runs):
                    selection = select_tests(graph, edits)
                    owed = (
                        it
                        for it in selection.tests
                        if not any(covers(run, f"{root}/{it}") for run in runs)
                    )
                    unrun |= dict.fromkeys(owed)
                    caveats |= dict.fromkeys(selection.caveats)
            tests, doubt = list(unrun), "".join(f" {plain(it)}" for it in list(caveats)[:1])
            if command := tests and command_for(graph, tests):
                files = counted(len(tests), "test file reaches", "test files reach")
                if rest := without_runner(graph, tests):
                    doubt = f" It leaves out {wording.paths(rest, 6)}: run those too.{doubt}"
                return f"{files} your changes, {_UNRUN}. Run `{plain(command, 700)}`.{doubt}"
            if tests:
                names = wording.paths(tests, 6)
                return f"These tests reach your changes, {_UNRUN}: {names}. Run them.{doubt}"
            return f"Run the tests of your changes.{doubt}" if doubt else ""

        return await self._gate.checkouts.ask(root, question, LATE_ANSWER_SECS, urgent=True)

    async def _owed_smoke(self, caller: Caller, files: Files, turn: int) -> Owed:
        agent, settings = caller.agent, caller.settings
        if not smoke_command(settings) or gate_mode(self._agents, agent, settings) == "off":
            return []
        owing: dict[str, list[str]] = {"needs_broad_smoke": [], "needs_smoke": []}
        for place, revisions in files.items():
            evidence = self._gate.evidence.get(agent.id, place)
            if not evidence or is_test_file(place.path) or evidence.digest == revisions[0].before:
                continue
            status = (await file_status(self._gate, agent, settings, place)).status
            if status == "needs_broad_smoke" or (
                status == "needs_smoke" and not evidence.smoked_at
            ):
                owing[status].append(place.path)
        paths = owing["needs_broad_smoke"] + owing["needs_smoke"]
        command = "lain smoke --broad" if owing["needs_broad_smoke"] else "lain smoke"
        sentence = f"A smoke run is still owed for {wording.paths(paths)}. Run `{command}`."
        return [([f"smoke:{turn}"], sentence)] if paths else []


def _is_whole_suite(run: TestRun, root: str) -> bool:
    return not run.paths and not run.names and os.path.realpath(run.folder) == root
