"""Explains the includes that were not found."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property, partial
from posixpath import basename

from headerlint.catalog.backends import Backend
from headerlint.catalog.dependencies import (
    missing_dependency,
    unsupplied_headers_package,
    unsupplied_native_wheels,
)
from headerlint.catalog.standard_names import load_standard_names
from headerlint.checks.compile.backend_names import BackendNames
from headerlint.checks.compile.cause import Cause, CompileRule, under_guard
from headerlint.context.siblings import families
from headerlint.context.target_context import TargetContext
from headerlint.cxx.conditions import macros_in
from headerlint.model.facts import Facts, Include, Position, is_outside
from headerlint.model.report import Related
from headerlint.toolchain import is_from_other_stdlib, toolchain_gap


class IncludeCauses:
    def __init__(self, context: TargetContext, facts: Facts, owners: BackendNames) -> None:
        self._context = context
        self._graph = facts.graph
        self._setup = facts.setup
        self._owners = owners
        self._missing = owners.missing
        self.gap = cache(self._gap)
        self._of_file = cache(self._explain_file)

    def explain(self, header: str, missing: Sequence[Include]) -> list[Cause]:
        by_file: dict[str, list[Include]] = defaultdict(list)
        for include in missing:
            if not self.gap(include.written):
                for line in self._in_library(header, include):
                    by_file[line.path].append(line)
        return [cause for lines in by_file.values() for cause in self._of_file(tuple(lines))]

    def _in_library(self, header: str, missing: Include) -> list[Include]:
        """The library's lines for a missing file. A compiler's own `intrin.h` only forwards."""
        if not is_outside(missing.path):
            return [missing]
        if basename(missing.path) != basename(missing.written):
            return []
        files = sorted(self._graph.closure(header))
        lines = (line for path in files for line in self._graph.includes.get(path, ()))
        return [line for line in lines if line.resolved == missing.path]

    def crossing(
        self, include: Include, backend: Backend, need: Cause | None = None, family: str = ""
    ) -> Cause:
        """Blames neutral code for including an SDK's header, or one that fails at `need`."""
        what, needs = (family, "need") if family else (f"`{include.written}`", "needs")
        guard, here = under_guard(self._context, backend), f"needs {backend.title} here"
        advice = f"Put the include and its uses {guard}, or in a header for {backend.title}."
        if macro := self._switched_on(include, backend):
            advice = (
                f"The library itself defines `{macro}`, so all its users need {backend.title}. "
                "Declare that as a dependency, or ship a build without it."
            )
        return Cause(
            rule=CompileRule.BACKEND_INCLUDE,
            subject=include.written,
            at=self.position(include),
            backend=backend.name,
            message=f"neutral header includes {what}, which {needs} {backend.title}",
            help=advice,
            is_built_in=macro is not None,
            related=(self._context.related(need.at.path, need.at.line, here),) if need else (),
        )

    def _switched_on(self, include: Include, backend: Backend) -> str | None:
        """The backend's guard that the include is under, if a header always defines it."""
        names = self._context.names
        conditions = names.surroundings(include.path, include.line).conditions
        for macro in (macro for condition in conditions for macro in macros_in(condition)):
            if self._context.is_guard(macro, backend) and any(
                not each.conditions and self._graph.reaches(include.path, each.path)
                for each in names.declarations(macro)
            ):
                return macro
        return None

    def beside(self, at: Position, written: str) -> Cause:
        """Explains an include in angle brackets that is found only next to the file with it."""
        cause = self._explain(Include(at.path, at.line, written, None))
        if cause.supplier or cause.backend:
            return cause
        return Cause(
            rule=CompileRule.COMPILE_ERROR,
            subject=written,
            at=at,
            message=f"`<{written}>` is next to this header, where only quotes would find it",
            help=f'Write `#include "{written}"`.',
        )

    def position(self, include: Include) -> Position:
        bracket = re.search(r'[<"]', self._context.names.source_line(include.path, include.line))
        return Position(include.path, include.line, bracket.end() if bracket else 1)

    def _gap(self, written: str) -> str | None:
        """Why a missing file is no fault of the library's, if it is none."""
        if gap := toolchain_gap(self._setup, written):
            return gap
        build = self._context.target.build
        for path in build.not_generated if build else ():
            # A folder that is not there yet stands for all that will be in it.
            if f"/{path}".endswith(f"/{written}") or written.startswith(f"{path}/"):
                return f"it needs {written}, which building has yet to generate"
        if backend := self.in_partial_sdk(written):
            return f"it needs {written}, which this {backend.title} SDK lacks: add it with -I"
        return None

    def in_partial_sdk(self, written: str) -> Backend | None:
        """The backend that the config has, though not this header of its SDK."""
        for backend in self._context.backends.values():
            is_sdk = not backend.condition and backend not in self._owners.absent
            if is_sdk and backend.has_header(written):
                return backend
        return None

    def _explain_file(self, missing: tuple[Include, ...]) -> list[Cause]:
        causes = []
        by_written = {include.written: include for include in reversed(missing)}
        by_glob = families(sorted(name for name in by_written if "/" in name))
        gathered = {name for members in by_glob.values() for name in members}
        by_glob |= {name: (name,) for name in sorted(by_written.keys() - gathered)}
        for glob, members in by_glob.items():
            lines = sorted(by_written[written] for written in members)
            each = [self._explain(include) for include in lines]
            # Some files of a generated family are named for a backend by chance, as cuDNN ops are.
            typical = next((n for n, cause in enumerate(each) if cause.backend is None), 0)
            if len(each) == 1 or each[typical].supplier or each[typical].is_misplaced_file:
                causes += each
            else:
                cause = self._explain(lines[typical], f"{len(members):,} files `{glob}`")
                causes.append(replace(cause, subject=glob, at=each[0].at, members=members))
        return sorted(causes, key=lambda cause: cause.at)

    def _not_in_dialect(self, written: str, c_form: str, at: Position) -> Cause:
        """Explains a header of the C++ library that is not found, as it never is in C."""
        is_wrapper = c_form != written
        return Cause(
            rule=CompileRule.COMPILE_ERROR,
            subject=written,
            at=at,
            message=f"includes `<{written}>`, which only a C++ library has",
            help=f"Include `<{c_form}>` instead."
            if is_wrapper
            else "Put the include and its uses under a test of `__cplusplus`.",
        )

    def _explain(self, include: Include, family: str = "") -> Cause:
        """Explains one include. A `family`, such as "12 files `ops/*.h`", stands for it."""
        written, at = include.written, self.position(include)
        if spelling := self._true_spelling(include):
            return Cause(
                rule=CompileRule.INCLUDE_CASE,
                subject=written,
                at=at,
                message=f"`{written}` is found only where file names ignore case, as on Windows",
                help=f"Write `{spelling}`.",
            )
        standard = load_standard_names()
        if standard.has_header(written) and "." not in written:
            return self._not_in_dialect(written, standard.c_form(written), at)
        start = f"includes {family}, which are" if family else f"includes `{written}`, which is"
        if root := self._further_root(include):
            return Cause(
                rule=CompileRule.UNSHIPPED_INCLUDE,
                subject=written,
                at=at,
                message=f"{start} installed only under `{root}`, and that is no include root",
                help=f"Have the package's CMake or pkg-config file add `{root}` to the include "
                "path, or write the whole paths. To check it as a root, pass it with `--root`.",
                supplier=root,
            )
        if backend := self._owners.of_include(written):
            return self.crossing(include, backend, family=family)
        if standard.has_header(written) or is_from_other_stdlib(written):
            return Cause(
                rule=CompileRule.COMPILE_ERROR,
                subject=written,
                at=at,
                message=f"`<{written}>` is not part of this platform's standard library",
                help=f"Test for it with `__has_include(<{written}>)`, or pass another `--stdlib`.",
            )
        return self._not_shipped(include, at, start)

    def _not_shipped(self, include: Include, at: Position, start: str) -> Cause:
        """Tells a dependency's header from one of the library's own. `start` opens the message."""
        written = include.written
        cause = partial(Cause, subject=written, at=at)
        project = load_standard_names().project(written)
        target = self._context.target
        declared = missing_dependency(target, written)
        # The library's own run-time package bears its name, and holds no headers.
        if declared and self._missing.is_named_as_own(include, declared.name):
            declared = None
        dependency = cause(
            rule=CompileRule.EXTERNAL_INCLUDE,
            message=f"{start} not on the include path",
            help="Pass its package with `--with`, or its folder with `-I`, "
            "to check the code that uses it.",
            supplier=project,
            is_dependency=True,
            packages=(declared.name,) if declared else (),
        )
        if declared or self._context.is_dependency(written, self._setup):
            return dependency
        if left_out := self._missing.uninstalled(include):
            rule = left_out.rule
            return cause(
                rule=CompileRule.UNSHIPPED_INCLUDE,
                message=f"{start} in no install rule",
                help=f"Install `{left_out.source}` too, or remove the include. This header is "
                f"installed by {rule.path}{f':{rule.line}' if rule.line else ''}.",
            )
        if template := self._missing.template(written):
            return cause(
                rule=CompileRule.UNSHIPPED_INCLUDE,
                message=f"{start} written by the build, from `{template}`",
                help="Configure the build and pass its folder with `-I`, "
                "or check the tree that it installs, which must hold the file.",
            )
        if namesake := self._missing.namesake(include):
            spelling = self._context.names.spelling(namesake)
            return cause(
                rule=CompileRule.UNSHIPPED_INCLUDE,
                message=f"{start} not installed under that path",
                help=f"If `{namesake}` is meant, write `<{spelling}>`.",
                related=(Related(namesake, 1, "installed here"),),
            )
        if self._missing.is_own(include):
            if siblings := self._missing.siblings(include):
                return replace(dependency, packages=tuple(siblings))
            return cause(
                rule=CompileRule.UNSHIPPED_INCLUDE,
                message=f"{start} not installed",
                help="Install what it includes, remove the include, "
                "or stop installing this header.",
            )
        globs = ", ".join(f'"{glob}"' for glob in project.split())
        names_project = "/" in written or load_standard_names().is_third_party(written)
        if names_project and (wheels := unsupplied_native_wheels(target)):
            return replace(dependency, packages=tuple(wheels))
        package = unsupplied_headers_package(target)
        return cause(
            rule=CompileRule.EXTERNAL_INCLUDE,
            is_dependency=names_project and target.lacks_metadata,
            is_unlisted=target.lacks_metadata,
            packages=(package,) if package else (),
            message=f"{start} neither shipped nor declared as a dependency",
            help="Keep it out of installed headers, ship it, or declare it: "
            f"`dependencies = [{globs}]`. `--with` supplies it for a check.",
            supplier=project,
        )

    def _further_root(self, include: Include) -> str | None:
        """The folder in which this include would be found, if other missing files would be too."""
        roots = sorted(self._missing.roots_for(include.written))
        best = max(roots, key=lambda root: self._found_under[root], default=None)
        return best if best and self._found_under[best] > 1 else None

    @cached_property
    def _found_under(self) -> Counter[str]:
        lines = (line for lines in self._graph.includes.values() for line in lines)
        return Counter(
            root
            for written in {line.written for line in lines if line.resolved is None}
            for root in self._missing.roots_for(written)
            if not self._missing.only_forwards(root + written, written)
        )

    def _true_spelling(self, include: Include) -> str | None:
        written = include.written.replace("\\", "/")
        if written != written.lower() and load_standard_names().has_header(written.lower()):
            return written.lower()
        found = self._context.names.ignoring_case(include.path, written)
        if found is None or found == include.path:
            return None
        tail = found[-len(written) :]
        spelling = tail if tail.lower() == written.lower() else self._context.names.spelling(found)
        return None if spelling == include.written else spelling
