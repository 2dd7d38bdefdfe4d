"""The simulator's long run: `python -m benchmarks.simulate [--actions N] [--first-seed N]`."""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from tests.simulation.world import World

ACTIONS_PER_WORLD = 250
FAULTS = ("not denied", "silent loss", "needless denial", "false notice")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--actions", type=int, default=200_000)
    parser.add_argument("--first-seed", type=int, default=0)
    given = parser.parse_args()
    totals: dict[str, Counter[str]] = {"3 to 10 agents": Counter(), "a lone agent": Counter()}
    for seed in range(given.first_seed, given.first_seed + given.actions // ACTIONS_PER_WORLD):
        agents = 1 if seed % 9 == 8 else 3 + seed % 9
        with tempfile.TemporaryDirectory() as folder:
            world = World(Path(folder), seed, agents).play(ACTIONS_PER_WORLD)
        totals["a lone agent" if agents == 1 else "3 to 10 agents"] += world.counts
        for fault in world.faults:
            print(fault, flush=True)
    for who, counts in totals.items():
        names = ("actions", "losing writes", "harmless writes", "undecided writes", *FAULTS)
        print(f"{who}: " + ", ".join(f"{name} {counts[name]}" for name in names))


if __name__ == "__main__":
    main()
