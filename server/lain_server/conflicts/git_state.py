"""Commands are conflicts when they take a branch, a commit or a stash from under a peer."""

import os
import re
import shlex
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from lain_server.agents.caller import Caller
from lain_server.agents.profiles import about, who
from lain_server.agents.relations import OUTSIDER, peers_in, relation
from lain_server.agents.roster import Agent, Agents
from lain_server.changes.journal import Journal
from lain_server.changes.owners import uncommitted_in
from lain_server.claims.store import Claims
from lain_server.common.errors import LainError
from lain_server.common.tasks import off_loop
from lain_server.common.text import counted, listed, plain
from lain_server.conflicts.git_makers import Made, Makers
from lain_server.conflicts.git_outlook import Outcome, Outlook, Revert, Rewrite, Switch, Unstash
from lain_server.conflicts.git_seats import Seats
from lain_server.conflicts.obstacles import Obstacle
from lain_server.notices.git_state import branch_words, commit_words
from lain_server.notices.notice import Note
from lain_server.notices.outbox import Outbox
from lain_server.repo.checkout import Checkout, checkout_at
from lain_server.repo.locations import Location
from lain_server.repo.refs import Commit
from lain_server.shell.effects import GitOperation, StateChange
from lain_server.shell.words import UNKNOWN

_ONLY_ADDS = ("commit", "merge", "stash")
_MAX_LISTED = 5
_REWRITES = {
    "amend": ("rewrite {commits}", "Make a new commit instead."),
    "move": ("leave {branch} without {commits}", "Take back only your own, with `git revert`."),
    "rebase": ("rewrite {commits}", "Merge instead, or rebase in a worktree of your own."),
    "delete": ("delete {branch}, and with it {commits}", "Leave the branch until it is merged."),
    "push": ("leave {branch} without {commits}", "Merge that work first."),
}


@dataclass(frozen=True, slots=True)
class _Scene:
    caller: Caller
    checkout: Checkout
    repository: str
    peers: Sequence[Agent]
    """The live ones, in any worktree of the repository."""

    @property
    def root(self) -> str:
        return str(self.checkout.root)


class GitStateGuard:
    def __init__(
        self,
        agents: Agents,
        claims: Claims,
        journal: Journal,
        makers: Makers,
        seats: Seats,
        outbox: Outbox,
    ) -> None:
        self._agents, self._claims, self._journal = agents, claims, journal
        self._makers, self._seats, self._outbox = makers, seats, outbox

    async def obstacles_in(
        self,
        caller: Caller,
        root: str,
        repository: str,
        changes: Sequence[StateChange],
        operations: Sequence[GitOperation],
    ) -> list[Obstacle]:
        """Git is not asked where the caller is alone, unless a commit could undo others' work."""
        if not (checkout := checkout_at(root)):
            return []
        scene = _Scene(caller, checkout, repository, self._peers(caller.agent, checkout))
        first = next(
            (it for it in changes if it.action in ("switch", "commit", "amend", "merge")), None
        )
        is_committing = first and first.action != "switch"
        found = [first and self._seats.unheard_move(caller, root, first.command)] * bool(
            is_committing
        )
        jump = self._makers.jump_in(root)
        may_revert = any(it.command.startswith("git commit") for it in changes) and (
            jump or any("keeps files" in change.flags for change in changes)
        )
        if may_revert or (scene.peers and any(it.action not in _ONLY_ADDS for it in changes)):
            outlook = Outlook(checkout.root, operations, jump)
            try:
                await self._makers.catch_up(checkout)
                await off_loop(outlook.follow, changes)
                found += [await self._judge(scene, it, outlook) for it in outlook.outcomes]
            except LainError as error:
                found.append(self.could_not_tell(caller, root, changes, str(error)))
        return [obstacle for obstacle in found if obstacle]

    def could_not_tell(
        self, caller: Caller, root: str, changes: Sequence[StateChange], why: str
    ) -> Obstacle | None:
        checkout = checkout_at(root)
        change = next((it for it in changes if it.action not in _ONLY_ADDS), None)
        if not change or not checkout or not self._peers(caller.agent, checkout):
            return None
        return Obstacle(
            "git state unchecked",
            f"`{change.command}` may take a branch, a commit or a stash from another agent, and "
            f"lain could not check: {plain(why, 300)}",
            "Look at `lain log` first.",
            always_passable=True,
            recurs=True,
        )

    def _peers(self, agent: Agent, checkout: Checkout) -> list[Agent]:
        roots = {other.root for other in self._agents.table if other.root and not other.ending}
        near = [
            it for it in roots if (at := checkout_at(it)) and at.common_dir == checkout.common_dir
        ]
        return peers_in(self._agents, agent, near)

    async def _judge(self, scene: _Scene, outcome: Outcome, outlook: Outlook) -> Obstacle | None:
        match outcome:
            case Switch():
                changed = await uncommitted_in(self._agents, self._journal, scene.root)
                return self._switch(scene, outcome, changed.weaves)
            case Rewrite():
                return self._rewrite(scene, outcome)
            case Unstash():
                return self._unstash(scene, outcome, outlook.stack)
            case Revert():
                return self._revert(scene, outcome)

    def _switch(
        self, scene: _Scene, switch: Switch, changed: Iterable[Location]
    ) -> Obstacle | None:
        files, commits = self._work_under_way(scene, switch.old, changed)
        peers = [
            peer.id
            for peer in scene.peers
            if peer.id in files or (commits[peer.id] and peer.root == scene.root)
            if not self._seats.belongs_on(peer.id, scene.root, switch.new)
        ]
        if not peers:
            return None
        lines = []
        for peer in peers:
            work = [plain(listed(list(files[peer]), 5), 300)] if peer in files else []
            work += [counted(commits[peer], "commit")] if commits[peer] else []
            facts = about(self._agents, peer, scene.caller.origin)
            lines.append(f"{self._agents.name_of(peer)}: {', '.join(work)} ({facts})")
        change = switch.change
        is_named = switch.new or "detaches" in change.flags or UNKNOWN not in change.target
        new = branch_words(switch.new) if is_named else "another branch"
        return self._obstacle(
            scene,
            change,
            f"switch:{switch.old}:{switch.new}:{peers}",
            f"would move this checkout from {branch_words(switch.old)} to {new}, while others "
            "have work under way in it:",
            _own_worktree(scene.root, switch),
            lines,
            peers,
            # Commits lose nothing, and an idle window must not hold a branch for good.
            always_passable=not any(peer in files for peer in peers),
        )

    def _work_under_way(
        self, scene: _Scene, branch: str, changed: Iterable[Location]
    ) -> tuple[dict[str, dict[str, None]], dict[str, int]]:
        """For each live agent: the files that it has changed or holds, and its commits."""
        histories, heir_of = (
            filter(None, map(self._journal.histories.get, changed)),
            self._agents.heir_of,
        )
        touched = [(worker, it.place.path) for it in histories for worker in it.workers]
        touched += [
            (claim.agent_id, claim.place.path)
            for claim in self._claims.standing()
            if claim.place.root == scene.root and claim.intent == "edit"
        ]
        files, commits = dict[str, dict[str, None]](), defaultdict[str, int](int)
        for agent_id, path in touched:
            if heir := heir_of(agent_id):
                files.setdefault(heir.id, {})[path] = None
        for made in self._makers.commits_on(scene.root, branch):
            if heir := heir_of(made.agent_id):
                commits[heir.id] += 1
        return files, commits

    def _rewrite(self, scene: _Scene, rewrite: Rewrite) -> Obstacle | None:
        theirs = [
            (commit, made.agent_id)
            for commit in rewrite.commits
            if (made := self._makers.maker_of(scene.checkout, commit))
            if self._minds(scene, made.agent_id, anywhere=rewrite.change.action == "delete")
            if commit.id in rewrite.orphaned or _is_at_home(rewrite, made)
        ]
        if not theirs:
            return None
        effect, advice = _REWRITES[rewrite.change.action]
        what = "a commit that is" if len(theirs) == 1 else f"{len(theirs)} commits that are"
        effect = effect.format(branch=branch_words(rewrite.branch), commits=f"{what} not yours")
        lines = [
            f"{commit_words(commit.id, commit.subject)} by {self._who(scene, maker)}"
            for commit, maker in theirs[:_MAX_LISTED]
        ]
        return self._obstacle(
            scene,
            rewrite.change,
            f"commits:{[commit.id for commit, _ in theirs]}",
            f"{'would' if rewrite.is_sure else 'may'} {effect}:",
            advice,
            lines,
            [maker for _, maker in theirs],
            always_passable=not rewrite.is_sure,
            lost=theirs,
        )

    def _unstash(self, scene: _Scene, unstash: Unstash, stack: Sequence[Commit]) -> Obstacle | None:
        change, agent = unstash.change, scene.caller.agent
        makers = {it: self._makers.maker_of(scene.checkout, it, is_stash=True) for it in stack}

        def owners(entry: Commit) -> set[str]:
            made = makers[entry]
            return {made.agent_id, *made.holds} - {OUTSIDER} if made else set()

        own = [
            entry
            for entry in stack
            if any(relation(self._agents, agent, it) in ("self", "family") for it in owners(entry))
        ]
        theirs = {}
        for entry in unstash.taken:
            if entry in own and change.action in ("pop", "apply"):
                continue
            if others := sorted(
                it for it in owners(entry) if self._minds(scene, it, anywhere=True)
            ):
                theirs[entry] = others
            elif own and not owners(entry) and change.action != "clear":
                theirs[entry] = []  # A person's. With an entry of its own, the agent meant that.
        if not theirs:
            return None
        lines = [
            f'stash@{{{stack.index(entry)}}} "{plain(entry.subject, 60)}": '
            + (", ".join(self._who(scene, it) for it in others) or "made outside the hooks")
            for entry, others in list(theirs.items())[:_MAX_LISTED]
        ]
        verb = "drop" if change.action in ("drop", "clear") else "apply"
        return self._obstacle(
            scene,
            change,
            f"stashes:{[entry.id for entry in theirs]}",
            f"would {verb} stashed work that is not yours, since all worktrees share one stack:",
            _own_entry(change, stack, [entry for entry in own if entry not in theirs]),
            lines,
            [owner for others in theirs.values() for owner in others],
            always_passable=not any(theirs.values()),
            lost=[
                (it, owner)
                for it, others in theirs.items()
                for owner in others
                if change.action != "apply"
            ],
        )

    def _revert(self, scene: _Scene, revert: Revert) -> Obstacle | None:
        """This deletes work that has landed, so it counts after its maker has left too."""
        agent, change = scene.caller.agent, revert.change
        gained = (self._makers.maker_of(scene.checkout, commit) for commit in revert.commits)
        makers = dict.fromkeys(made.agent_id if made else OUTSIDER for made in gained)
        others = [it for it in makers if relation(self._agents, agent, it) != "self"]
        if not any(others) and not (others and scene.peers):
            return None
        names = listed([self._who(scene, other) for other in others if other], 3)
        paths, new = revert.paths, revert.jump.new[:7]
        missing = [path for path in paths if not os.path.lexists(f"{scene.root}/{path}")]
        effects = [f"delete {plain(listed(missing, 8), 300)}"] * bool(missing)
        if changed := [path for path in paths if path not in missing]:
            effects.append(f"undo changes to {plain(listed(changed, 8), 300)}")
        old = revert.jump.old[:7]
        return self._obstacle(
            scene,
            change,
            f"revert:{new}:{paths}",
            f"would {' and '.join(effects)}. The reset to {new} brings in commits"
            f"{names and ' by ' + names}, but leaves your files as they were before those.",
            f"Squash onto the commit that you started from, with `git reset --soft "
            f"$(git merge-base {old} {new})`. Then commit, and run `git rebase {new}`.",
            [],
            others,
            always_passable=not any(others),
        )

    def _minds(self, scene: _Scene, maker: str, *, anywhere: bool) -> bool:
        match relation(self._agents, scene.caller.agent, maker):
            case "peer":
                return True
            case "departed":  # Yesterday's window must not block today's.
                return any(anywhere or peer.root == scene.root for peer in scene.peers)
            case _:
                return False

    def _who(self, scene: _Scene, agent_id: str) -> str:
        return who(self._agents, agent_id, scene.caller.origin)

    def _obstacle(
        self,
        scene: _Scene,
        change: StateChange,
        topic: str,
        fact: str,
        action: str,
        lines: Sequence[str],
        owners: Sequence[str],
        *,
        always_passable: bool,
        lost: Sequence[tuple[Commit, str]] = (),
    ) -> Obstacle:
        """`lost` are the commits or stashes whose owners are told if the command goes ahead."""
        agent, place = scene.caller.agent, Location(scene.repository, scene.root, "", "")
        names = listed([self._agents.name_of(it) for it in dict.fromkeys(owners) if it]) or "others"
        detail = f"{change.command} reaches work of {names}"

        def let_through() -> None:
            self._agents.log("insisted", agent.id, place, detail)
            for owner in {owner for _, owner in lost}:
                if heir := self._agents.heir_of(owner):
                    own = [commit for commit, maker in lost if maker == owner]
                    self._outbox.send(heir.id, _taken(agent.name, change, own))

        return Obstacle(
            f"git state:{topic}",
            f"`{change.command}` {fact}",
            action,
            lines,
            always_passable=always_passable,
            recurs=True,
            on_denied=lambda: self._agents.log("paused", agent.id, place, detail),
            on_passed=let_through,
        )


def _is_at_home(rewrite: Rewrite, made: Made) -> bool:
    """Whether its maker counts on this very branch having it, though another ref keeps it."""
    return rewrite.change.action != "delete" and made.branch == rewrite.branch


def _taken(name: str, change: StateChange, commits: Sequence[Commit]) -> Note:
    is_stash = change.action in ("pop", "drop", "clear")
    what = listed([commit_words(commit.id, commit.subject) for commit in commits], 3)
    ids = " ".join(commit.id[:7] for commit in reversed(commits[:20]))
    way_back = f"git stash apply {commits[0].id[:12]}" if is_stash else f"git cherry-pick {ids}"
    words = (
        f"{name} is running `{change.command}` over your {'stash' if is_stash else 'commit'} "
        f"{what}. If that work goes missing, `{way_back}` brings it back."
    )
    return Note(f"taken:{commits[0].id}", words)


def _own_entry(change: StateChange, stack: Sequence[Commit], own: Sequence[Commit]) -> str:
    if not own:
        return "No entry is yours alone, so leave the stack as it is."
    entry = f"stash@{{{stack.index(own[0])}}}"
    verb = "drop" if change.action == "clear" else change.action
    return f"Yours is {entry} \"{plain(own[0].subject, 60)}\": run `git stash {verb} '{entry}'`."


def _own_worktree(root: str, switch: Switch) -> str:
    change = switch.change
    if change.action == "rename":
        return "Leave its name as it is."
    folder = f"{root}-{re.sub(r'[^A-Za-z0-9._-]+', '-', switch.new) or 'other'}"
    start = [change.target] if UNKNOWN not in change.target else []
    if not switch.new or not start:
        words = ["--detach", folder, *start]
    elif "creates" in change.flags:
        words = ["-b", switch.new, folder, *(start if start != ["HEAD"] else [])]
    else:
        words = [folder, switch.new]
    command = plain(shlex.join(["git", "worktree", "add", *words]), 400)
    return f"Stay on this branch, or work in a worktree of your own: `{command}`."
