"""Take timings in turns, and hold a figure against its target."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    detail: str = ""
    at_most: float | None = None
    at_least: float | None = None

    @property
    def verdict(self) -> str:
        if self.at_most is not None:
            return "met" if self.value <= self.at_most else "missed"
        if self.at_least is not None:
            return "met" if self.value >= self.at_least else "missed"
        return ""

    def __str__(self) -> str:
        sign, bound = ("<=", self.at_most) if self.at_least is None else (">=", self.at_least)
        target = "" if bound is None else f"{sign} {bound:.3g}{self.unit}"
        value = f"{self.value:.{2 if self.value < 20 else 0}f}{self.unit}"
        return f"{self.name:<54}{value:>8}  {target:<10} {self.verdict:<7} {self.detail}"


def ratio(
    name: str, times: Sequence[float], baseline: Sequence[float], **target: float | None
) -> Figure:
    """Of the medians."""
    ours, theirs = statistics.median(times), statistics.median(baseline)
    detail = f"{duration(ours)} / {duration(theirs)}, n={len(times)}, worst {duration(max(times))}"
    return Figure(name, ours / theirs, "x", detail, **target)


def timed(action: Callable[..., object], *arguments: object, **keywords: object) -> float:
    start = time.perf_counter()
    action(*arguments, **keywords)
    return time.perf_counter() - start


def in_turns(rounds: int, *measures: Callable[[], float]) -> list[list[float]]:
    """Each measure's results. Taking turns gives all of them the same share of any noise."""
    results = [[measure() for measure in measures] for _ in range(rounds)]
    return [list(column) for column in zip(*results, strict=True)]


def p99(times: Sequence[float]) -> float:
    return statistics.quantiles(times, n=100)[-1]


def duration(seconds: float) -> str:
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.1f} ms"
