"""The simulator's long run: `python -m benchmarks.simulate [--actions N] [--first-seed N]`."""

import argparse
import os
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tests.simulation.sharing import share_out
from tests.simulation.world import World

ACTIONS_PER_WORLD = 250
COUNTS = (
    *("worlds", "actions", "losing writes", "harmless writes", "undecided writes"),
    *("undos", "commits"),
)
FAULTS = (
    *("not denied", "silent loss", "author not told", "needless denial", "false notice"),
    *("wrong undo", "wrong commit", "error"),
)


def play(seed: int) -> tuple[str, Counter[str], list[str]]:
    agents = 1 if seed % 9 == 8 else 3 + seed % 9
    with tempfile.TemporaryDirectory() as folder:
        world = World(Path(folder), seed, agents)
        try:
            world.play(ACTIONS_PER_WORLD, share_out)
        except Exception as error:
            world.fault("error", repr(error))
    for fault in ("wrong undo", "wrong commit"):  # One misplaced line shows in each later check.
        world.counts[fault] = min(world.counts[fault], 1)
    world.counts["worlds"] = 1
    return "a lone agent" if agents == 1 else "3 to 10 agents", world.counts, world.faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=200_000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=os.cpu_count())
    given = parser.parse_args()
    seeds = range(given.first_seed, given.first_seed + given.actions // ACTIONS_PER_WORLD)
    totals: dict[str, Counter[str]] = {"3 to 10 agents": Counter(), "a lone agent": Counter()}
    try:
        with ProcessPoolExecutor(given.jobs) as pool:
            for who, counts, faults in pool.map(play, seeds):
                totals[who] += counts
                for fault in faults:
                    print(fault, flush=True)
    finally:
        for who, counts in totals.items():
            print(f"{who}: " + ", ".join(f"{name} {counts[name]}" for name in COUNTS + FAULTS))


if __name__ == "__main__":
    main()
