"""Ten agents in ten worktrees of Django, each with 20 changed files, against an agent alone."""

import copy
import json
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.speed.bench import Bench
from benchmarks.speed.edits import PYTHON, Function, Window, apply, functions, run_timed
from benchmarks.speed.figures import Figure, in_turns, ratio, timed
from benchmarks.speed.server import Server, resident_megabytes
from tests.support.repo import Repo
from tests.support.window import HOOKS

_WORKTREES, _CHANGED_FILES, _FINDINGS, _ROUNDS = 10, 20, 6, 2
_HOOKED_FILES = 4
"""How many of its first changes a peer makes through the hooks."""
_THINKING_SECS, _LAST_WORDS_SECS, _PATIENCE_SECS = 0.1, 2, 30


@dataclass
class Agent:
    repo: Repo
    window: Window
    own: list[Function]
    """Every other one has its signature changed, and the rest their bodies."""

    def edit(self, edit: dict[str, str]) -> tuple[float, float]:
        return self.window.before(edit), self.window.after(edit)[0]

    def add(self, file: Path, text: str) -> dict[str, str]:
        """An edit that puts `text` above a file's first function."""
        old = f"\ndef {Function(file, in_body=False).name}("
        return {"file_path": str(file), "old_string": old, "new_string": f"\n{text}\n{old}"}

    def time_to_hear(self, edit: dict[str, str], words: str) -> float:
        """From the write to the end of the hook that brings the finding."""
        self.window.before(edit)
        start, response = time.perf_counter(), {"originalFile": apply(edit)}
        payload = self.window.payload("PostToolUse", edit, tool_response=response)
        command, env = [*PYTHON, HOOKS / "post_edit.py"], self.window.env
        while words not in run_timed(command, env, self.repo.root, json.dumps(payload).encode())[1]:
            if time.perf_counter() - start > _PATIENCE_SECS:
                raise RuntimeError(f"no hook said '{words}'")
            time.sleep(0.02)
            payload = self.window.payload("PostToolBatch", {}, tool_calls=[], at=time.time())
        return time.perf_counter() - start


def measure(bench: Bench) -> Iterator[Figure]:
    repo, lone_repo = bench.django(), bench.django()
    with Server(bench, repo.root) as server, Server(bench, lone_repo.root) as lone_server:
        lone = _agent(lone_server, lone_repo, 0)
        agents = [_agent(server, repo.worktree("w0"), 0)]
        _settle(server)
        before = resident_megabytes(server.process.pid)
        agents += [_agent(server, repo.worktree(f"w{n}"), n) for n in range(1, _WORKTREES)]
        if not _forecast(server)["complete"]:
            raise RuntimeError("the forecast is not complete")
        _settle(server)
        each = (resident_megabytes(server.process.pid) - before) / (_WORKTREES - 1)
        yield Figure("memory for each further worktree", each, " MB", at_most=15)
        yield from _hooks(agents, lone)
        yield _stops(agents[0], lone)
        yield from _findings(server, agents)


def _settle(server: Server) -> None:
    with server.second_client() as client:  # The first has been idle for too long.
        client.settle()


def _forecast(server: Server) -> dict[str, object]:
    with server.second_client() as client:
        return client.call("get_forecast")


def _agent(server: Server, repo: Repo, number: int) -> Agent:
    spread = functions(repo.root, _WORKTREES * _CHANGED_FILES)[number::_WORKTREES]
    own = [Function(each.file, in_body=bool(at % 2)) for at, each in enumerate(spread)]
    there = copy.copy(server)
    there.root = repo.root
    agent = Agent(repo, Window(there, LAIN_AGENT_NAME=f"agent-{number}"), own)
    _settle(there)
    for at, function in enumerate(own):
        is_hooked = not number or at < _HOOKED_FILES
        (agent.edit if is_hooked else apply)(function.next_edit())
    return agent


def _hooks(agents: list[Agent], lone: Agent) -> Iterator[Figure]:
    """A peer edits before each round, so that the forecast always has work to do."""
    times: dict[tuple[str, bool], list[float]] = {}
    for turn in range(_ROUNDS * _CHANGED_FILES):
        peer, at = agents[1 + turn % (_WORKTREES - 1)], turn % _CHANGED_FILES
        peer.edit(peer.own[at].next_edit())
        for agent in (agents[0], lone)[:: 1 if turn // 2 % 2 else -1]:
            time.sleep(_THINKING_SECS)
            read = timed(agent.window.read, agent.own[at].file)
            taken = read, *agent.edit(agent.own[at].next_edit())
            for name, seconds in zip(("read", "pre-edit", "post-edit"), taken, strict=True):
                times.setdefault((name, agent is lone), []).append(seconds)
    for name in ("read", "pre-edit", "post-edit"):
        ours, alone = times[name, False], times[name, True]
        yield ratio(f"{name} hook / a lone agent's", ours, alone, at_most=1.15)


def _stops(agent: Agent, lone: Agent) -> Figure:
    """A model takes seconds between its last edit and the end of its turn."""
    edited = iter(range(2 * _FINDINGS))

    def stop(who: Agent) -> float:
        who.edit(who.own[next(edited) // 2].next_edit())
        time.sleep(_LAST_WORDS_SECS)
        seconds = who.window.stop()[0]
        who.window.stop()
        return seconds

    times = in_turns(_FINDINGS, lambda: stop(agent), lambda: stop(lone))
    return ratio("stop hook / a lone agent's", *times, at_most=1.15)


def _findings(server: Server, agents: list[Agent]) -> Iterator[Figure]:
    """Each is between another two agents."""
    turns = iter(range(4 * _FINDINGS))

    def parties() -> tuple[Agent, Agent, int]:
        _settle(server)
        turn = next(turns)
        return agents[turn % _WORKTREES], agents[(turn + 3) % _WORKTREES], turn // _WORKTREES * 4

    def same_line() -> float:
        agent, peer, at = parties()
        file = agent.repo / peer.own[at].file.relative_to(peer.repo.root)
        edit = Function(file, in_body=False).next_edit()
        edit["new_string"] += "mine,"
        return agent.time_to_hear(edit, "will report a conflict")

    def call_of(function: Function, owner: Agent) -> str:
        module = ".".join(function.file.relative_to(owner.repo.root).with_suffix("").parts)
        return f"from {module.removesuffix('.__init__')} import {function.name}"

    def renaming(function: Function) -> dict[str, str]:
        old, new = f"\ndef {function.name}(", f"\ndef {function.name}_v2("
        return {"file_path": str(function.file), "old_string": old, "new_string": new}

    def use_of_a_renamed() -> float:
        agent, peer, at = parties()
        peer.edit(renaming(function := peer.own[at + 1]))
        _settle(server)
        return agent.time_to_hear(agent.add(agent.own[-1].file, call_of(function, peer)), "used at")

    def rename_of_a_used() -> float:
        agent, peer, at = parties()
        peer.edit(peer.add(peer.own[-1].file, call_of(function := agent.own[at + 3], agent)))
        _settle(server)
        return agent.time_to_hear(renaming(function), "in the work of")

    def asking() -> float:
        agent, _, _ = parties()
        agent.edit(agent.own[-2].next_edit())
        return timed(_forecast, server)

    def status() -> float:
        return timed(agents[0].repo.git, "status")

    kinds: dict[str, Callable[[], float]] = {
        "told of a conflict": same_line,
        "told that a new use is of a renamed function": use_of_a_renamed,
        "told that a rename meets a peer's use": rename_of_a_used,
    }
    for name, kind in kinds.items():
        yield ratio(f"{name} / git status", *in_turns(_FINDINGS, kind, status), at_most=20)
    yield ratio("get_forecast after an edit / git status", *in_turns(_FINDINGS, asking, status))
