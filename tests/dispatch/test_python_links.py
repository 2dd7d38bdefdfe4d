import pytest

from tests.dispatch.marked import check

PROJECTS = {}

PROJECTS["topics follow constants and enum members across files"] = """
--- shop/topics.py
import enum
PREFIX = "order"
PAID = PREFIX + ".paid"
class Topic(enum.Enum):
    REFUNDED = "order.refunded"
    LOST = enum.auto()
    FOUND = enum.auto()
--- shop/handlers.py
from shop import topics
from shop.topics import Topic
from somewhere import bus
def ship(event): ...
def refund(event): ...
def search(event): ...
@bus.on("user.created")
def welcome(event): ...
bus.subscribe(topics.PAID, ship)
bus.subscribe(Topic.REFUNDED, handler=refund)
bus.subscribe(Topic.LOST, search)
--- shop/checkout.py
from shop.topics import PAID as DONE, Topic
from somewhere import bus
def pay():
    bus.publish("order.paid")  # >> ship
    bus.publish(topic=DONE)  # >> ship
    bus.publish(Topic.REFUNDED.value, 1)  # >> refund
    bus.publish(Topic.LOST)  # >> search
    bus.publish(Topic.FOUND)
    topic = "user.created"
    bus.emit(topic)  # >> welcome
    bus.publish("order.paid.late")
"""

PROJECTS["comments, docstrings and stray strings never match"] = '''
--- app/handlers.py
def ship(event): ...
def idle(event): ...
bus.subscribe("order.paid", ship)
# bus.subscribe("order.sent", idle)
--- app/other.py
"""app.handlers.ship"""
def run():
    """bus.publish("order.paid")"""
    # bus.publish("order.paid") and "app.handlers.ship"
    note = 'bus.publish("order.paid")'
    print("app.handlers.ship")
    log("order.paid", "could not run app.handlers.ship")
    bus.publish("order.sent")
'''

PROJECTS["a key that cannot be known is a blind spot and no edge"] = """
--- handlers.py
def ship(event): ...
def welcome(event): ...
bus.subscribe("order.paid", ship)
bus.subscribe("user.created", welcome)
--- relay.py
import importlib
def relay(message):
    bus.publish(message.topic)  # ??
def forward(topic):
    bus.publish(topic)  # ??
def change(message):
    bus.publish(f"order.{message.state}")  # ?? >> ship
def run(thing, name):
    value = getattr(thing, name), list[str]()
    getattr(thing, name)()  # ??
    method = getattr(thing, name)  # ??
    method(value)
    importlib.import_module(name)  # ??
"""

PROJECTS["wrappers pass their callers' keys on"] = """
--- events.py
def announce(topic, payload):
    bus.publish(topic, payload)
def watch(topic, function):
    bus.subscribe(topic, function)
--- handlers.py
from events import watch
def ship(event): ...
def audit(event): ...
watch("order.paid", ship)
bus.subscribe("user.*", audit)
--- main.py
from events import announce
announce("order.paid", 1)  # >> ship
announce(payload=1, topic="user.left")  # >> audit
"""

PROJECTS["a home-made bus works under any names, and two of them stay apart"] = """
--- bus.py
class Bus:
    def __init__(self):
        self._handlers = {}
    def subscribe(self, topic, handler):
        self._handlers.setdefault(topic, []).append(handler)
    def unsubscribe(self, topic, handler):
        self._handlers[topic].remove(handler)
    def shout(self, topic):
        for handler in self._handlers.get(topic, []):
            handler()
orders = Bus()
audit = Bus()
--- shipping.py
from bus import orders
class Shipping:
    def __init__(self):
        orders.subscribe("paid", self.ship)
        orders.subscribe("sent", lambda: self.track())
    def ship(self): ...
    def track(self): ...
--- main.py
from bus import audit, orders
orders.shout("paid")  # >> Shipping.ship
orders.shout("sent")  # >> Shipping.track, Shipping.__init__
orders.unsubscribe("paid", print)
audit.shout("paid")
"""

PROJECTS["an event's class is its topic"] = """
--- events.py
class Paid: ...
class Sent: ...
--- handlers.py
from events import Paid, Sent
def ship(event): ...
@bus.subscribe
def track(event: Sent): ...
bus.subscribe(Paid, ship)
--- main.py
from events import Paid, Sent
def run():
    event = Paid()
    bus.publish(event)  # >> ship
    bus.publish(Sent())  # >> track
"""

PROJECTS["Django and blinker signals link by the signal and its sender"] = """
--- signals.py
import blinker
from django.dispatch import Signal
paid = Signal()
sent = Signal()
ready = blinker.signal("ready")
class Order: ...
class Gift: ...
--- receivers.py
from django.dispatch import receiver
import signals
from signals import paid, ready, Order
@receiver(paid, sender=Order)
def ship(**_): ...
def track(**_): ...
signals.sent.connect(track)
@ready.connect
def start(app): ...
--- views.py
from blinker import signal
from signals import paid, sent, Order, Gift
def pay(socket):
    paid.send(sender=Order)  # >> ship
    paid.send(sender=Gift)
    sent.send_robust(None)  # >> track
    signal("ready").send()  # >> start
    socket.send(b"paid")
"""

PROJECTS["tasks link by their given or default name"] = """
--- proj/__init__.py
--- proj/tasks.py
import dramatiq
@app.task(name="billing.charge", bind=True)
def charge(self): ...
@shared_task
def clean(): ...
@dramatiq.actor
def mail(): ...
def resize(): ...
--- proj/views.py
from proj.tasks import clean, mail
def run(name):
    app.send_task("billing.charge")  # >> charge
    app.send_task("proj.tasks.clean")  # >> clean
    app.send_task("billing.other")
    clean.delay()  # >> clean
    mail.send()  # >> mail
    queue.enqueue("proj.tasks.resize")  # >> resize
    app.send_task(name)  # ??
SCHEDULE = {"nightly": {"task": "billing.charge"}}  # >> charge
--- beat.yaml
nightly:
  task: billing.charge  # >> charge
"""

PROJECTS["containers link by token"] = """
--- container.py
class Container:
    def __init__(self):
        self._made = {}
    def register(self, token, factory):
        self._made[token] = factory
    def resolve(self, token):
        return self._made[token]()
container = Container()
box = Container()
--- services.py
class Mailer: ...
class Smtp(Mailer): ...
class Clock: ...
class Cache: ...
--- wiring.py
from container import box, container
from services import Cache, Clock, Mailer, Smtp
container.register(Mailer, Smtp)
container.register("clock", lambda: Clock())
box.register("cache", Cache)
--- main.py
from container import box, container
from services import Mailer
container.resolve(Mailer)  # >> Smtp
container.resolve("clock")  # >> Clock, <module>
box.resolve("cache")  # >> Cache
{}.get("clock")
"""

PROJECTS["Flask routes match by path, parameter, method and blueprint prefix"] = """
--- orders.py
from flask import Blueprint
bp = Blueprint("orders", __name__, url_prefix="/orders")
@bp.route("/<int:number>")
def show(number): ...
@bp.route("/", methods=["POST"])
def create(): ...
@bp.get("/<name>/items")
def items(name): ...
@bp.get("/mine/items")
def mine(): ...
--- client.py
import os, requests
BASE = "http://localhost:8000"
ELSEWHERE = os.environ["API"]
def run(c, number, url):
    requests.get(BASE + "/orders/7?full=1")  # >> show
    requests.get(f"{ELSEWHERE}/orders/{number}")  # >> show
    c.post("/orders")  # >> create
    c.get("/orders")
    c.get("/orders/seven")
    c.get("/orders/%s/items" % number)  # >> items
    c.get("/orders/mine/items")  # >> mine
    c.get("/7")
    url_for("orders.show")  # >> show
    requests.get(url)  # ??
"""

PROJECTS["FastAPI routers add up their prefixes"] = """
--- api/users.py
router = APIRouter(prefix="/users")
@router.get("/{id}")
def read(id): ...
@router.delete("/{id}")
def remove(id): ...
--- api/teams.py
router = APIRouter()
@router.get("/{id}")
def team(id): ...
--- api/main.py
from api import teams, users
app = FastAPI()
app.include_router(users.router, prefix="/v1")
app.include_router(teams.router, prefix="/teams")
--- caller.py
import httpx
client = httpx.Client(base_url="http://api/v1")
client.get("/users/3")  # >> read
httpx.request("DELETE", "http://api/v1/users/{}".format(3))  # >> remove
httpx.get("http://api/teams/3")  # >> team
httpx.get("http://api/users/3")
"""

PROJECTS["Django's URLs follow include, and its settings name classes"] = """
--- site_/urls.py
urlpatterns = [path("shop/", include("shop.urls"))]  # >> <module>
--- site_/settings.py
MIDDLEWARE = [
    "shop.views.Timing",  # >> Timing
    "shop.Timing",  # >> Timing
    "other.views.Timing",
]
--- shop/__init__.py
from shop.views import Timing
--- shop/urls.py
from . import views
urlpatterns = [
    path("cart/<int:pk>/", login_required(views.cart), name="cart"),
    re_path(r"^year/(?P<year>[0-9]{4})/$", views.Year.as_view()),
]
--- shop/views.py
def cart(request, pk): ...
class Year: ...
class Timing: ...
--- visit.py
def visit(self):
    self.client.get("/shop/cart/1/")  # >> cart
    self.client.get("/shop/year/2020/")  # >> Year
    self.client.get("/cart/1/")
    reverse("shop:cart")  # >> cart
    reverse("blog:cart")
"""

PROJECTS["dict registries link by table and key"] = """
--- formats.py
def to_csv(): ...
def to_json(): ...
def from_csv(): ...
--- tables.py
import formats
WRITERS = {"csv": formats.to_csv}
WRITERS["json"] = formats.to_json
READERS = dict(csv=formats.from_csv)
--- main.py
from tables import READERS, WRITERS
def run(options):
    WRITERS["csv"]()  # >> to_csv
    READERS.get("csv")()  # >> from_csv
    WRITERS[options.kind]()  # ?? >> to_csv, to_json
"""

PROJECTS["decorator registries link through the decorator's own table"] = """
--- registry.py
COMMANDS = {}
HOOKS = []
def command(name):
    def add(function):
        COMMANDS[name] = function
        return function
    return add
def by_name(function):
    COMMANDS[function.__name__] = function
    return function
def hook(function):
    HOOKS.append(function)
    return function
def run(name):
    return COMMANDS[name]()  # >> build, clean, lint
def finish():
    for each in HOOKS:  # >> flush
        each()
--- commands.py
import functools
from registry import by_name, command, hook
@command("make")
def build(): ...
@command(name="wipe")
def clean(): ...
@by_name
def lint(): ...
@hook
def flush(): ...
@functools.cache
def plain(): ...
--- main.py
from registry import run
run("make")  # >> build
run("lint")  # >> lint
"""

PROJECTS["getattr with a known prefix reaches the matching members of that object"] = """
--- base.py
import actions
class Visitor:
    def visit(self, node):
        getattr(self, "visit_" + node.kind)(node)  # >> Printer.visit_name
    def clean(self, field):
        name = "clean_%s" % field
        return getattr(self, name)()  # >> Printer.clean_age
def act(verb):
    getattr(actions, f"do_{verb}")()  # >> do_start
def compile_for(thing, vendor):
    getattr(thing, f"{vendor}_sql")()  # >> Unrelated.mysql_sql
--- printer.py
from base import Visitor
class Printer(Visitor):
    def visit_name(self, node): ...
    def clean_age(self): ...
    def leave_name(self, node): ...
class Unrelated:
    def visit_name(self, node): ...
    def do_stop(self): ...
    def mysql_sql(self): ...
--- actions.py
def do_start(): ...
"""

PROJECTS["dotted paths count in TOML, YAML, JSON, INI and setup.py"] = """
--- src/tool/__init__.py
--- src/tool/cli.py
def main(): ...
class Handler: ...
def unused(): ...
--- src/tool/plugins/__init__.py
--- src/tool/plugins/csv.py
def load(): ...
--- src/tool/loader.py
import importlib
def load(name):
    return importlib.import_module(f"tool.plugins.{name}")  # >> <module>
--- pyproject.toml
[project]
description = "tool.cli.unused"
[project.scripts]
tool = "tool.cli:main"  # >> main
# old = "tool.cli:unused"
[[tool.mypy.overrides]]
module = "tool.cli"
[project.entry-points.pytest11]
tool = "tool.cli"  # >> <module>
--- logging.yaml
handlers:
  - class: tool.cli.Handler  # >> Handler
    text: see tool.cli.unused for more
  - tool.cli.main  # >> main
  - cli.main
--- config.json
{"factory": "tool.cli.Handler", "mark": " >> Handler"}
--- setup.cfg
[options.entry_points]
console_scripts =
    tool = tool.cli:main  ; >> main
    ; old = tool.cli:unused
--- setup.py
setup(entry_points={"console_scripts": ["tool=tool.cli:main"]})  # >> main
"""

PROJECTS["two instances of a registry class stay apart"] = """
--- reg.py
class Registry:
    def __init__(self):
        self._items = {}
    def register(self, name):
        def deco(fn):
            self._items[name] = fn
            return fn
        return deco
    def get(self, name):
        return self._items[name]
exporters = Registry()
importers = Registry()
--- ex.py
from reg import exporters, importers
@exporters.register("csv")
def write(): ...
@importers.register("csv")
def read(): ...
@exporters.register("pdf")
class Pdf: ...
--- main.py
from reg import exporters
def go():
    exporters.get("csv")()  # >> write
    exporters.get("pdf")  # >> Pdf
"""

PROJECTS["a library's registry links by name"] = """
--- ex.py
from lib import registry, register, dispatch
@registry.register("csv")
def write(): ...
@register("pdf")
def pdf(): ...
def xml(): ...
registry.register("xml", xml)
--- main.py
from lib import registry, dispatch
def go():
    registry.get("csv")()  # >> write
    registry["xml"]()  # >> xml
    dispatch("pdf")  # >> pdf
"""

PROJECTS["keys come from fields, loops and star imports, and handlers from anywhere"] = """
--- app/__init__.py
--- app/topics.py
from typing import Final
PAID: Final = "order.paid"
class T:
    SENT = "order.sent"
--- app/h.py
from app.topics import *
from . import topics
class H:
    TOPIC = "own"
    def __init__(self, bus):
        self.bus = bus
        self.topic = "mine"
        self.bus.subscribe(PAID, self.a)
        self.bus.subscribe(self.TOPIC, self.b)
        self.bus.subscribe(self.topic, self.c)
        for t in ("x", "y"):
            bus.subscribe(t, self.d)
    def a(self): ...
    def b(self): ...
    def c(self): ...
    def d(self): ...
    def e(self): ...
    def f(self): ...
def setup(bus):
    from app.other import late
    h = H(bus)
    bus.subscribe(topics.T.SENT, h.e)
    bus.subscribe(
        "late",
        late,
    )
    def inner(e): ...
    bus.subscribe("inner", inner)
    for topic, fn in {"k": h.f}.items():
        pass
--- app/other.py
def late(): ...
--- app/p.py
async def go(bus):
    await bus.publish("order.paid")  # >> H.a
    bus.publish("own")  # >> H.b
    bus.publish("mine")  # >> H.c
    bus.publish("y")  # >> H.d
    bus.publish("order.sent")  # >> H.e
    bus.publish(  # >> late
        "late"
    )
    get_bus().publish("inner")  # >> setup.inner
"""

PROJECTS["a home-made bus may be a decorator"] = """
--- bus.py
from collections import defaultdict
_subs = defaultdict(list)
def subscribe(topic, fn=None):
    def deco(f):
        _subs[topic].append(f)
        return f
    return deco(fn) if fn else deco
def publish(topic, payload=None):
    for fn in _subs[topic]:
        fn(payload)
--- h.py
from bus import subscribe
@subscribe("a")
def a(e): ...
@subscribe("b")
def b(e): ...
--- p.py
from bus import publish
publish("a")  # >> a
"""

PROJECTS["getattr's prefix may be a constant, and its object a module"] = """
--- h.py
def handle_a(): ...
def other(): ...
class K:
    PREFIX = "on_"
    def run(self, x):
        getattr(self, self.PREFIX + x)()  # >> K.on_x
        getattr(self, "cmd_{}".format(x), None)  # >> K.cmd_y
        globals()["handle_" + x]()  # >> handle_a
    def on_x(self): ...
    def cmd_y(self): ...
--- c.py
PREFIX = "handle_"
--- d.py
import h, c, sys
def go(x):
    return getattr(h, c.PREFIX + x)()  # >> handle_a
def go2(x):
    return getattr(h, "other")()  # >> other
def go3(x):
    return getattr(h, x)  # ??
"""

PROJECTS["a dotted path may be quoted, listed or nested"] = """
--- pkg/__init__.py
--- pkg/m.py
def f(): ...
class C:
    def g(self): ...
--- main.py
def app(): ...
--- a.toml
x = ["pkg.m.f", "other.z"]  # >> f
y = { call = 'pkg.m:C.g' }  # >> C.g
--- b.yml
a: "pkg.m.f"  # >> f
b: [pkg.m.C, x]  # >> C
"()": pkg.m.f  # >> f
c: main:app  # >> app
--- c.ini
[handler]
class=pkg.m.C ; >> C
use: pkg.m.f ; >> f
--- d.json
{
  "a": ["pkg.m.f"], "m": " >> f"
}
--- s.py
X = "main:app"  # >> app
Y = {"class": "pkg.m.C"}  # >> C
"""

PROJECTS["what one test registers is not reached from another"] = """
--- tests/test_app.py
def test_one(app, client):
    @app.route("/")
    def index(): ...
    client.get("/")  # >> test_one.index
def test_two(client):
    client.get("/")
"""

PROJECTS["like members of two enums are two topics"] = """
--- events.py
class Room(Enum):
    CLOSED = "closed"
class Engine(Enum):
    CLOSED = "closed"
--- main.py
from events import Engine, Room
def leave(): ...
bus.on(Room.CLOSED, leave)
bus.emit(Room.CLOSED)  # >> leave
bus.emit(Engine.CLOSED)
"""


@pytest.mark.parametrize("name", PROJECTS)
def test_python(repo, name):
    check(repo, PROJECTS[name])
