"""Redraw the manual's picture: `python -m tests.board.screenshot docs/board.png`.

Given a folder, it draws each view in both themes.
"""

import sys
import tempfile
from pathlib import Path

from tests.board.browsing import chromium
from tests.board.scene import SHOP, crowded_day
from tests.support.in_process import InProcess
from tests.support.repo import Repo
from tests.support.window import Window


def views(page):
    """Opens each in turn, and names it."""

    def click(name, shows, within="body"):
        page.locator(within).get_by_role("button", name=name).first.click()
        page.locator(shows).first.wait_for(timeout=120_000)

    page.get_by_text("No longer fits").wait_for(timeout=120_000)
    page.get_by_text("will not fit").wait_for(timeout=120_000)
    yield "files"
    click("shop/admin/accounts.py", "#radius .line", "#files")
    yield "file"
    click("Review the change of not-found", "#review .line")
    yield "review"
    click("Undo the change of", "dialog .line")
    yield "undo"
    page.keyboard.press("Escape")
    click("Bring back", "dialog .line")
    yield "recovery"
    page.keyboard.press("Escape")
    page.keyboard.press("Escape")
    click("Forecast", "#forecast table")
    yield "forecast"


def main(target):
    with tempfile.TemporaryDirectory() as scratch:
        repo = Repo.create(Path(scratch, "shop"), SHOP)
        with InProcess(Path(scratch, "home"), repo.root) as lain, chromium() as browser:
            crowded_day(lain, repo, lambda name, repo: Window(lain, repo, name))
            page = browser.new_page(viewport={"width": 1360, "height": 860})
            page.goto(f"{lain.url}/?checkout={repo.root}#token={lain.token}")
            for view in views(page):
                if not target.is_dir() and view == "file":
                    page.screenshot(path=target)
                    return
                for theme in ("dark", "light") if target.is_dir() else ():
                    page.emulate_media(color_scheme=theme)
                    page.locator(f"html[data-theme={theme}]").wait_for()
                    page.screenshot(path=target / f"{view}-{theme}.png")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
