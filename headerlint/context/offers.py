"""Lists what a package offers to its users' builds, so that a later release can be held to it."""

import os
import posixpath
import re
from itertools import chain

from headerlint.model.files import read_text
from headerlint.model.report import Offer, Offered
from headerlint.model.target import Target, Tool

_IN_NAME = re.compile(r"(?:^|[-_@ /])v?(\d+(?:\.\d+)+)")
_IN_FILE = re.compile(r'^(?:Version:|set\(PACKAGE_VERSION)\s*"?(\d+(?:\.\d+)*)', re.MULTILINE)


def version_of(target: Target) -> str:
    """The version in an archive's name, or else in the package files or the target's name."""
    named = _IN_NAME.findall(target.name)[:1] if target.is_packed else []
    paths = (offer.path for offer in offers_of(target) if offer.path)
    stated = (found for p in paths for found in _IN_FILE.findall(read_text(target.folder / p)))
    return next(chain(named, stated, _IN_NAME.findall(target.name)[-1:]), "")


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
