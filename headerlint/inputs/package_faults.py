"""Finds what a package's CMake and pkg-config files name and its users will not have."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from headerlint.inputs.prefixes import is_absolute, prefix_of, relocate
from headerlint.inputs.shipment import Shipment
from headerlint.inputs.usage import INCLUDE_FOLDER, Reference, Usage
from headerlint.model.files import read_text
from headerlint.model.report import Place
from headerlint.model.target import Flaw, PackageFault, TargetKind

_ON_EVERY_MACHINE = re.compile(r"/usr(?:/local)?/include/?|/System/Library/.*")
_SYSTEM_PATH = re.compile(r"(?:/usr(?:/local)?)?/(?:include|lib\d*|libexec|s?bin|share|etc)(?:/|$)")
_LIBRARY_NAMES = ("lib{}.so", "lib{}.a", "lib{}.dylib", "lib{}.tbd", "lib{}.dll.a", "{}.lib")


def package_faults(usage: Usage, shipment: Shipment, omitted: Sequence[Path]) -> list[PackageFault]:
    """Finds what is wrong with the package files.

    `omitted` are the roots that most headers need and that no package file names.
    """
    found = [(Flaw.UNDEFINED, each.written, each) for each in usage.undefined_targets]
    found += _bad_paths(usage.paths, shipment)
    if shipment.kind is TargetKind.WHEEL:
        # A wheel goes wherever its user's environment lies.
        fixed = (each for each in usage.prefixes if not _is_inside(each, shipment))
        found += ((Flaw.BUILD_MACHINE, each.written, each) for each in fixed)
    declared = [each for each in usage.paths if each.role == INCLUDE_FOLDER]
    if declared and len(declared) >= len(usage.folders):
        found += ((Flaw.OMITTED, shipment.relative(root), declared[0]) for root in omitted)
    found.sort(key=lambda fault: bool(fault[2].only_for))
    unique = {(subject, each.line[0]): (flaw, each) for flaw, subject, each in reversed(found)}
    return [
        _fault(flaw, subject, reference, shipment)
        for (subject, _), (flaw, reference) in sorted(unique.items(), key=lambda item: item[0])
    ]


def _bad_paths(paths: list[Reference], shipment: Shipment) -> Iterator[tuple[Flaw, str, Reference]]:
    is_portable = shipment.kind in (TargetKind.WHEEL, TargetKind.CONDA)
    for reference in paths:
        written = reference.written
        path = relocate(written, reference.line[0])
        is_search = path.name.startswith("-l")
        # Only a package that is installed with the system's others may rely on their files.
        is_systems = _SYSTEM_PATH.match(written) and not is_portable
        file = reference.line[0]
        if file.suffix == ".pc" and file.parent.name != "pkgconfig":
            continue
        if not is_absolute(written) or _ON_EVERY_MACHINE.fullmatch(written):
            continue
        if not _is_inside(reference, shipment):
            if not is_systems:
                subject = written.rpartition("/")[0] if is_search else written
                yield Flaw.BUILD_MACHINE, subject, reference
        elif not shipment.split and not (is_systems and path != Path(os.path.normpath(written))):
            names = [n.format(path.name[2:]) for n in _LIBRARY_NAMES] if is_search else [path.name]
            if not any(shipment.has(path.parent / name) for name in names):
                yield Flaw.NOT_SHIPPED, shipment.relative(path.parent / names[0]), reference


def _is_inside(reference: Reference, shipment: Shipment) -> bool:
    file = reference.line[0]
    path = relocate(reference.written, file)
    homes = [shipment.folder, prefix_of(file)]
    if shipment.site:
        # A wheel's files may name its environment's, such as `../../../include`.
        homes += shipment.site.parents[2:3]
    # The target may have been named through a symbolic link.
    real = Path(os.path.realpath(path))
    return any(path.is_relative_to(home) or real.is_relative_to(home.resolve()) for home in homes)


def _fault(flaw: Flaw, subject: str, reference: Reference, shipment: Shipment) -> PackageFault:
    file, first = reference.line
    lines = read_text(file).split("\n")
    # A command may span many lines, of which one holds the end of the name.
    tail = reference.written.rstrip("/").rpartition("/")[2]
    line = first
    for number, text in enumerate(lines[first - 1 :], first):
        if tail in text:
            line = number
        if tail in text or text.rstrip().endswith(")") or file.suffix == ".pc":
            break
    return PackageFault(
        flaw=flaw,
        subject=subject,
        role=reference.role,
        only_for=reference.only_for,
        place=Place(shipment.relative(file), line),
        source="".join(lines[line - 1 : line]),
    )
