"""The ways in which one agent's write can collide with another's work."""

import os
from collections.abc import Sequence
from pathlib import Path

from lain_server.agents.caller import Caller
from lain_server.agents.profiles import about, who
from lain_server.agents.relations import OUTSIDER
from lain_server.agents.roster import Agents
from lain_server.changes import losses, stale_writes
from lain_server.changes.authorship import Hand, Lost, revised
from lain_server.changes.calls import Write
from lain_server.changes.contents import ABSENT, Content, digest_of, stands_for
from lain_server.changes.heads import Known, committed_files
from lain_server.changes.journal import Journal, viewer_of
from lain_server.changes.lines import can_be_lost, lines_of
from lain_server.changes.rewrites import rewrite_of
from lain_server.changes.weave import Viewer, Weave, committed_weave
from lain_server.claims.rules import Claim, Clash
from lain_server.common.clock import Clock
from lain_server.common.limits import MAX_REASON_CHARS, MAX_VERSION_BYTES, MIB
from lain_server.common.tasks import off_loop
from lain_server.common.text import listed, plain
from lain_server.conflicts.blocked import BlockedAgents
from lain_server.conflicts.obstacles import Obstacle
from lain_server.conflicts.overwrites import Overwrites
from lain_server.notices.notice import Aside, Note, Once
from lain_server.notices.outbox import Outbox, person_at
from lain_server.repo.checkout import find_checkout
from lain_server.repo.git import GitError
from lain_server.repo.locations import Location
from lain_server.repo.status import is_revision

_FROM_OUTSIDE = "from outside your session (a person, a tool or git)"
Diffs = dict[str, list[str]]
"""For each victim, the change that a write would undo."""


class Collisions:
    def __init__(
        self,
        clock: Clock,
        agents: Agents,
        journal: Journal,
        blocked: BlockedAgents,
        overwrites: Overwrites,
        outbox: Outbox,
    ) -> None:
        self._clock, self._agents, self._journal = clock, agents, journal
        self._blocked, self._overwrites, self._outbox = blocked, overwrites, outbox

    def held_by_peer(self, caller: Caller, clash: Clash) -> Obstacle:
        held, place, name = clash.held, clash.wanted.place, caller.agent.name
        path, holder = plain(place.path), self._agents.name_of(held.agent_id)
        facts = about(self._agents, held.agent_id, caller.origin)
        reason = f' Its reason: "{plain(held.reason, 2 * MAX_REASON_CHARS)}"' if held.reason else ""

        def tell_holder() -> None:
            self._agents.log("overrode", caller.agent.id, place, f"the claim of {holder}")
            words = (
                f"{name} is changing {path} although you hold it. Read it again before you edit."
            )
            self._outbox.send(held.agent_id, Note(f"overridden:{place.file}", words))

        return Obstacle(
            f"claim:{place.file}:{held.agent_id}:{held.claimed_at}",
            f"{path} is held by {holder} ({_extent(clash, self._clock())}; {facts}).{reason}",
            "Work on something else first."
            + " You will be told when it is free." * caller.settings.waiting,
            clashes=[clash],
            on_denied=lambda: self._blocked.add(clash) if caller.settings.waiting else None,
            on_passed=tell_holder,
        )

    async def unseen_work(self, caller: Caller, write: Write) -> list[Obstacle]:
        """Others' changes, which the caller has not seen, that a whole-file write would undo."""
        place, viewer = write.place, viewer_of(caller.agent)
        weave = (await self._journal.weaves([place], saves=caller.settings.undo))[place]
        current, diffs = self._journal.content_of(place) or ABSENT, {}
        problem = self._journal.problems.get(place.root)
        if stale_writes.unseen_positions(weave, viewer):
            diffs = await off_loop(_undone, write, weave, current, viewer)
        elif first_head := self._first_head(caller, place, weave):
            try:
                now = self._clock()
                diffs = await off_loop(_undone_since, first_head, write, current, viewer, now)
            except GitError as error:
                problem = str(error)
        elif write.result and _may_bring_back(weave, viewer):
            diffs = await off_loop(_undone, write, weave, current, viewer)
        if problem:
            words = (
                f"{plain(place.path)} was not checked for a person's uncommitted work: "
                f"{plain(problem, 300)}"
            )
            self._outbox.send(caller.agent.id, Once(f"unchecked:{place.root}", words))
        if write.how == "move":
            diffs.pop(OUTSIDER, None)
        return [self._undoing(caller, write, victim, diff) for victim, diff in diffs.items()]

    def tell_if_unprotected(self, caller: Caller, place: Location) -> None:
        content = self._journal.content_of(place)
        reason = stands_for(content.data if content else None).partition(" ")[0]
        if reason in ("large", "unreadable"):
            why = (
                f"is over {MAX_VERSION_BYTES // MIB} MiB" if reason == "large" else "cannot be read"
            )
            words = f"{plain(place.path)} {why}, so it is unprotected: no version of it is saved."
            for reader in (caller.agent.id, person_at(place.root)):
                self._outbox.send(reader, Aside(f"unprotected:{place.file}", words))

    def _first_head(self, caller: Caller, place: Location, weave: Weave) -> str | None:
        """For a file that is new to the agent, if commits came since it started."""
        agent, history = caller.agent, self._journal.histories.get(place)
        first = agent.first_heads.get(place.root)
        is_unknown = not weave.bit_of(viewer_of(agent)) and not any(
            revision.agent_id == agent.id for revision in self._journal.revisions.of_file(place)
        )
        is_late = history and history.since > agent.started_at and history.head not in (None, first)
        return first if is_unknown and is_late else None

    def _undoing(self, caller: Caller, write: Write, victim: str, diff: list[str]) -> Obstacle:
        agent, place = caller.agent, write.place
        path, name = plain(place.path), self._agents.name_of(victim)
        whose = f"by {who(self._agents, victim, caller.origin)}" if victim else _FROM_OUTSIDE

        def let_through() -> None:
            self._overwrites.accept(agent.id, place, victim)
            if write.how == "move":
                words = f"{agent.name} is moving {path}, with your change in it."
                self._outbox.send(victim, Note(f"moved:{place.file}", words))

        self._agents.log("conflict", agent.id, place, f"would discard a change by {name}")
        verb = "moves a file with" if write.how == "move" else "discards"
        return Obstacle(
            f"discard:{place.file}:{victim}:{digest_of(repr(_without_places(diff)).encode())}",
            f"this write {verb} a change to {path} {whose} that you have not seen:",
            "Read the file again and keep that change.",
            [plain(line.expandtabs(4), 160) for line in diff[:200]],
            recurs=True,
            clashes=[Clash(Claim(agent.id, place, 0), Claim(victim, place, self._clock()))],
            on_passed=let_through,
        )


def wrong_worktree(caller: Caller, place: Location) -> Obstacle | None:
    """An agent in a linked worktree that writes to the main checkout has usually slipped."""
    cwd = caller.origin.cwd
    own = find_checkout(cwd) if cwd and place.root and cwd != place.root else None
    if not own or not own.is_linked_worktree or str(own.root) == place.root:
        return None
    other = find_checkout(place.root)
    if not other or other.common_dir != own.common_dir:
        return None
    return Obstacle(
        f"worktree:{place.file}",
        f"{plain(place.file, 300)} is outside the worktree that you are working in.",
        f"You probably meant {plain(os.path.join(own.root, place.path), 300)}.",
        always_passable=True,
    )


def unchecked(what: str, why: str, details: Sequence[str] = ()) -> Obstacle:
    """For a call that may undo work, when lain could not tell whether it does."""
    return Obstacle(
        "unchecked",
        f"{what} may discard uncommitted work, and lain could not check: {plain(why, 300)}",
        "Look at `git status` first.",
        details,
        always_passable=True,
        recurs=True,
    )


def _undone(write: Write, weave: Weave, current: Content, viewer: Viewer) -> Diffs:
    if write.result is None:  # The new content could be anything.
        by_victim = losses.by_victim(weave, stale_writes.unseen_positions(weave, viewer))
    else:
        data = write.result(current.data)
        if data == current.data:
            return {}
        lines = lines_of(write.place.path, Content(data, current.mode))
        _, lost = stale_writes.lost_from_view(write.place.path, weave, lines, viewer)
        by_victim = losses.lost_by_victim(weave, lost)
    return {victim: losses.as_diff(weave, positions) for victim, positions in by_victim.items()}


def _undone_since(commit: str, write: Write, current: Content, viewer: Viewer, now: float) -> Diffs:
    path = write.place.path
    try:
        then = committed_files(
            Path(write.place.root), commit, {path: Known(None, current, current)}
        )
    except GitError:
        if is_revision(write.place.root, commit):
            raise
        return {}  # The commit is gone, and with it whatever the agent could have known.
    if stands_for((content := then[path].content or ABSENT).data) or then[path].is_ignored:
        return {}
    weave = committed_weave(lines_of(path, content))
    rewrite = rewrite_of(path, weave, lines_of(path, current))
    return _undone(
        write, revised(weave, rewrite, Hand(at=now, kind="git"), Lost()), current, viewer
    )


def _may_bring_back(weave: Weave, viewer: Viewer) -> bool:
    bit = weave.bit_of(viewer)
    removed = weave.positions(
        lambda tag: (
            not tag.live and not tag.saw_gone & bit and tag.flips[-1:] > (viewer.started_at,)
        )
    )
    return any(map(can_be_lost, weave.lines_at(removed)))


def _without_places(diff: Sequence[str]) -> list[str]:
    return [line for line in diff if not line.startswith("@@")]


def _extent(clash: Clash, now: float) -> str:
    held, parts = clash.held, []
    if held.symbols:
        parts.append(plain(listed(held.symbols, 3)))
    if held.place.key != clash.wanted.place.key:
        parts.append(f"as part of {plain(held.place.path)}")
    if held.place.root != clash.wanted.place.root:
        parts.append(f"for the whole repository, from {plain(held.place.root)}")
    age = now - held.claimed_at
    parts.append(f"claimed {age:.0f} s ago" if age < 120 else f"claimed {age / 60:.0f} min ago")
    return ", ".join(parts)
