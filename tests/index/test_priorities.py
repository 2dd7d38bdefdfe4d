"""Through a coordinator: hooks are answered beside slow tools, which stop when left."""

import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from lain_server.api.tools.evidence import blast_radius
from lain_server.common.errors import LainError
from lain_server.overview import worktrees
from tests.support.window import Window

QUESTION = {"name": "get_blast_radius", "arguments": {"symbol": "price.py"}}


class SlowTool:
    def __init__(self):
        self.started, self.stopped = threading.Semaphore(0), threading.Event()
        self.may_end = threading.Event()

    def __call__(self, graph, *_):
        self.started.release()
        try:
            while not self.may_end.wait(0.001):
                graph.checkpoint()
        finally:
            self.stopped.set()
        raise LainError("The test has ended.")


@pytest.fixture
def slow_tool(repo, in_process, monkeypatch):
    repo.commit({"price.py": "def total(items):\n    return sum(items)\n"})
    repo.commit({"cart.py": "from price import total\n\ntotal([1])\n"})
    repo.commit({"test_price.py": "from price import total\n\ndef test_it():\n    total\n"})
    monkeypatch.setattr(blast_radius, "_answer", tool := SlowTool())
    yield tool
    tool.may_end.set()


def test_searches_for_all_tests_take_turns_and_hold_up_no_other_tool(in_process, slow_tool):
    with ThreadPoolExecutor(3) as threads:
        for _ in range(3):
            threads.submit(
                in_process.raw, QUESTION["name"], QUESTION["arguments"] | {"all_tests": True}
            )
        try:
            assert slow_tool.started.acquire(timeout=60)
            assert in_process.call("find_symbol", name="total")["definitions"]
            assert not slow_tool.started.acquire(blocking=False)
        finally:
            slow_tool.may_end.set()


def test_a_report_and_a_finish_check_arrive_while_tools_hold_every_lane(
    repo, in_process, slow_tool
):
    alice = Window(in_process, repo, "alice", LAIN_REPORT="full")
    in_process.answer_within(10)
    with ThreadPoolExecutor(3) as threads:
        for _ in range(3):
            threads.submit(in_process.raw, QUESTION["name"], QUESTION["arguments"])
        try:
            assert all(slow_tool.started.acquire(timeout=60) for _ in range(2))
            report, check = alice.edit("price.py", "(items)", "(items, tax)"), alice.stop()
            assert not slow_tool.stopped.is_set()
        finally:
            slow_tool.may_end.set()
    assert "price.py is used by" in report.context
    assert "No longer fits: cart.py:3" in report.context
    assert "Still broken: cart.py:3" in check.context
    assert "test_price.py" in check.context


@pytest.mark.parametrize(
    "headers", [{}, {"MCP-Protocol-Version": "2025-06-18"}], ids=["bare", "through the SDK"]
)
def test_a_tool_stops_when_its_caller_hangs_up(in_process, slow_tool, headers):
    def wait_for_the_start(event, _):
        if event == "http11.receive_response_headers.started":
            assert slow_tool.started.acquire(timeout=60)

    with pytest.raises(httpx.ReadTimeout):
        in_process.http.post(
            "/mcp",
            json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": QUESTION},
            headers={"Lain-Token": in_process.token, **headers},
            timeout=httpx.Timeout(60, read=0.01),
            extensions={"trace": wait_for_the_start},
        )
    assert slow_tool.stopped.wait(30)


def test_a_worktree_that_cannot_answer_in_time_is_named(repo, in_process, monkeypatch):
    repo.commit({"price.py": "def total(items): ...\n"})
    other = repo.worktree("other").root
    in_process.call("get_health", workspace=str(other))
    monkeypatch.setattr(worktrees, "_LOOKUP_SECS", 0.01)
    with in_process.busy_index(other):
        answer = in_process.call("get_blast_radius", symbol="total", workspace=str(repo.root))
    assert answer["caveats"][-1] == f"Uses in these worktrees were not looked for: {other}."
