"""A blast radius of two hops: asked first, asked again, and asked just after an edit."""

import statistics
from collections.abc import Iterator, Sequence
from functools import partial

from benchmarks.speed import peers
from benchmarks.speed.bench import Bench
from benchmarks.speed.edits import Function, apply, functions
from benchmarks.speed.figures import Figure, duration, in_turns, ratio, timed
from benchmarks.speed.server import Server, resident_megabytes

_SYMBOLS, _WARM_ROUNDS, _SYNCS = 20, 10, 5


def measure(bench: Bench) -> Iterator[Figure]:
    root = bench.django().root
    asked = functions(root, _SYMBOLS)
    with Server(bench, root) as server:
        server.settle()
        yield _alone("first answer", [_ask(server, each) for each in asked])
        yield _alone("warm answer", [_ask(server, each) for each in asked * _WARM_ROUNDS])
        yield _alone("edit, then a fresh answer", [_fresh(server, each) for each in asked])
        if bench.with_peers:
            yield from _against_peers(bench, server, asked)


def _against_peers(bench: Bench, server: Server, asked: Sequence[Function]) -> Iterator[Figure]:
    for peer in peers.INDEXERS:
        root = bench.django().root
        peer.index(bench, root)
        ours, theirs = [], []
        for number, their_copy in enumerate(functions(root, _SYMBOLS)):
            ours.append(_fresh(server, asked[number]))
            if number % (_SYMBOLS // _SYNCS) == 0:
                apply(their_copy.next_edit())
                theirs.append(timed(peer.update, bench, root))
        target = 50 if peer is peers.CODEGRAPH else None
        yield ratio(f"{peer.name}'s update / our fresh answer", theirs, ours, at_least=target)
        if peer is peers.CODEGRAPH:
            with peers.CodegraphServer(bench, root) as other:
                yield _warm_against(server, other, asked)
                yield Figure("codegraph's server, resident", resident_megabytes(other.pid), " MB")


def _warm_against(
    server: Server, other: peers.CodegraphServer, asked: Sequence[Function]
) -> Figure:
    ours, theirs = [], []
    for each in asked:
        pair = partial(_ask, server, each), partial(timed, other.impact, each.name, 2)
        our_times, their_times = in_turns(_WARM_ROUNDS + 1, *pair)
        ours += our_times[1:]
        theirs += their_times[1:]
    return ratio("warm answer / codegraph's", ours, theirs, at_most=1)


def _ask(server: Server, function: Function) -> float:
    symbol = f"{function.file.relative_to(server.root)}::{function.name}"
    return timed(server.call, "get_blast_radius", symbol=symbol, depth=2)


def _fresh(server: Server, function: Function) -> float:
    apply(function.next_edit())
    return _ask(server, function)


def _alone(name: str, times: Sequence[float]) -> Figure:
    detail = f"n={len(times)}, worst {duration(max(times))}"
    return Figure(name, statistics.median(times) * 1000, " ms", detail)
