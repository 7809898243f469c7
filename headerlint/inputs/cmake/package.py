"""Follows the assignments of a package's config file. No command that has an effect is run."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from headerlint.inputs.cmake.expressions import holds
from headerlint.inputs.cmake.syntax import Invocation, Word, parse
from headerlint.model.text import read_text

_REFERENCE = re.compile(r"\\(.)|\$(ENV)?\{([^${}]*)\}", re.DOTALL)
_BLOCKS = ("function", "macro", "foreach", "while")
_TARGET_COMMANDS = {
    "target_compile_definitions": "INTERFACE_COMPILE_DEFINITIONS",
    "target_compile_features": "INTERFACE_COMPILE_FEATURES",
    "target_compile_options": "INTERFACE_COMPILE_OPTIONS",
    "target_include_directories": "INTERFACE_INCLUDE_DIRECTORIES",
    "target_link_libraries": "INTERFACE_LINK_LIBRARIES",
}
_KEYWORDS = ("INTERFACE", "PUBLIC", "SYSTEM", "BEFORE", "AFTER", "PARENT_SCOPE")
# A few lines that double a variable would otherwise fill the memory.
_LONGEST_VALUE = 1 << 16
_DEEPEST_INCLUDE = 16


@dataclass
class Imported:
    kind: str = ""
    """SHARED, STATIC, INTERFACE and so on; empty if another package made the target."""
    properties: dict[str, list[tuple[str, tuple[Path, int]]]] = field(default_factory=dict)
    """Each value, with the file and line that set it."""


class Package:
    def __init__(self, files: frozenset[Path], variables: Mapping[str, str]) -> None:
        """`files` are the only ones that `include()` may read."""
        self.variables = dict(variables)
        self.targets: dict[str, Imported] = {}
        self.seen: set[Path] = set()
        self._files = files

    def read(self, file: Path, depth: int = 0) -> None:
        if file in self.seen or file not in self._files or depth > _DEEPEST_INCLUDE:
            return
        self.seen.add(file)
        here = {
            "CMAKE_CURRENT_LIST_FILE": file.as_posix(),
            "CMAKE_CURRENT_LIST_DIR": file.parent.as_posix(),
        }
        self.variables.update(here)
        # For each open block: whether its lines count, and whether a later branch still may.
        blocks = [(True, False)]
        for command in parse(read_text(file)):
            active, waiting = blocks[-1]
            if command.name == "if":
                taken = active and self._holds(command)
                blocks.append((taken, active and not taken))
            elif command.name in ("elseif", "else") and len(blocks) > 1:
                taken = waiting and (command.name == "else" or self._holds(command))
                blocks[-1] = (taken, waiting and not taken)
            elif command.name in _BLOCKS:
                blocks.append((False, False))
            elif command.name.removeprefix("end") in ("if", *_BLOCKS) and len(blocks) > 1:
                blocks.pop()
            elif active and command.name == "include":
                for name in self._arguments(command)[:1]:
                    self.read(Path(os.path.normpath(file.parent / name)), depth + 1)
                self.variables.update(here)
            elif active:
                self._assign([command.name, *self._arguments(command)], (file, command.line))

    def _expand(self, text: str) -> str:
        def value(found: re.Match[str]) -> str:
            return found[1] or ("" if found[2] else self.variables.get(found[3], ""))

        if "${" in text.partition("${")[2].partition("}")[0]:
            # The inner reference of `${${NAME}_DIR}` goes first.
            text = re.sub(r"\$\{(\w+)\}", lambda found: self.variables.get(found[1], ""), text)
        return _REFERENCE.sub(value, text)[:_LONGEST_VALUE]

    def _words(self, command: Invocation) -> list[Word]:
        words: list[Word] = []
        for word in command.words:
            text = self._expand(word.text)
            words += [Word(text, True)] if word.quoted else map(Word, filter(None, text.split(";")))
        return words

    def _arguments(self, command: Invocation) -> list[str]:
        return [word.text for word in self._words(command)]

    def _holds(self, command: Invocation) -> bool:
        tests = {
            "TARGET": self.targets.__contains__,
            "DEFINED": self.variables.__contains__,
            "EXISTS": os.path.exists,
            "IS_DIRECTORY": os.path.isdir,
        }
        return holds(self._words(command), self.variables, tests)

    def _assign(self, words: Sequence[str], place: tuple[Path, int]) -> None:
        def put(targets: Sequence[str], name: str, values: Sequence[str], append: bool) -> None:
            for target in targets:
                properties = self.targets.setdefault(target, Imported()).properties
                earlier = properties.get(name, []) if append else []
                properties[name] = [*earlier, (";".join(values), place)]

        match words:
            case ["set" | "set_and_check", name, *values]:
                values = values[: values.index("CACHE")] if "CACHE" in values else values
                self._set(name, [value for value in values if value not in _KEYWORDS])
            case ["list", "APPEND", name, *values]:
                self._set(name, [self.variables.get(name, ""), *values])
            case ["unset", name, *_]:
                self.variables.pop(name, None)
            case ["get_filename_component", name, path, "PATH" | "DIRECTORY", *_]:
                self._set(name, [Path(path).parent.as_posix()])
            case ["get_filename_component", name, path, "ABSOLUTE" | "REALPATH", *_]:
                self._set(name, [Path(os.path.normpath(place[0].parent / path)).as_posix()])
            case ["add_library", name, kind, *_]:
                self.targets.setdefault(name, Imported()).kind = kind
            case ["set_target_properties", *rest] if "PROPERTIES" in rest:
                at = rest.index("PROPERTIES")
                for name, value in zip(rest[at + 1 :: 2], rest[at + 2 :: 2], strict=False):
                    put(rest[:at], name, [value], append=False)
            case ["set_property", "TARGET", *rest] if "PROPERTY" in rest[:-1]:
                at = rest.index("PROPERTY")
                targets = [word for word in rest[:at] if not word.startswith("APPEND")]
                put(targets, rest[at + 1], rest[at + 2 :], append=len(targets) < at)
            case [command, target, *values] if command in _TARGET_COMMANDS:
                values = [value for value in values if value not in _KEYWORDS]
                put([target], _TARGET_COMMANDS[command], values, append=True)

    def _set(self, name: str, values: Sequence[str]) -> None:
        self.variables[name] = ";".join(filter(None, values))[:_LONGEST_VALUE]
