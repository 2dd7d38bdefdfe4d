"""Seeded edits of each kind. They come from the syntax tree alone, not from lain's facts."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tree_sitter import Node

from benchmarks.breaks.packages import Case
from lain_server.languages.syntax import child, parse, parts, text

# Out of 66. Whether an edit breaks anything is for the compiler to say.
KINDS = {
    "add parameter": 11,
    "remove parameter": 7,
    "rename parameter": 3,
    "rename": 7,
    "rename field": 3,
    "remove": 6,
    "hide or move": 2,
    "required field": 2,
    "required method": 3,
    "async": 2,
    "parameter type": 2,
    "result type": 2,
    "field type": 2,
    "optional parameter": 4,
    "optional member": 3,
    "wider type": 2,
    "body": 3,
    "comment": 1,
    "new function": 1,
}


@dataclass(frozen=True)
class Syntax:
    extensions: str
    functions: str
    types: str
    fields: str
    result: str
    """The name of the tree's field that holds a function's result."""
    other_types: tuple[str, ...]
    """Replacements for a type, which `%` stands for."""
    parameter: str
    statement: str
    function: str
    required_field: str
    required_method: str
    optional_parameter: str = ""
    optional_member: str = ""
    wider: str = ""
    comment: str = "// note"


SYNTAX = {
    "python": Syntax(
        "py",
        "function_definition",
        "class_definition",
        "assignment",
        "return_type",
        ("int", "str", "int", "str", "bytes", "list[%]", "% | None"),
        "extra_arg: int",
        "unused_local = 1",
        "def brand_new(a: int) -> int: return a",
        "extra_field: int",
        "@__abstract\ndef extra_method(self) -> int: ...",
        "extra_arg: int = 0",
        "def extra_method(self) -> int: return 1",
        "% | None",
        "# note",
    ),
    "typescript": Syntax(
        "ts tsx",
        "function_declaration method_definition method_signature abstract_method_signature"
        " arrow_function function_signature",
        "class_declaration abstract_class_declaration interface_declaration type_alias_declaration",
        "property_signature public_field_definition",
        "return_type",
        ("number", "string", "number", "string", "boolean", "Array<%>", "(%) | undefined"),
        "extraArg: number",
        "void 0;",
        "export function brandNew(a: number) { return a }",
        "extraField: number;",
        "extraMethod(): number;",
        "extraArg?: number",
        "extraField?: number;",
        "(%) | undefined",
    ),
    "go": Syntax(
        "go",
        "function_declaration method_declaration method_elem",
        "type_spec",
        "field_declaration",
        "result",
        ("int", "string", "int", "string", "bool", "[]%", "*%"),
        "extraArg int",
        "_ = 1;",
        "func brandNew(a int) int { return a }",
        "ExtraField int;",
        "ExtraMethod() int;",
        "extraArg ...int",
        wider="interface{}",
    ),
    "rust": Syntax(
        "rs",
        "function_item function_signature_item",
        "struct_item trait_item enum_item",
        "field_declaration",
        "return_type",
        ("u32", "String", "u32", "String", "bool", "Vec<%>", "Option<%>"),
        "extra_arg: u32",
        "let _unused = 1;",
        "pub fn brand_new(a: u32) -> u32 { a }",
        "pub extra_field: u32,",
        "fn extra_method(&self) -> u32;",
        optional_member="fn extra_method(&self) -> u32 { 1 }",
    ),
    "java": Syntax(
        "java",
        "method_declaration constructor_declaration",
        "class_declaration interface_declaration enum_declaration",
        "field_declaration",
        "type",
        ("int", "String", "int", "String", "boolean", "%[]"),
        "int extraArg",
        "int unusedLocal = 1;",
        "class BrandNew {}",
        "",
        "int extraMethod();",
        "int... extraArg",
        "default int extraMethod() { return 1; }",
        "Object",
    ),
}
_GRAMMARS = {"ts": ("typescript", "language_typescript"), "tsx": ("typescript", "language_tsx")}
_UNSEEDED = re.compile(
    r"(^|/)(tests?|__tests__|testdata|benches|examples?)/|_test\.|\.d\.ts$|/_win"
)
"""Tests, declarations, and code for Windows, which the compiler skips."""
_OF_NAMES = ("remove", "rename", "rename field", "hide or move")
_DATA_CLASS = re.compile(r"dataclass|NamedTuple|TypedDict|BaseModel")
_RECEIVER = re.compile(r"(&('\w+ )?)?(mut )?(self|cls|this)\b")
Splices = list[tuple[int, int, str]]


@dataclass(frozen=True)
class Target:
    path: str
    source: bytes
    node: Node
    name: Node


def seed(root: Path, language: str, size: int, number: int, kinds: list[str]) -> list[Case]:
    """About `size` edits, each of a definition whose name is written somewhere else too."""
    seeder, chance = _Seeder(root, language, random.Random(number)), random.Random(number)
    total, cases = sum(KINDS[kind] for kind in kinds), []
    for kind in kinds:
        targets = chance.sample(seeder.targets, len(seeder.targets))
        made = filter(None, (seeder.case(kind, each) for each in targets))
        cases += [case for _, case in zip(range(round(KINDS[kind] * size / total)), made)]  # noqa: B905
    return cases


def syntax_tree(path: str, source: bytes, language: str) -> Node:
    grammar, entry = _GRAMMARS.get(path.rpartition(".")[2], (language, "language"))
    return parse(source, f"tree_sitter_{grammar}", entry)


def _descendants(node: Node) -> Iterator[Node]:
    pending = node.named_children[::-1]
    while pending:
        yield (each := pending.pop())
        pending += each.named_children[::-1]


def _replaced(node: Node, new: str) -> Splices:
    return [(node.start_byte, node.end_byte, new)]


def _inserted(offset: int, new: str) -> Splices:
    return [(offset, offset, new)]


def _bare(node: Node | None) -> Node | None:
    """A TypeScript type without its colon."""
    return parts(node)[0] if node and node.type == "type_annotation" else node


class _Seeder:
    def __init__(self, root: Path, language: str, chance: random.Random) -> None:
        self.language, self.syntax, self.chance = language, SYNTAX[language], chance
        self.targets: list[Target] = []
        words: Counter[str] = Counter()
        for extension in self.syntax.extensions.split():
            for file in sorted(root.rglob(f"*.{extension}")):
                path, source = file.relative_to(root).as_posix(), file.read_bytes()
                words.update(re.findall(r"\w+", source.decode(errors="replace")))
                tree = syntax_tree(path, source, language)
                for node in () if _UNSEEDED.search(path) else _descendants(tree):
                    if name := self._name(node):
                        self.targets.append(Target(path, source, node, name))
        # Nobody would edit just one of several headers that share a body or a name.
        places = [self._place(each) for each in self.targets]
        counts = Counter(places if language != "java" else set(places))
        self.targets = [
            each
            for each, place in zip(self.targets, places, strict=True)
            if words[text(each.name)] > 1 and counts[place] == 1
        ]

    def _place(self, target: Target) -> tuple[str, int, str]:
        above = target.node.parent
        while above.parent and self._role(above) != "types" and above.type != "impl_item":
            above = above.parent
        receiver = text(target.node.child_by_field_name("receiver"))
        return target.path, above.id, receiver + text(target.name)

    def _role(self, node: Node) -> str:
        roles = ("functions", "types", "fields")
        return next((r for r in roles if node.type in getattr(self.syntax, r).split()), "")

    def _name(self, node: Node) -> Node | None:
        """Of a definition that is not inside a function."""
        above = node.parent
        while self._role(node) and above and self._role(above) != "functions":
            if above.type == "function_expression":
                return None
            above = above.parent
        if above:
            return None
        if node.type == "assignment":
            is_field = node.parent.parent.type == "block" and node.child_by_field_name("type")
            return child(node, "identifier") if is_field else None
        holder = node.child_by_field_name("declarator") or node
        if node.type == "arrow_function":
            holder = node.parent
        name = holder.child_by_field_name("name")
        is_special = re.fullmatch(r"__(?!init)\w+__|main|init|test_\w*|\W.*", text(name))
        return None if is_special or not name or name.child_count else name

    def case(self, kind: str, target: Target) -> Case | None:
        node, symbol = target.node, text(target.name)
        if kind == "hide or move" and (moved := self._moved(target)):
            return Case(kind, target.path, symbol, moved_to=moved)
        splices = getattr(self, f"_of_{self._role(node)}")(kind, target)
        splices = splices or self._of_any(kind, target)
        if not splices:
            return None
        case = Case(kind, target.path, symbol, sorted(splices))
        inside = node if self._role(node) == "fields" else node.child_by_field_name("body")
        if inside and self._role(node) != "types" and kind not in _OF_NAMES:
            grown = case.edited(target.source).count(b"\n") - target.source.count(b"\n")
            first = inside.start_point[0] + 1 + text(inside).startswith("{\n")
            if kind == "parameter type":  # its default may no longer fit
                first = node.start_point[0] + 1
            case.own_lines = (first + min(grown, 0), node.end_point[0] + 1 + grown)
        return case

    def _moved(self, target: Target) -> str:
        stem, _, extension = target.path.rpartition(".")
        is_module = self.language in ("python", "typescript", "rust")
        is_plain = not stem.endswith(("__init__", "index", "/mod", "/lib", "/main"))
        moves = is_module and is_plain and (self.language == "python" or self.chance.random() < 0.5)
        return f"{stem}_moved.{extension}" if moves else ""

    def _of_any(self, kind: str, target: Target) -> Splices:
        node, name, role = target.node, text(target.name), self._role(target.node)
        is_constructor = name in ("__init__", "constructor") or "constructor" in node.type
        is_file_name = self.language == "java" and role == "types"
        if kind == "new function":
            return _inserted(len(target.source), f"\n{self.syntax.function}\n")
        if is_constructor or is_file_name:
            return []
        if kind == ("rename field" if role == "fields" else "rename"):
            return _replaced(target.name, name + ("_v2" if name.islower() else "V2"))
        whole = self._whole(node)
        if kind == "remove" and (role != "fields" or self.chance.random() < 0.3):
            end = whole.end_byte + (text(whole.next_sibling) in (",", ";"))
            lone = self.language == "python" and whole.parent.named_child_count == 1
            return [(self._with_attributes(whole).start_byte, end, "pass" if lone else "")]
        public = re.match(rb"(export|pub|public) (?!default)", whole.text)
        if kind == "hide or move" and public:
            hidden = "private " if self.language == "java" else ""
            return [(whole.start_byte, whole.start_byte + public.end(), hidden)]
        return []

    def _whole(self, node: Node) -> Node:
        wrappers = ("decorated_definition", "export_statement", "type_declaration")
        while node.parent.type in (*wrappers, "variable_declarator", "lexical_declaration"):
            node = node.parent
        return node

    def _with_attributes(self, node: Node) -> Node:
        before = node.prev_named_sibling
        leads = before and before.type in ("attribute_item", "line_comment", "decorator")
        return self._with_attributes(before) if leads else node

    def _retyped(self, node: Node | None, template: str = "") -> Splices:
        if (node := _bare(node)) is None or '"' in text(node) or node.type == "parameter_list":
            return []
        new = (template or self.chance.choice(self.syntax.other_types)).replace("%", text(node))
        is_same = new == text(node) or text(node) in ("None", "void")
        return [] if is_same else _replaced(node, new)

    def _of_fields(self, kind: str, target: Target) -> Splices:
        return self._retyped(target.node.child_by_field_name("type")) * (kind == "field type")

    def _of_functions(self, kind: str, target: Target) -> Splices:
        node, syntax = target.node, self.syntax
        field = node.child_by_field_name
        is_property = child(node, "get", "set") or re.search(
            r"property|\.setter", text(child(self._whole(node), "decorator"))
        )
        if not field("parameters") or (is_property and kind != "result type"):
            return []
        written = parts(field("parameters"))
        given = [p for p in written if not _RECEIVER.match(text(p)) and "separator" not in p.type]
        chosen = self.chance.choice(given) if given else None
        match kind:
            case "add parameter":
                return self._added(field("parameters"), syntax.parameter, required=True)
            case "optional parameter" if syntax.optional_parameter:
                return self._added(field("parameters"), syntax.optional_parameter, required=False)
            case "remove parameter" if chosen:
                after, before = chosen.next_sibling, chosen.prev_sibling
                if after.type == ",":
                    return [(chosen.start_byte, after.end_byte, "")]
                start = before.start_byte if before.type == "," else chosen.start_byte
                return [(start, chosen.end_byte, "")]
            case "rename parameter" if chosen:
                names = (n for n in (chosen, *_descendants(chosen)) if n.type == "identifier")
                old = text(chosen.child_by_field_name("name") or next(names, None))
                uses = [n for n in _descendants(node) if n.type == "identifier" and text(n) == old]
                return [s for n in uses if n != target.name for s in _replaced(n, f"{old}2")]
            case "parameter type" if chosen:
                return self._retyped(chosen.child_by_field_name("type"))
            case "wider type" if chosen and syntax.wider:
                return self._retyped(chosen.child_by_field_name("type"), syntax.wider)
            case "result type":
                return self._retyped(field(syntax.result))
            case "async":
                return self._made_async(target)
            case "body" | "comment" if (body := field("body")) and "block" in body.type:
                new = syntax.statement if kind == "body" else syntax.comment
                if self.language == "python":
                    return _inserted(body.start_byte, f"{new}\n{' ' * body.start_point[1]}")
                return _inserted(body.start_byte + 1, f" {new}\n")
        return []

    def _added(self, parameters: Node, new: str, *, required: bool) -> Splices:
        """Last, or before the first parameter that a call may leave out."""
        loose = r"\*|\.\.\.|[^=]*\.\.\." + (r"|\w+\?|.*=(?!>)" if required else "")
        written = parts(parameters)
        first = next((p for p in written if re.match(loose, text(p), re.DOTALL)), None)
        if first and not required and not text(first).startswith("**"):
            if self.language != "python":
                return []
            first = next((p for p in written if text(p).startswith("**")), None)
        if first:
            return _inserted(first.start_byte, f"{new}, ")
        if written:
            return _inserted(written[-1].end_byte, f", {new}")
        return _inserted(parameters.start_byte + 1, new)

    def _made_async(self, target: Target) -> Splices:
        """Go has no `async`: there, a function gains a result."""
        node = target.node
        result = _bare(node.child_by_field_name(self.syntax.result))
        if self.language == "go" and result and result.type != "parameter_list":
            return _replaced(result, f"({text(result)}, error)")
        is_plain = node.child_by_field_name("body") and not child(node, "async", "get", "set", "*")
        if self.language in ("go", "java") or not is_plain or b"yield" in node.text:
            return []
        if text(target.name) in ("__init__", "constructor") or child(node, "function_modifiers"):
            return []
        start = child(node, "def", "fn", "function") or (
            node if node.type == "arrow_function" else target.name
        )
        splices = _inserted(start.start_byte, "async ")
        if result and self.language == "typescript":
            splices += _replaced(result, f"Promise<{text(result)}>")
        return splices

    def _of_types(self, kind: str, target: Target) -> Splices:
        node, syntax = target.node, self.syntax
        field = node.child_by_field_name
        body = field("body") or field("value") or field("type")
        header = (
            target.source[self._whole(node).start_byte : body.start_byte].decode() if body else ""
        )
        if self.language == "python":
            return self._of_python_class(kind, target, header)
        brace = child(child(body, "field_declaration_list") or body, "{")
        is_interface = any(w in f"{node.type} {body and body.type}" for w in ("interface", "trait"))
        is_data = (
            (is_interface or "alias" in node.type)
            if self.language == "typescript"
            else (not is_interface and "enum" not in node.type)
        )
        has_methods = bool(body) and any(self._role(each) == "functions" for each in parts(body))
        new = ""
        if kind == "required field" and is_data and not (has_methods and is_interface):
            new = syntax.required_field
        elif kind == "required method" and "abstract" in header.split():
            new = f"abstract {syntax.required_method}"
        elif kind == "required method" and is_interface and has_methods:
            new = syntax.required_method
        elif kind == "optional member" and is_interface:
            new = syntax.optional_member
        return _inserted(brace.end_byte, f" {new}") if brace and new else []

    def _of_python_class(self, kind: str, target: Target, header: str) -> Splices:
        body = target.node.child_by_field_name("body")
        indent, new = "\n" + " " * body.start_point[1], ""
        fields = [each for each in parts(body) if child(each, "assignment")]
        place = parts(body)[-1].end_byte
        if kind == "required field" and _DATA_CLASS.search(header) and fields:
            defaults = [each for each in fields if each.child(0).child_by_field_name("right")]
            if defaults:
                return _inserted(defaults[0].start_byte, self.syntax.required_field + indent)
            new, place = self.syntax.required_field, fields[-1].end_byte
        elif kind == "required method" and re.search(r"\bABC|Protocol", header):
            marks = re.findall(r"@((?:abc\.)?abstractmethod)", target.source.decode())
            new = self.syntax.required_method.replace("__abstract", "".join(marks[:1]))
            new = new.removeprefix("@\n") if marks or "Protocol" in header else ""
        elif kind == "optional member" and "Protocol" not in header and "Typed" not in header:
            new = self.syntax.optional_member
        return _inserted(place, f"\n{new}".replace("\n", indent)) if new else []
