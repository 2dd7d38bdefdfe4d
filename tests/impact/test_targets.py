import pytest

from lain_server.common.errors import LainError
from lain_server.impact.targets import find_target
from tests.support.graph import graph_of
from tests.support.repo import Repo


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    files = {
        "shop/__init__.py": "from .cart import Cart\n",
        "shop/cart.py": """
            class Cart:
                def total(self): ...
                def parse(self): ...
            def parse():
                def checkout(): ...
        """,
        "shop/café.py": "def checkout(): ...\n",
        "shop/util.py": "def parse(): ...\n",
        "web/util.py": "",
        "schema.sql": "",
    }
    return graph_of(Repo.create(tmp_path_factory.mktemp("shop"), files))


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("total", "shop/cart.py::Cart.total"),
        (" `Cart.total()` ", "shop/cart.py::Cart.total"),
        ("Cart::total", "shop/cart.py::Cart.total"),
        ("shop/cart.py::total", "shop/cart.py::Cart.total"),
        ("shop/cart.py::Cart::total", "shop/cart.py::Cart.total"),
        ("shop\\cart.py::parse", "shop/cart.py::parse"),
        ("ROOT/shop/cart.py::Cart.parse", "shop/cart.py::Cart.parse"),
        ("shop.util.parse", "shop/util.py::parse"),
        ("shop/__init__.py::Cart", "shop/cart.py::Cart"),
        ("checkout", "shop/café.py::checkout"),
        ("./web/../shop/cart.py", "shop/cart.py"),
        ("cart.py", "shop/cart.py"),
        ("shop/cafe\u0301.py", "shop/café.py"),
        ("ROOT/schema.sql", "schema.sql"),
        ("schema.sql", "schema.sql"),
    ],
)
def test_a_target_is_found_however_it_is_typed(graph, typed, expected):
    assert str(find_target(graph, typed.replace("ROOT", str(graph.root)))) == expected


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("parse", "3 definitions.*cart.py::Cart.parse, shop/cart.py::parse, shop/util.py::parse"),
        ("util.py", "ambiguous.*shop/util.py, web/util.py"),
        ("chekout", "Near names: shop/café.py::checkout"),
        ("Basket.total", "Near names: shop/cart.py::Cart.total"),
        ("shop/cart.py::totl", "does not define totl. Near names: Cart.total"),
        ("shop/util.py::zebra", "It defines parse"),
        ("shop/carts.py", "no file shop/carts.py.*Near paths: shop/cart.py"),
        ("web/", "is a folder.*web/util.py"),
        ("zebra", "find_similar"),
        ("../secret.py", "outside the checkout"),
        ("schema.sql::users", "not a source file"),
        ("  ", "empty"),
        ("a\0.py", "not a valid path"),
        ("x" * 2000, "at most"),
    ],
)
def test_a_target_that_is_not_one_thing_gets_choices_or_a_reason(graph, typed, message):
    with pytest.raises(LainError, match=message):
        find_target(graph, typed)
