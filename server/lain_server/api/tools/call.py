"""One tool call: who makes it, and about which checkout."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from functools import cached_property
from typing import Annotated, TypeVar

import msgspec
from msgspec.structs import replace

from lain_server.agents import identity
from lain_server.agents.caller import Caller
from lain_server.agents.roster import Agent
from lain_server.common.errors import LainError
from lain_server.common.limits import MAX_MESSAGE_CHARS
from lain_server.common.origin import ANOTHER_HOME, Origin
from lain_server.common.settings import Settings
from lain_server.common.text import listed, plain
from lain_server.index.graph import Graph
from lain_server.operations import callers
from lain_server.operations.coordinator import Coordinator
from lain_server.repo.checkout import Checkout
from lain_server.repo.locations import Location
from lain_server.store.database import UnsavedStateError

Result = TypeVar("Result")
_HANG_UP_POLL_SECS = 0.25


class Arguments(msgspec.Struct, kw_only=True):
    """The base of every tool's arguments."""

    workspace: Annotated[str, msgspec.Meta(description="A path in the checkout.")] = ""
    agent_id: str = ""
    session_token: str = ""


class Summarised(Arguments, kw_only=True):
    """For a tool whose prose says in a few lines what its fields say at length."""

    full: Annotated[bool, msgspec.Meta(description="Every row, in place of a summary.")] = False


class Call:
    def __init__(
        self,
        lain: Coordinator,
        origin: Origin,
        tool_use_id: str,
        hung_up: Callable[[], Awaitable[bool]],
    ) -> None:
        self.lain, self.hung_up = lain, hung_up
        self.arguments = Arguments()
        self._announced = lain.presence.announced_calls.pop(tool_use_id, None)
        if self._announced:
            hook = self._announced.origin
            origin = replace(hook, trusted=origin.trusted or hook.trusted)
        self.origin = origin
        self._checkout: Checkout | None = None

    @property
    def wants_summary(self) -> bool:
        """A call that a hook announced is a model's. Any other may be a program's."""
        given = self.arguments
        return self._announced is not None and isinstance(given, Summarised) and not given.full

    @cached_property
    def known_agent(self) -> Agent | None:
        """The window, subagent or named agent behind the request itself."""
        if self._announced:
            return self._announced.agent
        return callers.command_agent(self.lain, self.origin, self.origin_settings())

    @cached_property
    def agent(self) -> Agent | None:
        """None for a caller that is neither known nor gave an `agent_id`."""
        given = self.arguments
        if given.agent_id:
            known = None if given.session_token else self.known_agent
            return identity.token_agent(
                self.lain.agents, given.agent_id, given.session_token, known
            )
        if self.known_agent is None and self.origin.pid:
            return callers.shell_agent(self.lain, self.origin)
        return self.known_agent

    def caller(self) -> Caller:
        if self.agent is None:
            raise LainError(
                "The caller is not known. Pass the agent_id and session_token from register_agent."
            )
        return Caller(self.agent, self.origin, self.settings())

    def settings(self) -> Settings:
        """Those of the agent's hooks, under any that this request sets itself."""
        hook = self.agent and self.lain.presence.of(self.agent.id).origin
        origin = self.origin
        if hook:
            origin = replace(origin, environment={**hook.environment, **origin.environment})
        checkout = self._checkout or self.find_checkout()
        return callers.settings_for(origin, str(checkout.root) if checkout else "")

    def checkout(self, *paths: str) -> Checkout:
        """The checkout that the call is about. `paths` are its arguments that may be absolute."""
        checkout = self.find_checkout(*paths)
        if checkout:
            return checkout
        if outside := self.arguments.workspace or next(filter(os.path.isabs, paths), ""):
            raise LainError(f"{plain(outside)} is not inside a git checkout.")
        choices = [plain(str(each.root)) for each in self.lain.checkouts.attached()]
        raise LainError(
            f"Say which checkout with `workspace`. Attached: {listed(choices, 20)}."
            if choices
            else "No checkout is attached. Pass `workspace`, a path inside a git checkout."
        )

    def find_checkout(self, *paths: str) -> Checkout | None:
        if self._checkout is None and (checkout := self._choose_checkout(paths)):
            self._checkout, checkouts = checkout, self.lain.checkouts
            checkouts.attach(checkout)
            if agent := self.arguments.agent_id and self.agent:
                self.joins(agent)
        return self._checkout

    def joins(self, agent: Agent) -> None:
        if checkout := self._checkout:
            repository = self.lain.checkouts.repository(checkout)
            self.lain.agents.works_in(agent, str(checkout.root), repository)

    def place_newcomer(self) -> None:
        """An agent that has no repository yet is listed in all of them, so give it this one."""
        agent = self.__dict__.get("agent") or self.__dict__.get("known_agent")
        if agent and not agent.repositories and (self.arguments.workspace or self.origin.cwd):
            self.joins(agent)

    def place(self, spelling: str) -> Location:
        """A path argument. A relative one counts from the root, or a command's own folder."""
        checkouts = self.lain.checkouts
        if os.path.isabs(spelling):
            self.find_checkout(spelling)
            return checkouts.locate(spelling, self.origin)
        return checkouts.locate(spelling, self.origin, self._base_of(spelling))

    async def ask(
        self, question: Callable[[Graph], Result], *paths: str, is_long: bool = False
    ) -> Result:
        """Run `question` in a thread, on a fresh graph of the call's checkout, while it waits."""
        root = str(self.checkout(*paths).root)
        answer = asyncio.ensure_future(self.lain.checkouts.ask(root, question, is_long=is_long))
        try:
            while not (await asyncio.wait([answer], timeout=_HANG_UP_POLL_SECS))[0]:
                if await self.hung_up():
                    raise LainError("The caller has gone, so the question was dropped.")
            return answer.result()
        finally:
            answer.cancel()

    def require_token(self, action: str) -> None:
        if not self.origin.trusted:
            fix = ANOTHER_HOME if self.origin.is_from_another_home else "Use `lain` for it."
            raise LainError(f"A request without the local token cannot {action}. {fix}")

    def take_notices(self) -> list[str]:
        """A registered agent may have no hooks, so its news comes with its calls."""
        agent = self.agent if self.arguments.session_token else None
        letters = self.lain.outbox.take(agent.id, MAX_MESSAGE_CHARS) if agent else []
        self.lain.outbox.settle(letters, delivered=True)
        return [letter.text for letter in letters]

    def commit(self, *, required: bool) -> None:
        try:
            self.lain.database.commit()
        except UnsavedStateError:
            if required:
                raise

    def _choose_checkout(self, paths: tuple[str, ...]) -> Checkout | None:
        checkouts, origin = self.lain.checkouts, self.origin
        if named := self.arguments.workspace or next(filter(os.path.isabs, paths), ""):
            if named == self.arguments.workspace and not os.path.exists(
                os.path.join(origin.cwd, named)
            ):
                raise LainError(f"The `workspace` {plain(named)} does not exist.")
            return checkouts.around(named.partition("::")[0], origin)
        if origin.cwd and (found := checkouts.around(origin.cwd, origin)):
            return found
        root = self.agent.root if not origin.cwd and self.agent else ""
        if root and checkouts.is_attached(root) and (found := checkouts.around(root, origin)):
            return found
        if checkouts.starting and checkouts.starting.root.exists():
            return checkouts.starting
        attached = checkouts.attached()
        return attached[0] if len(attached) == 1 else None

    def _base_of(self, spelling: str) -> str:
        cwd = self.origin.cwd
        if cwd and not self.arguments.workspace and not self.find_checkout():
            return cwd
        root = str(self.checkout().root)
        in_subfolder = cwd.startswith(root + "/") and not self.arguments.workspace
        if in_subfolder and not os.path.lexists(os.path.join(root, spelling)):
            return cwd if os.path.lexists(os.path.join(cwd, spelling)) else root
        return root

    def origin_settings(self) -> Settings:
        origin = self.origin
        found = (
            self.lain.checkouts.around(origin.cwd, replace(origin, trusted=True))
            if origin.cwd
            else None
        )
        return callers.settings_for(origin, str(found.root) if found else "")
