"""Lays out an install plan in a scratch folder, and ties what lies there to its sources."""

import os
import posixpath
import re
import shutil
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from headerlint.catalog.dependencies import project_name
from headerlint.cxx.directives import included_names, resolve_include
from headerlint.errors import TargetError
from headerlint.inputs.builds.plan import Installed, Plan, modified, normal
from headerlint.inputs.headers import collect, notice_about
from headerlint.inputs.kinds import (
    has_header_suffix,
    is_build_file,
    is_header,
    is_includable,
    is_library,
)
from headerlint.inputs.layout import find_layout
from headerlint.inputs.shipment import Shipment, list_folder, walk
from headerlint.inputs.usage import Usage
from headerlint.model.files import read_text
from headerlint.model.report import Notice, Place
from headerlint.model.setup import newest_standard
from headerlint.model.target import Build, Target, Uninstalled

_RULE = re.compile(r"^\s*(?:install(?:_headers|_subdir)?|target_sources)\s*\(", re.IGNORECASE)
_NO_RULES = (
    "The build installs no header, so those of its sources were checked, with those that it "
    "generates. Is an option that turns on its install rules off?"
)


@dataclass(frozen=True)
class Stage:
    plan: Plan
    shipment: Shipment
    placed: Mapping[Path, Installed]
    """Each file that was laid out, by where it now lies."""
    missing: tuple[Installed, ...]
    has_rules: bool

    def supplies(self, target: Target) -> list[Path]:
        """The include folders of the build's dependencies.

        One inside the project counts only if the project asks its users for that package too.
        """
        plan = self.plan
        declared = [project_name(each.name) for each in target.dependencies if not each.private]
        own = {parent for each in self.placed.values() for parent in each.source.parents}

        def is_supplied(folder: Path) -> bool:
            home = next(filter(folder.is_relative_to, (plan.folder, plan.source)), None)
            if not home or any(map(folder.is_relative_to, set(plan.found) - own)):
                return True
            path = re.sub(r"[^a-z]", "", str(folder.relative_to(home)).lower())
            return any(name and name in path for name in declared)

        folders = dict.fromkeys((*plan.include_dirs, *plan.found))
        return [each for each in folders if each not in own and is_supplied(each) and each.is_dir()]

    def adopt(self, target: Target, *, lasting: bool) -> Target:
        """Adds what the build knows to its staged target. `lasting` sources outlive the run."""
        plan = self.plan
        paths = {**target.files, **target.libraries}
        paths |= {self.shipment.relative(f): f for f in self.placed if is_build_file(f.name)}
        origins = {path: self.placed[file] for path, file in paths.items() if file in self.placed}
        built = max((modified(origins[path].source) for path in target.libraries), default=0)
        absent = [each.destination for each in self.missing if not plan.is_source(each.source)]
        build = Build(
            generated=tuple(p for p, each in origins.items() if not plan.is_source(each.source)),
            not_generated=tuple(
                file.as_posix().partition("/include/")[2] or file.name
                for file in absent
                if _is_for_including(file)
            ),
            not_built=tuple(sorted({file.name for file in absent if is_library(file.name)})),
            newer=tuple(
                path
                for path in sorted(target.files.keys() & origins.keys())
                if 0 < built < modified(origins[path].source)
            ),
            uninstalled=tuple(self._uninstalled(target, origins)),
        )
        flags = Usage()
        # With no package file, the build's own standard is all that says what the headers need.
        for flag in () if target.package_files else plan.standards:
            flags.add_minimum("c++" + flag[-2:])
        return replace(
            target,
            build=build,
            checkout=plan.source if lasting else None,
            sources={path: each.source for path, each in origins.items() if lasting},
            std=target.std or newest_standard(flags.standards),
            notices=(*target.notices, *self._notices(target, build)),
        )

    def _notices(self, target: Target, build: Build) -> Iterator[Notice]:
        plan = self.plan
        if not self.has_rules:
            yield Notice(message=_NO_RULES)
        if edited := self._names(plan.edited):
            what = f"The install rules may be out of date. Run `{plan.refresh}`, as these changed"
            yield from notice_about(edited, what, incomplete=True)
        gone = (each.source for each in self.missing if plan.is_source(each.source))
        what = "Installing would fail, as an install rule names files that do not exist"
        yield from notice_about(self._names(gone), what, incomplete=True)
        what = "Not checked, as building has yet to generate them"
        yield from notice_about(build.not_generated, what, incomplete=True)
        what = "Files that the install scripts of these would write are not checked"
        yield from notice_about(self._names(plan.scripts), what, incomplete=True)
        what = "Not built yet" if target.libraries else "Nothing is built, so no link rule ran on"
        yield from notice_about(build.not_built, what)
        yield from notice_about(build.newer, "Edited since the libraries were built")

    def _names(self, files: Iterable[Path]) -> list[str]:
        return [Path(os.path.relpath(file, self.plan.source)).as_posix() for file in files]

    def _uninstalled(
        self, target: Target, origins: Mapping[str, Installed]
    ) -> Iterator[Uninstalled]:
        """Finds the includes that only the project's own folders satisfy."""
        plan = self.plan
        homes = (plan.source, plan.folder)
        searched = [each for each in plan.include_dirs if any(map(each.is_relative_to, homes))]
        installed = {each.source for each in plan.files}

        @cache
        def find(beside: Path, written: str) -> Path | None:
            above = (each for each in beside.parents if each.is_relative_to(plan.source))
            folders = (beside, *searched, *above)
            return next(filter(os.path.isfile, (normal(each / written) for each in folders)), None)

        for path in filter(origins.__contains__, target.files):
            includer = origins[path]
            for written, _ in included_names(read_text(target.files[path])):
                if resolve_include(written, (posixpath.dirname(path), ""), target.files):
                    continue
                if (file := find(includer.source.parent, written)) and file not in installed:
                    source, build_file = self._names((file, includer.build_file))
                    rule = Place(build_file, _line_of_rule(includer))
                    yield Uninstalled(includer=path, written=written, source=source, rule=rule)


def stage(
    plan: Plan, name: str, scratch: Callable[[], Path], libraries: bool, homes: tuple[Path, Path]
) -> Stage:
    """Copies what the plan installs, as `DESTDIR=SCRATCH` would have it. Nothing is run.

    `homes` are the user's build and source folders. Where a package file names the plan's scratch
    folders it is given these instead, so that its fault is the same in every run and revision.
    """
    has_rules = any(_is_for_including(each.destination) for each in plan.files)
    if not has_rules:
        plan = replace(plan, files=(*plan.files, *_headers_of_sources(plan, scratch)))
    root = scratch()
    places = {root.joinpath(*each.destination.parts[1:]): each for each in plan.files}
    missing = {
        place: each
        for place, each in places.items()
        if not (os.path.exists(each.source) or (each.link and plan.is_source(each.source)))
    }
    placed = {
        place: each
        for place, each in places.items()
        if place not in missing and _is_read(each, libraries)
    }
    try:
        for folder in {place.parent for place in placed}:
            folder.mkdir(parents=True, exist_ok=True)
        # Every folder is made before any link, so that nothing is written through one.
        for place, each in placed.items():
            if each.link:
                place.symlink_to(each.link)
            elif is_build_file(place.name):
                content = each.source.read_bytes()
                for used, home in zip((plan.folder, plan.source), homes, strict=True):
                    content = content.replace(
                        os.fsencode(used.as_posix()), os.fsencode(home.as_posix())
                    )
                place.write_bytes(content)
            else:
                shutil.copyfile(each.source, place)
    except OSError as error:
        raise TargetError(f"Cannot lay out what {name} installs: {error}.") from error
    prefix = root.joinpath(*plan.prefix.parts[1:])
    headers = (place for place in placed if has_header_suffix(place.name))
    folder = prefix if all(place.is_relative_to(prefix) for place in headers) else root
    folder.mkdir(parents=True, exist_ok=True)
    shipment = replace(list_folder(folder, name), place="", temporary=True)
    omitted = frozenset(shipment.relative(place) for place in places.keys() - placed.keys())
    shipment = replace(shipment, omitted=omitted)
    return Stage(plan, shipment, placed, tuple(missing.values()), has_rules)


def _is_for_including(destination: Path) -> bool:
    return has_header_suffix(destination.name) or "include" in destination.parts


def _is_read(file: Installed, libraries: bool) -> bool:
    name = file.destination.name
    if is_library(name):
        return libraries
    if "." not in name and not file.link and not _is_for_including(file.destination):
        return is_header(file.source.parent, file.source.name)
    return is_includable(name) or is_build_file(name)


def _line_of_rule(file: Installed) -> int:
    """The line of the build file that lists the file, else its first install rule; 0 if none."""
    lines = list(enumerate(read_text(file.build_file).split("\n"), 1))
    name = re.compile(rf"^[^#]*(?<![\w.-]){re.escape(file.source.name)}(?![\w.-])")
    found = [n for n, line in lines if name.search(line)][-1:]
    return next(iter(found or [n for n, line in lines if _RULE.match(line)]), 0)


def _headers_of_sources(plan: Plan, scratch: Callable[[], Path]) -> Iterator[Installed]:
    """Stands in for install rules: the checkout's headers, and the generated ones they include."""
    sources = list_folder(plan.source, str(plan.source))
    own = tuple(path for path in sources.files if plan.is_source(plan.source / path))
    roots, _ = find_layout(replace(sources, files=own), (), scratch)
    files = {path: file for path, file in collect(roots).files.items() if plan.is_source(file)}
    generated = [plan.folder / p for p in walk(plan.folder).files if has_header_suffix(p)]
    pending = list(files)
    for path in pending:
        for written, _ in included_names(read_text(files[path])):
            if not resolve_include(written, (posixpath.dirname(path), ""), files):
                flagged = (normal(folder / written) for folder in plan.include_dirs)
                alike = (file for file in generated if file.as_posix().endswith(f"/{written}"))
                if file := next((f for f in (*flagged, *alike) if f in generated), None):
                    files[written] = file
                    pending.append(written)
    for path, file in files.items():
        yield Installed(file, normal(plan.prefix / "include" / path), plan.stamp)
