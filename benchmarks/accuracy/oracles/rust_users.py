"""Print which files use each Rust definition, as rustc resolves them.

Usage: rust_users.py CORPUS_SPEC CRATE_FOLDER [CARGO_CHECK_ARGUMENT...]

Every definition in a copy of the crate is marked deprecated, so that the compiler warns at each
of its uses. Only the files that were compiled are judged.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import tree_sitter_rust
from tree_sitter import Language, Parser

PARSER = Parser(Language(tree_sitter_rust.language()))
TOP_LEVEL = {"function_item", "struct_item", "enum_item", "trait_item", "type_item", "const_item"}
METHODS = {"function_item", "function_signature_item"}
MARK = re.compile(r"use of deprecated .*? `(.*)`: oracle (\d+)")
DEVELOPMENT_TABLE = re.compile(r"(?m)^\[.*dev-dependencies.*\]\n(?:(?!\[).*\n)*")


def name_of(node):
    while inner := node.child_by_field_name("type") or node.child_by_field_name("name"):
        node = inner
    return node.text.decode()


def definitions(root):
    """A trait's `impl` cannot be marked: the compiler counts its calls as the trait's."""
    for item in root.named_children:
        name = item.child_by_field_name("name")
        if item.type in TOP_LEVEL:
            yield item, name.text.decode(), "top"
        is_inherent = item.type == "impl_item" and not item.child_by_field_name("trait")
        if is_inherent or item.type == "trait_item":
            for member in item.child_by_field_name("body").named_children:
                if member.type in METHODS:
                    method = member.child_by_field_name("name").text.decode()
                    yield member, f"{name_of(item)}.{method}", "method"


def mark(crate):
    entries = []
    for file in sorted(crate.rglob("*.rs")):
        source, pieces, done = file.read_bytes(), [], 0
        source = re.sub(rb"(?s)#\[deprecated.*?\]", b"", source)
        for node, symbol, kind in definitions(PARSER.parse(source).root_node):
            note = b'#[deprecated(note = "oracle %d")] ' % len(entries)
            pieces += [source[done : node.start_byte], note]
            done = node.start_byte
            path = str(file.relative_to(crate))
            entries.append({"path": path, "symbol": symbol, "kind": kind, "users": set()})
        file.write_bytes(b"".join([*pieces, source[done:]]))
    return entries


def warnings(crate, arguments):
    manifest = crate / "Cargo.toml"
    manifest.write_text(DEVELOPMENT_TABLE.sub("", manifest.read_text()))
    (crate / "Cargo.lock").unlink(missing_ok=True)
    flags = '--config=build.rustflags=["--cap-lints=allow","--force-warn=deprecated"]'
    command = ["cargo", "check", flags, "--message-format=json", *arguments]
    output = subprocess.run(command, cwd=crate, stdout=subprocess.PIPE, text=True).stdout
    for event in map(json.loads, output.splitlines()):
        if event["reason"] == "compiler-message" and event["manifest_path"] == str(manifest):
            if event["message"]["level"] == "error":
                sys.exit(event["message"]["rendered"])
            yield event["message"]


def find_users(crate, arguments):
    entries = mark(crate)
    for message in warnings(crate, arguments):
        if found := MARK.match(message["message"]):
            entry, span = entries[int(found[2])], message["spans"][0]
            # Fields and variants inherit the mark of their type, whose name may not be written.
            name, file = entry["symbol"].rpartition(".")[2], crate / span["file_name"]
            lines = " ".join(line["text"] for line in span["text"])
            is_own = found[1].rpartition(":")[2] == name
            if file.exists() and (is_own or re.search(rf"\b{name}::", lines)):
                entry["users"].add(span["file_name"])
    return entries


def shares_name(file, entry):
    """With a field or a trait's method, so that a question by name would ask for both."""
    holder, _, name = entry["symbol"].rpartition(".")
    namesakes = [
        member
        for item in PARSER.parse(file.read_bytes()).root_node.named_children
        if item.type in ("struct_item", "impl_item") and name_of(item) == holder
        for body in item.children_by_field_name("body")
        for member in body.named_children
        if (own := member.child_by_field_name("name")) and own.text.decode() == name
    ]
    return len(namesakes) > 1


def main():
    corpus, folder, *arguments = sys.argv[1:]
    with tempfile.TemporaryDirectory() as scratch:
        crate = Path(shutil.copytree(folder, Path(scratch).resolve() / "crate"))
        entries = find_users(crate, arguments)
        read = " ".join(each.read_text() for each in crate.glob("target/debug/deps/*.d"))
    judged = {entry["path"] for entry in entries} | {u for e in entries for u in e["users"]}
    judged &= set(read.split())
    merged = {}
    for entry in entries:
        if entry["path"] in judged and not shares_name(Path(folder, entry["path"]), entry):
            same = merged.setdefault((entry["path"], entry["symbol"]), entry)
            same["users"] = sorted({*same["users"], *entry["users"]} & judged - {entry["path"]})
    version = subprocess.check_output(["rustc", "--version"], text=True).split(" (")[0]
    truth = {"corpus": corpus, "oracle": version, "judged": sorted(judged)}
    text = json.dumps(truth | {"symbols": list(merged.values())}, separators=(",", ":"))
    print(text.replace('{"path"', '\n{"path"'))


if __name__ == "__main__":
    main()
