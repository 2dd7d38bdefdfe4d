import re
import socket

from playwright.sync_api import expect

from tests.board.scene import at_work
from tests.support.coordinator import Coordinator
from tests.support.needs import missing
from tests.support.postgres import Postgres, find_postgres
from tests.support.repo import Repo
from tests.support.window import Window


def test_agents_of_another_machine_are_shown_and_cannot_be_released_here(tmp_path, repo, page):
    repo.git("clone", "-q", ".", tmp_path / "clone")
    repo.git("remote", "add", "origin", "https://example.com/acme/shop")
    clone = Repo(tmp_path / "clone")
    clone.git("remote", "set-url", "origin", "git@example.com:acme/shop.git")
    with Postgres(find_postgres() or missing("PostgreSQL is not installed")) as postgres:
        postgres.start()
        store = postgres.new_database()
        with (
            Coordinator(tmp_path / "here", repo.root, LAIN_STORE=store) as here,
            Coordinator(tmp_path / "there", clone.root, LAIN_STORE=store) as there,
        ):
            page.goto(f"{here.url}/#token={here.token}")
            expect(page.locator("#checkout")).to_contain_text("team")
            bob = at_work(Window(there, clone, "bob"), "A prompt that stays at home")
            bob.call("claim_files", files=["shop/pricing.py"])
            bob.subagent("cart").edit("shop/cart.py", "return", "return 1 +")

            agents, host = page.locator("#agents"), socket.gethostname().partition(".")[0]
            expect(agents.locator(".family .family")).to_contain_text("changedshop/cart.py")
            expect(agents).to_contain_text(f"on {host}")
            expect(agents.locator(".who").first).to_contain_text("working")
            expect(agents.locator(".branch")).to_have_text("main")
            expect(agents).not_to_contain_text("stays at home")
            expect(agents.get_by_role("button", name=re.compile("Release|Review"))).to_have_count(0)
            agents.get_by_role("button", name="shop/pricing.py").click()
            expect(page.locator("svg .occupied")).to_contain_text([f"on {host}"[-8:]] * 2)

            Window(here, repo, "alice").edit("shop/invoice.py", "total(x)", "total(x) + 1")
            bob.edit("shop/pricing.py", "total(items)", "total(items, tax)")
            expect(page.locator("#attention")).to_contain_text(
                f"shop/pricing.py on {host}. alice uses it at shop/invoice.py:5"
            )
