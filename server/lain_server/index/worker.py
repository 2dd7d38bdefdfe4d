"""A process that parses files, so that no file can crash, hang or slow the coordinator.

Each message on its pipes is a length, then MessagePack: files in, and a reply for each.
It ends when its input closes, which
also happens when the coordinator dies.
"""

import gc
import os
import resource
import signal
import sys
from contextlib import suppress
from typing import IO

import msgspec

from lain_server.languages.extraction import Rereaders, extract
from lain_server.languages.symbols import Packed, skipped

_MAX_MEMORY = 2 * 1024**3
_MAX_RECURSION = 3000
_FILES_OF_AN_EDIT = 4


def send(stream: IO[bytes], message: object) -> None:
    data = msgspec.msgpack.encode(message)
    stream.write(len(data).to_bytes(4) + data)
    stream.flush()


def receive(stream: IO[bytes]) -> bytes:
    length = int.from_bytes(stream.read(4))
    data = stream.read(length)
    if not data or len(data) < length:
        raise EOFError
    return data


def _extract(path: str, source: bytes, rereaders: Rereaders | None) -> Packed:
    try:
        return extract(path, source, rereaders)
    except Exception as error:  # a fault in one language must cost only this file
        return skipped(f"reading it failed ({type(error).__name__})")


def main(niceness: int, cpu_seconds: float) -> None:
    os.nice(niceness)
    sys.setrecursionlimit(_MAX_RECURSION)
    gc.freeze()
    gc.disable()
    for limit, value in ((resource.RLIMIT_AS, _MAX_MEMORY), (resource.RLIMIT_CORE, 0)):
        with suppress(ValueError, OSError):
            resource.setrlimit(limit, (value, value))
    rereaders: Rereaders = {}
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    with suppress(EOFError, BrokenPipeError):
        while True:
            files = msgspec.msgpack.decode(receive(sys.stdin.buffer))
            are_edits = not niceness and len(files) <= _FILES_OF_AN_EDIT
            for path, source in files:
                # SIGPROF has no handler, so it ends the process even inside a grammar's own loop.
                signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
                send(replies, _extract(path, source, rereaders if are_edits else None))
                gc.collect(0)  # A walker's parts refer to each other, and hold the whole tree.


if __name__ == "__main__":
    main(int(sys.argv[1]), float(sys.argv[2]))
