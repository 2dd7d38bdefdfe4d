"""Test runners, and the build tools that have one. Any of them may also write files."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

from lain_server.shell.call import Call, Program, each
from lain_server.shell.effects import TestRun
from lain_server.shell.options import Options, parse_options
from lain_server.shell.words import UNKNOWN

_RUNS_NOTHING = {
    *("--help", "-h", "--version", "--collect-only", "--co", "--fixtures", "--dry-run"),
    *("--listTests", "--list-tests", "--list", "--no-run", "-DskipTests"),
}
_TEST_TASK = re.compile(r"(?:.*:)?(?:tests?|check|verify)(?:[:_-].*)?")
_SELECTOR = re.compile(r"::.*|:\d+$")


def covers(run: TestRun, file: str) -> bool:
    """Whether the run included the test file at this real, absolute path."""
    stem = os.path.basename(file).partition(".")[0]
    targets = (os.path.realpath(path) for path in run.paths or (run.folder,))
    return any(f"{file}/".startswith(f"{target}/") for target in targets) and (
        not run.names or any(fnmatchcase(stem, name) for name in run.names)
    )


@dataclass(frozen=True, slots=True)
class _Runner:
    subcommands: str = ""
    """It runs tests only when its first operand is one of these."""
    filters: str = ""
    valued: str = ""
    chdir: str = ""
    fillers: str = ""
    """Operands that name no test."""
    default: str = ""
    """What it runs when given no path, if that is not the whole suite."""
    naming: str = ""
    """The filters whose values name test classes or targets."""

    def __call__(self, call: Call) -> None:
        call.may_write_anything()
        words = [word for word in call.arguments if word != "--" and not word.startswith("+")]
        options = parse_options(words, f"{self.filters} {self.valued} {self.chdir}")
        call = call.inside(options.value(self.chdir))
        operands = options.operands
        if self.subcommands:
            if not set(operands[:1]) & set(self.subcommands.split()):
                return
            operands = operands[1:]
        names = [word for word in operands if word not in self.fillers.split()]
        _record(call, names or self.default.split(), options, self)


def _record(
    call: Call, names: Sequence[str], options: Options, runner: "_Runner | _TaskRunner"
) -> None:
    if call.folder == UNKNOWN or _RUNS_NOTHING.intersection(call.arguments):
        return
    located = [_locate(call, name) for name in names]
    paths = tuple(path for path, _ in located if path)
    filtered = options.has(runner.filters) or not all(whole for _, whole in located)
    picked = tuple(re.findall(r"[\w*-]+", " ".join(options.values(runner.naming))))
    call.effects.tests.append(TestRun(call.name, call.folder, paths, filtered, picked))


def _locate(call: Call, name: str) -> tuple[str, bool]:
    """The file or folder that a test's name points into, and whether all of it is meant."""
    path = _SELECTOR.sub("", name)
    whole = path == name
    path = call.path(path.removesuffix("..."))
    if os.path.exists(path) or (path != UNKNOWN and "/" in name):
        return path, whole
    parts = name.split(".")[:12]
    for length in range(len(parts), 0, -1):
        module = call.path("/".join(parts[:length]))
        for path in (f"{module}.py", module):
            if all(parts) and os.path.exists(path):
                return path, length == len(parts)
    return "", False


@dataclass(frozen=True, slots=True)
class _TaskRunner:
    """Its operands are tasks, and their names tell whether they test."""

    chdir: str = ""
    filters: str = ""
    also_testing: str = ""
    naming: str = ""

    def __call__(self, call: Call) -> None:
        call.may_write_anything()
        options = parse_options(call.arguments, f"{self.chdir} {self.filters} -x")
        testing = self.also_testing.split()
        skipped = any(_TEST_TASK.fullmatch(task) for task in options.values("-x"))
        if not skipped and any(
            _TEST_TASK.fullmatch(it) or it in testing for it in options.operands
        ):
            _record(call.inside(options.value(self.chdir)), [], options, self)


def _package_manager(call: Call) -> None:
    chdir, filters = "--prefix -C --dir --cwd", "-w --workspace --filter -F"
    options = parse_options(call.arguments, f"{chdir} {filters}", in_order=True)
    call = call.inside(options.value(chdir))
    words = options.operands
    task, *rest = (words[1:] if words[:1] in (["run"], ["run-script"]) else words) or [""]
    if task in ("exec", "dlx", "x"):
        call.run(parse_options(rest, in_order=True).operands)
    elif task in ("jest", "vitest", "mocha", "prettier", "eslint"):
        call.run([task, *rest])
    elif task == "t" or task.partition(":")[0] == "test":
        picked = ["-t", ""] if options.has(filters) else []
        _SCRIPT_RUNNER(replace(call, words=[call.name, *picked, *rest]))
    else:
        call.may_write_anything()


def _node(call: Call) -> None:
    (_SCRIPT_RUNNER if "--test" in call.arguments else Call.may_write_anything)(call)


_SCRIPT_RUNNER = _Runner(
    filters="-t -g --testNamePattern --grep --test-name-pattern --workspace --testPathPattern",
    valued="-c -r --config --reporter --require --maxWorkers --timeout --project",
    fillers="run watch",
)
_PYTEST = _Runner(
    filters="-k -m --deselect --ignore",
    valued="-n -p -c -o -W -r --tb --maxfail --timeout --durations --rootdir --cov --cov-report",
)

PROGRAMS: dict[str, Program] = {
    **each("pytest py.test", _PYTEST),
    **each("jest vitest mocha ava", _SCRIPT_RUNNER),
    **each("npm pnpm yarn bun", _package_manager),
    **each("tox nox", _Runner(valued="-e -s")),
    **each(
        "phpunit pest",
        _Runner(filters="--filter --group --testsuite", valued="-c", naming="--filter"),
    ),
    **each("make gmake just task rake composer", _TaskRunner("-C --directory")),
    **each(
        "mvn mvnw",
        _TaskRunner(filters="-Dtest -pl", also_testing="package install", naming="-Dtest"),
    ),
    **each(
        "gradle gradlew",
        _TaskRunner("-p", filters="--tests", also_testing="build", naming="--tests"),
    ),
    "unittest": _Runner(filters="-k -p", valued="-t", chdir="-s", fillers="discover"),
    "manage.py": _Runner("test", filters="-k --tag", valued="--settings --parallel -v"),
    "runtests.py": _Runner(filters="-k --tag", valued="--settings --parallel -v"),
    "node": _node,
    "deno": _Runner("test", filters="--filter"),
    "playwright": _Runner("test", filters="-g --grep"),
    "go": _Runner(
        "test",
        filters="-run -skip",
        valued="-count -timeout -tags -p -parallel -coverprofile -bench",
        chdir="-C",
        default=".",
    ),
    "cargo": _Runner(
        "test t nextest",
        filters="-p --package --test",
        valued="--features -j",
        fillers="run",
        naming="--test",
    ),
    "rspec": _Runner(filters="-e -t --example --tag", valued="-f --format"),
    "rails": _Runner("test", filters="-n"),
    "dotnet": _Runner(
        "test", filters="--filter", valued="-c -v --configuration --logger", naming="--filter"
    ),
    "swift": _Runner("test", filters="--filter", naming="--filter"),
    "ctest": _Runner(filters="-R -E -L", valued="-j -C --test-dir"),
}
