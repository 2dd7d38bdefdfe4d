from playwright.sync_api import expect

from tests.board.scene import busy_hour, left_behind
from tests.support.coordinator import Coordinator
from tests.support.repo import Repo


def test_an_empty_board_says_how_to_get_agents_onto_it(board):
    expect(board.locator("#files")).to_contain_text("lain setup")
    expect(board.locator("#checkout")).to_contain_text("10 files indexed")


def test_agents_files_conflicts_and_alerts_appear_as_they_happen(board, coordinator, window):
    busy_hour(coordinator, window)

    attention = board.locator("#attention")
    expect(attention).to_contain_text("billing wanted shop/pricing.py: held by tax-rules")
    expect(attention).to_contain_text("billing uses it at shop/invoice.py:5")
    expect(board.locator(".family .family h3")).to_have_text(["billing/mail", "billing/api"])
    expect(board.locator("tbody", has_text="pricing.py").locator(".badge")).to_have_text(
        ["analyzed", "stale"]
    )
    expect(board.locator("#timeline")).to_contain_text("billing/mail edited shop/mail/receipt.py")
    expect(board).to_have_title("(2) repo · lain")


def test_files_with_a_loss_or_a_break_come_first(board, window):
    window("carol").write("a_first.py", "A = 1\n")
    left_behind(window)

    expect(board.locator("#files tbody th")).to_have_text(
        ["shop/invoice.py", "shop/jobs/cleanup.py", "a_first.py", "shop/mail/footer.py"]
    )


def test_the_timeline_says_why_an_agent_left(board, coordinator):
    coordinator.register("alice")("claim_files", files=["a.py"])
    coordinator.advance(601)
    coordinator.call("list_active_agents")

    expect(board.locator("#timeline")).to_contain_text("not heard from for 10 min")


def test_a_click_draws_the_radius_and_marks_agents_that_arrive_on_it(board, coordinator):
    coordinator.register("alice")("claim_files", files=["shop/pricing.py"])
    board.locator("#files").get_by_role("button", name="shop/pricing.py").click()
    expect(board.locator("svg .node")).to_have_count(8)
    expect(board.locator("svg .occupied")).to_have_count(1)

    coordinator.register("bob")("claim_files", files=["shop/api/*.py"])

    expect(board.locator("svg .occupied", has_text="bob holds")).to_have_count(2)


def test_an_opened_file_stays_in_sight_and_its_box_has_a_whole_name(board, coordinator):
    paths = [f"a{number:02}.py" for number in range(12)]
    for name in ("lazy-logging", "validation"):
        files = [{"path": path, "intent": "read"} for path in (*paths, "shop/jobs/cleanup.py")]
        coordinator.register(name)("claim_files", files=files)
    link = board.locator("#files").get_by_role("button", name="shop/jobs/cleanup.py")

    link.click()

    expect(board.locator("svg .root .second")).to_have_text("● lazy-logging +1")
    expect(link).to_be_in_viewport()


def test_a_wide_radius_is_cut_but_never_where_an_agent_is(board, coordinator, repo):
    repo.commit({f"zone/z{n:02}.py": "from shop.jobs.cleanup import sweep\n" for n in range(30)})
    coordinator.register("alice")("claim_files", files=["zone/z29.py"])
    board.locator("#find").fill("cleanup.py")
    board.keyboard.press("Enter")

    expect(board.locator("svg .occupied")).to_contain_text("zone/z29.py")
    board.get_by_role("button", name="Show 20 more").click()
    expect(board.locator("svg .node")).to_have_count(31)


def test_an_empty_radius_is_not_called_safe_and_a_wrong_path_is_explained(board):
    for typed, said in [("cleanup.py", "does not mean"), ("shop/prcing.py", "Near paths")]:
        board.locator("#find").fill(typed)
        board.keyboard.press("Enter")
        expect(board.locator("#radius")).to_contain_text(said)


def test_indexing_shows_its_progress_until_it_is_done(coordinator, page):
    def still_indexing(route):
        reply = route.fetch().json()
        reply["result"]["structuredContent"]["index"].update(state="indexing", files=1200, done=300)
        route.fulfill(json=reply)

    page.route("**/mcp", still_indexing)
    page.goto(coordinator.url)
    expect(page.locator("#checkout")).to_contain_text("Indexing 300 of 1,200 files")
    page.unroute_all(behavior="wait")
    expect(page.locator("#checkout")).to_contain_text("10 files indexed")


def test_the_board_says_when_it_is_cut_off_and_catches_up_by_itself(board, coordinator):
    coordinator.stop()
    expect(board.locator("#attention")).to_contain_text("The coordinator does not answer")

    coordinator.start()
    coordinator.register("alice")

    expect(board.locator("#agents")).to_contain_text("alice")
    expect(board.locator("#connection")).to_have_text("Live")
    expect(board.locator("#attention")).to_be_empty()


def test_a_problem_of_the_coordinator_is_shown_even_with_no_checkout(tmp_path, page):
    (tmp_path / "home").mkdir()
    (tmp_path / "home/state.sqlite3").write_text("not a database" * 100)
    with Coordinator(tmp_path / "home") as damaged:
        page.goto(damaged.url)
        expect(page.locator("#attention")).to_contain_text(damaged.call("get_health")["problems"])
        expect(page.locator("#files")).to_contain_text("No checkout is attached")


def test_each_checkout_has_its_own_board_and_the_choice_survives_a_reload(
    board, repo, window, tmp_path
):
    other = Repo.create(tmp_path / "other", {"main.py": "x = 1\n"})
    window("alice").edit("shop/cart.py", "return", "return 1 +")
    window("bob", repo=other).edit("main.py", "1", "2")
    expect(board.locator("#agents h3")).to_have_text(["alice"])

    board.get_by_label("Checkout", exact=True).select_option(label="other")
    expect(board.locator("#agents h3")).to_have_text(["bob"])
    window("carol").edit("shop/invoice.py", "return", "return 1 +")
    board.reload()

    expect(board.locator("#agents h3")).to_have_text(["bob"])
    expect(board.locator("#timeline")).not_to_contain_text("alice")


def test_names_paths_and_symbols_stay_text(board, coordinator, repo):
    name, path = "<img src=x onerror=alert(1)>", "<i>\"é'&amp;\u202e.py"
    repo.write({path: "from shop.pricing import total\n"})
    coordinator.register(name)("claim_files", files=[{"path": path, "symbols": ["<b>x</b>"]}])
    board.locator("#files tbody button").click()

    expect(board.locator("svg .root")).to_contain_text("<i>\"é'&amp;\ufffd.py")
    expect(board.locator("#agents h3")).to_have_text(name)
    expect(board.locator("#agents code")).to_have_text("<b>x</b>")
    expect(board.locator("img, i, b")).to_have_count(0)


def test_a_stream_of_events_costs_few_requests_and_none_leaves_the_coordinator(coordinator, page):
    alice, requests = coordinator.register("alice"), []
    page.clock.install(time=0)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(coordinator.url)
    expect(page.locator("#agents")).to_contain_text("alice")
    page.clock.pause_at(3600)
    before = len(requests)

    for number in range(50):
        alice("claim_files", files=[f"new{number}.py"])
        page.clock.run_for(20)

    assert len(requests) - before <= 4
    page.clock.resume()
    expect(page.locator("#files tbody")).to_have_count(50)
    assert all(url.startswith(coordinator.url) for url in requests)
