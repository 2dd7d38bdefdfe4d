"""Reads the calls that act as declarations: mixins, attributes, `require`, Rails and RSpec."""

import re
from collections.abc import Callable

from tree_sitter import Node

from lain_server.languages.expressions import Attr, Call, Expr, Instance, This, dotted, last_name
from lain_server.languages.facts import FILE, Parameter
from lain_server.languages.ruby.definitions import define_alias
from lain_server.languages.ruby.reader import Reader, array, literal
from lain_server.languages.syntax import text

Macro = Callable[[Reader, str, Node, list[Node]], None]
"""Takes the macro's name, the call and its arguments."""

_CALLBACK = re.compile(r"(?:skip_|prepend_)?(?:before|after|around)_\w+|validate|helper_method")
_BESIDE = re.compile(
    r"""File\.(?:expand_path|join)\((?:__dir__, *)?['"]([^'"#]+)['"](, *__FILE__)?"""
)


def _require(reader: Reader, macro: str, call: Node, given: list[Node]) -> None:
    path = literal(given[-1])
    if path and macro == "require_relative":
        path = "./" + path
    elif beside := _BESIDE.match(text(given[-1])):
        path = "./" + (beside[1].removeprefix("../") if beside[2] else beside[1])
    if path:
        reader.builder.add_import(path, "", "", call)
    else:
        reader.value(given[-1])


def _mix_in(reader: Reader, macro: str, call: Node, given: list[Node]) -> None:
    """A class's `decorators` are the modules that it extends itself with."""
    modules = tuple(reader.constant(each, "base") for each in given)
    holder = reader.definitions[reader.enclosing_type]
    if macro == "extend" or reader.defines_static:
        holder.decorators = modules + holder.decorators
    else:
        holder.bases = modules + holder.bases


def _attributes(reader: Reader, macro: str, call: Node, given: list[Node]) -> None:
    for each in filter(literal, given):
        name = literal(each)
        if macro != "attr_writer":
            getter = reader.define_method(name, each)
            getter.parameters, getter.type = (), Attr(This(), "@" + name)
        if macro != "attr_reader":
            reader.define_method(name + "=", each).parameters = (Parameter("value"),)


def _option(given: list[Node], name: str) -> Node | None:
    pairs = (each for each in given if literal(each.child_by_field_name("key")) == name)
    return next((pair.child_by_field_name("value") for pair in pairs), None)


def _delegate(reader: Reader, macro: str, call: Node, given: list[Node]) -> None:
    place, names = (_option(given, "to"), given) if macro == "delegate" else (given[0], given[1:])
    if place is None:
        return
    target = literal(place)
    held = Attr(This(), target)
    if target:
        reader.builder.refer(held, place)
    source = (held if target[0] == "@" else Call(held)) if target else reader.value(place)
    prefix = f"{target}_" if text(_option(given, "prefix")) == "true" else ""
    for each in filter(literal, names[:1] if macro == "def_delegator" else names):
        original = reader.builder.refer(Attr(source, literal(each)), each)
        own = literal(names[-1] if macro == "def_delegator" else each)
        reader.define_method(prefix + own, each).type = Call(original)


def _association(reader: Reader, macro: str, call: Node, given: list[Node]) -> None:
    if not (name := literal(given[0])):
        return
    is_many = "many" in macro
    single = re.sub(r"(?<=ss|sh|ch)es$|(?<=x)es$|s$", "", re.sub("ies$", "y", name))
    class_name = literal(_option(given, "class_name"))
    class_name = class_name or (single if is_many else name).title().replace("_", "")
    model = Instance(reader.builder.refer(dotted(class_name.lstrip(":"), "::"), call, "type"))
    reader.define_method(name, call).type = array(model) if is_many else model
    for each in given[1:]:
        reader.value(each)


def _scope(reader: Reader, macro: str, call: Node, given: list[Node]) -> None:
    if name := literal(given[0]):
        scope = reader.define_method(name, call, given[-1])
        scope.static, scope.type = True, This(static=True)
    for each in given:
        reader.value(each)


def note_callbacks(reader: Reader, macro: str, given: list[Node]) -> None:
    """`before_action :load, if: :ready?` names methods."""
    named = [*given] if _CALLBACK.fullmatch(macro) else []
    for each in [*named, *(_option(given, key) for key in ("if", "unless", "with"))]:
        if each and each.type == "simple_symbol":
            reader.builder.refer(Attr(This(), literal(each)), each)


def example_variables(macro: str, subject: Expr) -> dict[str, Expr]:
    """What RSpec provides inside `describe Cart`."""
    if macro != "describe" or not last_name(subject)[:1].isupper():
        return {}
    return {"described_class": subject, "subject": Instance(subject)}


def macro_named(reader: Reader, name: str) -> Macro | None:
    if name in ("require", "require_relative", "load", "autoload"):
        return _require
    is_class_body = reader.builder.scope == reader.enclosing_type != FILE
    return _IN_CLASSES.get(name) if is_class_body else None


_IN_CLASSES: dict[str, Macro] = {
    **dict.fromkeys(["include", "prepend", "extend"], _mix_in),
    **dict.fromkeys(["attr_reader", "attr_writer", "attr_accessor"], _attributes),
    **dict.fromkeys(["delegate", "def_delegator", "def_delegators"], _delegate),
    **dict.fromkeys(["belongs_to", "has_one", "has_many", "has_and_belongs_to_many"], _association),
    "alias_method": lambda reader, macro, call, given: define_alias(reader, given, call),
    "scope": _scope,
}
