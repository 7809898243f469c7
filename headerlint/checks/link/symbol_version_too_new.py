"""symbol-version-too-new: a library that needs a newer C or C++ runtime than its platform has."""

from collections.abc import Iterator

from headerlint.catalog.platforms import Limit, split_version
from headerlint.catalog.rules import get_rule
from headerlint.checks.link.context import LinkContext
from headerlint.checks.link.libraries import Library
from headerlint.checks.link.loading import Loader
from headerlint.checks.link.wording import quoted_names
from headerlint.checks.registry import checks
from headerlint.model.mangling import signature
from headerlint.model.report import Finding, Related

RULE = "symbol-version-too-new"

_RUNTIMES = {"GLIBC": "glibc", "GCC": "libgcc", "ZLIB": "zlib", "LIBATOMIC": "libatomic"}


@checks(LinkContext, RULE)
def check(context: LinkContext) -> Iterator[Finding]:
    for loader in context.loaders:
        yield from too_new_versions(loader)


def too_new_versions(loader: Loader) -> Iterator[Finding]:
    """One finding for the newest version of each family: one toolchain is the cause of them all."""
    over: dict[tuple[str, Limit], list[tuple[Library, set[str]]]] = {}
    for library in loader.libraries:
        for limit, versions in _over_limit(loader, library).items():
            newest = max(versions, key=lambda name: (split_version(name) or ("", ()), name))
            over.setdefault((newest, limit), []).append((library, versions))
    for (version, limit), users in over.items():
        yield _finding(version, limit, users)
    yield from _refused_symbols(loader)


def _over_limit(loader: Loader, library: Library) -> dict[Limit, set[str]]:
    over: dict[Limit, set[str]] = {}
    for needed, names in library.binary.needed_versions.items():
        for name in () if _has_own_copy(loader, library, needed) else names:
            if (limit := loader.policy.limit(name)) and not limit.allows(name):
                over.setdefault(limit, set()).add(name)
    return over


def _has_own_copy(loader: Loader, library: Library, needed: str) -> bool:
    found = loader.closure(library).needs[library].get(needed)
    return bool(found and found.library)


def _refused_symbols(loader: Loader) -> Iterator[Finding]:
    """A policy may allow a version, and still know of systems that lack some of its symbols."""
    policy = loader.policy
    users: dict[str, list[Library]] = {}
    for library in loader.libraries:
        refused = {
            symbol
            for needed in library.binary.needed
            if not _has_own_copy(loader, library, needed)
            for symbol in policy.refused.get(needed, ())
        }
        for wanted in library.binary.imports:
            limit = policy.limit(wanted.version)
            if wanted.symbol in refused and (not limit or limit.allows(wanted.version)):
                users.setdefault(wanted.symbol, []).append(library)
    for symbol, libraries in users.items():
        who = quoted_names([library.name for library in libraries])
        yield Finding(
            rule=RULE,
            severity=get_rule(RULE).severity,
            path=libraries[0].path,
            subject=symbol,
            message=(
                f"{who} need{'s' * (len(libraries) == 1)} `{symbol}`, "
                f"which not every system of {policy.name} has"
            ),
            help="Build in the platform's manylinux image, or declare a newer platform.",
            grouped=True,
            related=tuple(Related(library.path, 0, "needs it too") for library in libraries[1:]),
        )


def _finding(version: str, limit: Limit, users: list[tuple[Library, set[str]]]) -> Finding:
    users.sort(key=lambda user: (user[0].is_module, user[0].path))
    symbols = {
        f"{signature(wanted.symbol)}@{wanted.version}"
        for library, versions in users
        for wanted in library.binary.imports
        if wanted.version in versions
    }
    who = quoted_names([library.name for library, _ in users])
    family = version.partition("_")[0]
    older = _RUNTIMES.get(family, "C++ runtime")
    allowed = f"allows `{limit.name}` at most"
    if not limit.name or not split_version(version):
        allowed = "does not allow it"
    return Finding(
        rule=RULE,
        severity=get_rule(RULE).severity,
        path=users[0][0].path,
        subject=version,
        message=f"{who} need{'s' * (len(users) == 1)} `{version}`, but {limit.source} {allowed}",
        help=(
            f"Build against an older {older}, as the platform's manylinux image does, "
            "or declare a newer platform."
        ),
        grouped=True,
        members=tuple(sorted(symbols)),
        related=tuple(Related(lib.path, 0, "needs it too") for lib, _ in users[1:]),
    )
