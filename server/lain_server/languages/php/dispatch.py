"""PHP's syntax for dispatch detection: Laravel, Symfony, Slim and WordPress hooks."""

from lain_server.languages.dispatching import common
from lain_server.languages.dispatching import shapes as s
from lain_server.languages.dispatching.patterns import Dialect, Pattern

_SHAPES = {
    "function_call_expression": s.call("function", "arguments"),
    "member_call_expression": s.call("name", "arguments", receiver="object"),
    "nullsafe_member_call_expression": s.call("name", "arguments", receiver="object"),
    "scoped_call_expression": s.call("name", "arguments", receiver="scope"),
    "object_creation_expression": s.call("0", "arguments"),
    "attribute": s.call("0", "parameters"),
    "member_access_expression": s.member("object", "name"),
    "class_constant_access_expression": s.member("0", "1"),
    "scoped_property_access_expression": s.member("scope", "name"),
    "qualified_name": s.choice("-1"),
    "subscript_expression": s.index("0", "1"),
    "argument": s.pair("name", "-1"),
    "array_element_initializer": s.pair("0", "-1"),
    "const_element": s.assignment("0", "1"),
    "property_element": s.assignment("name", "default_value"),
    "enum_case": s.assignment("name", "value"),
    "assignment_expression": s.assignment("left", "right"),
    "foreach_statement": s.loop("1", "0"),
    **dict.fromkeys(
        ["function_definition", "method_declaration", "arrow_function", "anonymous_function"],
        s.function(),
    ),
    "conditional_expression": s.choice("body", "alternative"),
    "string": s.STRING,
    "encapsed_string": s.STRING,
    "binary_expression": s.OPERATION,
    "array_creation_expression": s.LIST,
}
_APPLICATION = "^app$|container"

DISPATCH = Dialect(
    grammars={"": ("tree_sitter_php", "language_php")},
    shapes=_SHAPES,
    loads_by_name=True,
    decorators=frozenset({"attribute"}),
    formatters=frozenset({"sprintf"}),
    patterns=(
        *common.MESSAGE_BUS,
        *common.CONTAINERS,
        *common.HTTP_CALLS,
        Pattern("message_bus", "sends", "event do_action apply_filters", receiver="^$"),
        Pattern("message_bus", "sends", "dispatch", "1", receiver="dispatcher", loose=True),
        Pattern("message_bus", "sends", "dispatch", "^", loose=True),
        Pattern("message_bus", "handles", "add_action add_filter", handler="1", by_name=True),
        Pattern("message_bus", "handles", "def:handle", "@type", "@", loose=True),
        Pattern(
            "message_bus", "handles", "@AsEventListener @AsMessageHandler", "event|0|@type", "@"
        ),
        Pattern("task_queue", "handles", "def:handle", "@owner", "@", loose=True),
        Pattern("task_queue", "sends", "dispatch dispatchSync", "0|^", receiver="^$", loose=True),
        Pattern("task_queue", "sends", "dispatch dispatchSync", "^", loose=True),
        Pattern("container", "handles", "bind singleton scoped", "0", "1", _APPLICATION),
        Pattern("container", "sends", "make", receiver=_APPLICATION),
        Pattern("container", "sends", "app resolve", receiver="^$"),
        Pattern("route", "handles", common.VERBS, "0", "1", common.ROUTER, "#name", by_name=True),
        Pattern("route", "handles", "@Route", "path|0", "@", qualifier="methods"),
        Pattern("route", "encloses", "@Route", "path|0"),
        Pattern("route", "encloses", "group", "0.prefix|^.0"),
        Pattern("route", "sends", "getJson", qualifier="=GET"),
        Pattern("route", "sends", "postJson", qualifier="=POST"),
        Pattern(
            "reflection", "sends", "call_user_func call_user_func_array", "0.1|0", qualifier="0.0"
        ),
    ),
)
