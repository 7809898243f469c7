"""symbol-version-too-new: a library that needs a newer C or C++ runtime than its platform has."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from headerlint.catalog.platforms import Limit, split_version
from headerlint.checks.evidence import Evidence, Group
from headerlint.checks.link.context import LinkContext
from headerlint.checks.link.libraries import Library, quoted_names
from headerlint.checks.link.loading import Loader
from headerlint.checks.registry import checks
from headerlint.model.mangling import signature
from headerlint.model.report import Description, Related

RULE = "symbol-version-too-new"

_RUNTIMES = {"GLIBC": "glibc", "GCC": "libgcc", "ZLIB": "zlib", "LIBATOMIC": "libatomic"}


@dataclass(frozen=True)
class TooNew(Evidence):
    """A symbol version over the platform's `limit`; with no limit, a symbol that it refuses."""

    loader: Loader
    library: Library
    name: str
    limit: Limit | None = None
    versions: frozenset[str] = frozenset()
    """All that the library needs over that limit, of which `name` is the newest."""
    rule = RULE

    def describe(self, group: Group[Self]) -> Description:
        users, limit = group.evidence, self.limit
        who = quoted_names([user.library.name for user in users])
        if limit:
            is_ordered = limit.name and split_version(self.name)
            allowed = f"allows `{limit.name}` at most" if is_ordered else "does not allow it"
            problem = f"but {limit.source} {allowed}"
            older = _RUNTIMES.get(self.name.partition("_")[0], "C++ runtime")
            advice = f"Build against an older {older}, as the platform's manylinux image does"
        else:
            problem = f"which not every system of {self.loader.policy.name} has"
            advice = "Build in the platform's manylinux image"
        symbols = {
            f"{signature(wanted.symbol)}@{wanted.version}"
            for user in users
            for wanted in user.library.binary.imports
            if wanted.version in user.versions
        }
        return Description(
            rule=RULE,
            path=self.library.path,
            subject=self.name,
            message=f"{who} {'needs' if len(users) == 1 else 'need'} `{self.name}`, {problem}",
            help=f"{advice}, or declare a newer platform.",
            grouped=True,
            members=tuple(sorted(symbols)),
            related=tuple(Related(user.library.path, 0, "needs it too") for user in users[1:]),
        )


@checks(LinkContext, RULE)
def check(context: LinkContext) -> Iterator[TooNew]:
    for loader in context.loaders:
        for library in loader.libraries:
            yield from too_new_versions(loader, library)


def too_new_versions(loader: Loader, library: Library) -> Iterator[TooNew]:
    """Yields the newest version of each family that is over its limit, and each refused symbol."""
    policy, binary = loader.policy, library.binary
    shipped = {needed for needed, found in loader.needs_of(library).items() if found.library}
    over: dict[Limit, set[str]] = {}
    for needed, names in binary.needed_versions.items():
        for name in () if needed in shipped else names:
            if (limit := policy.limit(name)) and not limit.allows(name):
                over.setdefault(limit, set()).add(name)
    for limit, versions in over.items():
        newest = max(versions, key=lambda name: (split_version(name) or ("", ()), name))
        yield TooNew(loader, library, newest, limit, frozenset(versions))
    # A policy may allow a version, and still know of systems that lack some of its symbols.
    refused = {s for needed in set(binary.needed) - shipped for s in policy.refused.get(needed, ())}
    for wanted in binary.imports:
        limit = policy.limit(wanted.version)
        if wanted.symbol in refused and (not limit or limit.allows(wanted.version)):
            yield TooNew(loader, library, wanted.symbol)
