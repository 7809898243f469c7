"""Headers that a user's machine has and this toolchain lacks. No library is to blame for them."""

from headerlint.catalog.systems import load_gaps
from headerlint.model.globs import matches
from headerlint.model.setup import Setup
from headerlint.toolchain.platforms import platform_of_triple


def toolchain_gap(setup: Setup, written: str) -> str | None:
    """For an include that was not found: why it is the toolchain's fault, or None if it is not."""
    system = platform_of_triple(setup.triple).system.name
    labels = {folder.label for folder in setup.search}
    name = written.lower() if setup.ignore_case else written
    for gap in load_gaps():
        globs = [glob.lower() for glob in gap.headers] if setup.ignore_case else gap.headers
        applies = system in gap.systems if gap.systems else True
        if applies and gap.unless not in labels and matches(name, globs):
            return f"it needs {written}, {gap.reason}"
    return None
