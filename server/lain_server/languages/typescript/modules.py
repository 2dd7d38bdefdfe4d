"""Which files a module specifier names."""

import posixpath
import re
from collections.abc import Iterable

from lain_server.languages.project import Project
from lain_server.languages.registry import extension_of, is_indexed
from lain_server.languages.typescript import configuration as config
from lain_server.languages.typescript.configuration import folder_of, join, mapped, read_json

_TYPED = (".ts", ".tsx", ".mts", ".cts")
_PLAIN = (".js", ".jsx", ".mjs", ".cjs")
_DECLARATIONS = (".d.ts", ".d.mts", ".d.cts")
COMPONENTS = (".vue", ".svelte", ".astro")
_ALIASES = {
    "$lib/": {"svelte.config": "src/lib"},
    "@/": {"nuxt.config": "app .", "vue.config": "src"},
    "~/": {"nuxt.config": "app ."},
}
"""What a framework adds to a tsconfig that it generates: by its own config file, the folders."""
_PLATFORMS = (".native", ".ios", ".android", ".web")
_EXTENSION = re.compile(r"(?:\.d)?\.[cm]?[jt]sx?$")
_COMPONENT_EXTENSION = re.compile(r"\.(?:vue|svelte|astro)$")
_ENTRY_FIELDS = ("source", "types", "typings", "module", "main")
_DEPENDENCY_FIELDS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")
_BUILD_FOLDERS = ("dist", "build", "lib", "out", "es", "esm", "cjs", "types")
_MAX_BUILD_DEPTH = 2
"""How many folders a build may put above a source's own path, as in `dist/esm/`."""


def resolve(project: Project, importer: str, specifier: str) -> list[str] | None:
    """The source files. None for an installed package, a built-in module or an asset."""
    specifier, folder = specifier.partition("?")[0], folder_of(importer)
    endings = _TYPED + _PLAIN if importer.endswith(_TYPED) else _PLAIN + _TYPED
    finder = _Finder(project, endings)
    if specifier in (".", "..") or specifier.startswith(("./", "../")):
        target = join(folder, specifier)
        found = finder.at(target, only_folder=specifier.endswith((".", "/")))
        found = found or finder.built(target)
        is_asset = not is_indexed(target) and (project.exists(target) or extension_of(target))
        return found or (None if is_asset or project.exists(target + ".json") else [])
    found = (
        finder.configured(folder, specifier)
        or finder.aliased(importer, specifier)
        or finder.subpath_import(importer, specifier)
        or finder.in_package(folder, specifier)
    )
    return found or ([] if _looks_internal(project, importer, specifier) else None)


def import_words(project: Project, path: str) -> list[str]:
    folder, _, name = path.rpartition("/")
    stem = _COMPONENT_EXTENSION.sub("", _EXTENSION.sub("", name))
    words = re.findall(r"\w+", stem)[-2 if "." in stem else -1 :]
    if "index" in words:
        words = re.findall(r"\w+", folder)[-1:] + words
    other_names = project.memo.get("npm entry points", lambda: _entry_points(project), {})
    return list(dict.fromkeys(words + other_names.get(path, [])))


def framework_config(project: Project, path: str, stem: str) -> str | None:
    return project.nearest(path, f"{stem}.ts") or project.nearest(path, f"{stem}.js")


class _Finder:
    def __init__(self, project: Project, endings: tuple[str, ...] = _TYPED + _PLAIN) -> None:
        self._project = project
        self._endings = endings

    def at(self, path: str, *, only_folder: bool = False) -> list[str]:
        """As a file, or else as a folder."""
        found = [] if only_folder else self._file(path)
        if found or (path and not self._project.is_folder(path)):
            return found
        return self._entry(path) or self._file(join(path, "index"))

    def built(self, path: str) -> list[str]:
        """The source of a file that a build would write."""
        manifest = self._project.nearest(join(path, "index"), "package.json")
        root = folder_of(manifest or "")
        for options in config.configurations(self._project, root):
            output, source = options.folders.get("outDir"), options.folders.get("rootDir")
            if output and source is not None and f"{path}/".startswith(output + "/"):
                inside = path[len(output) + 1 :]
                if found := self._source(join(source, inside)):
                    return found
        steps = path[len(root) :].strip("/").split("/")
        if manifest is None or self._project.is_folder(join(root, steps[0])):
            return []
        return _first(
            self._source(join(root, "/".join([*top, *steps[depth:]])))
            for top in (["src"], ["source"], ["lib"], [])
            for depth in range(1, _MAX_BUILD_DEPTH + 1)
            if steps[0] in _BUILD_FOLDERS and (depth < len(steps) or (top and depth == 1))
        )

    def configured(self, folder: str, specifier: str) -> list[str]:
        for options in config.configurations(self._project, folder):
            base = options.folders.get("baseUrl")
            origin = options.paths_origin if base is None else base
            targets = [join(origin, each) for each in mapped(options.paths, specifier)]
            found = _first(self.at(each) or self.built(each) for each in targets)
            if found := found or ([] if base is None else self.at(join(base, specifier))):
                return found
        return []

    def aliased(self, importer: str, specifier: str) -> list[str]:
        alias, _, inside = specifier.partition("/")
        return _first(
            self.at(join(folder_of(path), f"{folder}/{inside}"))
            for stem, folders in _ALIASES.get(f"{alias}/", {}).items()
            if (path := framework_config(self._project, importer, stem))
            for folder in folders.split()
        )

    def subpath_import(self, importer: str, specifier: str) -> list[str]:
        manifest = self._project.nearest(importer, "package.json")
        if manifest is None or not specifier.startswith("#"):
            return []
        targets = mapped(config.table(read_json(self._project, manifest).get("imports")), specifier)
        return self._targets(folder_of(manifest), targets)

    def in_package(self, folder: str, specifier: str) -> list[str]:
        name, inside = config.split_package(specifier)
        roots = config.packages(self._project).get(name)
        if not roots:
            return []
        root = max(roots, key=lambda each: len(posixpath.commonpath(["/" + each, "/" + folder])))
        exported = mapped(self.exports(root), f"./{inside}" if inside else ".")
        if found := self._targets(root, exported):
            return found
        if inside:
            return self._targets(root, [inside]) or self.at(join(root, f"src/{inside}"))
        return self.at(root, only_folder=True)

    def exports(self, root: str) -> config.Json:
        written = read_json(self._project, join(root, "package.json")).get("exports")
        has_paths = any(key.startswith(".") for key in config.table(written))
        return config.table(written) if has_paths else {".": written}

    def _entry(self, folder: str) -> list[str]:
        if not self._project.exists(manifest := join(folder, "package.json")):
            return []
        written = read_json(self._project, manifest)
        entries = config.strings([written.get(field) for field in _ENTRY_FIELDS])
        return self._targets(folder, entries) or self._file(join(folder, "src/index"))

    def _targets(self, root: str, targets: list[str]) -> list[str]:
        """Each condition of an export may lead to another file."""
        paths = [join(root, each) for each in targets]
        found = (each for path in paths for each in self._source(path) or self.built(path))
        return list(dict.fromkeys(found))

    def _source(self, path: str) -> list[str]:
        return self._file(path) or self._file(join(path, "index"))

    def _file(self, path: str) -> list[str]:
        """The implementation, with the declarations that stand beside plain JavaScript."""
        exists, stem = self._project.exists, _EXTENSION.sub("", path)
        is_exact = (
            (stem != path or path.endswith(COMPONENTS))
            and exists(path)
            and not path.endswith(_DECLARATIONS)
        )
        if is_exact and not (self._endings[0] == ".ts" and exists(stem + ".ts")):
            found = [path]
        else:
            found = self._project.with_endings(stem, self._endings)[:1]
        if not found or found[0].endswith(_PLAIN):
            found += self._project.with_endings(stem, _DECLARATIONS)
        if not found:
            variants = [platform + each for platform in _PLATFORMS for each in self._endings]
            found = self._project.with_endings(stem, [*variants, ".vue"])
        return found


def _first(attempts: Iterable[list[str]]) -> list[str]:
    return next(filter(None, attempts), [])


def _looks_internal(project: Project, importer: str, specifier: str) -> bool:
    """Whether a bundler's alias, or a broken path, may be what keeps a module from being found."""
    name = config.split_package(specifier)[0]
    if extension_of(specifier) in ("css", "scss", "json", "svg", "png"):
        return False
    if name in config.packages(project) or specifier.startswith(("@/", "~", "#", "$", "/")):
        return True
    manifest = project.nearest(importer, "package.json")
    written = read_json(project, manifest) if manifest else {}
    if any(name in config.table(written.get(field)) for field in _DEPENDENCY_FIELDS):
        return False
    top, _, inside = specifier.lstrip("@").partition("/")
    return bool(inside) and any(
        _Finder(project).at(join(folder, inside)) for folder in project.folders_named(top)
    )


def _entry_points(project: Project) -> dict[str, list[str]]:
    """For each file that is imported by a name unlike its own, the last word of each such name."""
    finder, reached = _Finder(project), []
    for name, roots in config.packages(project).items():
        for root in roots:
            names = [name + key[1:] for key in {".", *finder.exports(root)}]
            reached += [(each, finder.in_package(root, each)) for each in names]
    for manifest in project.files_named("package.json"):
        root = folder_of(manifest)
        reached.append((root, finder.at(root, only_folder=True)))
        for name in config.table(read_json(project, manifest).get("imports")):
            reached.append((name, finder.subpath_import(manifest, name)))
    for path in (each for name in config.CONFIG_NAMES for each in project.files_named(name)):
        for options in config.with_references(project, path):
            exact = [name for name in options.paths if "*" not in name]
            reached += [(name, finder.configured(folder_of(path), name)) for name in exact]
    found: dict[str, list[str]] = {}
    for name, paths in reached:
        for path in paths:
            found.setdefault(path, []).extend(re.findall(r"\w+", name)[-1:] or ["."])
    return found
