"""needed-library-missing: a library or a linker script needs a library that cannot be found."""

import posixpath
from collections.abc import Iterator

from headerlint.checks.link import needed
from headerlint.checks.link.context import LinkContext
from headerlint.checks.link.packages import Packages
from headerlint.checks.link.wording import quoted_names
from headerlint.checks.registry import checks
from headerlint.model.binaries import Format
from headerlint.model.report import Finding


@checks(LinkContext, "needed-library-missing")
def check(context: LinkContext) -> Iterator[Finding]:
    for loader in context.loaders:
        yield from needed.missing_libraries(loader, loader.libraries)
    yield from _script_findings(context)
    yield from (needed.missing_slice(*lacking) for lacking in context.missing_slices)
    if assumed := sorted(set().union(*map(needed.assumed_libraries, context.loaders))):
        context.notify(
            f"Other packages are assumed to bring {quoted_names(assumed)}. "
            "Give them with --with to check the symbols that are imported from them."
        )


def _script_findings(context: LinkContext) -> Iterator[Finding]:
    shipped = context.shipped
    paths = [*context.run.target.libraries, *shipped.scripts, *shipped.unreadable]
    paths += [location for library in shipped.libraries for location in library.locations]
    names = set(map(posixpath.basename, paths))
    policy = context.policy(Format.ELF, "")
    packages = Packages(context.run.target, ())
    for script, inputs in shipped.scripts.items():
        for name in inputs:
            # `-lname` and a fixed path are for the user's machine to supply.
            outside = (
                name.startswith(("-", "/", "=")) or policy.provider(name) or packages.bring(name)
            )
            if not outside and posixpath.basename(name) not in names:
                yield needed.missing_script_input(script, name)
