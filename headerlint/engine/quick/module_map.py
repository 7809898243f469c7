"""Makes each header a submodule, so that one parse shows it only the names that it includes."""

import json
import os
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from operator import or_

from headerlint.cxx import skim
from headerlint.engine.scan.program import Once
from headerlint.engine.scan.scan import Scan
from headerlint.engine.scan.scanner import Visit
from headerlint.engine.scan.sources import Source, read_source
from headerlint.model.bits import members
from headerlint.model.graph import walk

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
# clang ties an unnamed namespace to the submodule that first opens it, unless it is inline.
_UNNAMED = re.compile(rb"^[ \t]*namespace(?=\s*\{)", re.MULTILINE)
# Each reading of a lambda makes a new type, so such a part of libc++ must be read only once.
_NAMED_LAMBDA = re.compile(rb"^\S.*\bconstexpr auto \w+ = \[", re.MULTILINE)
_FEWEST_OPENINGS = 200
_INCLUDES_BETWEEN = 16


class ModuleMap:
    def __init__(
        self, scan: Scan, headers: Sequence[Visit], known_failures: Collection[str]
    ) -> None:
        """Gives each file a submodule, which is read as if alone, unless it needs its includer."""
        self._scan = scan
        scanner = scan.scanner
        readings = reduce(or_, (header.readings for header in headers), 0)
        self._included = reduce(or_, (c.readings for header in headers for c in header.children), 0)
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
            for other in self._next_submodules(source):
                if self._reads(self.files[other], name):
                    self._join(name, other)
        self.copies = {
            source: f"{source.path}.again"
            for source in scan.twice_of(header.source for header in headers)
            if source.name in self.files and not _is_guarded(source) and '"' not in source.path
        }
        """For each unguarded header, a file that includes it and then repeats its text."""

    def is_alone(self, source: Source) -> bool:
        """Whether the file has a submodule to itself. The files of a cycle share one."""
        return len(self._groups.get(source.name, ())) == 1

    def overlay(self) -> dict[str, bytes]:
        """The map, the copies, and the files whose text does not suit submodules as it is."""
        files = {_PATH: self._text()}
        for index, (name, source) in enumerate(self._read.items()):
            if source.text is not None:
                continue
            stored = read_source(source.path).removeprefix(BOM_UTF8)
            text = _UNNAMED.sub(b"inline namespace", stored)
            if copy := self.copies.get(source):
                files[copy] = b'#include "%s"\n' % os.fsencode(source.path) + text
            if name in self.files and not source.system and not _is_guarded(source):
                text += b"\n#pragma once\n"
            elif name not in self.files and _has_pragma_once(source):
                # Each submodule that includes it has to read it again, which the pragma forbids.
                guard = b"#ifndef HEADERLINT_%d\n#define HEADERLINT_%d\n" % (index, index)
                text = guard + _PRAGMA_ONCE.sub(b"", text, 1) + b"\n#endif\n"
            if text != stored:
                files[source.path] = text
        return files

    def _text(self) -> bytes:
        groups = {id(group): group for group in self._groups.values()}.values()
        modules = [[self.files[name].path for name in group] for group in groups]
        modules += ([copy] for copy in self.copies.values())
        lines = ["module headerlint {"]
        for index, module in enumerate(modules):
            paths = (json.dumps(path, ensure_ascii=False) for path in module)
            lines.append(f"module m{index} {{ header {' header '.join(paths)} export * }}")
        return os.fsencode("\n".join([*lines, "}"]))

    def _fits(self, source: Source, asked: bool) -> bool:
        if source.standard:
            return source.spot.path not in _TEXTUAL
        scanner = self._scan.scanner
        if source.system and source.spot.path.startswith("__"):
            return bool(_NAMED_LAMBDA.search(read_source(source.path)) and self._scan.alone(source))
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
        if self._uses_includers_macros(source):
            return False
        may_be_list = self._counts[source] > 1 or (asked and bool(alone.own.defines))
        return _is_guarded(source) or not may_be_list

    def _uses_includers_macros(self, source: Source) -> bool:
        """Whether it has includers, and none of them reads it as it reads alone."""
        scanner = self._scan.scanner
        indexes = scanner.readings_named[source.name]
        seen = [scanner.readings[index] for index in indexes if self._included >> index & 1]
        alone = ((each, self._scan.alone(each.source)) for each in seen)
        return bool(seen) and not any(visit and visit.own is each for each, visit in alone)

    def _next_submodules(self, source: Source) -> Iterator[str]:
        """The files in the map that it includes, itself or through files outside the map."""

        def outside_the_map(visit: Visit) -> Iterator[Visit]:
            own = (each for each in visit.children if not each.source.system)
            return (each for each in own if each.source.name not in self.files)

        alone = self._scan.alone(source)
        for visit, _ in walk([alone] if alone else [], outside_the_map):
            names = (line.resolved for line in visit.own.includes)
            yield from (name for name in names if name and name in self.files)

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


class CrowdedNamespaces:
    """Keeps the pass from slowing down on a namespace that thousands of headers open.

    To look up a namespace, clang walks back through all its openings until one is visible, and few
    are to a submodule. One in the main file is visible to all, and so ends the walk.
    """

    def __init__(self, scan: Scan, headers: Sequence[Visit]) -> None:
        codes = ((each.source.name, each.source.program.code) for each in headers)
        opened = {path: name for path, code in codes if (name := skim.first_namespace(code))}
        counts = Counter(opened.values())
        self._openers = {name: 0 for name in sorted(counts) if counts[name] >= _FEWEST_OPENINGS}
        """For each, the readings of the headers that start by opening it."""
        for path, name in opened.items():
            if name in self._openers:
                self._openers[name] |= scan.readings_named(path)

    def reopened_in(self, includes: str) -> str:
        """The text of a main file, with the namespaces opened between its lines."""
        openings = "".join(f"namespace {name} {{}}\n" for name in self._openers)
        lines = enumerate(includes.split("\n")[:-1], start=1)
        return "".join(
            f"{line}\n{'' if number % _INCLUDES_BETWEEN else openings}" for number, line in lines
        )

    def would_help(self, header: Visit) -> bool:
        """Whether those openings could mend the header, as they do a lone `using namespace`."""
        named = self._openers.keys() & skim.used_namespaces(header.source.program.code)
        return any(not header.readings & self._openers[name] for name in named)
