"""Lists what a package offers to its users' builds, so that a later release can be held to it."""

import os
import posixpath

from headerlint.model.report import Offer, Offered
from headerlint.model.target import Target, Tool


def offers_of(target: Target) -> tuple[Offer, ...]:
    """The package's files, targets and modules, sorted; none for a bare include folder."""
    if not target.package_files and any(map(target.folder.is_relative_to, target.roots)):
        return ()
    offers = {Offer(kind=Offered.HEADERS, std=target.std or "")}
    for path in (path for path in target.package_files if path.endswith(".cmake")):
        stem = path.removesuffix(".cmake")
        versions = (f"{stem}Version.cmake", f"{stem}-version.cmake")
        for file in (path, *(each for each in versions if os.path.isfile(target.folder / each))):
            offers.add(Offer(kind=Offered.FILE, name=posixpath.basename(file), path=file))
    for each in target.entrances:
        kind = Offered.TARGET if each.tool is Tool.CMAKE else Offered.MODULE
        offers.add(Offer(kind=kind, name=each.name, path=each.place.path, std=each.std or ""))
    return tuple(sorted(offers))
