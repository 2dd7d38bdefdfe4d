"""Python's syntax for dispatch detection, and the spellings of its usual libraries."""

from lain_server.languages.dispatching import common
from lain_server.languages.dispatching import shapes as s
from lain_server.languages.dispatching.patterns import Dialect, Pattern

_SHAPES = {
    "call": s.call("function", "arguments"),
    "attribute": s.member("object", "attribute"),
    "subscript": s.index("value", "subscript"),
    "pair": s.pair("key", "value"),
    "keyword_argument": s.pair("name", "value"),
    "assignment": s.assignment("left", "right"),
    "named_expression": s.assignment("name", "value"),
    "for_statement": s.loop("left", "right"),
    "for_in_clause": s.loop("left", "right"),
    "function_definition": s.function(),
    "lambda": s.function(),
    "conditional_expression": s.choice("0", "2"),
    "interpolation": s.choice("expression"),
    "string": s.STRING,
    "concatenated_string": s.STRING,
    "binary_operator": s.OPERATION,
    "boolean_operator": s.OPERATION,
    **dict.fromkeys(["list", "tuple", "set", "dictionary"], s.LIST),
}

_SIGNALS = (
    Pattern("signal", "handles", "@receiver", "signal|0", "@", qualifier="sender"),
    Pattern("signal", "handles", "@connect @connect_via", "^", "@", qualifier="sender"),
    Pattern("signal", "handles", "connect", "^", "receiver|0", ".", "sender", loose=True),
    Pattern(
        "signal",
        "sends",
        "send send_robust send_async asend asend_robust emit",
        "^",
        qualifier="sender",
        loose=True,
    ),
)

_TASK = "@task @shared_task @periodic_task @actor @job @db_task"
_TASKS = (
    Pattern("task_queue", "handles", _TASK, "name|actor_name|@name", "@"),
    Pattern("task_queue", "handles", _TASK, "@", "@"),
    Pattern("task_queue", "sends", "send_task enqueue_job async_task", "name|0"),
    Pattern("task_queue", "sends", "signature subtask enqueue get_actor task: tasks[]", loose=True),
    Pattern("task_queue", "sends", "Message", "actor_name", loose=True),
    Pattern(
        "task_queue",
        "sends",
        "delay apply_async delay_on_commit s si send send_with_options",
        "^",
        loose=True,
    ),
)

_PATH = "path|rule|route|0"
_URLS = "path re_path url"
_ROUTES = (
    Pattern("route", "handles", "@route @api_route", _PATH, "@", qualifier="methods|=GET"),
    Pattern("route", "handles", "@get @post @put @patch @delete", _PATH, "@", qualifier="#name"),
    Pattern("route", "handles", "@websocket", _PATH, "@"),
    Pattern(
        "route",
        "handles",
        "add_url_rule add_api_route add_route Route WebSocketRoute",
        _PATH,
        "view_func|endpoint|1..",
        qualifier="methods",
    ),
    Pattern("route", "handles", "add_get add_post add_put add_delete", _PATH, "1"),
    Pattern("route", "handles", _URLS, _PATH, "view|1"),
    Pattern("route", "prefixes", "APIRouter Blueprint", "prefix|url_prefix"),
    Pattern("route", "prefixes", "Client AsyncClient TestClient", "base_url"),
    Pattern("route", "encloses", f"{_URLS} Mount", _PATH),
    Pattern("route", "mounts", _URLS, _PATH, "1.0", opening=r".*\s*.*\s*include\("),
    Pattern("route", "mounts", "include_router", "prefix|=", "router|0"),
    Pattern("route", "mounts", "mount", _PATH, "app|1"),
    Pattern("route", "remounts", "register_blueprint", "url_prefix", "0"),
    Pattern("route", "sends", "request", "url|1", "", common.HTTP_CLIENT, "method|0"),
    Pattern("route", "sends", "urlopen websocket_connect redirect", loose=True),
    Pattern("route_name", "handles", _URLS, "name", "view|1", loose=True),
    Pattern("route_name", "handles", "@route @get @post", "endpoint|name|@name", "@", loose=True),
    Pattern("route_name", "sends", "reverse reverse_lazy url_for redirect", loose=True),
)

DISPATCH = Dialect(
    grammars={"": ("tree_sitter_python", "language")},
    shapes=_SHAPES,
    loads_by_name=True,
    decorators=frozenset({"decorator"}),
    aliases=frozenset({"signal", "str", "MappingProxyType"}),
    formatters=frozenset({"format"}),
    package_file="__init__",
    manifests=frozenset({"setup.py"}),
    patterns=(
        *common.MESSAGE_BUS,
        *common.CONTAINERS,
        *common.REGISTRIES,
        *common.HTTP_CALLS,
        *_SIGNALS,
        *_TASKS,
        *_ROUTES,
        Pattern("message_bus", "sends", "basic_publish", "routing_key|1"),
        Pattern("message_bus", "handles", "basic_consume", "queue|0", "on_message_callback|1"),
        Pattern(
            "container", "handles", "@register @provide @bind", "0", "@", receiver=common.CONTAINER
        ),
        Pattern("container", "handles", "bind", "0", "to|1", receiver="binder"),
        Pattern("reflection", "sends", "getattr", "1", qualifier="0"),
        Pattern("reflection", "sends", "methodcaller"),
        Pattern("dynamic_import", "sends", "import_module __import__ import_string", "name|0"),
    ),
)
