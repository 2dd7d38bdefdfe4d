"""Who uses what, in one checkout at one moment. Paths are relative to the checkout.

Answers are worked out on demand and remembered until a file that they read changes, so asking
again is cheap. Treat returned lists as read-only.
"""

from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from lain_server.index.caveats import caveats_for
from lain_server.index.edges import ResolvedImport, Use
from lain_server.index.finder import COVERAGE, Finder
from lain_server.index.links import Importer, Link, follow
from lain_server.index.snapshot import Snapshot
from lain_server.index.table.coverage import Coverage
from lain_server.index.table.reader import DOUBTFUL
from lain_server.index.users import NARROWED, Users
from lain_server.languages.expressions import Expr
from lain_server.languages.extraction import digest_of
from lain_server.languages.project import Project
from lain_server.languages.reading import Skipped
from lain_server.languages.registry import has_facts
from lain_server.languages.resolver import Resolver
from lain_server.languages.symbols import DEFINES, USES, SourceFile, Symbol
from lain_server.languages.tree import Change, Tree
from lain_server.languages.values import Entity, String, Values
from lain_server.repo.checkout import Checkout

T = TypeVar("T")
Parse = Callable[[str, bytes], SourceFile]


class Graph:
    def __init__(self, checkout: Checkout, home: Path, parse: Parse) -> None:
        self.checkout = checkout
        self.home = home
        self.root = checkout.root
        self.project = Project(checkout.root)
        self.resolver = Resolver(self.project)
        self.snapshot = Snapshot(self.project.tree)
        self.gaps: list[str] = []
        """Why files may be missing from the graph, such as that it is still indexing."""
        self.complete = True
        self._parse = parse
        self._finder = Finder(self.resolver)
        self._users = Users(self.resolver, self._finder)

    # Files

    def files(self) -> Collection[str]:
        """Source files, skipped ones too."""
        return self.project.sources()

    def other_files(self) -> Collection[str]:
        """Files that git does not ignore and no language reads."""
        return self.project.others()

    def file(self, path: str) -> SourceFile | None:
        """Has the `facts`, the `symbols`, the content's `digest` and `packed.skipped`."""
        return self.project.file(path)

    def text(self, path: str) -> str:
        """Any listed file's text with LF line ends; empty if it is unreadable or oversized."""
        return self.project.text(path)

    def source(self, path: str) -> bytes:
        """Any listed file's bytes; empty if it is unreadable or oversized."""
        with suppress(Skipped):
            return self.project.source(path)
        return b""

    def line(self, path: str, number: int) -> str:
        lines = self.project.lines(path)
        return lines[number - 1] if 0 < number <= len(lines) else ""

    def parse(self, path: str, source: bytes) -> SourceFile:
        """The facts that `path` would have with these bytes. The graph does not change."""
        if known := self.project.tree.library.known(path, digest_of(source)):
            return SourceFile(path, known.digest, known.packed)
        return self._parse(path, source)

    @contextmanager
    def assuming(self, file: SourceFile) -> Iterator[None]:
        """Answer as if a parsed version were on disk: how to find users of a removed name."""
        with self._visiting(self.project.tree.changed({file.path: file}), [file.path], file):
            yield

    @contextmanager
    def overlaid(self, contents: Mapping[str, bytes | None]) -> Iterator[None]:
        """Answer for the tree in which these files have these bytes, or for None do not exist.

        It nests, and takes any kind of file. The checkout's own answers stay remembered. Symbols
        of a replaced file belong to their side of the `with`: carry names across, not symbols.
        """
        differing = {path: new for path, new in contents.items() if not self._holds(path, new)}
        changes = {path: self._change(path, new) for path, new in differing.items()}
        present = {path: new for path, new in differing.items() if new is not None}
        with self._visiting(self.project.tree.changed(changes, present), changes):
            yield

    @contextmanager
    def narrowed(self, paths: Collection[str]) -> Iterator[None]:
        """Users outside these files, and by an alias that is made outside them, may be left out."""
        outer, self._users.only_in = self._users.only_in, set(paths)
        try:
            with self.project.memo.apart({NARROWED}):
                yield
        finally:
            self._users.only_in = outer

    @contextmanager
    def _visiting(self, tree: Tree, paths: Collection[str], *files: SourceFile) -> Iterator[None]:
        own = self.coverage
        self._finder.coverage = own and own.after(self.root, tree, paths)
        try:
            with self.project.visiting(tree, files, _between(own, self.coverage)):
                yield
        finally:
            self._finder.coverage = own

    def _holds(self, path: str, content: bytes | None) -> bool:
        if content is None or not self.project.exists(path):
            return (content is not None) == self.project.exists(path)
        file = self.file(path)
        return file.digest == digest_of(content) if file else self.source(path) == content

    def _change(self, path: str, content: bytes | None) -> Change:
        if content is None or not has_facts(path, content):
            return content is not None
        known = self.project.tree.library.known(path, digest_of(content))
        return known or self.parse(path, content)

    # Definitions

    def definitions(self, name: str, path: str | None = None) -> list[Symbol]:
        """Definitions called `name` or `Class.name`, in one file or in all."""
        last = name.rpartition(".")[2]
        files = self.project.having(DEFINES + last) if path is None else [self.file(path)]
        return [
            symbol
            for file in files
            if file
            for symbol in file.symbols_by_name.get(last, ())
            if f".{symbol.qualified}".endswith(f".{name}")
        ]

    def defined_names(self) -> list[str]:
        return self.project.keys(DEFINES)

    def files_mentioning(self, name: str) -> list[SourceFile]:
        """Files with a reference by this name: see their `references_by_name`."""
        return self.project.having(USES + name)

    # Edges

    def users(self, symbol: Symbol) -> list[Use]:
        """Every use of a definition, in its own file too, by path and line.

        A constructor is used by calls of its class. A file's `top` is used by its importers.
        """
        return self._users.of(symbol)

    def users_of_all(self, namesakes: Sequence[Symbol]) -> list[Use]:
        """`users` of a file's definitions of one name, such as overloads."""
        return self._users.of_all(namesakes)

    def users_on(self, member: Symbol, subtype: Symbol) -> list[Use]:
        """The uses of a base's member whose receiver may be of this subtype."""
        return self._users.on(member, subtype)

    def patchers(self, symbol: Symbol) -> list[Use]:
        """Tests that replace a definition by its name. They are not among its `users`."""
        return self._users.patching(symbol)

    def subtypes(self, type_: Symbol) -> list[Symbol]:
        """The type and all that descend from it."""
        return list(map(self.project.symbol_at, self._users.hierarchy(type_).types))

    def file_users(self, path: str) -> list[Use]:
        """Uses, in other files, of this file or of anything that it defines."""
        return self._users.of_file(path)

    def importers(self, path: str) -> list[Importer]:
        """The imports of a file, as plain data that keeps no file in memory."""
        return self._finder.importers_by_path(path)

    def in_doubt(self, name: str) -> list[Link]:
        """The references by this name that may mean something which was not found."""
        return [each for each in self._finder.links(name, [DOUBTFUL]) if each.meaning.doubt]

    def is_file_used(self, path: str) -> bool:
        return self._users.is_file_used(path)

    def uses(self, symbol: Symbol) -> list[Use]:
        """What a definition and those inside it use; for a file's `top`, the whole file."""
        return self._users.within(symbol)

    def imports(self, path: str) -> list[ResolvedImport]:
        if (file := self.file(path)) is None:
            return []
        return [follow(self.resolver, file, index) for index in range(len(file.facts.imports))]

    def caveats(self, path: str | None = None, symbol: Symbol | None = None) -> list[str]:
        """Why the users of a definition, or else of a whole file, may be incomplete."""
        file = self.file(path) if path else None
        target = symbol or (file.top if file else None)
        return self.gaps + (
            caveats_for(self.resolver, self._finder, self._users, target) if target else []
        )

    # Expressions

    def evaluate(self, scope: Symbol, expr: Expr) -> Values:
        """What `expr` is. Take the scope from `file.scopes[reference.scope]` or `scope_at`."""
        return self.resolver.evaluate(scope, expr)

    def resolve(self, scope: Symbol, expr: Expr) -> list[Symbol]:
        """The definitions or files that an expression, such as `dotted("a.b")`, names."""
        named = self.resolver.named(scope, expr)
        return [value.symbol for value in named if isinstance(value, Entity)]

    def strings(self, scope: Symbol, expr: Expr) -> list[str]:
        """The literals that an expression may be, following constants across files."""
        return [value.text for value in self.evaluate(scope, expr) if isinstance(value, String)]

    # Change

    def move_to(self, snapshot: Snapshot) -> None:
        """Only between questions."""
        if snapshot is not self.snapshot:
            self.project.move_to(snapshot.tree, _between(self.coverage, snapshot.coverage))
            self.snapshot, self._finder.coverage = snapshot, snapshot.coverage

    @property
    def coverage(self) -> Coverage | None:
        """The link table, if the checkout is large and has one, and how far it holds."""
        return self._finder.coverage

    @property
    def version(self) -> int:
        """Grows whenever a listed file is written, added or removed."""
        return self.snapshot.journal.version

    def changed_since(self, version: int) -> set[str] | None:
        """The paths that changed after `version`, or None when that is no longer known."""
        return None if self.project.memo.is_apart else self.snapshot.journal.since(version)

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Cache a result until something that `compute` read from this graph changes."""
        return self.project.memo.get(key, compute)

    def remember_answer(self, key: Hashable, compute: Callable[[], T]) -> T:
        """`remember`, for plain data that took much work: it is the last to be forgotten."""
        answer = self.remember(key, compute)
        self.project.memo.prefer(key)
        return answer

    def checkpoint(self) -> None:
        """Call it in a long loop that asks the graph nothing, so that the question can stop."""
        self.project.memo.checkpoint()

    @property
    def weight(self) -> int:
        """About how many bytes it remembers."""
        return self.project.memo.weight


def _between(one: Coverage | None, other: Coverage | None) -> list[str]:
    """What changes besides files, on the way from one to the other."""
    is_alike = one and other and one.table is other.table and one.spoiled == other.spoiled
    return [] if is_alike or one is other else [COVERAGE]
