"""Each header's role, from the settings, its path, its opening comment and who includes it."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from posixpath import commonpath, dirname
from typing import NamedTuple

from headerlint.catalog.profiles import Profile
from headerlint.context.surface.entry_points import infer_entry_points
from headerlint.context.surface.vocabulary import (
    Sign,
    internal_sign,
    test_sign,
    vendored_folder,
    vocabulary,
)
from headerlint.cxx.name_index import NameIndex
from headerlint.model.globs import matches
from headerlint.model.graph import walk
from headerlint.model.report import Role, SurfaceRow
from headerlint.model.target import Target

PRIVATE_PRAGMA = re.compile(r"IWYU pragma: private|pragma qt_sync_skip_header_check")
_BANNER_LENGTH = 4000


class _Judged(NamedTuple):
    role: Role
    reason: str = ""
    sign: Sign | None = None


class Surface:
    """Works a role out when it is first asked for, so that a run on a few headers stays quick."""

    def __init__(self, target: Target, profile: Profile, names: NameIndex) -> None:
        self._target = target
        self._profile = profile
        self._names = names
        self._judged = cache(self._judge)
        self._mark = cache(self._find_mark)

    def role(self, path: str) -> Role:
        return self._judged(path).role

    def reason(self, path: str) -> str:
        """The evidence for the role; empty for an ordinary public header."""
        return self._judged(path).reason

    @property
    def entry_points(self) -> tuple[str, ...]:
        """The headers that users start from, sorted, whatever is selected."""
        return tuple(sorted(self._entry_points))

    def rows(self, headers: Iterable[str]) -> tuple[SurfaceRow, ...]:
        """The report's rows for those headers that are not ordinary public ones."""
        rows = (
            SurfaceRow(header, self.role(header), self.reason(header)) for header in sorted(headers)
        )
        return tuple(row for row in rows if row.role is not Role.PUBLIC)

    def is_public(self, path: str) -> bool:
        """Whether users are meant to include it themselves."""
        return self.role(path) in (Role.ENTRY_POINT, Role.PUBLIC)

    def is_exposed(self, path: str) -> bool:
        """Whether users get its declarations: it is public, or a part of a public header."""
        return self.is_public(path) or self.role(path) is Role.PART

    def is_vendored(self, path: str) -> bool:
        return self._vendored(path) is not None

    def sign(self, path: str) -> Sign | None:
        """What shows that users never get this header; None if they do."""
        return self._judged(path).sign

    def is_surely_private(self, path: str) -> bool:
        """Whether a proof, and no mere guess, shows that users never get this header."""
        sign = self.sign(path)
        return sign is not None and sign.is_proof

    def is_stated_internal(self, path: str) -> bool:
        """Whether its folder or a pragma tells users not to include it themselves."""
        mark = self._mark(path)
        return bool(mark and mark.sign and mark.sign.is_proof)

    def includers(self, path: str) -> Iterator[str]:
        """The files that include it under any condition, directly or not, the nearest first."""
        above = walk([path], lambda file: (line.path for line in self._names.includers(file)))
        return (file for file, via in above if via is not None)

    def _judge(self, path: str) -> _Judged:
        if path in self._entry_points:
            return _Judged(Role.ENTRY_POINT, self._entry_points[path])
        if listed := self._listed(path):
            return listed
        if (mark := self._mark(path)) is None:
            return _Judged(Role.PUBLIC)
        way_in = next(filter(self._is_way_in, self.includers(path)), None)
        if way_in is None:
            return mark._replace(reason=f"{mark.reason}, and no public header includes it")
        # What a public header includes is no test support, as in a library for writing tests.
        if mark.role is Role.TEST_SUPPORT and (mark := self._named_internal(path)) is None:
            return _Judged(Role.PUBLIC)
        return _Judged(Role.PART, f"{mark.reason}, and users get it through `{way_in}`")

    def _listed(self, path: str) -> _Judged | None:
        """The role that the settings or the profile give it."""
        profile = self._profile
        if vendored := self._vendored(path):
            return vendored
        if matches(path, profile.private):
            return _Judged(Role.INTERNAL, "it is listed under `private`", Sign.LISTED_PRIVATE)
        if profile.public and not matches(path, profile.public):
            return _Judged(Role.INTERNAL, "it is not listed under `public`", Sign.LISTED_PRIVATE)
        return None

    def _vendored(self, path: str) -> _Judged | None:
        if matches(path, self._profile.vendored):
            return _Judged(Role.VENDORED, "it is listed under `vendored`", Sign.LISTED_VENDORED)
        if folder := vendored_folder(dirname(self.own_part(path))):
            return _Judged(Role.VENDORED, f"it lies under `{folder}/`", Sign.VENDORED_FOLDER)
        return None

    def _find_mark(self, path: str) -> _Judged | None:
        """What the header itself says against being public. `public` overrules it."""
        if self._profile.public:
            return None
        banner, named = self._names.text(path)[:_BANNER_LENGTH], self._named_internal(path)
        if named and named.sign is Sign.INTERNAL_FOLDER:
            return named
        if PRIVATE_PRAGMA.search(banner):
            return _Judged(Role.INTERNAL, "a pragma marks it as private", Sign.PRIVATE_PRAGMA)
        if reason := test_sign(self.own_part(path)):
            return _Judged(Role.TEST_SUPPORT, reason, Sign.TEST_WORD)
        if named:
            return named
        if vocabulary().says_internal(banner):
            reason = "its opening lines say that it is internal"
            return _Judged(Role.INTERNAL, reason, Sign.INTERNAL_COMMENT)
        return None

    def _named_internal(self, path: str) -> _Judged | None:
        found = internal_sign(self.own_part(path))
        return found and _Judged(Role.INTERNAL, found[1], found[0])

    def _is_way_in(self, path: str) -> bool:
        return path in self._entry_points or not (self._listed(path) or self._mark(path))

    def own_part(self, path: str) -> str:
        """The path without the folders that all headers share, which set none of them apart."""
        return path.removeprefix(self._shared_folder)

    @cached_property
    def _shared_folder(self) -> str:
        headers = self._target.headers
        return f"{commonpath([dirname(headers[0]), dirname(headers[-1])])}/" if headers else ""

    @cached_property
    def _entry_points(self) -> Mapping[str, str]:
        if globs := self._profile.entry_points:
            listed = (header for header in self._target.headers if matches(header, globs))
            return dict.fromkeys(listed, "it is listed under `entry-points`")

        def may_be_public(path: str) -> bool:
            return not self._listed(path) and not internal_sign(self.own_part(path))

        return infer_entry_points(self._target, self._names, may_be_public)
