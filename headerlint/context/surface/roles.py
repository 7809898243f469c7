"""Each header's role, from the settings, its path, its opening comment and who includes it."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from posixpath import commonpath, dirname

from headerlint.catalog.profiles import Profile
from headerlint.context.surface.entry_points import infer_entry_points
from headerlint.context.surface.paths import internal_sign, test_sign, vendored_folder
from headerlint.context.surface.vocabulary import vocabulary
from headerlint.cxx.name_index import NameIndex
from headerlint.model.globs import matches
from headerlint.model.report import Role, SurfaceRow
from headerlint.model.target import Target

_BANNER_LENGTH = 4000
_Judged = tuple[Role, str]


class Surface:
    """Works a role out when it is first asked for, so that a run on a few headers stays quick."""

    def __init__(self, target: Target, profile: Profile, names: NameIndex) -> None:
        self._target = target
        self._profile = profile
        self._names = names
        self._judged = cache(self._judge)
        self._mark = cache(self._find_mark)

    def role(self, path: str) -> Role:
        return self._judged(path)[0]

    def reason(self, path: str) -> str:
        """The evidence for the role; empty for an ordinary public header."""
        return self._judged(path)[1]

    @property
    def entry_points(self) -> tuple[str, ...]:
        """Of the whole target, whatever is selected; sorted."""
        return tuple(sorted(self._entry_points))

    def rows(self, headers: Iterable[str]) -> tuple[SurfaceRow, ...]:
        """For those that are not ordinary public headers."""
        rows = (SurfaceRow(header, *self._judged(header)) for header in sorted(headers))
        return tuple(row for row in rows if row.role is not Role.PUBLIC)

    def is_public(self, path: str) -> bool:
        """Whether users are meant to include it themselves."""
        return self.role(path) in (Role.ENTRY_POINT, Role.PUBLIC)

    def is_exposed(self, path: str) -> bool:
        """Whether users get its declarations: it is public, or a part of a public header."""
        return self.is_public(path) or self.role(path) is Role.PART

    def is_vendored(self, path: str) -> bool:
        return self._vendored(path) is not None

    def why_harmless(self, header: str) -> str | None:
        """Why no user meets a failure of this header, if none does."""
        if self.is_exposed(header):
            return None
        kinds = {Role.VENDORED: "only vendored headers", Role.TEST_SUPPORT: "only test support"}
        return f"It breaks {kinds.get(self.role(header), 'no public header')}."

    def includers(self, path: str) -> Iterator[str]:
        """The files that include it under any condition, directly or not, the nearest first."""
        seen, queue = {path}, deque([path])
        while queue:
            for line in self._names.includers(queue.popleft()):
                if line.path not in seen:
                    seen.add(line.path)
                    queue.append(line.path)
                    yield line.path

    def _judge(self, path: str) -> _Judged:
        if path in self._entry_points:
            return Role.ENTRY_POINT, self._entry_points[path]
        if listed := self._listed(path):
            return listed
        if (mark := self._mark(path)) is None:
            return Role.PUBLIC, ""
        role, sign = mark
        way_in = next(filter(self._is_way_in, self.includers(path)), None)
        if way_in is None:
            return role, f"{sign}, and no public header includes it"
        # What a public header includes is no test support, as in a library for writing tests.
        if role is Role.TEST_SUPPORT and not (sign := internal_sign(self.own_part(path)) or ""):
            return Role.PUBLIC, ""
        return Role.PART, f"{sign}, and users get it through `{way_in}`"

    def _listed(self, path: str) -> _Judged | None:
        """The role that the settings or the profile give it."""
        profile = self._profile
        if why := self._vendored(path):
            return Role.VENDORED, why
        if matches(path, profile.private):
            return Role.INTERNAL, "it is listed under `private`"
        if profile.public and not matches(path, profile.public):
            return Role.INTERNAL, "it is not listed under `public`"
        return None

    def _vendored(self, path: str) -> str | None:
        if matches(path, self._profile.vendored):
            return "it is listed under `vendored`"
        folder = vendored_folder(dirname(self.own_part(path)))
        return folder and f"it lies under `{folder}/`"

    def _find_mark(self, path: str) -> _Judged | None:
        """What the header itself says against being public. `public` overrules it."""
        if self._profile.public:
            return None
        own = self.own_part(path)
        if sign := test_sign(own):
            return Role.TEST_SUPPORT, sign
        if sign := internal_sign(own):
            return Role.INTERNAL, sign
        if vocabulary().says_internal(self._names.text(path)[:_BANNER_LENGTH]):
            return Role.INTERNAL, "its opening lines say that it is internal"
        return None

    def _is_way_in(self, path: str) -> bool:
        return path in self._entry_points or not (self._listed(path) or self._mark(path))

    def own_part(self, path: str) -> str:
        """Without the folders that all headers share, whose names set none of them apart."""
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
