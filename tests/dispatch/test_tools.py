import sqlite3
import sys
from contextlib import closing

import pytest

from tests.support.machine import Machine

SHOP = {
    "bus.py": """
        HANDLERS = {}
        def subscribe(topic, handler):
            HANDLERS.setdefault(topic, []).append(handler)
        def publish(topic):
            for handler in HANDLERS.get(topic, []):
                handler()
    """,
    "shipping.py": "def ship(): ...\ndef welcome(): ...\n",
    "wiring.py": """
        import bus
        from shipping import ship, welcome
        bus.subscribe("order.paid", ship)
        bus.subscribe("user.created", welcome)
    """,
    "checkout.py": 'import bus\ndef pay():\n    bus.publish("order.paid")\n',
    "audit.py": '@events.on("order.paid")\ndef note(): ...\n',
    "hidden.py": "def run(): ...\ndef idle(): ...\n",
    "main.py": """
        import sys, checkout, wiring
        checkout.pay()
        getattr(__import__(sys.argv[1]), sys.argv[2])()
        print("done")
        sys.exit(3)
    """,
}


@pytest.fixture
def shell(tmp_path, repo, coordinator):
    repo.commit(SHOP)
    with Machine(tmp_path, repo.root) as machine:
        yield machine.use(coordinator)


def trace(shell, exits=3):
    return shell.lain("trace", "--", sys.executable, "-B", "main.py", "hidden", "run", exits=exits)


def verdicts(coordinator, *symbols):
    return [coordinator.call("explain_dispatch", symbol=each)["verdict"] for each in symbols]


def test_scenario_27_a_publisher_calls_its_topics_handler_and_no_other(shell, coordinator):
    assert coordinator.call("explain_dispatch", symbol="ship")["heuristic_callers"] == [
        {
            "filepath": "checkout.py",
            "symbol": "pay",
            "line": 3,
            "confidence": "inferred",
            "detector": "message_bus",
            "key": "order.paid",
            "match": "exact",
            "target": "ship",
        }
    ]
    assert coordinator.call("explain_dispatch", symbol="welcome")["heuristic_callers"] == []


def test_registering_a_handler_in_its_own_file_is_no_static_call(coordinator, repo):
    handlers = """
        def ship(): ...
        def idle(): ...
        def rank(): ...
        bus.subscribe("paid", ship)
        bus.subscribe("never", idle)
        sorted([], key=rank)
    """
    repo.write({"handlers.py": handlers, "pay.py": 'bus.publish("paid")'})
    assert verdicts(coordinator, "ship", "idle", "rank") == [
        "heuristic_only",
        "insufficient_evidence",
        "static_only",
    ]


def test_links_follow_edits_to_either_end(shell, coordinator, repo):
    assert verdicts(coordinator, "note", "welcome") == ["heuristic_only", "static_only"]
    repo.write({"checkout.py": "import bus, topics\nbus.publish(topics.NOW)\n"})
    repo.write({"topics.py": 'NOW = "user.created"'})
    assert verdicts(coordinator, "note", "welcome") == [
        "insufficient_evidence",
        "static_and_heuristic",
    ]
    repo.write({"topics.py": 'NOW = "order.paid"'})
    assert verdicts(coordinator, "note", "welcome") == ["heuristic_only", "static_only"]


def test_all_six_verdicts_come_with_their_own_next_step(shell, coordinator, repo):
    symbols = ["welcome", "note", "ship", "idle"]
    answers = [coordinator.call("explain_dispatch", symbol=each) for each in symbols]
    done = trace(shell)
    answers += [coordinator.call("explain_dispatch", symbol=each) for each in ("run", "pay")]
    assert [each["verdict"] for each in answers] == [
        "static_only",
        "heuristic_only",
        "static_and_heuristic",
        "insufficient_evidence",
        "runtime_only",
        "runtime_confirmed",
    ]
    assert len({each["next_step"] for each in answers}) == 6
    assert [(row["filepath"], row["line"]) for row in answers[4]["runtime_callers"]] == [
        ("main.py", 3)
    ]
    assert (done.stdout, repo.git("status", "--porcelain", "--ignored")) == ("done\n", "")


@pytest.mark.parametrize("changed", ["hidden.py", "main.py"])
def test_a_trace_outlives_a_restart_and_lapses_when_either_file_changes(
    shell, coordinator, repo, changed
):
    trace(shell)
    coordinator.restart()
    repo.write({"audit.py": "# unrelated\n"})
    assert verdicts(coordinator, "run") == ["runtime_only"]
    repo.write({changed: (repo / changed).read_bytes() + b"# edited\n"})
    assert verdicts(coordinator, "run") == ["insufficient_evidence"]


def test_a_file_written_during_the_run_is_left_out(shell, coordinator, repo):
    repo.write({"hidden.py": "def run():\n    open(__file__, 'a').write('# more')\n"})
    assert "changed during the run: hidden.py" in trace(shell).stderr
    assert verdicts(coordinator, "run") == ["insufficient_evidence"]


def test_a_newer_trace_store_is_refused_and_untouched(shell, coordinator):
    store = coordinator.home / "traces.sqlite3"
    with closing(sqlite3.connect(store)) as database:
        database.execute("PRAGMA user_version = 99")
    before = store.read_bytes()
    assert "newer lain" in trace(shell).stderr
    assert "newer lain" in " ".join(coordinator.call("explain_dispatch", symbol="run")["caveats"])
    assert store.read_bytes() == before


def test_a_damaged_trace_store_is_set_aside(shell, coordinator):
    (coordinator.home / "traces.sqlite3").write_bytes(b"not a database" * 100)
    trace(shell)
    assert verdicts(coordinator, "run") == ["runtime_only"]
    assert len(list(coordinator.home.glob("traces.sqlite3.damaged-*"))) == 1


def test_trace_explains_a_missing_command_and_an_empty_trace(shell):
    assert "no-such-program cannot be run" in shell.lain("trace", "no-such-program", exits=1).stderr
    assert "No call within this checkout" in shell.lain("trace", "--", "true").stderr


def test_boundaries_reports_suggests_and_feeds_explain_dispatch(shell, coordinator, repo):
    file = "docs/dynamic-boundaries.md"
    repo.write({file: "- gone.py\n- `hidden.py::idle` is called by the installer\n"})
    report = shell.lain("boundaries", "--strict", exits=1).stdout
    assert "gone.py" in report
    assert "checkout.py:3" in report
    answer = coordinator.call("explain_dispatch", symbol="idle")
    assert [each["line"] for each in answer["boundaries"]] == [2]
    assert "--broad" in answer["next_step"]
    repo.write({file: shell.lain("boundaries", "--suggest").stdout})
    assert "No unlisted" in shell.lain("boundaries", "--strict").stdout
