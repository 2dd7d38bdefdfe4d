"""C#'s syntax for dispatch detection: ASP.NET Core, its service container, and MediatR."""

from lain_server.languages.dispatching import common
from lain_server.languages.dispatching import shapes as s
from lain_server.languages.dispatching.patterns import Dialect, Pattern

_SHAPES = {
    "invocation_expression": s.call("function", "arguments"),
    "object_creation_expression": s.call("type", "arguments", "initializer"),
    "implicit_object_creation_expression": s.choice("initializer_expression"),
    "attribute": s.call("name", "attribute_argument_list"),
    "member_access_expression": s.member("expression", "name"),
    "qualified_name": s.member("qualifier", "name"),
    "generic_name": s.generic("0", "type_argument_list"),
    "element_access_expression": s.index("expression", "subscript"),
    "argument": s.pair("name", "-1"),
    "attribute_argument": s.pair("name", "-1"),
    "variable_declarator": s.assignment("name", "-1"),
    "assignment_expression": s.assignment("left", "right"),
    "foreach_statement": s.loop("left", "right"),
    **dict.fromkeys(
        ["lambda_expression", "method_declaration", "constructor_declaration"], s.function()
    ),
    "conditional_expression": s.choice("consequence", "alternative"),
    "interpolation": s.choice("1"),
    **dict.fromkeys(
        ["string_literal", "verbatim_string_literal", "interpolated_string_expression"], s.STRING
    ),
    "binary_expression": s.OPERATION,
    "initializer_expression": s.LIST,
}
_VERBS = ("Get", "Post", "Put", "Patch", "Delete")
_LIFETIMES = "AddScoped AddSingleton AddTransient TryAddScoped TryAddSingleton TryAddTransient"

_ROUTES = [
    pattern
    for verb in _VERBS
    for pattern in (
        Pattern("route", "handles", f"@Http{verb}", "0|=", "@", qualifier=f"={verb}"),
        Pattern("route", "handles", f"Map{verb}", handler="1", qualifier=f"={verb}"),
        Pattern(
            "route", "sends", f"{verb}Async {verb}AsJsonAsync", "0", "", "client|http", f"={verb}"
        ),
    )
]

DISPATCH = Dialect(
    grammars={"": ("tree_sitter_c_sharp", "language")},
    shapes=_SHAPES,
    loads_by_name=True,
    decorators=frozenset({"attribute"}),
    formatters=frozenset({"Format"}),
    patterns=(
        *common.MESSAGE_BUS,
        *common.CONTAINERS,
        *_ROUTES,
        Pattern("route", "handles", "@Route", handler="@"),
        Pattern("route", "encloses", "@Route"),
        Pattern("route", "prefixes", "MapGroup"),
        Pattern("route", "sends", "GetFromJsonAsync GetStringAsync", qualifier="=GET"),
        Pattern("container", "handles", _LIFETIMES, "<0>|0", "<1>|1|0"),
        Pattern("container", "sends", "GetService GetRequiredService GetServices Resolve", "<0>|0"),
        Pattern("message_bus", "handles", "Subscribe", "<0>", "<1>|0"),
        Pattern("message_bus", "handles", "def:Handle def:HandleAsync", "@type", "@", loose=True),
        Pattern("reflection", "sends", "GetMethod", qualifier="^"),
    ),
)
