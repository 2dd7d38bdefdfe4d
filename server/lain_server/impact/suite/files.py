"""Tell the files that a runner collects from the helpers beside them."""

import posixpath
import re

from lain_server.index.graph import Graph
from lain_server.languages.facts import INLINE_TESTS
from lain_server.languages.registry import is_indexed, is_test_file
from lain_server.languages.symbols import IMPORTS, NOTE, USES, SourceFile, Symbol

_TEST_NAME = re.compile(
    r"^tests?[._-]|[._-](?:tests?|spec|cy|e2e|unittest)\.|(?:Tests?|Spec|IT|Cest)\.|^Test[A-Z]"
)
_NOT_A_TEST = re.compile(r"\.d\.ts$|\.pyi$|\.ipynb$|_helper\.rb$|^__init__\.|(?:^|/)testdata/")
_DECLARING = ("it", "describe", "Test", "Fact", "Theory", "XCTestCase", "TEST", "TEST_CASE")
_SETS_UP = re.compile(r"(?i)conftest|setup|bootstrap|_helper\.rb")


def is_collected(file: SourceFile) -> bool:
    """Whether a test runner finds tests in this file."""
    name = posixpath.basename(file.path)
    if not (is_indexed(file.path) and is_test_file(file.path)):
        return False
    if _NOT_A_TEST.search(name) or _NOT_A_TEST.search(file.path):
        return False
    if file.language.family == "python":
        if re.fullmatch(r"test_.*\.py|.*_test\.py", name):
            return True
        has_cases = any(e.name.startswith("test") and e.owner is not file.top for e in file.symbols)
        return name.startswith("test") and (has_cases or file.has(IMPORTS + "pytest"))
    declares = (*_DECLARING, "test") if file.language.family == "typescript" else _DECLARING
    return bool(_TEST_NAME.search(name)) or (
        file.has(NOTE + INLINE_TESTS) or any(file.has(USES + each) for each in declares)
    )


def is_in_test(symbol: Symbol) -> bool:
    return is_collected(symbol.file) or symbol.file.language.is_test(symbol)


def sets_up_tests(path: str) -> bool:
    """A runner loads such a file itself, for every test in its folder."""
    name = posixpath.basename(path)
    return bool(_SETS_UP.search(name)) and (
        is_test_file(path) or bool(re.search(r"(?i)test|jest", name))
    )


def tests_under(graph: Graph, path: str) -> list[SourceFile]:
    """The test files of this file's language, in its folder and below."""
    own, folder = graph.file(path), path[: path.rfind("/") + 1]
    paths = [each for each in graph.files() if each.startswith(folder) and is_test_file(each)]
    files = filter(None, map(graph.file, sorted(paths)))
    return [each for each in files if own and each.language is own.language and is_collected(each)]


def code_at(graph: Graph, path: str, line: int) -> list[Symbol]:
    file = graph.file(path)
    return [file.scope_at(line).carrier] if file else []
