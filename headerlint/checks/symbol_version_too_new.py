"""symbol-version-too-new: a library that needs a newer C or C++ runtime than its platform has."""

from collections.abc import Iterator

from headerlint.analysis.link.libraries import Library
from headerlint.analysis.link.loading import Loader
from headerlint.analysis.link.wording import quoted_names
from headerlint.catalog.platforms import Limit, Version, split_version
from headerlint.catalog.rules import get_rule
from headerlint.context.link import LinkContext
from headerlint.model.mangling import signature
from headerlint.model.report import Finding, Related

RULE = "symbol-version-too-new"


def check(context: LinkContext) -> Iterator[Finding]:
    for loader in context.loaders:
        yield from too_new_versions(loader)


def too_new_versions(loader: Loader) -> Iterator[Finding]:
    """One finding for the newest version of each family: one toolchain is the cause of them all."""
    over: dict[tuple[str, Limit], list[tuple[Library, set[str]]]] = {}
    for library in loader.libraries:
        for limit, versions in _over_limit(loader, library).items():
            newest = max(versions, key=lambda name: (versions[name], name))
            over.setdefault((newest, limit), []).append((library, set(versions)))
    for (version, limit), users in over.items():
        yield _finding(version, limit, users)


def _over_limit(loader: Loader, library: Library) -> dict[Limit, dict[str, Version]]:
    over: dict[Limit, dict[str, Version]] = {}
    needs = loader.closure(library).needs[library]
    for needed, names in library.binary.needed_versions.items():
        if needed in needs and needs[needed].library:
            continue  # It brings its own copy of that library.
        for name in names:
            parts = split_version(name)
            limit = parts and loader.policy.limits.get(parts[0])
            if parts and limit and _trim(parts[1]) > _trim(limit.version):
                over.setdefault(limit, {})[name] = parts[1]
    return over


def _trim(version: Version) -> Version:
    return _trim(version[:-1]) if version and not version[-1] else version


def _finding(version: str, limit: Limit, users: list[tuple[Library, set[str]]]) -> Finding:
    users.sort(key=lambda user: (user[0].is_module, user[0].path))
    symbols = {
        f"{signature(wanted.symbol)}@{wanted.version}"
        for library, versions in users
        for wanted in library.binary.imports
        if wanted.version in versions
    }
    who = quoted_names([library.name for library, _ in users])
    older = "glibc" if limit.name.startswith("GLIBC_") else "C++ runtime"
    return Finding(
        rule=RULE,
        severity=get_rule(RULE).severity,
        path=users[0][0].path,
        subject=version,
        message=(
            f"{who} need{'s' * (len(users) == 1)} `{version}`, "
            f"but {limit.source} allows `{limit.name}` at most"
        ),
        help=(
            f"Build against an older {older}, as the platform's manylinux image does, "
            "or declare a newer platform."
        ),
        grouped=True,
        members=tuple(sorted(symbols)),
        related=tuple(Related(lib.path, 0, "needs it too") for lib, _ in users[1:]),
    )
