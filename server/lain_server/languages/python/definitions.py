"""Reads the headers of Python's functions and classes."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from lain_server.languages.expressions import (
    Builtin,
    Call,
    Expr,
    Instance,
    Special,
    Text,
    This,
    either,
    last_name,
)
from lain_server.languages.facts import Definition, Kind, Parameter, ParameterKind
from lain_server.languages.python.fixtures import is_fixture
from lain_server.languages.python.reader import STR, Reader
from lain_server.languages.syntax import child, parts, text

_IMPLICIT_CLASS_METHODS = ("__new__", "__init_subclass__", "__class_getitem__")
_MARKER_BASES = ("Generic", "Protocol", "ABC")
DATA_DECORATORS = ("dataclass", "define", "frozen", "mutable")
_FIELD_CALL = re.compile(r"(?:\w+\.)?(?:[fF]ield|ib)\(")
_FIELD_DEFAULT = re.compile(r"default=|factory=|^[\w.]+\((?!\.\.\.|\w+=|\))")
_STUB = re.compile(rb"\.\.\.|pass|raise NotImplemented|[rb]?[\"']")


def function_kind(name: str, decorators: list[str], in_class: bool) -> Kind:
    if not in_class:
        return "function"
    if name in ("__init__", "__new__"):
        return "constructor"
    reads_as_field = any(
        each.lower().endswith("property") or each in ("setter", "getter", "deleter", "reify")
        for each in decorators
    )
    return "property" if reads_as_field else "method"


def read_function(
    reader: Reader, node: Node, definition: Definition, decorators: list[str]
) -> dict[str, Expr]:
    """Fills in `definition`, which is the current scope. Returns its parameters' values."""
    takes_class = "classmethod" in decorators or definition.name in _IMPLICIT_CLASS_METHODS
    definition.static = takes_class or "staticmethod" in decorators
    definition.type_parameters = _type_parameters(reader, node)
    definition.type = reader.annotations.read(node.child_by_field_name("return_type"))
    read = list(_parameters(reader, node.child_by_field_name("parameters")))
    variables: dict[str, Expr] = {}
    has_receiver = definition.kind != "function" and (takes_class or not definition.static)
    if has_receiver and read and read[0][0].kind in ("positional", "either"):
        receiver = read.pop(0)[0]
        variables[receiver.name] = This(static=takes_class)
        if receiver.type and definition.type in (receiver.type, Instance(receiver.type)):
            definition.type = This()
    definition.parameters = tuple([parameter for parameter, _, _ in read])
    takes_fixtures = definition.name.startswith("test") or is_fixture(definition)
    for parameter, default, place in read:
        value = parameter.type or (None if default is None else either(None, default))
        if parameter.kind == "variadic":
            value = Builtin("list", (parameter.type,))
        elif parameter.kind == "keywords":
            value = Builtin("dict", (STR, parameter.type))
        elif takes_fixtures and not parameter.optional:
            fixture = Special("fixture", (Text(parameter.name),))
            reader.builder.refer(fixture, place, name=parameter.name)
            value = parameter.type or Special("provided", (fixture,))
        variables[parameter.name] = reader.builder.shared(value)
    return variables


def read_class(reader: Reader, node: Node, definition: Definition, type_names: set[str]) -> None:
    """Fills in `definition`, which is the current scope. `type_names` are known `TypeVar`s."""
    bases: list[Expr] = []
    declared: list[str] = []
    mentioned: list[str] = []
    for each in parts(node.child_by_field_name("superclasses")):
        if each.type == "keyword_argument":
            reader.value(each)
            continue
        base = reader.annotations.read(each, "base")
        names = list(map(last_name, base.arguments)) if isinstance(base, Instance) else []
        if last_name(base) in _MARKER_BASES:
            declared += names
            if last_name(base) == "Protocol":
                definition.kind, definition.structural = "interface", True
        elif each.text != b"object":
            bases.append(base)
            mentioned += [name for name in names if name in type_names or len(name) == 1]
    definition.bases = tuple(bases)
    definition.type_parameters = _type_parameters(reader, node) or tuple(
        (name, None) for name in dict.fromkeys(declared or mentioned)
    )


def generated_parameters(
    reader: Reader, body: Node | None, definition: Definition
) -> tuple[Parameter, ...] | None:
    """A class's own fields, where it or a base may make a constructor of them: see `records`."""
    generators = [each for each in definition.decorators if last_name(each) in DATA_DECORATORS]
    if not generators and (not definition.bases or definition.structural):
        return None
    options = [each.arguments.keywords for each in generators if isinstance(each, Call)]
    if any(name == "init" for keywords in options for name, _ in keywords):
        return None
    is_keyword_only = any(name == "kw_only" for keywords in options for name, _ in keywords)
    header = "".join(definition.signature.split())
    is_keyword_only |= "kw_only=True" in header
    found = []
    for statement in parts(body):
        if text(statement.child_by_field_name("name")) == "__init__":
            return None
        field = child(statement, "assignment")
        annotation = field and field.child_by_field_name("type")
        if not field or not annotation or "ClassVar" in text(annotation):
            continue
        default = "".join(text(field.child_by_field_name("right")).split())
        is_described = bool(_FIELD_CALL.match(default))
        if text(annotation).endswith("KW_ONLY"):
            is_keyword_only = True
        elif not (is_described and "init=False" in default):
            by_name = is_keyword_only or (is_described and "kw_only=True" in default)
            optional = bool(_FIELD_DEFAULT.search(default) if is_described else default)
            marks = text(annotation)
            optional |= "NotRequired[" in marks or ("Field(" in marks and "default" in marks)
            optional |= "total=False" in header and "Required[" not in marks
            type_ = reader.annotations.unrecorded(annotation)
            kind: ParameterKind = "keyword" if by_name else "either"
            found.append(Parameter(text(field.child(0)), kind, optional, type_))
    return tuple(found)


def mark_required_fields(definitions: list[Definition], index: int) -> None:
    """Those of a protocol, and those that have no default."""
    type_ = definitions[index]
    needed = {each.name for each in type_.parameters or () if not each.optional}
    for each in definitions[index + 1 :]:
        if each.owner == index and each.kind == "field":
            each.required = type_.structural or each.name in needed


def is_required(decorators: list[str], owner: Definition, body: Node | None) -> bool:
    """An abstract method, or one of a protocol that does nothing."""
    if owner.structural and all(_STUB.match(each.text or b"") for each in parts(body)):
        return True
    return any(each.startswith("abstract") for each in decorators)


def _type_parameters(reader: Reader, node: Node) -> tuple[tuple[str, Expr], ...]:
    found = []
    for each in parts(node.child_by_field_name("type_parameters")):
        name, *bound = parts(each.child(0)) or [each]
        found.append((text(name), reader.annotations.read(bound[0]) if bound else None))
    return tuple(found)


def _parameters(reader: Reader, node: Node | None) -> Iterator[tuple[Parameter, Expr, Node]]:
    """Each parameter with its default value and its place."""
    written = parts(node)
    forms = [each.type for each in written]
    kind: ParameterKind = "positional" if "positional_separator" in forms else "either"
    for each, form in zip(written, forms, strict=True):
        if form == "identifier":
            yield Parameter(reader.builder.text(each), kind), None, each
            continue
        if form in ("positional_separator", "keyword_separator"):
            kind = "either" if form == "positional_separator" else "keyword"
            continue
        annotation = reader.annotations.read(each.child_by_field_name("type"))
        default = each.child_by_field_name("value")
        name = text(each.child(0) if "parameter" in form else each)
        if name.startswith("*"):
            collects: ParameterKind = "keywords" if name.startswith("**") else "variadic"
            yield Parameter(name.lstrip("* "), collects, True, annotation), None, each
            kind = "keyword"
        else:
            optional = default is not None
            yield Parameter(name, kind, optional, annotation), reader.value(default), each
