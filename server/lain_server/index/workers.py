"""The coordinator's side of a parsing process."""

import signal
import subprocess
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress

import msgspec

from lain_server.index import worker
from lain_server.languages.registry import extension_of
from lain_server.languages.symbols import Packed, skipped

CPU_SECONDS = 10.0
TOO_SLOW = "parsing it takes too long"
_FAILED = "the parser failed on it"
_decoder = msgspec.msgpack.Decoder(Packed)


class Worker:
    """Starts on first use, and again after a file has killed it."""

    def __init__(self, niceness: int = 0, cpu_seconds: float = CPU_SECONDS) -> None:
        # -P and the working folder keep a checkout's own modules off the import path.
        self._command = [
            sys.executable,
            "-P",
            "-m",
            worker.__name__,
            str(niceness),
            str(cpu_seconds),
        ]
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._closed = False

    def extract(self, path: str, source: bytes) -> Packed:
        return self.extract_all([(path, source)])[0]

    def extract_all(self, files: Sequence[tuple[str, bytes]]) -> list[Packed]:
        """Sent together, so that the process does not wait for the coordinator between them."""
        found: list[Packed] = []
        suspect = None
        with self._lock:
            while len(found) < len(files) and not self._closed:
                try:
                    for packed in self._ask(files[len(found) :]):
                        found.append(packed)
                except (OSError, EOFError, msgspec.DecodeError):
                    # A first failure may be an earlier death, and not this file's.
                    if self._end() == -signal.SIGPROF:
                        found.append(skipped(TOO_SLOW))
                    elif suspect == len(found):
                        found.append(skipped(_FAILED))
                    else:
                        suspect = len(found)
        return found + [skipped(_FAILED)] * (len(files) - len(found))

    def rest(self) -> None:
        """End the process, unless it is at work."""
        if self._lock.acquire(blocking=False):
            try:
                self._end()
            finally:
                self._lock.release()

    def close(self) -> None:
        self._closed = True
        if process := self._process:
            process.kill()
        with self._lock:
            self._end()

    def _ask(self, files: Sequence[tuple[str, bytes]]) -> Iterator[Packed]:
        process = self._process = self._process or subprocess.Popen(
            self._command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd="/",
        )
        assert process.stdin and process.stdout
        worker.send(process.stdin, [(f"file.{extension_of(path)}", text) for path, text in files])
        for _ in files:
            yield _decoder.decode(worker.receive(process.stdout))

    def _end(self) -> int | None:
        process, self._process = self._process, None
        if process is None:
            return None
        process.kill()
        with suppress(OSError), process:
            pass
        return process.wait()
