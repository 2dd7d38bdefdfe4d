"""The names by which the facts of a file and their resolution understand each other."""

from collections.abc import Mapping

from lain_server.languages.expressions import Builtin, Expr

WHOLE_EXPORT = "module.exports"
"""What `require` gives: the value assigned to `module.exports`, or else the module."""
GLOBAL = "globalThis"
"""The namespace of what TypeScript declares outside of any module."""
SCRIPT = "script"
"""The namespace of a JavaScript file's top level, when it neither imports nor exports."""
COMPUTED_IMPORTS = "computed imports"
"""A note: how each module name that is put together at run time begins."""
USED_WHOLE = "used whole: "
"""With the last word of a module's name, a note that lists modules which are used as a value."""

CALL_SIGNATURE, INDEX_SIGNATURE = "(call)", "(index)"
GUARD = "is"
"""The built-in type of `x is T`."""

STRING, NUMBER, BOOLEAN = Builtin("string"), Builtin("number"), Builtin("boolean")
_MAX_FIELDS = 32


def array(element: Expr) -> Expr:
    return Builtin("Array", (element,))


def promise(result: Expr) -> Expr:
    return Builtin("Promise", (result,))


def record(fields: Mapping[str, Expr]) -> Expr:
    """An object of no named type. Its name lists the fields and its arguments are their values."""
    names = [name for name, value in fields.items() if value and name.isidentifier()][:_MAX_FIELDS]
    return Builtin("{" + ",".join(names), tuple([fields[name] for name in names]))


def record_fields(type_name: str) -> list[str] | None:
    return type_name[1:].split(",") if type_name.startswith("{") else None
