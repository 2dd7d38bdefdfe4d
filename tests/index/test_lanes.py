"""Questions side by side: priority, budgets, cancellation and memory."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext, suppress

import pytest

from lain_server.index.checkouts import Checkouts
from lain_server.index.lanes import HOOK_SECS, Lanes, Road, Terms, TooSlowError
from lain_server.index.service import Indexes
from lain_server.languages.memo import Interrupted, Memo
from lain_server.repo.checkout import find_checkout
from lain_server.store.database import Database
from tests.index.asking import CLOCK, START, TICKS, answers, users
from tests.support.graph import graph_of


def endless(graph):
    while True:
        graph.checkpoint()


@pytest.fixture
def index(indexes, repo):
    repo.commit(CLOCK | {"app.py": TICKS})
    users(indexes, repo)
    return indexes.attach(find_checkout(repo.root))


def test_a_hook_sees_a_new_edit_while_tools_hold_their_own_snapshots(index, repo):
    held, done = threading.Barrier(3), threading.Event()

    def slow_tool():
        with index.graph(60) as graph:
            held.wait(60)
            done.wait(60)
            return {use.path for use in graph.file_users("clock.py")}

    with ThreadPoolExecutor(2) as threads:
        tools = [threads.submit(slow_tool) for _ in range(2)]
        held.wait(60)
        repo.write({"job.py": TICKS})
        with index.graph(60, Terms(urgent=True)) as graph:
            seen = {use.path for use in graph.file_users("clock.py")}
        done.set()
    assert seen == {"app.py", "job.py"}
    assert [tool.result() for tool in tools] == [{"app.py"}] * 2


@pytest.mark.parametrize(
    ("urgent", "age", "beside", "pauses"),
    [
        (False, 0, None, False),
        (False, 0, "hook", True),
        (False, 0, "late question", True),
        (True, 0, "question", False),
        (True, 10, "question", True),
        (True, 10, "late question", False),
        (True, 10, "hook", False),  # It may be waiting for this very question.
    ],
)
def test_tools_pause_for_all_work_of_hooks_and_late_work_for_what_is_still_in_time(
    repo, monkeypatch, urgent, age, beside, pauses
):
    now, waits = [0.0], []
    road = Road(clock=lambda: now[0])
    monkeypatch.setattr(road._turns, "wait_for", lambda *_: waits.append(1))
    with Lanes(road, lambda: graph_of(repo)).taken(Terms(urgent)) as graph:
        now[0] += age
        with road.hurry(0 if beside == "hook" else HOOK_SECS) if beside else nullcontext():
            now[0] += 2 * HOOK_SECS if beside == "late question" else 0.001
            graph.checkpoint()
            graph.checkpoint()  # A pause that runs out is followed by a turn.
    assert len(waits) == pauses


def test_a_question_that_gives_way_pauses_for_a_hooks_from_the_start(repo, monkeypatch):
    road, waits = Road(), []
    monkeypatch.setattr(road._turns, "wait_for", lambda *_: waits.append(1))
    with Lanes(road, lambda: graph_of(repo)).taken(Terms(True, hook_seconds=0)) as graph:
        with road.hurry():
            graph.checkpoint()
        assert not waits
        with road.hurry(600):
            graph.checkpoint()
    assert waits


def test_a_question_past_its_budget_says_that_the_answer_is_unknown(index, indexes, repo):
    with (
        pytest.raises(TooSlowError, match="unknown"),
        index.graph(60, Terms(cpu_seconds=0)) as graph,
    ):
        endless(graph)
    assert users(indexes, repo) == ["app.py"]


def test_a_question_stops_when_its_caller_gives_up(tmp_path, repo):
    started, stopped = threading.Event(), threading.Event()

    def question(graph):
        started.set()
        with suppress(Interrupted):
            endless(graph)
        stopped.set()

    async def give_up(checkouts):
        asking = asyncio.ensure_future(checkouts.ask(str(repo.root), question))
        await asyncio.to_thread(started.wait, 60)
        asking.cancel()
        return await asyncio.to_thread(stopped.wait, 30)

    with (
        closing(Database(tmp_path / "state")) as database,
        closing(Checkouts(database, lambda: 0, Indexes(tmp_path / "home"))) as checkouts,
    ):
        assert asyncio.run(give_up(checkouts))


def test_answers_are_the_same_when_memory_runs_out_in_the_middle_of_them(repo, monkeypatch):
    expected, shrunk = answers(graph_of(repo, START)), []
    with Lanes(Road(room=60_000), lambda: graph_of(repo)).taken(Terms()) as graph:
        shrink = graph.project.shrink
        monkeypatch.setattr(graph.project, "shrink", lambda share: shrunk.append(shrink(share)))
        [held] = graph.definitions("C.m")
        assert answers(graph) == expected
        assert shrunk
        assert graph.definitions("C.m") == [held]


def test_an_idle_lane_is_emptied_before_a_busy_one_is_shrunk(repo):
    full = graph_of(repo, START)
    answers(full)
    lanes = Lanes(Road(room=full.weight * 3 // 2), lambda: graph_of(repo))
    with lanes.taken(Terms(urgent=True)) as idle:
        answers(idle)
    with lanes.taken(Terms()) as busy:
        answers(busy)
    assert (idle.weight, busy.weight) == (0, full.weight)


def test_memory_stays_bounded_when_small_results_keep_large_files_alive(repo):
    methods = "".join(f"    def m{number}(self, first, second): ...\n" for number in range(100))
    files = {f"f{number}.py": f"class C{number}:\n{methods}" for number in range(60)}

    def study(graph):
        for number in range(len(files)):
            graph.remember(number, lambda number=number: graph.definitions(f"C{number}"))
            for _ in range(32):
                graph.checkpoint()
        return graph.weight

    room = study(graph_of(repo, files)) // 6
    with Lanes(Road(room=room), lambda: graph_of(repo)).taken(Terms()) as graph:
        assert study(graph) < 1.5 * room


def test_a_tool_takes_no_room_from_hooks_that_keep_to_their_half(repo):
    hooks_own = graph_of(repo, START)
    hooks_own.file_users("a.py")
    lanes = Lanes(Road(room=hooks_own.weight * 2 + 1), lambda: graph_of(repo))
    with lanes.taken(Terms(urgent=True)) as hooks:
        hooks.file_users("a.py")
    remembered = hooks.weight
    with lanes.taken(Terms()) as tools:
        assert answers(tools) == answers(hooks_own)
    assert tools.weight < hooks_own.weight
    assert hooks.weight == remembered > 0


def test_an_answer_outlasts_the_steps_that_later_questions_took(repo):
    graph, worked_out = graph_of(repo, START), []
    for _ in range(2):
        graph.remember_answer("answer", lambda: worked_out.append("answer"))
        graph.remember("step", lambda: worked_out.append("step"))
        answers(graph)
        graph.project.shrink(0.2)
    assert worked_out == ["answer", "step", "step"]


def test_what_kept_answers_have_read_is_weighed_and_bounded():
    memo = Memo()

    def step(answer, number):
        memo.get((answer, number), lambda: memo.reads.update(f"{answer}/{n}" for n in range(500)))

    for answer in range(40):
        memo.get(answer, lambda answer=answer: [step(answer, number) for number in range(3)] and 1)
        memo.prefer(answer)
    full = memo.weight
    memo.shrink(0.2)
    kept = [answer for answer in range(40) if memo.has(answer)]
    assert 39 in kept
    assert 500 * 50 * len(kept) < memo.weight < 0.3 * full
    memo.invalidate(["39/7"])
    assert memo.get(39, lambda: "anew") == "anew"
    assert memo.get(38, lambda: "anew") == 1


@pytest.mark.parametrize("is_apart", [False, True])
def test_an_answer_lapses_though_memory_ran_out_after_it_read_the_change(is_apart):
    memo = Memo()

    def answer():
        for step in "ab":
            memo.get(step, lambda step=step: memo.reads.update(f"{step}{n}" for n in range(50)))
        with memo.apart({"other"}) if is_apart else nullcontext():
            memo.shrink(0.2)
        memo.get("inner", lambda: memo.shrink(0.2))
        return "old"

    memo.get("answer", answer)
    memo.invalidate(["a7"])
    assert memo.get("answer", lambda: "new") == "new"


def test_a_file_whose_symbols_stay_in_use_gets_no_heavier_by_being_read_again(repo):
    graph, weights = graph_of(repo, START), []
    [held] = graph.definitions("C.m")
    for _ in range(3):
        assert held.file.references
        graph.project.shrink(0)
        weights.append(graph.weight)
    assert weights[0] >= weights[2] > 0


def test_looking_for_what_satisfies_a_protocol_can_make_room_between_files(repo):
    padding = "".join(f"def f{number}(first, second): ...\n" for number in range(50))
    files = {f"f{number}.py": f"def run(): ...\n{padding}" for number in range(320)}
    files["p.py"] = "from typing import Protocol\nclass P(Protocol):\n    def run(self): ...\n"

    def weight_after(graph):
        graph.users(graph.definitions("P.run", "p.py")[0])
        return graph.weight

    room = weight_after(graph_of(repo, files)) // 4
    with Lanes(Road(room=room), lambda: graph_of(repo)).taken(Terms()) as graph:
        assert weight_after(graph) < 2 * room
