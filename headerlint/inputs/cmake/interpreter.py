"""Follows a package's CMake files as `find_package` would. No command that has an effect is run.

It stands for one user: a release build that sets no option, asks for no component, and finds every
dependency. What only that user's machine could tell is `UNKNOWN`. At a condition that rests on such
a value the likelier branch is followed for its flags, and nothing in it counts as a fault.
"""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from headerlint.catalog.dependencies import project_name
from headerlint.inputs.cmake import vocabulary
from headerlint.inputs.cmake.assignments import Assigned, assigned_by
from headerlint.inputs.cmake.conditions import Condition, Tests, Truth, is_false
from headerlint.inputs.cmake.files import CMakeFiles
from headerlint.inputs.cmake.syntax import Clause, Invocation, MalformedError, Node, commands_in
from headerlint.inputs.cmake.targets import TARGET_COMMANDS, Imported, Targets
from headerlint.inputs.cmake.variables import Value, Variables
from headerlint.inputs.prefixes import is_absolute
from headerlint.inputs.usage import (
    INCLUDED_FILE,
    TEMPLATE,
    UNKNOWN,
    Budget,
    ExhaustedError,
    Line,
    Reference,
    Suspect,
)
from headerlint.model.target import Doubt, Flaw

_FINDS = ("find_package", "find_dependency")
_SEARCHES = ("find_library", "find_path", "find_file", "find_program")
_DIRECTORY_FLAGS = ("include_directories", "add_definitions", "add_compile_definitions")
_IDENTIFIER = re.compile(r"[A-Za-z_][\w.+:-]*")
_DEEPEST = 80
_STEP = 200
"""What one command costs, in the characters of a `Budget`."""


class _Jump(Exception):
    """Leaves a file, a function or a loop."""


class _Return(_Jump):
    pass


class _Break(_Jump):
    pass


class _Continue(_Jump):
    pass


_JUMPS = {"return": _Return, "break": _Break, "continue": _Continue}


@dataclass(frozen=True)
class _Procedure:
    is_macro: bool
    parameters: list[str]
    body: list[Node]
    file: Path


class Interpreter:
    def __init__(self, files: CMakeFiles, package: str) -> None:
        given = files.given | dict.fromkeys(vocabulary.USERS_OWN, f"{UNKNOWN}set")
        self.variables = Variables(given, package, Budget())
        self.targets = Targets(self.variables)
        self.seen: dict[Path, None] = {}
        self.needs: dict[str, Line] = {}
        self.found: set[str] = set()
        """The other packages that were looked for, and not read."""
        self.paths: list[Reference] = []
        """What the files insist on, for every user."""
        self.suspects: list[Suspect] = []
        self.directory_flags: list[tuple[str, Line]] = []
        self.unread: tuple[Line, str] | None = None
        """The first line whose effect on users' flags is not known, and why."""
        self.may_define_any = False
        """Whether another package has run that may define targets under any name."""
        self.is_lost = False
        """Whether part of the package itself was not followed."""
        self._files = files
        self._package = package
        self._procedures: dict[str, _Procedure] = {}
        self._properties: dict[str, str] = {"ENABLED_LANGUAGES": "C;CXX"}
        self._loaded = {package}
        self._has_modules = self._has_find_dependency = False
        self._is_sure = True
        self._depth = 0
        self._line: Line = (Path(), 0)
        self._callers: list[Line] = []
        self._absent: list[str] = []
        tests: Tests = {
            "TARGET": self._is_target,
            "DEFINED": self._is_defined,
            "COMMAND": self._is_command,
            "EXISTS": self._exists,
            "IS_DIRECTORY": lambda path: self._exists(path, as_folder=True),
            "IS_ABSOLUTE": lambda path: Truth(is_absolute(path)),
            "POLICY": lambda _: Truth(True),
        }
        self._condition = Condition(self.variables, tests)

    def load(self, config: Path) -> None:
        """Does what `find_package` does once it has found this file."""
        self._line = (config, 1)
        try:
            self._load(config)
        except ExhaustedError:
            self._lose("it takes too many steps")

    def note_unread(self, line: Line, why: str) -> None:
        self.unread = self.unread or (line, why)

    def is_dependencys(self, target: str) -> bool:
        """Whether the target is named after a package that was looked for."""
        parts = [project_name(part) for part in target.split("::")]
        names = filter(None, map(project_name, self.found))
        return any(p and (p.startswith(n) or n.startswith(p)) for n in names for p in parts)

    def _lose(self, why: str) -> None:
        self.note_unread(self._line, why)
        self.is_lost = self.variables.is_shared = self._has_modules = True

    def _load(self, config: Path) -> None:
        name = self._package
        self._assign({"CMAKE_FIND_PACKAGE_NAME": name, f"{name}_FIND_REQUIRED": "1"})
        self._assign({f"{name}_DIR": config.parent.as_posix(), f"{name}_CONFIG": config.as_posix()})
        if version_file := self._files.version_file(config):
            with self._scope():
                self._read(version_file)
                version = self.variables.get("PACKAGE_VERSION") or ""
            parts = zip(("MAJOR", "MINOR", "PATCH"), [*version.split("."), "0", "0"], strict=False)
            self._assign({f"{name}_VERSION_{part}": number for part, number in parts})
            self._assign({f"{name}_VERSION": version})
        self._read(config)

    def _read(self, file: Path) -> None:
        self.seen[file] = None
        try:
            nodes = self._files.parsed(file)
        except MalformedError as error:
            flaw = Flaw.TEMPLATE if TEMPLATE.match(error.text) else Flaw.SYNTAX
            if self._is_sure:
                reference = Reference(error.text, error.why, (file, error.line))
                self.suspects.append(Suspect(flaw, reference))
            self._line = (file, error.line)
            self._lose("it does not parse")
            return
        names = ("CMAKE_CURRENT_LIST_FILE", "CMAKE_CURRENT_LIST_DIR")
        outer = {name: self.variables.peek(name) for name in names}
        paths = (Value(path.as_posix()) for path in (file, file.parent))
        self.variables.scopes.update(zip(names, paths, strict=True))
        with self._frame({}), suppress(_Jump):
            self._run(nodes, file)
        self.variables.scopes.update(outer)

    @contextmanager
    def _scope(self) -> Iterator[None]:
        self.variables.scopes = self.variables.scopes.new_child()
        try:
            yield
        finally:
            self.variables.scopes = self.variables.scopes.parents

    @contextmanager
    def _frame(self, macro_arguments: dict[str, Value], is_sure: bool = True) -> Iterator[None]:
        outer = self.variables.macro_arguments, self._is_sure
        self.variables.macro_arguments = macro_arguments
        self._is_sure &= is_sure
        try:
            yield
        finally:
            self.variables.macro_arguments, self._is_sure = outer

    def _run(self, nodes: Sequence[Node], file: Path, is_sure: bool = True) -> None:
        self.variables.budget.spend(_STEP)
        if self._depth > _DEEPEST:
            raise ExhaustedError
        was_sure = self._is_sure
        self._depth, self._is_sure = self._depth + 1, was_sure and is_sure
        try:
            for node in nodes:
                if isinstance(node, Invocation):
                    self._command(node.name, self._arguments(node, file))
                elif node[0][0].name == "if":
                    self._branches(node, file)
                else:
                    self._block(node[0], file)
        finally:
            self._depth -= 1
            if not is_sure:
                self._is_sure = was_sure

    def _arguments(self, command: Invocation, file: Path) -> list[str]:
        self._line = (file, command.line)
        self.variables.begin()
        self.variables.budget.spend(_STEP)
        return [word.text for word in self.variables.expand(command.words)]

    def _test(self, head: Invocation, file: Path) -> Truth:
        self._line, self._absent = (file, head.line), []
        self.variables.begin()
        if head.name == "else":
            return Truth(True)
        words = self.variables.expand(head.words)
        is_sure = self.variables.is_sure
        truth = self._condition.evaluate(words)
        return Truth(truth.holds, truth.is_sure and is_sure)

    def _branches(self, clauses: list[Clause], file: Path) -> None:
        is_sure = True
        for at, (head, body) in enumerate(clauses):
            holds, is_decided = self._test(head, file)
            if (not is_decided or (holds and self._absent)) and _gives_up(body):
                # A user who gets any further has passed this test.
                if is_decided and is_sure and self._is_sure:
                    line = self._callers[-1] if self._callers else self._line
                    self.paths.append(Reference(self._absent[0], "path", line))
            elif not is_decided and any(_is_jump(node) for node in body):
                self._skim(body, file)
                self._is_sure = False
            elif holds:
                others = [] if is_decided else clauses[at + 1 :]
                is_only_way = bool(others) and all(_gives_up(other) for _, other in others)
                self._run(body, file, is_sure and (is_decided or is_only_way))
                for _, other in () if is_only_way else others:
                    self._skim(other, file)
                return
            elif not is_decided:
                if (
                    clauses[-1][0].name == "else"
                    and at == len(clauses) - 2
                    and _gives_up(clauses[-1][1])
                ):
                    self._run(body, file, is_sure)
                    return
                is_sure = False
                self._skim(body, file)
            elif self.variables.is_users_choice:
                self._note_needs(body, file)

    def _block(self, clause: Clause, file: Path) -> None:
        head, body = clause
        words = self._arguments(head, file)
        if head.name in ("function", "macro") and words:
            procedure = _Procedure(head.name == "macro", words[1:], body, file)
            self._procedures[words[0].lower()] = procedure
            self._note_needs(body, file)
        elif head.name == "block":
            with self._scope():
                self._run(body, file)
                kept = {name: self.variables.peek(name) for name in words}
            self.variables.scopes.update(kept)
        elif head.name == "while":
            with suppress(_Break):
                while (truth := self._test(head, file)) == Truth(True):
                    with suppress(_Continue):
                        self._run(body, file)
                if not truth.is_sure:
                    self._skim(body, file)
        elif words:
            self._loop(words[0], self._loop_items(words[1:]), body, file)

    def _loop_items(self, words: list[str]) -> Sequence[object]:
        match words:
            case ["RANGE", *bounds]:
                try:
                    first, last, step = [*[0][len(bounds) - 1 :], *map(int, bounds), 1][:3]
                    return range(first, last + 1, step)
                except ValueError:
                    return [UNKNOWN]
            case ["IN", "LISTS" | "ITEMS", *_]:
                lists = list(takewhile("ITEMS".__ne__, words[1:]))
                items = [item for name in lists[1:] for item in self.variables.items(name)]
                return [*items, *words[len(lists) + 2 :]]
            case ["IN", _, *_]:
                return [UNKNOWN]
        return words

    def _loop(self, name: str, items: Sequence[object], body: list[Node], file: Path) -> None:
        is_sure, outer = self.variables.is_sure, self.variables.peek(name)
        if self.variables.is_users_choice:
            self._note_needs(body, file)
        with suppress(_Break):
            for item in map(str, items):
                self.variables.scopes[name] = Value(item)
                with suppress(_Continue):
                    self._run(body, file, is_sure and UNKNOWN not in item)
        if not is_sure:
            self._skim(body, file)
        self.variables.scopes[name] = outer

    def _note_needs(self, nodes: Sequence[Node], file: Path) -> None:
        """Notes the packages that these lines would look for, if a user's choice led to them."""
        for command in commands_in(nodes):
            self.variables.budget.spend(10)
            name = command.words[0].text if command.words else "$"
            if command.name in _FINDS and "$" not in name:
                self.needs.setdefault(name, (file, command.line))

    def _skim(self, nodes: Sequence[Node], file: Path) -> None:
        """Puts in doubt whatever these lines would change, as they may or may not run."""
        self._note_needs(nodes, file)
        for command in commands_in(nodes):
            name, words = command.name, self._arguments(command, file)
            if name in _FINDS and words:
                self._depend_on(words[0])
            elif name in TARGET_COMMANDS or (words[:1] == ["TARGET"] and name == "set_property"):
                self.note_unread(self._line, "it depends on the user's machine")
                self.is_lost |= name.startswith("add_")
                for target in filter(None, map(self.targets.get, words)):
                    target.made = Value("", False, target.made.line)
            elif name in ("include", *self._procedures):
                if not (words and vocabulary.MODULES.fullmatch(words[0])):
                    self._lose("it depends on the user's machine")
                self._has_modules = True
            elif name in ("function", "macro"):
                self._has_modules = True
            elif name not in ("if", "elseif") and not vocabulary.HARMLESS.fullmatch(name):
                self._doubt(words[:1] if name in ("set", "unset", *_SEARCHES) else words)

    def _doubt(self, words: Sequence[str]) -> None:
        """Any argument of a command that was not followed may name a variable that it sets."""
        for word in filter(_IDENTIFIER.fullmatch, words):
            self.variables.doubt(word)

    def _here(self, text: str = "") -> Value:
        return Value(text, self._is_sure and self.variables.is_sure, self._line)

    def _assign(self, assigned: Assigned, scope: int = 0) -> None:
        for values in self.variables.scopes.maps[scope : scope + 1]:
            for name, text in assigned.items():
                is_gone = text is None and self._here().is_sure
                values[name] = None if is_gone else self._here(text or "")

    def _command(self, name: str, words: list[str]) -> None:
        if name in _JUMPS:
            if words[:1] == ["PROPAGATE"]:
                self._assign({each: self.variables.get(each) for each in words[1:]}, scope=1)
            raise _JUMPS[name]
        if name in self._procedures:
            self._call(self._procedures[name], words)
        elif not vocabulary.COMMANDS.fullmatch(name) and not self._is_known(name):
            if self._is_sure:
                # A component's config may count on the helpers that its parent has loaded.
                doubt = Doubt.DEPENDENCY_MAY_DEFINE if name in self._files.helper_names else None
                reference = Reference(name, "", self._line)
                self.suspects.append(Suspect(Flaw.UNKNOWN_COMMAND, reference, doubt))
            self._has_modules = True
            self._command(name, words)
        elif (name, *words[:1]) == ("string", "REPLACE") and not words[4:] and self._here().is_sure:
            why = "lacks its input when a variable is empty, as it is not in quotes"
            self.suspects.append(
                Suspect(Flaw.ARGUMENTS, Reference("string(REPLACE)", why, self._line))
            )
        elif name in TARGET_COMMANDS or (name, *words[:1]) == ("set_property", "TARGET"):
            if not self._here().is_sure or UNKNOWN in "".join(words[:1]):
                self.note_unread(self._line, "it depends on the user's machine")
            self.targets.run(name, words, self._package, self._here())
        elif (assigned := self._assigned_by(name, words)) is not None:
            self._assign(assigned)
        elif not (self._has_effect(name, words) or vocabulary.HARMLESS.fullmatch(name)):
            self._doubt(words)
            if name in ("add_subdirectory", "cmake_language") or name.startswith("fetchcontent"):
                self._lose(f"`{name}` is not followed")
            elif not vocabulary.COMMANDS.fullmatch(name) and not name.startswith("check_"):
                self.variables.is_shared = True
                self.may_define_any |= not name.startswith(("find_package_", "select_", "pkg_"))

    def _is_known(self, command: str) -> bool:
        return self._has_modules or (command == "find_dependency" and self._has_find_dependency)

    def _call(self, procedure: _Procedure, words: list[str]) -> None:
        given = dict(zip(procedure.parameters, words, strict=False))
        given |= {f"ARGV{at}": word for at, word in enumerate(words)}
        given |= {"ARGC": str(len(words)), "ARGV": ";".join(words)}
        given["ARGN"] = ";".join(words[len(procedure.parameters) :])
        values = {name: Value(text, self.variables.is_sure) for name, text in given.items()}
        self._callers.append(self._line)
        try:
            if procedure.is_macro:
                with self._frame(values):
                    self._run(procedure.body, procedure.file)
                return
            values["CMAKE_CURRENT_FUNCTION_LIST_DIR"] = Value(procedure.file.parent.as_posix())
            with self._scope(), self._frame({}), suppress(_Jump):
                self.variables.scopes.update(values)
                self._run(procedure.body, procedure.file)
        finally:
            self._callers.pop()

    def _assigned_by(self, command: str, words: list[str]) -> Assigned | None:
        match [command, *words]:
            case ["set" | "unset", name, *items, "PARENT_SCOPE"]:
                self._assign({name: ";".join(items) if items else None}, scope=1)
                return {}
            case ["set", name, *items] if "CACHE" in items[-4:-2]:
                if not self.variables.cache.get(name) or {"FORCE", "INTERNAL"} & set(items[-3:]):
                    self.variables.cache[name] = self._here(";".join(items[: items.index("CACHE")]))
                return {}
            case ["option", name, _, *default]:
                if not self.variables.cache.get(name):
                    self.variables.cache[name] = self._here("".join(default) or "OFF")
                return {}
            case ["unset", name, "CACHE"]:
                self.variables.cache.pop(name, None)
                return {}
            case ["set" | "unset", name, *items]:
                return {name: ";".join(items) if items else None}
            case ["file", "GLOB", name, *patterns] if all(map(is_absolute, patterns)):
                return {name: self._files.glob(patterns, self._line[0])}
            case [_, name, *rest] if command in _SEARCHES:
                if not is_false(self.variables.get(name) or "") and self.variables.peek(name):
                    return {}
                return {name: self._files.search(command, rest, self._line[0]) or f"{UNKNOWN}found"}
            case ["get_target_property", name, target, key]:
                return {name: self._property(target, key) or f"{name}-NOTFOUND"}
            case ["get_property", name, "TARGET", target, "PROPERTY", key]:
                return {name: self._property(target, key)}
            case ["get_property", name, "GLOBAL", "PROPERTY", key]:
                return {name: self._properties.get(key, UNKNOWN)}
            case ["find_package_handle_standard_args", name, *_]:
                return dict.fromkeys((f"{name}_FOUND", f"{name.upper()}_FOUND"), "TRUE")
        return assigned_by(command, words, self.variables)

    def _property(self, name: str, key: str) -> str:
        target = self.targets.get(name, Imported())
        if key == "TYPE" and target.kind:
            return target.kind if target.kind == "EXECUTABLE" else f"{target.kind}_LIBRARY"
        if key.startswith("LOCATION"):
            key = target.configured("IMPORTED_LOCATION") or key
        self.variables.is_sure &= all(value.is_sure for value in target.properties.get(key, ()))
        return target.text(key) if target.kind and target.kind != "ALIAS" else UNKNOWN

    def _has_effect(self, command: str, words: list[str]) -> bool:
        """Runs a command that loads a file, stops, or sets flags. False for any other."""
        match [command, *words]:
            case ["include", name, *options]:
                self._include(name, "OPTIONAL" in options)
            case ["include_guard", *_]:
                key = f"guard {self._line[0]}"
                if key in self._properties:
                    raise _Return
                self._properties[key] = ""
            case ["find_package" | "find_dependency", name, *options]:
                self._find(name, command == "find_dependency" or "REQUIRED" in options)
            case ["pkg_check_modules" | "pkg_search_module", prefix, *_]:
                self.found.add("PkgConfig")
                self.variables.is_shared = True
                self.variables.scopes[f"{prefix}_FOUND"] = Value("1", "REQUIRED" in words)
            case ["message", "FATAL_ERROR" | "SEND_ERROR", *_]:
                self._lose("it stops a user who sets no option and asks for no component")
                self._is_sure = False
            case ["set_and_check", name, path]:
                self._assign({name: path})
                self.paths += [Reference(path, "path", self._line)] if self._here().is_sure else []
            case [_, *items] if command in _DIRECTORY_FLAGS:
                mark = {"include_directories": "-I", "add_definitions": ""}.get(command, "-D")
                flags = (item for item in items if item not in ("SYSTEM", "BEFORE", "AFTER"))
                self.directory_flags += ((mark + flag, self._line) for flag in flags)
            case _:
                return False
        return True

    def _include(self, name: str, is_optional: bool) -> None:
        line, is_sure = self._line, self.variables.is_sure
        if file := self._files.included(name, self.variables.items("CMAKE_MODULE_PATH"), line[0]):
            with self._frame({}, is_sure):
                self._read(file)
        elif (module := Path(name).stem) == "CMakeFindDependencyMacro":
            self._has_find_dependency = True
        elif vocabulary.MODULES.fullmatch(module) and not is_absolute(name):
            self._has_modules = True
            self.variables.is_shared |= module == "GNUInstallDirs"
            if module == "GNUInstallDirs":
                self._doubt([f"CMAKE_INSTALL_{each}DIR" for each in ("LIB", "INCLUDE", "BIN")])
        elif module.startswith("Find") and not is_absolute(name):
            self._depend_on(module.removeprefix("Find"))
        elif not (is_optional and is_absolute(name) and UNKNOWN not in name):
            is_file = UNKNOWN not in name and (is_absolute(name) or name.endswith(".cmake"))
            if is_file and self._here().is_sure and not is_optional:
                self.paths.append(Reference(name, INCLUDED_FILE, line))
            self._lose("the file that it includes is not at hand")

    def _find(self, name: str, is_required: bool) -> None:
        line = self._line
        if UNKNOWN not in name:
            self.needs.setdefault(name, line)
        config = self._files.config_of(name)
        if config and name not in self._loaded:
            self._loaded.add(name)
            outer, self._package = self._package, name
            self._load(config)
            self._package = outer
            self._assign({"CMAKE_FIND_PACKAGE_NAME": outer})
        elif not config:
            self._depend_on(name)
        for found in (f"{name}_FOUND", f"{name.upper()}_FOUND"):
            self.variables.scopes[found] = Value("1", is_required or bool(config), line)

    def _depend_on(self, package: str) -> None:
        self.found.add(package)
        self.variables.is_shared = self._has_modules = True
        self.may_define_any |= package not in vocabulary.SELF_CONTAINED
        if package == "Threads":
            self.variables.scopes["CMAKE_THREAD_LIBS_INIT"] = Value("")

    def _is_target(self, name: str) -> Truth:
        if (target := self.targets.get(name)) and target.kind:
            return Truth(True, target.made.is_sure)
        namespace = project_name(name.partition("::")[0])
        is_named = namespace in map(project_name, self.found) and namespace != project_name(
            self._package
        )
        if not is_named and (name in self._files.target_names or self._is_own(name)):
            return Truth(False, not self.is_lost)
        if self.is_dependencys(name):
            return Truth(True, is_sure=False)
        return Truth(False, not (self.is_lost or self.may_define_any))

    def _is_own(self, target: str) -> bool:
        own = project_name(self._package)
        return own == project_name(target.rpartition("::")[2])

    def _is_defined(self, name: str) -> Truth:
        text = None if name.startswith("ENV{") else self.variables.get(name)
        return Truth(text not in (None, UNKNOWN), text != UNKNOWN)

    def _is_command(self, name: str) -> Truth:
        name = name.lower()
        if name in self._procedures or vocabulary.COMMANDS.fullmatch(name):
            return Truth(True)
        if name == "find_dependency" and self._has_find_dependency:
            return Truth(True)
        return Truth(False, name in self._files.command_names or not self._has_modules)

    def _exists(self, written: str, as_folder: bool = False) -> Truth:
        installation, file = self._files.installation, self._line[0]
        if not is_absolute(written):
            return Truth(False, is_sure=not written)
        path = installation.locate(written, file)
        if not installation.is_inside(path, file) and installation.is_systems(written):
            return Truth(True, is_sure=False)
        if installation.is_inside(path, file) and installation.has(path):
            return Truth(not as_folder or not os.path.isfile(path))
        self._absent.append(written)
        return Truth(False)


def _is_jump(node: Node) -> bool:
    return isinstance(node, Invocation) and node.name in _JUMPS


def _gives_up(body: Sequence[Node]) -> bool:
    """Whether these lines stop with an error, or say that the package is not found."""
    for node in body:
        if isinstance(node, Invocation):
            match [node.name, *(word.text for word in node.words[:2])]:
                case ["message", "FATAL_ERROR" | "SEND_ERROR", *_]:
                    return True
                case ["set", name, value] if name.endswith("_FOUND") and is_false(value):
                    if any(map(_is_jump, body)):
                        return True
    return False
