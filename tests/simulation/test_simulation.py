"""The simulator's short run. `benchmarks/simulate.py` is the long one."""

import pytest

from lain_server.changes import owners, recording, stale_writes
from lain_server.changes.authorship import Lost
from lain_server.changes.weave import Weave
from tests.simulation.sharing import share_out
from tests.simulation.world import World


@pytest.mark.parametrize(("seed", "agents"), [(1, 3), (2, 6), (3, 10), (4, 1)])
def test_no_loss_is_silent_and_nothing_else_is_called_one(tmp_path, seed, agents):
    world = World(tmp_path, seed, agents).play(200, share_out)
    assert world.faults == []
    assert world.counts["harmless writes"] > 40
    assert (world.counts["losing writes"] > 10) == (agents > 1)


@pytest.mark.parametrize(("seed", "agents"), [(180, 3), (281, 5), (401, 8), (556, 10)])
def test_rare_histories_from_the_long_run(tmp_path, seed, agents):
    """A restored line rewritten, a stashed move, a change to no effect, a rewind across layouts."""
    assert World(tmp_path, seed, agents).play(250, share_out).faults == []


@pytest.mark.parametrize(
    ("module", "rule", "broken", "fault"),
    [
        (stale_writes, "unseen_positions", lambda *_: [], "not denied"),
        (recording, "_lost", lambda *_: Lost(), "silent loss"),
        (Weave, "belief", lambda *_: lambda tag: tag.in_head, "needless denial"),
    ],
)
def test_the_oracle_catches_a_broken_rule(tmp_path, monkeypatch, module, rule, broken, fault):
    monkeypatch.setattr(module, rule, broken)
    assert World(tmp_path, 5, 3).play(150).counts[fault]


def test_the_oracle_catches_a_commit_of_anothers_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(owners, "head_plus", lambda *_: lambda tag: tag.live)
    assert World(tmp_path, 5, 3).play(40, share_out).counts["wrong commit"]
