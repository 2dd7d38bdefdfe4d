"""The syntax of TypeScript and JavaScript for dispatch detection, and their usual libraries."""

from lain_server.languages.dispatching import common
from lain_server.languages.dispatching import shapes as s
from lain_server.languages.dispatching.patterns import Dialect, Pattern

_SHAPES = {
    "call_expression": s.call("function", "arguments"),
    "new_expression": s.call("constructor", "arguments"),
    "member_expression": s.member("object", "property"),
    "subscript_expression": s.index("object", "index"),
    "pair": s.pair("key", "value"),
    "shorthand_property_identifier": s.SHORTHAND,
    "assignment_expression": s.assignment("left", "right"),
    "variable_declarator": s.assignment("name", "value"),
    "enum_assignment": s.assignment("name", "value"),
    "public_field_definition": s.assignment("name", "value"),
    "field_definition": s.assignment("property", "value"),
    "for_in_statement": s.loop("left", "right"),
    "method_definition": s.function(name="name"),
    **dict.fromkeys(
        ["arrow_function", "function_expression", "function_declaration"], s.function()
    ),
    "ternary_expression": s.choice("consequence", "alternative"),
    "as_expression": s.choice("0"),
    "satisfies_expression": s.choice("0"),
    **dict.fromkeys(["string", "template_string", "property_identifier"], s.STRING),
    "binary_expression": s.OPERATION,
    **dict.fromkeys(["array", "object", "array_pattern", "object_pattern"], s.LIST),
}

_TASKS = (
    Pattern("task_queue", "handles", "Worker", handler="1", loose=True),
    Pattern("task_queue", "handles", "@Processor @Process", "0.name|0", "@"),
    Pattern("task_queue", "handles", "process define", handler="1..", receiver="queue|agenda"),
    Pattern("task_queue", "handles", "process", "^", "0", ".", loose=True),
    Pattern("task_queue", "sends", "add addBulk", "^", loose=True),
    Pattern("task_queue", "sends", "add now", receiver="queue|agenda", loose=True),
    Pattern("task_queue", "sends", "@InjectQueue"),
)

_CONTAINERS = (
    Pattern(
        "container", "handles", "to toConstantValue toDynamicValue toFactory", "^.0", "0", "bind"
    ),
    Pattern(
        "container", "handles", "useClass: useValue: useFactory: useExisting:", "provide|token", "0"
    ),
    Pattern("container", "handles", "@Service @provide", handler="@"),
    Pattern("container", "sends", "@inject @injectAll @multiInject"),
    Pattern("container", "sends", "inject", loose=True),
)

_ROUTES = (
    Pattern("route", "handles", common.VERBS, "0", "1..", common.ROUTER, "#name", loose=True),
    Pattern(
        "route", "handles", common.VERBS, "0", "1..", ".", "#name", common.URL_OPENING, loose=True
    ),
    Pattern("route", "handles", "all", "0", "1..", common.ROUTER, loose=True),
    Pattern(
        "route",
        "handles",
        common.VERBS,
        "=",
        "0..",
        f"^(route|{common.VERBS.replace(' ', '|')})$",
        "#name",
    ),
    Pattern("route", "handles", "route", "0.url|0.path", "0.handler", qualifier="0.method"),
    Pattern("route", "handles", "@Get @Post @Put @Patch @Delete", "0|=", "@", qualifier="#name"),
    Pattern("route", "encloses", "@Controller", "0.path|0"),
    Pattern("route", "prefixes", "route basePath"),
    Pattern("route", "prefixes", "Router create extend", "0.prefix|0.baseURL|0.prefixUrl"),
    Pattern("route", "mounts", "use route", "0", "1..", opening=common.URL_OPENING),
    Pattern("route", "mounts", "use", "=", "0", common.ROUTER),
    Pattern("route", "mounts", "register", "1.prefix", "0"),
    Pattern("route", "mounts", "setGlobalPrefix"),
    Pattern(
        "route",
        "sends",
        "fetch $fetch",
        qualifier="1.method|=GET",
        receiver="^(window|globalThis|)$",
    ),
    Pattern("route", "sends", "axios", "0.url|0", qualifier="0.method|1.method|=GET"),
    Pattern("route", "sends", "request inject", "0.url", qualifier="0.method|=GET", loose=True),
    Pattern("route", "sends", "useSWR EventSource", loose=True),
)

_EVENTS_OF_ONE_OBJECT = (
    "click dblclick change input submit reset select focus blur focusin focusout scroll resize load"
    " keydown keyup keypress mousedown mouseup mouseenter mouseleave mouseover mouseout mousemove"
    " error close end data finish drain open abort"
)
_JAVASCRIPT = ("tree_sitter_javascript", "language")

DISPATCH = Dialect(
    grammars={
        "": ("tree_sitter_typescript", "language_typescript"),
        "tsx": ("tree_sitter_typescript", "language_tsx"),
        **dict.fromkeys(["js", "jsx", "mjs", "cjs"], _JAVASCRIPT),
    },
    shapes=_SHAPES,
    decorators=frozenset({"decorator"}),
    aliases=frozenset({"for", "freeze", "Queue", "Bull", "URL", "Event", "CustomEvent", "String"}),
    package_file="index",
    local_topics=frozenset(_EVENTS_OF_ONE_OBJECT.split()),
    patterns=(
        *common.MESSAGE_BUS,
        *common.CONTAINERS,
        *common.REGISTRIES,
        *common.HTTP_CALLS,
        *_TASKS,
        *_CONTAINERS,
        *_ROUTES,
        Pattern(
            "message_bus",
            "handles",
            "@EventPattern @MessagePattern @SubscribeMessage",
            "0.cmd|0",
            "@",
        ),
        Pattern(
            "message_bus", "handles", "@CommandHandler @QueryHandler @EventsHandler", "0..", "@"
        ),
        Pattern("message_bus", "sends", "execute", receiver="bus$"),
        Pattern(
            "message_bus",
            "sends",
            "send invoke",
            "0.cmd|0",
            receiver="client|ipc|webContents",
            loose=True,
        ),
        Pattern("message_bus", "handles", "handle", handler="1", receiver="ipc"),
        Pattern("dynamic_import", "sends", "import require", receiver="^$"),
    ),
)
