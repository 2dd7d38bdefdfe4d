"""Large public code bases, and what is asked and edited in each."""

import subprocess
import sys
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarks.accuracy.corpora import checkout, download


@dataclass(frozen=True)
class Edit:
    """Gives a function one more parameter, which breaks its callers."""

    path: str
    opening: str
    parameter: str
    """With `{}` for a number."""


@dataclass(frozen=True)
class Corpus:
    spec: str
    fetch: Callable[[str, Path], Path]
    slack: int
    """Targets are set for Home Assistant, and hold within a factor of two elsewhere."""
    leaves: str
    hubs: tuple[str, ...]
    """The most used file comes first."""
    hub_name: str
    hub_edit: Edit
    small_edit: Edit
    draft: str
    has_tests: bool = False

    def root(self) -> Path:
        return checkout(self.spec, self.fetch)


def _python_files_of_wheel(spec: str, scratch: Path) -> Path:
    options = ["-q", "--no-deps", "--only-binary=:all:", "--python-version=3.13.2"]
    command = [sys.executable, "-m", "pip", "download", *options, spec.partition(":")[2]]
    subprocess.run(command, cwd=scratch, check=True)
    with zipfile.ZipFile(next(scratch.glob("*.whl"))) as wheel:
        wheel.extractall(scratch / "tree", [n for n in wheel.namelist() if n.endswith(".py")])
    return scratch / "tree"


def _zipped_in_deb(spec: str, scratch: Path) -> Path:
    archive = next(each for each in download(spec, scratch).rglob("src.zip") if each.is_file())
    with zipfile.ZipFile(archive) as sources:
        sources.extractall(scratch / "sources")
    return scratch / "sources"


CORPORA = {
    "homeassistant": Corpus(
        "wheel:homeassistant==2025.6.3",
        _python_files_of_wheel,
        slack=1,
        leaves="homeassistant/components/*/climate.py",
        hubs=tuple(
            f"homeassistant/{name}.py"
            for name in ("core", "const", "config_entries", "helpers/entity", "exceptions")
        ),
        hub_name="HomeAssistant",
        hub_edit=Edit(
            "homeassistant/core.py", "def async_create_task[_R](\n        self,", " extra{},"
        ),
        small_edit=Edit(
            "homeassistant/util/percentage.py", "def ranged_value_to_percentage(", "extra{}, "
        ),
        draft="async def set_temperature(self, **kwargs):\n"
        "    await self.coordinator.api.set_target(kwargs[ATTR_TEMPERATURE])\n",
    ),
    "openjdk": Corpus(
        "deb:openjdk-17-source:/usr",
        _zipped_in_deb,
        slack=2,
        leaves="java.desktop/javax/swing/plaf/metal/Metal*UI.java",
        hubs=tuple(
            f"java.base/java/{name}.java"
            for name in ("lang/String", "util/List", "util/Map", "io/IOException", "lang/Object")
        ),
        hub_name="String",
        hub_edit=Edit("java.base/java/util/Objects.java", "static int hash(", "int[] extra{}, "),
        small_edit=Edit(
            "java.base/java/util/Objects.java", "static <T> T requireNonNullElse(", "int extra{}, "
        ),
        draft="int readFully(InputStream in, byte[] buffer, int offset, int length) {"
        " throw new EOFException(); }",
    ),
    "sanity": Corpus(
        "npm:sanity@3.57.4",
        download,
        slack=2,
        leaves="src/core/form/inputs/*Input.tsx",
        hubs=tuple(
            f"src/core/{name}.ts"
            for name in ("i18n/hooks/useTranslation", "index", "config/types", "form/types/index")
        ),
        hub_name="useTranslation",
        hub_edit=Edit("src/core/i18n/hooks/useTranslation.ts", "= undefined,\n>(", "extra{}: 1, "),
        small_edit=Edit("src/core/util/draftUtils.ts", "function getDraftId(", "extra{}: 1, "),
        draft="function useDocumentTitle(documentId: string, schemaType: SchemaType) {}",
        has_tests=True,
    ),
}
