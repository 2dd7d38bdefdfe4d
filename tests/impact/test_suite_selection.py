"""Which tests an edit needs."""

import sys
import time

import pytest

from lain_client.tracer.run import run_traced
from lain_server.impact import reaching_tests
from lain_server.impact.blast_radius import blast_radius
from lain_server.impact.runtime.recording import SeenCall, record_calls
from lain_server.impact.suite.reachability import Budget
from lain_server.impact.suite.selection import select_tests
from lain_server.impact.targets import find_target
from tests.support.graph import graph_of, refresh

CORE = "def fee():\n    return 'old'\n\ndef other():\n    return 2\n"
BYSTANDER = {"tests/test_other.py": "from core import other\ndef test_other(): other()\n"}


def selected(repo, files, path="core.py", old="old", new="new", **options):
    graph = graph_of(repo, {"core.py": CORE, **BYSTANDER, **files})
    before = (repo / path).read_bytes()
    after = None if new is None else before.replace(old.encode(), new.encode())
    return select_tests(graph, {path: (before, after)}, **options)


def chain(length):
    files = {"s0.py": "from core import fee as step0\n"}
    for n in range(1, length + 1):
        files[f"s{n}.py"] = f"from s{n - 1} import step{n - 1}\ndef step{n}(): step{n - 1}()\n"
        files[f"tests/test_{9 - n}.py"] = f"from s{n} import step{n}\ndef test_it(): step{n}()\n"
    return files


def test_every_test_that_reaches_it_is_selected_nearest_first(repo):
    found = selected(repo, chain(7))
    assert (found.tests, found.caveats) == ([f"tests/test_{9 - n}.py" for n in range(1, 8)], [])


def test_a_search_that_was_cut_says_so(repo):
    assert "cut short" in selected(repo, chain(7), seconds=0).caveats[0]


def test_the_tools_list_the_same_tests_and_say_when_they_stop(repo):
    graph = graph_of(repo, {"core.py": CORE, **chain(7)})
    target = find_target(graph, "fee")
    assert blast_radius(graph, target, 1).tests == [f"tests/test_{9 - n}.py" for n in range(1, 8)]
    assert reaching_tests.tests_of(graph, target, Budget(0)).caveats


FIXTURE = "import pytest\nfrom core import fee\n@pytest.fixture{}\ndef priced(): fee()\n"
CLI = "from core import fee\ndef main(): fee()\n"
RUN = "import subprocess, sys\ndef test_it(): subprocess.run({})\n"
WAYS = {
    "a fixture": {
        "tests/conftest.py": FIXTURE.format(""),
        "tests/a/test_it.py": "def test_it(priced): ...",
    },
    "usefixtures": {
        "tests/conftest.py": FIXTURE.format(""),
        "tests/a/test_it.py": "import pytest\npytestmark = pytest.mark.usefixtures('priced')",
    },
    "a renamed fixture": {
        "tests/conftest.py": FIXTURE.format("(name='cart')"),
        "tests/a/test_it.py": "def test_it(cart): ...",
    },
    "autouse": {
        "tests/a/conftest.py": FIXTURE.format("(autouse=True)"),
        "tests/a/test_it.py": "def test_it(): ...",
    },
    "a console script": {
        "pyproject.toml": '[project.scripts]\nshop = "cli:main"\n',
        "cli.py": CLI,
        "tests/a/test_it.py": RUN.format('["shop", "--all"]'),
    },
    "a console script's file, as it loads": {
        "pyproject.toml": '[project.scripts]\nshop = "cli:start"\n',
        "cli.py": "from core import fee\nfee()\ndef start(): ...\n",
        "tests/a/test_it.py": RUN.format('["shop", "--all"]'),
    },
    "python -m": {
        "shop/__main__.py": CLI + "if __name__ == '__main__':\n    main()\n",
        "tests/a/test_it.py": RUN.format('[sys.executable, "-m", "shop"]'),
    },
    "a call at import": {
        "rates.py": "from core import fee\nRATE = fee()\nNAME = 1\n",
        "tests/a/test_it.py": "from rates import NAME",
    },
    "an operator": {
        "money.py": "from core import fee\nclass Money:\n    def __add__(self, x): fee()\n",
        "tests/a/test_it.py": "from money import Money\ndef test_it(): Money() + 1",
    },
    "an inherited test": {
        "tests/base.py": "from core import fee\nclass Checks:\n    def test_fee(self): fee()\n",
        "tests/a/test_it.py": "from tests.base import Checks\nclass TestIt(Checks): ...",
    },
    "a route": {
        "web.py": "from core import fee\n@app.get('/fees')\ndef show(): fee()\n",
        "tests/a/test_it.py": "def test_it(client): client.get('/fees')",
    },
    "a name that it is registered under": {
        "filters.py": "from core import fee\n@register.filter\ndef money(n): fee()\n",
        "tests/a/test_it.py": "def test_it(render): render('{{ 1|money }}')",
    },
    "a test class's own value for its base's attribute": {
        "tests/base.py": "class Case:\n    hooks = []\n    def check(self): run(self.hooks)\n",
        "tests/a/test_it.py": """
            from core import fee
            from tests.base import Case
            class TestIt(Case):
                hooks = [fee]
                def test_it(self): self.check()
        """,
        "tests/a/test_plain.py": """
            from tests.base import Case
            class TestPlain(Case):
                def test_it(self): self.check()
        """,
    },
    "an override, where the test makes that class": {
        "tax.py": """
            from core import fee
            class Tax:
                def rate(self): ...
            class Vat(Tax):
                def rate(self): fee()
            def due(tax: Tax): tax.rate()
        """,
        "tests/a/test_it.py": "from tax import Vat, due\ndef test_it(): due(Vat())",
        "tests/a/test_base.py": "from tax import Tax, due\ndef test_it(): due(Tax())",
    },
}


@pytest.mark.parametrize("way", WAYS)
def test_a_test_is_reached_through(repo, way):
    assert selected(repo, WAYS[way]).tests == ["tests/a/test_it.py"]


METER = """
    from core import fee
    class Meter{}:
        def {}(self): fee()
    METER = Meter()
    NAME = 1
"""
READS = "from lib import METER\ndef test_it(): print(METER)"
NAMESAKES = {f"n{n}.py": "class Other:\n    def due(self): ..." for n in range(6)}
ONLY_KEPT = {
    "a call in a property": {
        "lib.py": """
            from core import fee
            NAME = 1
            class Cart:
                @property
                def due(self): return fee()
                @due.setter
                def due(self, value): ...
        """,
        "tests/test_it.py": "from lib import Cart\ndef test_it(): Cart().due",
    },
    "an operator of an object in a variable": {
        "lib.py": METER.format("", "__len__"),
        "tests/test_it.py": READS,
    },
    "a library's hook on such an object": {
        "lib.py": METER.format("(library.Base)", "on_tick").replace("from", "import library; from"),
        "tests/test_it.py": READS,
    },
    "a serializer for a library": {
        "lib.py": METER.format("", "dumps"),
        "tests/test_it.py": READS,
        "direct.py": "import lib\ndef show(): lib.METER.dumps()",
    },
    "a decorator's wrapper": {
        "lib.py": """
            from core import fee
            NAME = 1
            def charged(function):
                def wrapper(*args, **named): fee()
                return wrapper
            @charged
            def buy(): ...
        """,
        "tests/test_it.py": "from lib import buy\ndef test_it(): buy()",
    },
    "a class that is set on another": {
        "lib.py": """
            from core import fee
            NAME = 1
            class Cart:
                def __init__(self): fee()
            class Shop:
                cart_class: type
                def open(self): return self.cart_class()
            Shop.cart_class = Cart
        """,
        "tests/test_it.py": "from lib import Shop\ndef test_it(): Shop().open()",
        "tests/test_closed.py": "from lib import Shop\ndef test_it(): Shop()",
    },
    "an exception's own method": {
        "lib.py": METER.format("(ValueError)", "due") + "    def bill(): METER.due()\n",
        "tests/test_it.py": "from lib import bill\ndef test_it(): bill()",
        "tests/test_reads.py": READS,
    },
    "a method with many namesakes": {
        **NAMESAKES,
        "lib.py": METER.format("", "due") + "    def bill(): METER.due()\n",
        "far.py": "def run(thing): thing.due()",
        "tests/test_it.py": "import far, lib\ndef test_it(): far.run(lib.METER)",
        "tests/test_reads.py": READS,
    },
    "a fixture whose other name an attribute has": {
        "lib.py": "NAME = 1\ndef show(shop): return shop.cart",
        "tests/conftest.py": FIXTURE.format("(name='cart')"),
        "tests/test_it.py": "def test_it(cart): ...",
        "tests/test_shows.py": "from lib import show\ndef test_it(): show(1)",
    },
}


@pytest.mark.parametrize("way", ONLY_KEPT)
def test_a_test_that_only_loads_the_file_is_left_out(repo, way):
    loads = {"tests/test_loads.py": "from lib import NAME\ndef test_it(): print(NAME)"}
    assert selected(repo, ONLY_KEPT[way] | loads).tests == ["tests/test_it.py"]


@pytest.mark.parametrize(
    "source",
    [
        METER.format("", "__init__"),
        METER.format("", "__post_init__"),
        METER.format("", "__len__") + "    register(Meter())\n",
        """
            from core import fee
            class Base:
                def __init__(self): self.prepare()
                def prepare(self): ...
            class Meter(Base):
                def prepare(self): fee()
            METER, NAME = Meter(), 1
        """,
    ],
    ids=["a constructor", "its hook", "an object that is handed on", "an override that it calls"],
)
def test_what_loading_a_file_runs_counts_for_every_importer(repo, source):
    files = {"lib.py": source, "tests/test_it.py": READS, "tests/test_loads.py": "import lib"}
    assert sorted(selected(repo, files).tests) == ["tests/test_it.py", "tests/test_loads.py"]


@pytest.mark.parametrize(
    ("condition", "settings", "names"),
    [
        ("each.name == name", {}, ["it"]),
        ("each", {}, ["it", "plain"]),
        ("each.name == name", {"shop/defaults.yml": "plugins: [vat]"}, ["it", "plain"]),
    ],
    ids=["by name", "all of them", "named in settings"],
)
def test_a_plugin_counts_for_the_tests_that_may_load_it(repo, condition, settings, names):
    files = settings | {
        "pyproject.toml": '[project.entry-points.shop]\nvat = "tax:start"\n',
        "tax.py": "from core import fee\ndef start(): fee()\n",
        "host.py": f"""
            from importlib.metadata import entry_points
            def load(name):
                return [each.load() for each in entry_points(group="shop") if {condition}]
            def with_taxes(): load("vat")
        """,
        "tests/test_it.py": "import host\ndef test_it(): host.with_taxes()",
        "tests/test_plain.py": "import host\ndef test_it(): host.load('other')",
    }
    assert sorted(selected(repo, files).tests) == [f"tests/test_{name}.py" for name in names]


def test_a_call_traced_before_the_edit_counts(repo):
    files = {"core.py": CORE, "tests/test_it.py": "def test_it(find):\n    find('f' 'ee')()\n"}
    graph = graph_of(repo, files)
    call = SeenCall("tests/test_it.py", 2, "core.py", 1, "fee", True)
    record_calls(graph, [call], time.time() + 60)
    repo.write({"core.py": CORE.replace("old", "new")})
    refresh(graph, "core.py")
    edits = {"core.py": (CORE.encode(), (repo / "core.py").read_bytes())}
    assert select_tests(graph, edits).tests == ["tests/test_it.py"]


BRANCHING = {
    "core.py": CORE,
    "flow.py": "import core\ndef run(paid):\n    return paid and core.fee()\n",
    "test_paid.py": "import flow\ndef test_it(): flow.run(True)",
    "test_free.py": "import flow\ndef test_a(): flow.run(False)\ndef test_b(): flow.run(False)",
}


@pytest.mark.parametrize(
    ("before", "options", "since", "is_spared"),
    [
        ({}, [], {}, True),
        ({}, ["-k", "not test_b"], {}, False),
        ({}, [], {"flow.py": BRANCHING["flow.py"].replace("paid and", "")}, False),
        (
            {"conftest.py": FIXTURE.format(""), "test_c.py": "def test_c(priced): ..."},
            [],
            {},
            False,
        ),
    ],
    ids=["whole", "traced in part", "changed on the way since", "also run by a fixture"],
)
def test_a_trace_spares_a_test_that_never_ran_it(
    repo, monkeypatch, before, options, since, is_spared
):
    graph = graph_of(repo, BRANCHING | before)
    monkeypatch.chdir(repo.root)
    traced = run_traced([sys.executable, "-m", "pytest", "-q", *options], repo.root)
    record_calls(graph, [SeenCall(*each) for each in traced.calls + traced.during], time.time())
    repo.write(since)
    refresh(graph, *since)
    edits = {"core.py": (CORE.encode(), CORE.replace("old", "new").encode())}
    tests = select_tests(graph, edits).tests
    assert ("test_paid.py" in tests, "test_free.py" not in tests) == (True, is_spared)


@pytest.mark.parametrize(
    ("old", "new", "names"),
    [
        ("def fee", "def charge", ["it"]),
        ("def fee", "import os\ndef fee", []),
        ("def fee", "configure()\ndef fee", ["it", "other"]),
        ("", None, ["it", "other"]),
    ],
)
def test_other_kinds_of_edit(repo, old, new, names):
    files = {"tests/test_it.py": "import core\ndef test_it(): core.fee()"}
    found = selected(repo, files, old=old, new=new).tests
    assert sorted(found) == [f"tests/test_{name}.py" for name in names]


def test_an_edited_test_and_the_reader_of_an_edited_data_file_are_selected(repo):
    assert selected(repo, {}, "tests/test_other.py", "other()", "other(1)").tests == [*BYSTANDER]
    files = {"rates.json": "old", "tests/test_it.py": "def test_it(): open('rates.json')"}
    assert selected(repo, files, "rates.json").tests == ["tests/test_it.py"]


@pytest.mark.parametrize(
    "files",
    [
        {
            "fee.ts": "export function fee() { return 'old' }\nexport const other = () => 1",
            "it.test.ts": "import { due } from './due'\nit('is', () => due())",
            "due.ts": "import { fee } from './fee'\nexport const due = memo(() => fee())",
            "no.test.ts": "import { other } from './fee'\nimport './due'\nit('is', () => other())",
        },
        {
            "fee.js": "export const rules = { toJSON() { return 'old' } }\nexport const other = 1",
            "it.test.js": "import { rules } from './fee'\nit('is', () => JSON.stringify(rules))",
            "no.test.js": "import { other } from './fee'\nit('is', () => other)",
        },
        {
            "fee.go": 'package a\ntype F struct{}\nfunc (F) String() string { return "old" }',
            "it_test.go": "package a\nfunc TestIt(t *testing.T) { fmt.Sprint(F{}) }",
            "no_test.go": "package a\nfunc TestNo(t *testing.T) {}",
        },
        {
            "src/fee.rs": 'pub fn fee() -> &\'static str { "old" }',
            "src/lib.rs": "mod fee;\nmod no;\n#[test]\nfn it() { fee::fee(); }",
            "src/no.rs": "#[test]\nfn no() {}",
            "Cargo.toml": '[package]\nname = "a"',
        },
        {
            "Fee.java": 'class Fee { static String of() { return "old"; } }',
            "FeeTest.java": "class FeeTest { @Test void it() { Fee.of(); } }",
            "NoTest.java": "class NoTest { @Test void no() {} }",
        },
    ],
)
def test_other_languages(repo, files):
    path, test, *_ = files
    assert selected(repo, files, path).tests == [test]
