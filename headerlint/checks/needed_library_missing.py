"""needed-library-missing: a library or a linker script needs a library that cannot be found."""

import posixpath
from collections.abc import Iterator

from headerlint.analysis.link import needed
from headerlint.context.link import LinkContext
from headerlint.model.binaries import Format
from headerlint.model.report import Finding


def check(context: LinkContext) -> Iterator[Finding]:
    for loader in context.loaders:
        yield from needed.missing_libraries(loader, loader.libraries)
    yield from _script_findings(context)


def _script_findings(context: LinkContext) -> Iterator[Finding]:
    shipped = context.shipped
    paths = [*context.run.target.libraries, *shipped.scripts, *shipped.unreadable]
    paths += [location for library in shipped.libraries for location in library.locations]
    names = set(map(posixpath.basename, paths))
    policy = context.policy(Format.ELF)
    for script, inputs in shipped.scripts.items():
        for name in inputs:
            # `-lname` and a fixed path are for the user's machine to supply.
            outside = name.startswith(("-", "/", "=")) or policy.provider(name)
            if not outside and posixpath.basename(name) not in names:
                yield needed.missing_script_input(script, name)
