import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lain_server.impact.similar.search import similar_code
from tests.support.graph import graph_of, refresh
from tests.support.repo import Repo

FILES = {
    "net/retry.py": """
        MAX_BACKOFF_SECONDS = 30

        def retry_request(request, attempts):
            for attempt in range(attempts):
                sleep(attempt * delay)

        def send(request):
            return request
    """,
    "billing/invoice.py": """
        class Invoice:
            def add_line_item(self, price, quantity):
                return price * quantity
    """,
}


def names(graph, code, **filters):
    return [
        (match.chunk.path, match.chunk.symbol) for match in similar_code(graph, code, **filters)
    ]


@pytest.mark.parametrize(
    ("code", "best"),
    [
        ("function retryRequests(req, maxAttempts) { sleep(delay) }", "retry_request"),
        ("add a line item to the invoice", "Invoice.add_line_item"),
        ("backoff seconds", ""),
        ('"price" OR NEAR(quantity* -:^', "Invoice.add_line_item"),
    ],
)
def test_code_is_ranked_by_the_words_of_its_identifiers(repo, code, best):
    assert names(graph_of(repo, FILES), code)[0][1] == best


def test_keywords_alone_match_nothing(repo):
    assert names(graph_of(repo, FILES), "def zebra(self):\n    return None") == []


def test_results_can_be_narrowed_by_path_and_language(repo):
    graph = graph_of(repo, FILES)
    code = "request price quantity"
    assert {path for path, _ in names(graph, code, language="Python")} == set(FILES)
    assert {path for path, _ in names(graph, code, path_hint="net/")} == {"net/retry.py"}
    assert names(graph, code, language="javascript") == []


_WORDS = st.sampled_from(["cart", "total", "price", "retry"])
_SOURCE = st.builds("def {}_{}(x): return {}\n".format, _WORDS, _WORDS, _WORDS)


@settings(max_examples=15)
@given(st.lists(st.tuples(st.sampled_from(["a.py", "b.py", "c.py"]), st.none() | _SOURCE)))
def test_a_table_kept_up_through_edits_ranks_like_a_new_one(tmp_path_factory, edits):
    repo = Repo.create(tmp_path_factory.mktemp("similar"))
    graph = graph_of(repo)
    for path, source in edits:
        similar_code(graph, "cart")
        if source or (repo / path).exists():
            repo.write({path: source})
            refresh(graph, path)
    assert similar_code(graph, "cart_total price") == similar_code(
        graph_of(repo), "cart_total price"
    )
