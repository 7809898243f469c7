"""Explains the includes that were not found."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial

from headerlint.analysis.compile.advice import under_guard
from headerlint.analysis.compile.backend_names import BackendNames
from headerlint.analysis.compile.cause import Cause, CompileRule
from headerlint.analysis.compile.families import include_families
from headerlint.analysis.target_context import TargetContext
from headerlint.catalog.backends import Backend
from headerlint.catalog.standard_names import load_standard_names
from headerlint.model.facts import Include, Position, is_outside
from headerlint.model.report import Related
from headerlint.model.setup import Setup
from headerlint.toolchain import toolchain_gap

_PRIVATE_FOLDERS = frozenset(
    {".", "..", "src", "source", "detail", "details", "impl", "internal", "private", "generated"}
)


class IncludeCauses:
    def __init__(self, context: TargetContext, setup: Setup, owners: BackendNames) -> None:
        self._context = context
        self._setup = setup
        self._owners = owners
        self.gap = cache(self._gap)
        self._of_file = cache(self._explain_file)

    def explain(self, missing: Sequence[Include]) -> list[Cause]:
        by_file: dict[str, list[Include]] = defaultdict(list)
        for include in missing:
            if not is_outside(include.path) and not self.gap(include.written):
                by_file[include.path].append(include)
        return [cause for lines in by_file.values() for cause in self._of_file(tuple(lines))]

    def crossing(
        self, include: Include, backend: Backend, need: Cause | None = None, family: str = ""
    ) -> Cause:
        """Neutral code includes an SDK's header, or a backend header that fails at `need`."""
        what, needs = (family, "need") if family else (f"`{include.written}`", "needs")
        guard, here = under_guard(self._context, backend), f"needs {backend.title} here"
        return Cause(
            rule=CompileRule.BACKEND_INCLUDE,
            subject=include.written,
            at=self.position(include),
            backend=backend.name,
            message=f"neutral header includes {what}, which {needs} {backend.title}",
            help=f"Put the include and its uses {guard}, or in a header for {backend.title}.",
            related=(self._context.related(need.at.path, need.at.line, here),) if need else (),
        )

    def position(self, include: Include) -> Position:
        bracket = re.search(r'[<"]', self._context.names.source_line(include.path, include.line))
        return Position(include.path, include.line, bracket.end() if bracket else 1)

    def _gap(self, written: str) -> str | None:
        """Why a missing file is no fault of the library's, if it is none."""
        if gap := toolchain_gap(self._setup, written):
            return gap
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
        for glob, members in include_families(sorted(by_written)).items():
            lines = sorted(by_written[written] for written in members)
            each = [self._explain(include) for include in lines]
            # Some files of a generated family are named for a backend by chance, as cuDNN ops are.
            typical = next((n for n, cause in enumerate(each) if cause.backend is None), 0)
            if len(each) == 1 or each[typical].rule is CompileRule.INCLUDE_CASE:
                causes += each
            else:
                cause = self._explain(lines[typical], f"{len(members):,} files `{glob}`")
                causes.append(replace(cause, subject=glob, at=each[0].at, members=members))
        return sorted(causes, key=lambda cause: cause.at)

    def _explain(self, include: Include, family: str = "") -> Cause:
        """`family`, such as "12 files `ops/*.h`", takes the include's place in the message."""
        written, at = include.written, self.position(include)
        if spelling := self._true_spelling(include):
            return Cause(
                rule=CompileRule.INCLUDE_CASE,
                subject=written,
                at=at,
                message=f"`{written}` is found only where file names ignore case, as on Windows",
                help=f"Write `{spelling}`.",
            )
        if backend := self._owners.of_include(written):
            return self.crossing(include, backend, family=family)
        if load_standard_names().has_header(written):
            return Cause(
                rule=CompileRule.COMPILE_ERROR,
                subject=written,
                at=at,
                message=f"`<{written}>` is not part of this platform's standard library",
                help=f"Test for it with `__has_include(<{written}>)`, or pass another `--stdlib`.",
            )
        start = f"includes {family}, which are" if family else f"includes `{written}`, which is"
        return self._not_shipped(include, at, start)

    def _not_shipped(self, include: Include, at: Position, start: str) -> Cause:
        """Tells a dependency's header from one of the library's own. `start` opens the message."""
        written = include.written
        cause = partial(Cause, subject=written, at=at)
        if self._context.is_dependency(written, self._setup):
            return cause(
                rule=CompileRule.EXTERNAL_INCLUDE,
                message=f"{start} not on the include path",
                help="Pass its folder with `-I` to check the code that uses it.",
                excuse="It is a declared dependency.",
            )
        if namesake := self._namesake(written):
            spelling = self._context.names.spelling(namesake)
            return cause(
                rule=CompileRule.UNSHIPPED_INCLUDE,
                message=f"{start} not installed under that path",
                help=f"If `{namesake}` is meant, write `<{spelling}>`.",
                related=(Related(namesake, 1, "installed here"),),
            )
        if self._is_own(include):
            return cause(
                rule=CompileRule.UNSHIPPED_INCLUDE,
                message=f"{start} not installed",
                help="Install what it includes, remove the include, "
                "or stop installing this header.",
            )
        return cause(
            rule=CompileRule.EXTERNAL_INCLUDE,
            message=f"{start} neither shipped nor declared as a dependency",
            help="Keep it out of installed headers, ship it, or declare it: "
            f'`dependencies = ["{written.partition("/")[0]}"]`.',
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

    def _namesake(self, written: str) -> str | None:
        """The one installed file whose path ends as the include does, or the other way round."""
        paths = self._by_basename.get(posixpath.basename(written), [])
        alike = [p for p in paths if p.endswith(f"/{written}") or written.endswith(f"/{p}")]
        return alike[0] if len(alike) == 1 and not self._is_well_known(written) else None

    def _is_own(self, include: Include) -> bool:
        first, slash, _ = include.written.partition("/")
        if slash:
            return first in _PRIVATE_FOLDERS or any(
                posixpath.join(folder, first) in self._folders
                for folder in ("", posixpath.dirname(include.path))
            )
        if self._is_well_known(first):
            return False
        project = re.split(r"[^a-z0-9]", include.path.lower())[0]
        is_quoted = f'"{first}"' in self._context.names.source_line(include.path, include.line)
        return is_quoted or re.split(r"[^a-z0-9]", first.lower())[0] in (project, "config")

    def _is_well_known(self, written: str) -> bool:
        return load_standard_names().is_third_party(written) or any(
            backend.has_header(written) for backend in self._context.backends.values()
        )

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
