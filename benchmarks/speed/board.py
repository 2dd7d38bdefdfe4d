"""A refresh of the board with ten agents and 200 changed files, against an empty board's."""

import itertools
import time
from collections.abc import Iterator
from functools import partial
from typing import Any

from benchmarks.speed.bench import Bench, UnavailableError
from benchmarks.speed.figures import Figure, in_turns, ratio, timed
from tests.board.browsing import chromium, find_chromium
from tests.board.scene import HANDLERS, SHOP, crowded_day
from tests.support.coordinator import Coordinator
from tests.support.repo import Repo
from tests.support.window import Window

_ROUNDS = 25
_SETTLE_SECS = 0.4
# A hidden tab asks nothing, so showing it for a moment is exactly one refresh.
_ONE_REFRESH = """() => new Promise((resolve) => {
  const show = (isShown) => {
    Object.defineProperty(document, "hidden", { value: !isShown, configurable: true });
    document.dispatchEvent(new Event("visibilitychange"));
  };
  new PerformanceObserver((list, observer) => {
    observer.disconnect();
    const started = performance.now();
    document.body.getBoundingClientRect();
    resolve((list.getEntries()[0].duration + performance.now() - started) / 1000);
    show(false);
  }).observe({ entryTypes: ["measure"] });
  show(true);
})"""


class _Direct(Coordinator):
    """A process of its own, which windows send their hooks' payloads to without a script."""

    is_in_process = True


def measure(bench: Bench) -> Iterator[Figure]:
    if not find_chromium():
        raise UnavailableError("Chromium is not installed")
    bare, repo = (Repo.create(bench.folder() / "shop", SHOP) for _ in range(2))
    bare.commit(HANDLERS)
    with (
        _Direct(bench.folder() / "home", bare.root) as empty,
        _Direct(bench.folder() / "home", repo.root) as crowded,
        chromium() as browser,
    ):
        agent = crowded_day(crowded, repo, lambda name, repo: Window(crowded, repo, name))
        full_page, empty_page = (
            _opened(browser, lain, checkout) for lain, checkout in [(crowded, repo), (empty, bare)]
        )
        numbers = itertools.count()

        def refresh(page: Any) -> float:
            time.sleep(_SETTLE_SECS)
            return float(page.evaluate(_ONE_REFRESH))

        def after_an_edit() -> float:
            agent.edit("shop/admin/accounts.py", "\n\n\n", f"\n# {next(numbers)}\n\n\n")
            return refresh(full_page)

        baseline = partial(refresh, empty_page)
        times = in_turns(_ROUNDS, partial(refresh, full_page), baseline)
        yield ratio("the page's refresh: request, drawing and layout", *times, at_most=3)
        times = in_turns(_ROUNDS, after_an_edit, baseline)
        yield ratio("the same after an edit", *times, at_most=3)
        calls = [
            partial(timed, lain.call, "get_board", prefer=str(checkout.root))
            for lain, checkout in [(crowded, repo), (empty, bare)]
        ]
        yield ratio("get_board, whole and up to date", *in_turns(_ROUNDS * 4, *calls), at_most=3)


def _opened(browser: Any, lain: Coordinator, checkout: Repo) -> Any:
    lain.call("get_board", prefer=str(checkout.root))
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    page.goto(f"{lain.url}/?checkout={checkout.root}#token={lain.token}")
    page.get_by_text("files indexed").wait_for()
    page.evaluate(_ONE_REFRESH)
    return page
