"""Redraw the README's picture: `python -m tests.board.screenshot docs/board.png`."""

import sys
import tempfile
from pathlib import Path

from tests.board.browsing import chromium
from tests.board.scene import SHOP, busy_hour
from tests.support.coordinator import Coordinator
from tests.support.repo import Repo
from tests.support.window import Window


def main(picture):
    with tempfile.TemporaryDirectory() as scratch:
        repo = Repo.create(Path(scratch, "shop"), SHOP)
        with Coordinator(Path(scratch, "home"), repo.root) as lain, chromium() as browser:
            busy_hour(lain, lambda name: Window(lain, repo, name))
            page = browser.new_page(viewport={"width": 1360, "height": 800})
            page.goto(f"{lain.url}/#token={lain.token}")
            page.locator("#files").get_by_role("button", name="shop/pricing.py").click()
            page.locator("#radius svg").wait_for()
            page.screenshot(path=picture)


if __name__ == "__main__":
    main(sys.argv[1])
