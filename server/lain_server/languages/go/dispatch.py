"""Go's syntax for dispatch detection: net/http, gin, echo, chi, NATS, asynq and reflect."""

from lain_server.languages.dispatching import common
from lain_server.languages.dispatching import shapes as s
from lain_server.languages.dispatching.patterns import Dialect, Pattern

_SHAPES = {
    "call_expression": s.call("function", "arguments"),
    "selector_expression": s.member("operand", "field"),
    "qualified_type": s.member("package", "name"),
    "index_expression": s.index("operand", "index"),
    # The grammar reads `table[key](argument)` as a conversion to a generic type.
    "type_conversion_expression": s.call("type", "operand"),
    "generic_type": s.index("type", "type_arguments"),
    "composite_literal": s.call("type", "body"),
    "map_type": s.KEYWORD,
    "keyed_element": s.pair("key", "value"),
    "const_spec": s.assignment("name", "value"),
    "var_spec": s.assignment("name", "value"),
    "short_var_declaration": s.assignment("left/0", "right/0"),
    "assignment_statement": s.assignment("left/0", "right/0"),
    "range_clause": s.loop("left/-1", "right"),
    **dict.fromkeys(["func_literal", "function_declaration", "method_declaration"], s.function()),
    "interpreted_string_literal": s.STRING,
    "raw_string_literal": s.STRING,
    "binary_expression": s.OPERATION,
    "literal_value": s.LIST,
}
_VERBS = f"{common.VERBS} {common.VERBS.upper()}"

DISPATCH = Dialect(
    grammars={"": ("tree_sitter_go", "language")},
    shapes=_SHAPES,
    aliases=frozenset({"string"}),
    formatters=frozenset({"Sprintf"}),
    patterns=(
        *common.MESSAGE_BUS,
        *common.CONTAINERS,
        *common.HTTP_CALLS,
        Pattern("message_bus", "handles", "QueueSubscribe SubscribeAsync", handler="-1"),
        Pattern("task_queue", "sends", "NewTask"),
        Pattern("task_queue", "handles", "HandleFunc", handler="1", loose=True),
        Pattern("route", "handles", "HandleFunc Handle Any", handler="1..", loose=True),
        Pattern("route", "handles", _VERBS, "0", "1..", ".", "#name", common.URL_OPENING, True),
        Pattern("route", "prefixes", "Group PathPrefix"),
        Pattern("route", "encloses", "Route"),
        Pattern("route", "mounts", "Mount", handler="1"),
        Pattern("route", "sends", "NewRequest", "1", qualifier="0"),
        Pattern("route", "sends", "NewRequestWithContext", "2", qualifier="1"),
        Pattern("reflection", "sends", "MethodByName"),
    ),
)
