"""Follows the assignments of a package's config file. No command that has an effect is run.

Much depends on the user's build. Flags are taken from the likeliest path through the files, and
faults only from the lines that every build runs.
"""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from fnmatch import fnmatchcase
from itertools import takewhile
from pathlib import Path

from headerlint.inputs.cmake.expressions import Variables, holds, is_decided
from headerlint.inputs.cmake.syntax import Clause, Invocation, Node, nest, parse
from headerlint.inputs.prefixes import is_absolute, relocate
from headerlint.inputs.usage import Line, Reference
from headerlint.model.files import read_text

_TARGET_COMMANDS = {
    "target_compile_definitions": "INTERFACE_COMPILE_DEFINITIONS",
    "target_compile_features": "INTERFACE_COMPILE_FEATURES",
    "target_compile_options": "INTERFACE_COMPILE_OPTIONS",
    "target_include_directories": "INTERFACE_INCLUDE_DIRECTORIES",
    "target_link_libraries": "INTERFACE_LINK_LIBRARIES",
}
_FILE_SET = {"BASE_DIRS": "INTERFACE_INCLUDE_DIRECTORIES", "FILES": "INTERFACE_SOURCES"}
_KEYWORDS = ("INTERFACE", "PUBLIC", "SYSTEM", "BEFORE", "AFTER", "PARENT_SCOPE")
_SYSTEM_VARIABLES = ("CMAKE_SYSTEM_NAME", "UNIX", "LINUX", "APPLE", "WIN32")
_VERSION = {"CMAKE_VERSION": "3.28.0", "CMAKE_MAJOR_VERSION": "3", "CMAKE_MINOR_VERSION": "28"}
# CMake's own modules that define no target, and those that define only their namesakes.
_PLAIN_MODULE = re.compile(r"CMake\w+|FindPackage\w+|FeatureSummary|GNUInstallDirs|SelectLib\w+")
_PLAIN_PACKAGES = ("Threads", "OpenMP", "ZLIB", "BZip2", "LibLZMA", "EXPAT", "Iconv", "SQLite3")
_DEEPEST = 64
_MOST_STEPS = 100_000


class Reach(IntEnum):
    """Whether a user's build runs a line."""

    UNLIKELY = 0
    LIKELY = 1
    ALWAYS = 2


@dataclass(frozen=True)
class Value:
    text: str
    line: Line
    sure: bool


@dataclass
class Imported:
    kind: str = ""
    """SHARED, STATIC, INTERFACE and so on; empty if another package made the target."""
    properties: dict[str, list[Value]] = field(default_factory=dict)


class Package:
    def __init__(self, files: frozenset[Path], system: Mapping[str, str]) -> None:
        """Starts an empty package. `files` are the only ones that `include()` may read."""
        self.variables = Variables({**system, **_VERSION}, (*_SYSTEM_VARIABLES, *_VERSION))
        self.targets: dict[str, Imported] = {}
        self.seen: set[Path] = set()
        self.needs: dict[str, Line] = {}
        self.paths: list[Reference] = []
        """What `include()` and `set_and_check()` insist on."""
        self.unsure_properties: set[str] = set()
        """Those that some builds set to another value."""
        self._files = files
        self._unlikely_files: set[Path] = set()
        self._unlikely_targets: set[str] = set()
        self._runs_unseen_code = False
        self._returns: dict[Path, Reach] = {}
        self._steps = 0

    def may_define(self, target: str) -> bool:
        """Whether the target could exist once the package is loaded."""
        own = target in self._unlikely_targets or self.targets.get(target, Imported()).kind
        return bool(own) or self._runs_unseen_code or target.partition("::")[0] in self.needs

    def read(self, file: Path, reach: Reach = Reach.ALWAYS, depth: int = 0) -> None:
        seen = self.seen if reach else self._unlikely_files
        if file not in seen:
            seen.add(file)
            self._enter(file)
            self._run(nest(parse(read_text(file))), file, reach, depth)

    def _enter(self, file: Path) -> None:
        self.variables.assign("CMAKE_CURRENT_LIST_FILE", [file.as_posix()], True)
        self.variables.assign("CMAKE_CURRENT_LIST_DIR", [file.parent.as_posix()], True)

    def _run(self, nodes: Sequence[Node], file: Path, reach: Reach, depth: int) -> None:
        for node in nodes:
            self._steps += 1
            if depth > _DEEPEST or self._steps > _MOST_STEPS:
                self._runs_unseen_code = True
                return
            if self._returns.get(file) is Reach.ALWAYS:
                return
            if file in self._returns:
                reach = min(reach, Reach.LIKELY)
            if isinstance(node, Invocation):
                self._run_command(node, file, reach, depth)
            elif node[0][0].name == "if":
                self._run_branches(node, file, reach, depth + 1)
            elif node[0][0].name == "foreach":
                self._run_loop(node[0], file, reach, depth + 1)
            else:
                self._run(node[0][1], file, Reach.UNLIKELY, depth + 1)

    def _run_branches(self, clauses: list[Clause], file: Path, reach: Reach, depth: int) -> None:
        for head, body in clauses:
            taken, sure = self._holds(head, file) if reach else (False, False)
            if not sure:
                reach = min(reach, Reach.LIKELY)
            if taken or not sure:
                self._run(body, file, reach if taken else Reach.UNLIKELY, depth)
            if taken and sure:
                return
            if taken:
                reach = Reach.UNLIKELY

    def _holds(self, head: Invocation, file: Path) -> tuple[bool, bool]:
        """The condition's likeliest value, and whether that is certain."""
        if head.name == "else":
            return True, True
        words, sure = self.variables.expand(head)
        tests = {
            "TARGET": self.targets.__contains__,
            "DEFINED": self.variables.values.__contains__,
            "EXISTS": lambda path: os.path.exists(relocate(path, file)),
            "IS_DIRECTORY": lambda path: os.path.isdir(relocate(path, file)),
        }
        decided = {
            "TARGET": lambda name: name in self.targets or not self.may_define(name),
            "DEFINED": self.variables.known.__contains__,
            "EXISTS": lambda path: Path(path) in self._files,
        }
        sure = sure and is_decided(words, self.variables.known, decided)
        return holds(words, self.variables.values, tests), sure

    def _run_loop(self, loop: Clause, file: Path, reach: Reach, depth: int) -> None:
        words, sure = self.variables.expand(loop[0])
        match [word.text for word in words]:
            case [name, "IN", "LISTS", *lists]:
                sure = sure and self.variables.known.issuperset(lists)
                items = ";".join(self.variables.values.get(each, "") for each in lists).split(";")
            case [name, "IN", "ITEMS", *items]:
                pass
            case [name, *items] if items[:1] not in (["RANGE"], ["IN"]):
                pass
            case _:
                name, items, sure = "", [], False
        if reach:
            for item in filter(None, items):
                self.variables.assign(name, [item], sure)
                self._run(loop[1], file, reach if sure else Reach.LIKELY, depth)
        if not (sure and reach):
            self.variables.assign(name, [], False)
            self._run(loop[1], file, Reach.UNLIKELY, depth)

    def _run_command(self, command: Invocation, file: Path, reach: Reach, depth: int) -> None:
        expanded, is_literal = self.variables.expand(command)
        words, line = [command.name, *(word.text for word in expanded)], (file, command.line)
        sure = is_literal and reach is Reach.ALWAYS
        match words:
            case ["return", *_]:
                self._returns[file] = reach
            case ["break" | "continue"]:
                self._returns[file] = Reach.UNLIKELY
            case ["include", *_]:
                self._include(words[1:], line, reach if sure else min(reach, Reach.LIKELY), depth)
            case ["find_package" | "find_dependency", *names]:
                self._runs_unseen_code |= not (names and names[0] in _PLAIN_PACKAGES and is_literal)
                if names and (is_literal or "$" not in command.words[0].text):
                    self.needs.setdefault(names[0], line)
            case ["add_library" | "add_executable", *names] if not (reach and is_literal):
                self._runs_unseen_code |= not is_literal
                self._unlikely_targets.update(names[:1])
            case ["message", *_]:
                pass
            case _:
                if not sure and words[0] in ("set_target_properties", "set_property"):
                    self.unsure_properties.update(() if "APPEND" in words else words)
                if not (reach and (self._set(words, line, sure) or self._put(words, line, sure))):
                    # Any argument may name a variable that the command changes.
                    self.variables.known.difference_update(words[1:])

    def _include(self, arguments: list[str], line: Line, reach: Reach, depth: int) -> None:
        name, file = next(iter(arguments), ""), line[0]
        included = relocate((file.parent / name).as_posix(), file)
        if included in self._files:
            self.read(included, reach, depth + 1)
            self._enter(file)
        elif not _PLAIN_MODULE.fullmatch(name):
            self._runs_unseen_code = True
            if reach is Reach.ALWAYS and is_absolute(name) and "OPTIONAL" not in arguments:
                self.paths.append(Reference(name, "included file", line))

    def _set(self, words: Sequence[str], line: Line, sure: bool) -> bool:
        """Runs a command that assigns a variable. False for any other."""
        variables = self.variables
        match words:
            case ["set" | "set_and_check" as command, name, *values]:
                sure = sure and "CACHE" not in values
                values = [v for v in takewhile("CACHE".__ne__, values) if v not in _KEYWORDS]
                if sure and command == "set_and_check":
                    self.paths += (Reference(path, "path", line) for path in values[:1])
            case ["list", "APPEND", name, *values]:
                sure = sure and (name in variables.known or name not in variables.values)
                values = [variables.values.get(name, ""), *values]
            case ["unset", name, *_]:
                variables.assign(name, [], sure)
                del variables.values[name]
                return True
            case ["get_filename_component", name, path, "PATH" | "DIRECTORY", *_]:
                values = [Path(os.path.normpath(path)).parent.as_posix()]
            case ["get_filename_component", name, path, "ABSOLUTE" | "REALPATH", *_]:
                values = [Path(os.path.normpath(line[0].parent / path)).as_posix()]
            case ["file", "GLOB", name, pattern]:
                glob = Path(os.path.normpath(pattern))
                beside = (file for file in self._files if file.parent == glob.parent)
                values = sorted(f.as_posix() for f in beside if fnmatchcase(f.name, glob.name))
                sure = sure and glob.suffix == ".cmake" and "*" not in str(glob.parent)
            case _:
                return False
        variables.assign(name, values, sure)
        return True

    def _put(self, words: Sequence[str], line: Line, sure: bool) -> bool:
        """Runs a command that makes or changes a target. False for any other."""

        def put(targets: Sequence[str], name: str, values: Sequence[str], append: bool) -> None:
            for target in targets:
                properties = self.targets.setdefault(target, Imported()).properties
                earlier = properties.get(name, []) if append else []
                properties[name] = [*earlier, Value(";".join(values), line, sure)]

        match words:
            case ["add_library", name, kind, *_]:
                self.targets.setdefault(name, Imported()).kind = kind
            case ["add_executable", name, *_]:
                self.targets.setdefault(name, Imported()).kind = "EXECUTABLE"
            case ["set_target_properties", *rest] if "PROPERTIES" in rest:
                at = rest.index("PROPERTIES")
                for name, value in zip(rest[at + 1 :: 2], rest[at + 2 :: 2], strict=False):
                    put(rest[:at], name, [value], append=False)
            case ["set_property", "TARGET", *rest] if "PROPERTY" in rest[:-1]:
                at = rest.index("PROPERTY")
                targets = [word for word in rest[:at] if not word.startswith("APPEND")]
                put(targets, rest[at + 1], rest[at + 2 :], append=len(targets) < at)
            case ["target_sources", target, *rest]:
                for at, keyword in enumerate(rest):
                    if keyword in _FILE_SET:
                        paths = list(takewhile(is_absolute, rest[at + 1 :]))
                        put([target], _FILE_SET[keyword], paths, append=True)
            case [command, target, *values] if command in _TARGET_COMMANDS:
                values = [value for value in values if value not in _KEYWORDS]
                put([target], _TARGET_COMMANDS[command], values, append=True)
            case _:
                return False
        return True
