"""Makes each header a submodule, so that one parse shows it only the names that it includes."""

import json
import os
from collections.abc import Collection

from headerlint.engine.scan.program import Once
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.sources import Source
from headerlint.model.bits import members

PATH = os.path.abspath("/headerlint/module.modulemap")
"""The map exists only in the compiler's memory."""
ARGUMENTS = (
    "-Xclang",
    "-fmodules-local-submodule-visibility",
    f"-fmodule-map-file={PATH}",
    "-fmodule-name=headerlint",
)
# These depend on the macros that are set where they are included.
_TEXTUAL = ("cassert", "version")


class ModuleMap:
    def __init__(self, scan: Scan, readings: int, known_failures: Collection[str]) -> None:
        """A submodule is read as if alone, so a file that needs its includer gets none."""
        self._scan = scan
        scanner = scan.scanner
        read = [scanner.readings[index] for index in members(readings)]
        asked = {line.resolved for each in read for line in each.includes}
        files = {each.source.name: each.source for each in read}
        files = {name: each for name, each in files.items() if name not in known_failures}
        self.files = {name: each for name, each in files.items() if self._fits(each, name in asked)}
        self._groups = {name: [name] for name in self.files}
        for name, source in self.files.items():
            alone = scan.alone(source)
            for line in alone.own.includes if alone else ():
                if line.resolved in self.files and self._reads(self.files[line.resolved], name):
                    self._join(name, line.resolved)

    def is_alone(self, source: Source) -> bool:
        """Whether the file has a submodule to itself. The files of a cycle share one."""
        return len(self._groups.get(source.name, ())) == 1

    def text(self) -> bytes:
        groups = {id(group): group for group in self._groups.values()}.values()
        lines = ["module headerlint {"]
        for index, group in enumerate(groups):
            paths = (json.dumps(self.files[name].path, ensure_ascii=False) for name in group)
            lines.append(f"module m{index} {{ header {' header '.join(paths)} export * }}")
        return os.fsencode("\n".join([*lines, "}"]))

    def _fits(self, source: Source, asked: bool) -> bool:
        if source.standard:
            return source.spot.path not in _TEXTUAL
        scanner = self._scan.scanner
        if source.text is not None or (
            source.system and (not asked or scanner.is_standard(source))
        ):
            return False
        alone = self._scan.alone(source)
        if alone is None or alone.readings & scanner.failing:
            return False
        program = source.program
        guarded = program.guard() or Once in map(type, program.instructions)
        return bool(guarded) or not (alone.has_code or alone.own.defines)

    def _reads(self, source: Source, name: str) -> bool:
        alone = self._scan.alone(source)
        indexes = self._scan.scanner.readings_named[name]
        return alone is not None and any(alone.readings >> index & 1 for index in indexes)

    def _join(self, one: str, other: str) -> None:
        if (group := self._groups[one]) is not self._groups[other]:
            group += self._groups[other]
            self._groups.update(dict.fromkeys(group, group))
