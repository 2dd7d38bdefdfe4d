"""How Java steers the shared resolver."""

from lain_server.languages.facts import FileFacts
from lain_server.languages.java.declarations import extract
from lain_server.languages.java.jvm import Jvm
from lain_server.languages.java.library import COMMON_MEMBERS, LIBRARY
from lain_server.languages.nominal.language import modifiers
from lain_server.languages.nominal.library import words
from lain_server.languages.nominal.rules import JAVA
from lain_server.languages.resolver import Resolver
from lain_server.languages.symbols import SourceFile, Symbol


class Java(Jvm):
    rules = JAVA
    library = LIBRARY
    common_members = COMMON_MEMBERS
    implicit_members = words("toString equals hashCode iterator close readObject writeObject")

    def extract(self, source: bytes, extension: str) -> FileFacts:
        return extract(source)

    def is_overridable(self, resolver: Resolver, member: Symbol) -> bool:
        return member.definition.kind == "method" and super().is_overridable(resolver, member)

    def is_visible(self, resolver: Resolver, symbol: Symbol, file: SourceFile) -> bool:
        if not super().is_visible(resolver, symbol, file):
            return False
        in_class = symbol.owner is not None and symbol.owner.definition.kind == "class"
        if in_class and symbol.definition.kind == "method":
            is_open = not {"public", "protected"}.isdisjoint(modifiers(symbol))
            return is_open or file.top.definition.namespace == symbol.file.top.definition.namespace
        return True
