"""The hook scripts as whole processes, against a Python that does nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from benchmarks.speed import peers
from benchmarks.speed.bench import Bench
from benchmarks.speed.edits import Function, Window, functions, run_timed
from benchmarks.speed.figures import Figure, in_turns, ratio
from benchmarks.speed.server import Server
from tests.support.machine import LAIN

_FILES, _ROUNDS = 40, 4


@dataclass
class Timings:
    bare: list[float] = field(default_factory=list)
    pre: list[float] = field(default_factory=list)
    post: list[float] = field(default_factory=list)
    """Only hooks that brought a report count."""

    def add(self, window: Window, edited: Sequence[Function]) -> "Timings":
        for function in edited:
            edit = function.next_edit()
            self.bare.append(window.bare_python())
            self.pre.append(window.before(edit))
            seconds, reported = window.after(edit)
            self.post += [seconds] * reported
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
        yield ratio("pre-edit", again.pre, again.bare, at_most=1.5)
        yield ratio("pre-edit, first edit of a file", first.pre, first.bare, at_most=1.5)
        blocking = _in_block_mode(server, window, edited[::4])
        yield ratio("pre-edit, gate in block mode", blocking.pre, blocking.bare, at_most=1.5)
        yield ratio("post-edit with its report", again.post, again.bare, at_most=2)
        same = Timings().add(Window(server), [each for each in edited for _ in range(_ROUNDS)])
        yield ratio("post-edit, several edits to one file", same.post, same.bare, at_most=2)
        yield ratio("post-edit, first edit of a file", first.post, first.bare, at_most=2)
    with Server(bench, bench.django().root) as server:
        server.settle()
        unread = Timings().add(Window(server), functions(server.root, _FILES))
        yield ratio(
            "pre-edit, first edit with no read before", unread.pre, unread.bare, at_most=1.5
        )
    if bench.with_peers:
        hook = peers.file_claim_hook(bench, window.payload("PreToolUse", edited[0].next_edit()))
        yield ratio("agent-file-claim's pre-edit", *in_turns(30, hook, window.bare_python))


def _in_block_mode(server: Server, window: Window, edited: Sequence[Function]) -> Timings:
    for function in edited:
        arguments = f'{{"symbol": "{function.file}"}}'
        run_timed([LAIN, "call", "explain_dispatch", arguments], window.env, server.root)
    window.env["LAIN_GATE"] = "block"
    return Timings().add(window, [*edited] * _ROUNDS)
