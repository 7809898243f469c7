"""Makes each header a submodule, so that one parse shows it only the names that it includes."""

import json
import os
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Collection

from headerlint.engine.scan.program import Once
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.sources import Source, read_source
from headerlint.model.bits import members

_PATH = os.path.abspath("/headerlint/module.modulemap")
"""The map exists only in the compiler's memory."""
ARGUMENTS = (
    # Before C++20, clang would else take an include guard for defined in every submodule.
    *("-Xclang", "-fmodules"),
    *("-Xclang", "-fmodules-local-submodule-visibility"),
    f"-fmodule-map-file={_PATH}",
    "-fmodule-name=headerlint",
    "-Wno-module-import-in-extern-c",
)
# These depend on the macros that are set where they are included.
_TEXTUAL = ("cassert", "version")
# With the blank line that usually follows, it makes up for the two lines of a guard.
_PRAGMA_ONCE = re.compile(rb"^[ \t]*#[ \t]*pragma[ \t]+once\b.*\n(?:\r?\n)?", re.MULTILINE)


class ModuleMap:
    def __init__(self, scan: Scan, readings: int, known_failures: Collection[str]) -> None:
        """A submodule is read as if alone, so a file that needs its includer gets none."""
        self._scan = scan
        scanner = scan.scanner
        read = [scanner.readings[index] for index in members(readings)]
        asked = {line.resolved for each in read for line in each.includes}
        self._counts = Counter(each.source for each in read if each.size)
        """In how many ways each file's code is read."""
        self._read = {each.source.name: each.source for each in read}
        self.files = {
            name: source
            for name, source in self._read.items()
            if name not in known_failures and self._fits(source, name in asked)
        }
        self._groups = {name: [name] for name in self.files}
        for name, source in self.files.items():
            alone = scan.alone(source)
            for line in alone.own.includes if alone else ():
                if line.resolved in self.files and self._reads(self.files[line.resolved], name):
                    self._join(name, line.resolved)

    def is_alone(self, source: Source) -> bool:
        """Whether the file has a submodule to itself. The files of a cycle share one."""
        return len(self._groups.get(source.name, ())) == 1

    def overlay(self) -> dict[str, bytes]:
        """The map, and the files whose protection against a second include does not suit it."""
        files = {_PATH: self._text()}
        for index, (name, source) in enumerate(self._read.items()):
            if name in self.files and not source.system and not _is_guarded(source):
                files[source.path] = read_source(source.path) + b"\n#pragma once\n"
            elif name not in self.files and _has_pragma_once(source):
                # Each submodule that includes it has to read it again, which the pragma forbids.
                guard = b"#ifndef HEADERLINT_%d\n#define HEADERLINT_%d\n" % (index, index)
                text = read_source(source.path).removeprefix(BOM_UTF8)
                files[source.path] = guard + _PRAGMA_ONCE.sub(b"", text, 1) + b"\n#endif\n"
        return files

    def _text(self) -> bytes:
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
        if source.system:
            # One that builds on no standard header, as a part of `Python.h` does, needs another.
            read = (scanner.readings[index].source for index in members(alone.readings))
            return any(map(scanner.is_standard, read))
        may_be_list = self._counts[source] > 1 or (asked and bool(alone.own.defines))
        return _is_guarded(source) or not may_be_list

    def _reads(self, source: Source, name: str) -> bool:
        alone = self._scan.alone(source)
        indexes = self._scan.scanner.readings_named[name]
        return alone is not None and any(alone.readings >> index & 1 for index in indexes)

    def _join(self, one: str, other: str) -> None:
        if (group := self._groups[one]) is not self._groups[other]:
            group += self._groups[other]
            self._groups.update(dict.fromkeys(group, group))


def _has_pragma_once(source: Source) -> bool:
    return Once in map(type, source.program.instructions)


def _is_guarded(source: Source) -> bool:
    return bool(source.program.guard()) or _has_pragma_once(source)
