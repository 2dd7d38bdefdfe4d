"""The packages that breaks are seeded in, and the cases that were recorded on them."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import msgspec

from benchmarks.accuracy.corpora import checkout

CASES = Path(__file__).with_name("cases")


@dataclass(frozen=True)
class Package:
    name: str
    language: str
    spec: str
    """As `corpora.py` takes it."""
    keep: str = ""
    """The folders and files that the compiler checks. Empty for all."""
    held_out: bool = False
    """Its misses are not looked at while lain is being changed."""
    needs: str = ""
    """npm or Debian packages that recording needs. Scoring needs none."""


_GO, _CRATE = "deb:golang-{}-dev={}:{}", "deb:librust-{0}-dev={1}:/usr/share/cargo/registry/{2}"
_NODE, _REACT = "@types/node@20", "@types/react@18 @types/react-dom@18"
_JUNIT = "junit4 libjsr305-java"
PACKAGES = [
    Package("click", "python", "pypi:click==8.1.8", "src tests"),
    Package("rich", "python", "pypi:rich==13.9.4", "rich"),
    Package("pre-commit", "python", "pypi:pre_commit==4.0.1", "pre_commit"),
    Package("pipx", "python", "pypi:pipx==1.7.1", "src"),
    Package("werkzeug", "python", "pypi:werkzeug==3.1.3", "src tests"),
    Package("tox", "python", "pypi:tox==4.23.2", "src"),
    Package("flake8", "python", "pypi:flake8==7.1.1", "src", held_out=True),
    Package("mobx", "typescript", "npm:mobx@6.13.5", "src"),
    Package("query-core", "typescript", "npm:@tanstack/query-core@5.62.0", "src", needs=_NODE),
    Package("react-arborist", "typescript", "npm:react-arborist@3.4.0", "src", needs=_REACT),
    Package("browsers-cli", "typescript", "npm:@puppeteer/browsers@2.6.1", "src", needs=_NODE),
    Package("immer", "typescript", "npm:immer@10.1.1", "src"),
    Package(
        "schema-generator",
        "typescript",
        "npm:ts-json-schema-generator@2.3.0:/.",
        "src factory index.ts ts-json-schema-generator.ts",
        needs=_NODE,
    ),
    Package("x-mod", "go", _GO.format("golang-x-mod", "0.7.0-1", "golang.org/x/mod")),
    Package("fzf", "go", "debsrc:fzf=0.38.0-1", "src main.go go.mod"),
    Package(
        "goldmark",
        "go",
        _GO.format("github-yuin-goldmark", "1.5.4-1", "github.com/yuin/goldmark"),
    ),
    Package("shfmt", "go", _GO.format("mvdan-sh", "3.6.0-1", "mvdan.cc/sh/v3"), held_out=True),
    Package(
        "regex-syntax", "rust", _CRATE.format("regex-syntax", "0.6.27-1", "regex-syntax-0.6.27")
    ),
    Package(
        "cbindgen",
        "rust",
        _CRATE.format("cbindgen", "0.24.3-2+b2", "cbindgen-0.24.3"),
        "src Cargo.toml",
        needs="librust-cbindgen-dev",
    ),
    Package("xml-rs", "rust", _CRATE.format("xml-rs", "0.8.3-1+b5", "xml-rs-0.8.3")),
    Package(
        "hexyl",
        "rust",
        _CRATE.format("hexyl", "0.8.0-2+b5", "hexyl-0.8.0"),
        "src Cargo.toml",
        needs="librust-hexyl-dev",
    ),
    Package("json", "rust", _CRATE.format("json", "0.12.4-1", "json-0.12.4"), held_out=True),
    Package("jsoup", "java", "debsrc:jsoup=1.15.3-1", "src/main", needs=_JUNIT),
    Package(
        "ditaa",
        "java",
        "debsrc:ditaa=0.10+ds1-1.2",
        needs=f"{_JUNIT} libcommons-cli-java libjericho-html-java",
    ),
    Package("junit", "java", "debsrc:junit4=4.13.2-3", "src/main", held_out=True),
]


class Case(msgspec.Struct, omit_defaults=True):
    """One edit of one file."""

    kind: str
    path: str
    symbol: str
    splices: list[tuple[int, int, str]] = []
    """Byte ranges, in order, each with its replacement."""
    moved_to: str = ""
    own_lines: tuple[int, int] = (0, 0)
    """The body of the edited definition. Its author would mend the errors there anyway."""
    errors: dict[str, list[int]] = {}
    """The lines of the compiler's new errors. With none, the edit is harmless."""
    message: str = ""
    """What the compiler said of the first."""

    def edited(self, source: bytes) -> bytes:
        for start, end, text in reversed(self.splices):
            source = source[:start] + text.encode() + source[end:]
        return source


def unpack(package: Package, folder: Path) -> Path:
    """A copy of what the compiler checks, so that lain sees no user that the compiler does not."""
    source, root = checkout(package.spec), folder / package.name
    root.mkdir(parents=True)
    for name in package.keep.split() or [p.name for p in source.iterdir() if p.name != ".git"]:
        if (source / name).is_dir():
            shutil.copytree(source / name, root / name, ignore_dangling_symlinks=True)
        elif (source / name).exists():
            shutil.copy(source / name, root / name)
    return root


def load(package: Package, folder: Path) -> list[Case]:
    lines = (folder / f"{package.name}.jsonl").read_bytes()
    return msgspec.json.Decoder(Case).decode_lines(lines)
