"""Tells whose a missing file is: the library's, a backend's or another project's."""

import os
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, cached_property, partial
from pathlib import Path

from headerlint.catalog.backends import Backend
from headerlint.catalog.dependencies import project_name, unsupplied_siblings
from headerlint.catalog.standard_names import load_standard_names
from headerlint.context.target_context import TargetContext
from headerlint.model.facts import Include
from headerlint.model.target import TargetKind, Uninstalled

# No project installs its headers under such a name, so these are folders of a source tree.
_SOURCE_FOLDER = re.compile(
    r"\.\.?|src|source|include|lib|details?|impl|internal|private|generated|build|config"
    r"|common|core|options|port|tests?|tools|utils?|utilities"
)
TEMPLATE = re.compile(r"(?:\.(?:in|cmake|cmakein|meson))+(?=$|\.h\w*$)")
_SHORTEST_NAME = 3
_BUILD_FILES = ("CMakeLists.txt", "configure.ac", "meson.build")


class MissingFiles:
    def __init__(self, context: TargetContext) -> None:
        self._context = context
        self._names = context.names
        self._supports = cache(self._find_support)
        self._siblings = cache(partial(unsupplied_siblings, context.target))

    def backend(self, written: str, among: Iterable[Backend]) -> Backend | None:
        """The backend whose SDK has the file, or for whose builds alone the library installs it."""
        backends = tuple(among)
        if sdk := next((backend for backend in backends if backend.has_header(written)), None):
            return sdk
        marked = (b for b in self._context.marks(written, backends) if not b.is_vague(written))
        if self._is_under_own_folder(written):
            return next(filter(self._supports, marked), None)
        return next(marked, None)

    def is_own(self, include: Include) -> bool:
        written = include.written
        if self._is_under_own_folder(written):
            return True
        if self._is_well_known(written):
            return False
        is_quoted = f'"{written}"' in self._names.source_line(include.path, include.line)
        first, slash, _ = written.partition("/")
        if slash:
            beside = posixpath.join(posixpath.dirname(include.path), first)
            return is_quoted and beside in self._folders
        project = _first_word(self._names.spelling(include.path))
        is_named = len(project) >= _SHORTEST_NAME and first.lower().startswith(project)
        return is_quoted or is_named or _first_word(first) in (project, "config")

    def siblings(self, include: Include) -> list[str]:
        """The packages of the same project that may have a file which seems to be the library's."""
        path = include.written if "/" in include.written else self._names.spelling(include.path)
        folder, slash, _ = path.partition("/")
        is_shared = slash and not _SOURCE_FOLDER.fullmatch(folder)
        return self._siblings(folder) if is_shared else []

    def is_named_as_own(self, include: Include, package: str) -> bool:
        """Whether a file in no folder, and the package that seems to hold it, bear our own name."""
        folder, slash, _ = self._names.spelling(include.path).partition("/")
        is_alike = _first_word(include.written) == project_name(package) == folder.lower()
        return is_alike and bool(slash) and "/" not in include.written

    def namesake(self, include: Include) -> str | None:
        """The one installed file whose path ends as the include does, or the other way round."""
        written = include.written
        alike = [
            path
            for path in self._by_basename.get(posixpath.basename(written), ())
            if path.endswith(f"/{written}") or written.endswith(f"/{self._names.spelling(path)}")
            if not self.only_forwards(path, written)
        ]
        return alike[0] if len(alike) == 1 and not self._is_well_known(written) else None

    def roots_for(self, written: str) -> list[str]:
        """The folders in which an include would be found, each with a `/` at its end."""
        if "/" not in written and self._is_well_known(written):
            return []
        paths = self._by_basename.get(posixpath.basename(written), ())
        return [path.removesuffix(written) for path in paths if path.endswith(f"/{written}")]

    def only_forwards(self, path: str, written: str) -> bool:
        """Whether a file of that name has the same include, and so is not the file meant."""
        return any(line.written == written for line in self._names.includes(path))

    def uninstalled(self, include: Include) -> Uninstalled | None:
        """The file of the project's sources that the include means, if no install rule has it."""
        build = self._context.target.build
        listed = (
            (each for each in build.uninstalled if each.includer == include.path) if build else ()
        )
        return next((each for each in listed if each.written == include.written), None)

    def template(self, written: str) -> str | None:
        """The name of the file, such as `config.h.in`, from which a build writes this one."""
        return self._templates.get(posixpath.basename(written))

    def _is_under_own_folder(self, written: str) -> bool:
        first, slash, _ = written.partition("/")
        if not slash:
            return False
        if _SOURCE_FOLDER.fullmatch(first):
            return True
        # Several projects install under `google/`, and a system's `sys/` has many owners too.
        top = load_standard_names().top_folder(written)
        return any(root + top in self._folders for root in self._names.root_prefixes)

    def _is_well_known(self, written: str) -> bool:
        return load_standard_names().is_third_party(written) or any(
            backend.has_header(written) for backend in self._context.backends.values()
        )

    def _find_support(self, backend: Backend) -> bool:
        """Whether the library shows that it has builds for a device, beyond the names of its files.

        Every build has a CPU and a system, and the words for those are common: a robot has an arm.
        """
        if backend.condition:
            return False
        context = self._context
        marked = (path for path in context.target.files if context.marks(path, (backend,)))
        includes = (line for path in marked for line in self._names.includes(path))
        return (
            backend.name in context.profile.guards
            or any(line.resolved is None and backend.has_header(line.written) for line in includes)
            or any(map(backend.has_guard, self._names.tested_macros()))
        )

    @cached_property
    def _templates(self) -> Mapping[str, str]:
        target = self._context.target
        if target.kind is not TargetKind.PREFIX:
            return {}
        names = {name for _, _, files in os.walk(target.folder) for name in files if ".h" in name}
        # The target may be only the `include` folder of a source tree.
        for folder in target.folder.absolute().parents[:2]:
            if any((folder / name).is_file() for name in _BUILD_FILES):
                names.update(file.name for file in _near_top(folder))
        templates = sorted(filter(TEMPLATE.search, names), reverse=True)
        return {TEMPLATE.sub("", name): name for name in templates}

    @cached_property
    def _by_basename(self) -> Mapping[str, list[str]]:
        paths = defaultdict(list)
        for path in self._context.target.files:
            paths[path.rpartition("/")[2]].append(path)
        return paths

    @cached_property
    def _folders(self) -> frozenset[str]:
        leaves = {path.rpartition("/")[0] for path in self._context.target.files}
        return frozenset(
            leaf[: slash.start()] for leaf in leaves for slash in re.finditer("/", f"{leaf}/")
        )


def _near_top(folder: Path) -> list[Path]:
    return [file for depth in range(3) for file in folder.glob(f"{'*/' * depth}*.h*")]


def _first_word(path: str) -> str:
    return re.split(r"[^a-z0-9]", path.lower())[0]
