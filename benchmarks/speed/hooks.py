"""The hook scripts as whole processes, against a Python that does nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice

from benchmarks.speed import peers
from benchmarks.speed.bench import Bench
from benchmarks.speed.edits import Function, Window, functions, long_module, run_timed
from benchmarks.speed.figures import Figure, in_turns, ratio
from benchmarks.speed.server import Server
from tests.support.machine import LAIN

_FILES, _ROUNDS = 40, 4
_PRE, _FIRST_PRE, _POST = 1.3, 1.5, 2
_LONG_LINES, _REVISIONS, _AGENTS = 5000, 200, 5


@dataclass
class Timings:
    bare: list[float] = field(default_factory=list)
    pre: list[float] = field(default_factory=list)
    post: list[float] = field(default_factory=list)
    """Only hooks that brought a report count."""
    quiet_post: list[float] = field(default_factory=list)

    def add(self, window: Window, edited: Sequence[Function]) -> "Timings":
        for function in edited:
            edit = function.next_edit()
            self.bare.append(window.bare_python())
            self.pre.append(window.before(edit))
            seconds, reported = window.after(edit)
            (self.post if reported else self.quiet_post).append(seconds)
        return self


def measure(bench: Bench) -> Iterator[Figure]:
    repo = bench.django()
    edited = functions(repo.root, _FILES)
    with Server(bench, repo.root) as server:
        server.settle()
        window = Window(server)
        first = Timings()
        for function in edited:
            window.read(function.file)
            server.settle()  # A model takes seconds to turn what it read into an edit.
            first.add(window, [function])
        again = Timings().add(window, edited * _ROUNDS)
        yield ratio("pre-edit", again.pre, again.bare, at_most=_PRE)
        yield ratio("pre-edit, first edit of a file", first.pre, first.bare, at_most=_FIRST_PRE)
        lines = in_turns(_FILES * _ROUNDS, window.status_line, window.bare_python)
        yield ratio("status line", *lines, at_most=1.5)
        blocking = _in_block_mode(server, window, edited[::4])
        yield ratio("pre-edit, gate in block mode", blocking.pre, blocking.bare, at_most=_PRE)
        yield ratio("post-edit with its report", again.post, again.bare, at_most=_POST)
        same = Timings().add(Window(server), [each for each in edited for _ in range(_ROUNDS)])
        yield ratio("post-edit, several edits to one file", same.post, same.bare, at_most=_POST)
        yield ratio("post-edit, first edit of a file", first.post, first.bare, at_most=_POST)
        bodies = Timings().add(Window(server), functions(repo.root, _FILES, in_body=True) * 2)
        yield ratio("post-edit of a body", bodies.quiet_post, bodies.bare, at_most=_POST)
    with Server(bench, bench.django().root) as server:
        server.settle()
        unread = Timings().add(Window(server), functions(server.root, _FILES))
        name = "pre-edit, first edit with no read before"
        yield ratio(name, unread.pre, unread.bare, at_most=_FIRST_PRE)
    yield from _in_a_long_file(bench)
    if bench.with_peers:
        hook = peers.file_claim_hook(bench, window.payload("PreToolUse", edited[0].next_edit()))
        yield ratio("agent-file-claim's pre-edit", *in_turns(30, hook, window.bare_python))


def _in_a_long_file(bench: Bench) -> Iterator[Figure]:
    """Five agents take turns, and none reads the file again."""
    repo, (source, names) = bench.django(), long_module(bench.package, _LONG_LINES)
    calls = "".join(f"long.{name}()\n" for name in names)
    repo.commit({"long.py": source.encode(), "user.py": f"import long\n\n{calls}"})
    file, numbers = repo / "long.py", range(len(names))
    bodies = [Function(file, in_body=True, number=number) for number in numbers[::2]]
    signatures = [Function(file, in_body=False, number=number) for number in numbers[1::2]]
    with Server(bench, repo.root) as server:
        server.settle()
        # Without names, the sessions of one process would be one agent.
        windows = [Window(server, LAIN_AGENT_NAME=f"agent-{n}") for n in range(_AGENTS)]
        for window in windows:
            window.read(file)

        def in_turn(edited: Sequence[Function], count: int) -> Timings:
            timings = Timings()
            for window, function in islice(zip(cycle(windows), cycle(edited)), count):
                timings.add(window, [function])
            return timings

        in_turn(bodies, _REVISIONS)
        body, signature = in_turn(bodies, _FILES), in_turn(signatures, _FILES)
    for name, timings, post in (
        ("a body", body, body.quiet_post),
        ("a signature", signature, signature.post),
    ):
        yield ratio(f"long file: pre-edit of {name}", timings.pre, timings.bare, at_most=_PRE)
        yield ratio(f"long file: post-edit of {name}", post, timings.bare, at_most=_POST)


def _in_block_mode(server: Server, window: Window, edited: Sequence[Function]) -> Timings:
    for function in edited:
        arguments = f'{{"symbol": "{function.file}"}}'
        run_timed([LAIN, "call", "explain_dispatch", arguments], window.env, server.root)
    window.env["LAIN_GATE"] = "block"
    return Timings().add(window, [*edited] * _ROUNDS)
