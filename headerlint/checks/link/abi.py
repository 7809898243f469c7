"""Detects libraries built with another `_GLIBCXX_USE_CXX11_ABI` than their users get."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from headerlint.checks.evidence import Evidence, Group, Observation
from headerlint.checks.link.exports import is_abi_twin
from headerlint.checks.link.gaps import Gap
from headerlint.checks.link.libraries import Library, quoted_names
from headerlint.model.binaries import Format
from headerlint.model.mangling import demangle, signature
from headerlint.model.report import Description, Related
from headerlint.model.setup import Setup, macros_of
from headerlint.model.target import Target
from headerlint.model.wording import count

RULE = "abi-mismatch"
MACRO = "_GLIBCXX_USE_CXX11_ABI"

_STANDARD = re.compile(r"_Z(?:T[VIS]|GV)?Z?N?K?(?:S[tsabiod]|9__gnu_cxx)")


@dataclass(frozen=True, kw_only=True)
class AbiGap(Gap):
    """A symbol that the libraries export under the other ABI."""

    mismatch: Description

    def describe(self, group: Group[Self]) -> Description:
        return self.mismatch


def _shows(library: Library, abi: int) -> bool:
    """Whether a symbol of the library's own takes a `std::string` of that ABI."""
    own = (symbol for symbol in library.binary.exports if not _STANDARD.match(symbol))
    if abi:
        return any("cxx11" in symbol for symbol in own)
    return any("Ss" in symbol and "std::string" in demangle(symbol) for symbol in own)


def flipped_abi(old: Sequence[Library], new: Sequence[Library], config: str) -> list[Observation]:
    """The one fault behind all the symbols that a release has moved to the other ABI, if any."""
    kept = frozenset().union(*(library.exports for library in new))
    moved = [
        (library, symbol)
        for before in old
        if before.binary.format is Format.ELF and not before.is_module
        for symbol, key in before.own_exports.items()
        if symbol not in kept and not _STANDARD.match(symbol)
        for library in new
        if any(is_abi_twin(twin, symbol, signature(symbol)) for twin in library.by_key.get(key, ()))
    ]
    if not moved:
        return []
    was = int("cxx11" in moved[0][1])
    # A changed type can move one symbol's ABI tag. In a flip, each release has only its own kind.
    mixed = {library.name for library in old if _shows(library, 1 - was)}
    libraries = sorted({library for library, _ in moved}, key=lambda library: library.path)
    if not (libraries := [lib for lib in libraries if not (_shows(lib, was) or lib.name in mixed)]):
        return []
    who = quoted_names([library.name for library in libraries])
    flip = Observation(
        rule=RULE,
        path=libraries[0].path,
        subject=MACRO,
        message=(
            f"{who} {'is' if len(libraries) == 1 else 'are'} now built with `{MACRO}={1 - was}`, "
            f"and the old release with `{MACRO}={was}`"
        ),
        help=f"Tell users to rebuild with `-D{MACRO}={1 - was}`, or go back to `{MACRO}={was}`.",
        configs=(config,),
        remarks=(
            f"Code built against the old release loses {count(len(moved), 'symbol')}, "
            f"such as `{signature(moved[0][1]).name}`.",
        ),
        grouped=True,
    )
    return [flip]


def mismatch(
    libraries: Sequence[Library], twins: Sequence[Gap], setup: Setup, target: Target
) -> Sequence[Evidence]:
    """The evidence that users compile with another ABI. `twins` are exported under that one."""
    declared = macros_of(setup.arguments).get(MACRO)
    abi = int(declared != "0")
    others = [gap.absence.library for gap in twins if gap.absence.library]
    linked = [lib for lib in libraries if lib.binary.format is Format.ELF and not lib.is_module]
    # A bundled library may differ from the rest and do no harm, so one that agrees is enough.
    if not others and declared is not None and not any(_shows(lib, abi) for lib in linked):
        others = [library for library in linked if _shows(library, 1 - abi)]
    if not others:
        return []
    others = sorted(set(others), key=lambda library: library.path)
    place = target.declared_at.get(MACRO)
    said = f"`{MACRO}={abi}`" + (", the default," if declared is None else ",")
    who = quoted_names([library.name for library in others])
    whole = Observation(
        rule=RULE,
        path=others[0].path,
        subject=MACRO,
        message=(
            f"users compile with {said} but {who} {'is' if len(others) == 1 else 'are'} built "
            f"with `{MACRO}={1 - abi}`"
        ),
        help=(
            f"Declare `{MACRO}={1 - abi}` in the package's CMake or pkg-config files, "
            f"or rebuild with `{MACRO}={abi}`."
        ),
        configs=(setup.name,),
        remarks=("No function with a `std::string` in its signature links.",),
        grouped=True,
        related=(
            *([Related(place.path, place.line, "declared here")] if place else ()),
            *(
                Related(gap.declaration.path, gap.declaration.line, f"`{gap.signature.name}` fails")
                for gap in twins[:1]
            ),
        ),
    )
    return [AbiGap(**vars(replace(gap, rule=RULE)), mismatch=whole) for gap in twins] or [whole]
