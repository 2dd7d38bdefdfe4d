"""Usage: python -m benchmarks.speed [NAME]... [--peers]. Exits 1 if a target is missed."""

import argparse
import os
import platform
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.speed import (
    answers,
    board,
    chain,
    client,
    commands,
    forecast,
    hooks,
    indexing,
    large,
    load,
    peers,
    scale,
    sharing,
    team,
)
from benchmarks.speed.bench import Bench, UnavailableError, django_package
from benchmarks.speed.corpora import CORPORA

BENCHMARKS = {
    each.__name__.rpartition(".")[2]: each.measure
    for each in (
        hooks,
        client,
        indexing,
        answers,
        load,
        scale,
        commands,
        sharing,
        team,
        chain,
        board,
        forecast,
    )
} | {name: partial(large.measure, corpus) for name, corpus in CORPORA.items()}


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.speed")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--peers", action="store_true", help="also install and run other tools")
    parser.add_argument(peers.OFFLINE_FLAG, action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := [name for name in options.names if name not in BENCHMARKS]:
        parser.error(f"there is no benchmark named {unknown[0]}: {', '.join(BENCHMARKS)}")
    package = django_package()
    for name in CORPORA.keys() & (options.names or CORPORA):
        CORPORA[name].root()  # while there is a network
    if options.peers and not options.offline:
        peers.install()
        peers.restart_offline()
    print(f"{os.cpu_count()} cores, {platform.system()}, Python {platform.python_version()}")
    missed = False
    for name in options.names or BENCHMARKS:
        print(f"\n{name} (load average {os.getloadavg()[0]:.1f})", flush=True)
        with tempfile.TemporaryDirectory(prefix="lain-speed-") as scratch:
            try:
                for figure in BENCHMARKS[name](Bench(Path(scratch), package, options.peers)):
                    print(f"  {figure}", flush=True)
                    missed |= figure.verdict == "missed"
            except UnavailableError as reason:
                print(f"  not measured: {reason}")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
