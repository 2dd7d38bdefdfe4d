import socket

from playwright.sync_api import expect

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
            bob = Window(there, clone, "bob")
            bob.call("claim_files", files=["shop/pricing.py"])
            bob.subagent("cart").edit("shop/cart.py", "return", "return 1 +")

            agents, host = page.locator("#agents"), socket.gethostname().partition(".")[0]
            expect(agents.locator(".family .family")).to_contain_text("changedshop/cart.py")
            expect(agents).to_contain_text(f"on {host}")
            expect(agents.get_by_role("button", name="Release")).to_have_count(0)
            agents.get_by_role("button", name="shop/pricing.py").click()
            expect(page.locator("svg .occupied")).to_contain_text(["bob holds", "bob/cart changed"])
