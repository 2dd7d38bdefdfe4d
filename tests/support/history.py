"""Record what contending processes saw, and check it against a small model of claims.

The model: from the moment a grant is acknowledged until its holder begins to release it, the
holder has the file. So no two such spans overlap, and a holder that looks finds its claim.
"""

import json
import queue
import subprocess
import sys
import threading
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

CONTENDER = Path(__file__).with_name("contender.py")


class Operation(NamedTuple):
    agent: str
    action: str
    paths: list
    began: int
    ended: int
    outcome: bool | None


def violations(history):
    found, spans, holding = [], defaultdict(list), {}
    for step in sorted(history, key=lambda each: each.began):
        for path in step.paths:
            if step.action == "claim" and step.outcome:
                holding[step.agent, path] = span = [step.ended, float("inf"), step.agent]
                spans[path].append(span)
            elif step.action == "release" and (step.agent, path) in holding:
                holding.pop((step.agent, path))[1] = step.began
        if step.action == "check" and step.outcome is False:
            found.append(f"lost claim: {step.agent} no longer held {step.paths}")
    for path, held in spans.items():
        for earlier, later in pairwise(sorted(held)):
            if later[0] < earlier[1]:
                found.append(f"double grant: {earlier[2]} and {later[2]} both held {path}")
    return found


class Contest:
    """Three processes for each coordinator, contending until the block ends."""

    def __init__(self, coordinators, scope="checkout"):
        self.history, self._arrivals, self._processes = [], queue.Queue(), []
        for seed, coordinator in enumerate(coordinators * 3):
            identity = json.dumps(coordinator.register(f"agent-{seed}").identity)
            command = [
                sys.executable,
                "-IS",
                CONTENDER,
                str(coordinator.port),
                str(seed),
                identity,
                scope,
            ]
            self._processes.append(
                subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
            )
        self._readers = [threading.Thread(target=self._read, args=[p]) for p in self._processes]

    def __enter__(self):
        for reader in self._readers:
            reader.start()
        return self

    def __exit__(self, *_):
        for process in self._processes:
            process.stdin.close()
        for reader, process in zip(self._readers, self._processes, strict=True):
            reader.join()
            assert process.wait() == 0

    def until_grants(self, count):
        """Wait for grants to requests made from now on."""
        self._arrivals = queue.Queue()
        while count:
            step = self._arrivals.get(timeout=60)
            count -= step.action == "claim" and step.outcome is True

    def _read(self, process):
        with process.stdout:
            for line in process.stdout:
                self.history.append(step := Operation(*json.loads(line)))
                self._arrivals.put(step)
