"""Whether a run can be trusted: did it pass, on whose code, and whose change did it fail in?"""

import dataclasses
import os
import re
import shlex
from collections.abc import Sequence

from lain_server.agents.caller import Caller
from lain_server.agents.profiles import who
from lain_server.agents.relations import relation
from lain_server.breaks.failures import Output, Trace, traces_in
from lain_server.common.tasks import Deadline, off_loop
from lain_server.common.text import listed, plain
from lain_server.notices import wording
from lain_server.notices.notice import Once
from lain_server.operations.coordinator import Coordinator
from lain_server.operations.hook_events import Command
from lain_server.repo import installs
from lain_server.repo.checkout import Checkout, find_checkout
from lain_server.repo.installs import Stray
from lain_server.shell.effects import Effects
from lain_server.shell.programs.launches import NODE, PYTHON

_MAX_AUTHORS = 3
_MAX_COMMAND_CHARS = 400
_TRIMMING = re.compile(r"(?:\s+2>&1|\s*\|&?\s*(?:tail|head)[-+\w ]*+|\s*\|\|\s*true)+\s*\Z")
_CD_FIRST = re.compile(r"cd [^;&|\n]+&&\s*")


async def after_run(
    lain: Coordinator, caller: Caller, command: Command, effects: Effects, deadline: Deadline
) -> None:
    """A run in the background has no result yet, so it counts for nothing."""
    if command.outcome != "continues" and (effects.tests or effects.opaque):
        await deadline.wait([lain.background.start(_judge(lain, caller, command, effects))])


async def _judge(lain: Coordinator, caller: Caller, command: Command, effects: Effects) -> None:
    revision = lain.journal.revisions.last_number
    runs = [
        dataclasses.replace(it, only_for=caller.agent.id) if it.in_copy else it
        for it in effects.tests
    ]
    folder = [
        *(it.folder for it in effects.launches),
        *(it.folder for it in runs),
        *effects.opaque_in[-1:],
    ][0]
    checkout = find_checkout(folder) if effects.opaque else None
    output = await off_loop(Output, f"{command.output}\n{command.more_output}")
    has_failed = command.outcome == "failed" or (
        await off_loop(lambda: output.shows_failed_tests) if runs else output.shows_crash
    )
    stray = None
    if checkout and checkout.is_linked_worktree and effects.launches:
        stray = await off_loop(_stray_import, caller, checkout, command.text, effects)
    lain.finish_check.note_test_runs(runs, None if has_failed or stray else revision)
    if checkout and stray:
        lain.outbox.send(caller.agent.id, _wrong_code(checkout, stray))
    elif checkout and has_failed:
        await _tell_whose(lain, caller, str(checkout.root), command.text, output)


async def _tell_whose(
    lain: Coordinator, caller: Caller, root: str, text: str, output: Output
) -> None:
    agent, journal = caller.agent, lain.journal
    changed = await journal.changed_files(root)
    workers = {worker for history in changed for worker in history.workers}
    others = {it for it in workers if relation(lain.agents, agent, it) not in ("self", "outsider")}
    theirs = {history.place: history for history in changed if history.workers & others}
    if not theirs:
        return
    weaves = await journal.weaves(theirs)
    traces = await off_loop(
        lambda: [
            trace
            for place, weave in weaves.items()
            for trace in traces_in(output, root, place.path, weave, others.__contains__)
        ]
    )
    breaks = {
        row.agent_id: f"{wording.what_changed(row.change)} in {plain(row.place.path)}"
        for row in lain.breaks.table
        if row.agent_id in others
        and row.place in theirs
        and row.agent_id in theirs[row.place].workers
        if output.blames(_bare(row.change.symbol, row.change.symbol_kind))
    }
    authors = dict.fromkeys(
        [*(it.author for it in sorted(traces, key=lambda it: not it.is_sure)), *breaks]
    )
    facts = [
        _whose(
            who(lain.agents, author, caller.origin),
            [it for it in traces if it.author == author],
            breaks.get(author, ""),
        )
        for author in list(authors)[:_MAX_AUTHORS]
    ]
    if facts:
        words = f"{' '.join(facts)} To test your own change alone, run `{under_lain_run(text)}`."
        topic = (
            f"failure:{agent.turn}:{sorted({(it.path, it.line) for it in traces})}:{sorted(breaks)}"
        )
        lain.outbox.send(agent.id, Once(topic[:300], words[0].lower() + words[1:]))


def _whose(name: str, traces: Sequence[Trace], change: str) -> str:
    sure = [trace for trace in traces if trace.is_sure]
    sites = plain(listed(list({f"{it.path}:{it.line}": 0 for it in sure or traces}), 3), 240)
    if sure:
        return f"This failure passes through uncommitted lines of {name}: {sites}."
    if change:
        return f"This failure may come from uncommitted work of {name}, who {change}."
    return f"This failure may come from uncommitted lines of {name}: {sites}."


def _bare(symbol: str, kind: str) -> str:
    """As an error would name it."""
    if kind == "file":
        return os.path.basename(symbol).partition(".")[0]
    return re.split(r"[.:]", symbol.removesuffix(".__init__"))[-1]


def under_lain_run(text: str) -> str:
    """The same command under `lain run`."""
    text = text.strip()
    if len(text) > _MAX_COMMAND_CHARS or "`" in text or plain(text, _MAX_COMMAND_CHARS) != text:
        return "lain run -- COMMAND"
    going_there = found[0] if (found := _CD_FIRST.match(text)) else ""
    rest = _TRIMMING.sub("", text.removeprefix(going_there))
    if re.search(r"[;&|<>()]", re.sub(r"'[^']*'|\"[^\"]*\"", "", rest)):
        rest = f"bash -c {shlex.quote(rest)}"
    elif re.match(r"\w+=", rest):
        rest = f"env {rest}"
    return f"{going_there}lain run -- {rest}"


def _stray_import(caller: Caller, checkout: Checkout, text: str, effects: Effects) -> Stray | None:
    """A tool such as uv or tox makes an environment for the folder that it runs in."""
    first, last = effects.launches[0], effects.launches[-1]
    name = os.path.basename(first.program)
    if NODE.fullmatch(name):
        return installs.stray_node(checkout, first.folder) if effects.tests else None
    if not PYTHON.fullmatch(name) or re.search(r"PYTHONPATH=|\bpip3? ", text):
        return None
    if name == "activate" and first is last:
        return None
    finds_own = any(launch.searches_folder for launch in effects.launches)
    environment = caller.origin.environment
    stray = installs.stray_python(
        checkout, first.program, last.folder, environment, finds_own=finds_own
    )
    is_pytest = any(run.runner.startswith("py") for run in effects.tests)
    return None if stray and is_pytest and installs.pytest_finds(checkout, stray) else stray


def _wrong_code(checkout: Checkout, stray: Stray) -> Once:
    own, theirs = (
        os.path.normpath(f"{root}/{stray.folder}") for root in (checkout.root, stray.root)
    )
    if "/node_modules/" in stray.through:
        cause, fix = "a workspace link", "Install the packages in this worktree"
    else:
        cause, setting = "an editable install", plain(f"PYTHONPATH={shlex.quote(own)}", 240)
        fix = f"Put `{setting}` before the command, or give this worktree its own environment"
    words = (
        f"this command imports {plain(theirs, 240)} from another checkout, so it does not test "
        f"your changes. The cause is {cause}, {plain(stray.through, 240)}. {fix}."
    )
    return Once(f"stray import:{checkout.root}", words)
