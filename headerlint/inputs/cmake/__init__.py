"""What a library's installed CMake files ask of the code that uses it."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from headerlint.inputs.cmake.files import CMakeFiles
from headerlint.inputs.cmake.interpreter import Interpreter
from headerlint.inputs.cmake.targets import FOLDERS, LINKED
from headerlint.inputs.cmake.variables import Value, split
from headerlint.inputs.cmake.vocabulary import project_variables
from headerlint.inputs.installation import Installation
from headerlint.inputs.prefixes import is_absolute
from headerlint.inputs.usage import (
    INCLUDE_FOLDER,
    LIBRARY,
    UNKNOWN,
    Budget,
    ExhaustedError,
    Flags,
    Line,
    Reference,
    Suspect,
    Usage,
    Way,
)
from headerlint.model.graph import walk
from headerlint.model.target import VARIANT, Doubt, Flaw, Tool

_CONFIG = re.compile(r"(.*?)[-_]?config\.cmake", re.IGNORECASE)
_EXPORTS = re.compile(r"(.*?)[-_]?(?:targets|exports?)\.cmake", re.IGNORECASE)
_TARGET = re.compile(r"[\w.+-]+(?:::[\w.+-]+)+")
_LIBRARY = re.compile(r"(?:-l)?(\w[\w.+-]*)")
_VARIABLE = re.compile(r"(.+?)_(INCLUDE_DIRS?|LIBRARIES|LIBRARY|DEFINITIONS|CXX_FLAGS)")
_COMPILING = (
    *(FOLDERS, "INTERFACE_SYSTEM_INCLUDE_DIRECTORIES", "INTERFACE_COMPILE_DEFINITIONS"),
    *("INTERFACE_COMPILE_OPTIONS", "INTERFACE_COMPILE_FEATURES", "CXX_STANDARD"),
)
_WITH_A_FILE = ("SHARED", "STATIC", "UNKNOWN")
_OF_ANOTHER = "it takes a value from another package, or from the user's machine"


def read_cmake(texts: Mapping[Path, str], installation: Installation, usage: Usage) -> None:
    """Adds what the packages among these files declare."""
    files = CMakeFiles(texts, installation, project_variables(*installation.platform))
    seen: set[Path] = set()
    # A file that no package loads unasked, such as a component's, is a package of its own.
    others = [
        file for pattern in (_CONFIG, _EXPORTS) for file in texts if pattern.fullmatch(file.name)
    ]
    for file in dict.fromkeys([*files.configs, *others]):
        named = _CONFIG.fullmatch(file.name) or _EXPORTS.fullmatch(file.name)
        name = files.configs.get(file) or (named[1] if named else "")
        usage.provides.add(name)
        if file in files.configs or file not in seen:
            package = _Package(files, file, name)
            seen.update(package.run.seen)
            package.add_to(usage)


class _Package:
    """What one config file leaves behind, once it has run."""

    def __init__(self, files: CMakeFiles, config: Path, name: str) -> None:
        self.run = Interpreter(files, name)
        self.run.load(config)
        self.run.variables.budget = Budget()
        self._files = files
        self._config = config
        self._name = name
        self._is_findable = config in files.configs
        self._targets = self.run.targets
        self._own = [
            title
            for title, target in self._targets.items()
            if target.package == name and target.kind not in ("EXECUTABLE", "MODULE")
            if UNKNOWN not in title
        ]
        self._links: dict[tuple[str, bool], list[str]] = {}

    def add_to(self, usage: Usage) -> None:
        for name, line in self.run.needs.items():
            usage.needs.setdefault(name, line)
        try:
            self._add_flags(usage)
            ways = list(self._ways())
            if self._is_findable:
                self._add_references(ways, usage)
            taken = {way.name for way in usage.ways if way.tool is Tool.CMAKE}
            usage.ways += (way for way in ways if way.name not in taken)
        except ExhaustedError:
            self.run.note_unread((self._config, 1), "it takes too many steps")
        if self._is_findable:
            usage.package_files.append(self._config)
            usage.unread += filter(None, [self.run.unread])

    def _linked(self, names: list[str], *, linking: bool = False) -> list[str]:
        """These targets, and those of the package that they bring along."""

        def direct(name: str) -> list[str]:
            if (name, linking) not in self._links:
                items = self._targets.listed(name, LINKED, linking=linking)
                self._links[name, linking] = [item for item, *_ in items if item in self._targets]
            self.run.variables.budget.spend(len(self._links[name, linking]))
            return self._links[name, linking]

        return [name for name, _ in walk(names, direct)]

    def _known(
        self, name: str, key: str, *, linking: bool = False
    ) -> Iterator[tuple[str, Line, bool]]:
        for item, line, is_sure in self._targets.listed(name, key, linking=linking):
            if UNKNOWN in item:
                self.run.note_unread(line, _OF_ANOTHER)
            else:
                yield item, line, is_sure

    def _add_flags(self, usage: Usage) -> None:
        """Adds the flags of the targets that most users link: no static twin, no optional set."""
        plain = [name for name in self._targets if not VARIANT.search(name)] or list(self._targets)
        usual = [
            name
            for name in plain
            if self._targets[name].kind not in ("INTERFACE", "EXECUTABLE", "ALIAS")
            or FOLDERS in self._targets[name].properties
            or name.rpartition("::")[2].lower() == self._name.lower()
            or len(self._targets) == 1
        ]
        usage.add(self._compile_flags(usual) if self._own else self._variable_flags())
        if not self._own:
            usage.add(self._compile_flags(usual))

    def _compile_flags(self, names: list[str]) -> Flags:
        flags = Flags()
        for name in self._linked(names):
            for key in _COMPILING:
                for item, line, _ in self._known(name, key):
                    _add_property(key, item, line, flags)
            for item, line, _ in self._known(name, LINKED):
                if item == "OpenMP::OpenMP_CXX":
                    flags.add_words(["-fopenmp"], line)
        for word, line in self.run.directory_flags:
            flags.add_words([word] if UNKNOWN not in word else [], line)
        return flags

    def _variables(self) -> Iterator[tuple[str, str, Value]]:
        """Yields variables such as `NAME_LIBRARIES`, each with the last part of its name."""
        variables = self.run.variables
        for variable in sorted({*variables.cache, *variables.scopes}):
            named, value = _VARIABLE.fullmatch(variable), variables.peek(variable)
            if named and value and value.line and _plain(named[1]) == _plain(self._name):
                yield variable, named[2], value

    def _variable_flags(self) -> Flags:
        """The flags of a package that predates imported targets."""
        flags = self._compile_flags([])
        for _, kind, value in self._variables():
            line = value.line or (self._config, 1)
            if UNKNOWN in value.text or not value.is_sure:
                self.run.note_unread(line, _OF_ANOTHER)
            items = [item for item in split(value.text) if item and UNKNOWN not in item]
            if kind.startswith("INCLUDE"):
                flags.folders += (Reference(item, INCLUDE_FOLDER, line) for item in items)
            elif kind.startswith("LIBRAR"):
                flags.libraries += (Reference(_as_linked(item), LIBRARY, line) for item in items)
            else:
                flags.add_words(" ".join(items).split(), line)
        return flags

    def _main(self) -> list[str]:
        """The targets that have the package's name; if none has, all but static twins."""
        own = re.compile(rf"(?i)(?:.*::)?(?:lib)?{re.escape(self._name)}(?:[-_](?:shared|static))?")
        names = list(filter(own.fullmatch, self._own)) or self._own
        return [name for name in names if not VARIANT.search(name)] or names

    def _ways(self) -> Iterator[Way]:
        package, main = self._name if self._is_findable else "", self._main()
        if self._config.name.endswith("-config.cmake"):
            # Such a file is found under any case, and its version file may insist on one.
            spaces = (name.partition("::")[0] for name in self._own if "::" in name)
            package = next((each for each in spaces if each.lower() == package), package)
        for name in self._own:
            flags = self._compile_flags([name])
            for each in self._linked([name], linking=True):
                if file := self._file_of(each):
                    flags.libraries += (
                        Reference(i, LIBRARY, at) for i, at, _ in self._known(each, file)
                    )
                for item, line, _ in self._known(each, LINKED, linking=True):
                    if self._targets.get(item) and self._targets[item].kind:
                        continue
                    if _TARGET.fullmatch(item):
                        flags.requires.append(item)
                    elif is_absolute(item) or _LIBRARY.fullmatch(item):
                        flags.libraries.append(Reference(_as_linked(item), LIBRARY, line))
            line = self._targets[name].made.line or (self._config, 1)
            yield Way(Tool.CMAKE, name, package, line, flags, name in main)
        if package and not self._own and any(self._variables()):
            line, flags = (self._config, 1), self._variable_flags()
            yield Way(Tool.CMAKE, package, package, line, flags, is_main=True, is_target=False)

    def _file_of(self, name: str) -> str | None:
        """The property that names the file to link."""
        target = self._targets[name]
        return target.configured("IMPORTED_IMPLIB") or target.configured("IMPORTED_LOCATION")

    def _add_references(self, ways: list[Way], usage: Usage) -> None:
        """Adds the paths and targets that users' builds will look for, and what is amiss."""
        main = set(self._linked(self._main(), linking=True))
        references = [
            reference
            for name, target in self._targets.items()
            if target.package in (self._name, "")
            for reference in self._references_of(name, "" if name in main else name, usage)
        ]
        # A file that the package itself tests for is reported where a target names it.
        named = {each.written: each for each in reversed(references) if each.role == "file"}
        for required in self.run.paths:
            original = named.get(required.written, required)
            usage.paths.append(Reference(original.written, original.role, original.line))
        usage.paths += references
        usage.suspects += self.run.suspects
        self._check_variables(usage)
        has_folder = any(kind[0] == "I" and value.text for _, kind, value in self._variables())
        if not (self.run.unread or has_folder):
            usage.add_folderless([way for way in ways if way.is_main])

    def _references_of(self, name: str, only_for: str, usage: Usage) -> Iterator[Reference]:
        target = self._targets[name]
        roles = {FOLDERS: INCLUDE_FOLDER, "INTERFACE_SOURCES": "source file"}
        for key in ("IMPORTED_LOCATION", "IMPORTED_IMPLIB"):
            roles |= {each: "file" for each in target.properties if each.startswith(key)}
        linked = self._file_of(name)
        for key, role in roles.items():
            is_used = role != "file" or key == linked
            for item, line, is_sure in self._targets.listed(name, key):
                if is_sure and UNKNOWN not in item:
                    yield Reference(item, role, line, only_for if is_used else only_for or name)
        is_whole = target.made.is_sure and target.is_imported and not self.run.is_lost
        if target.kind in _WITH_A_FILE and not linked and is_whole and target.made.line:
            reference = Reference(name, "", target.made.line, only_for)
            usage.suspects.append(Suspect(Flaw.NO_FILE, reference))
        for item, line, is_sure in self._targets.listed(name, LINKED, linking=True):
            reference = Reference(item, LIBRARY, line, only_for)
            if UNKNOWN in item or (item in self._targets and self._targets[item].kind):
                continue
            if library := _LIBRARY.fullmatch(item):
                usage.needs.setdefault(f"-l{library[1]}", line)
            elif is_sure and _TARGET.fullmatch(item):
                self._check_defined(reference, usage)
            elif is_sure and item[0] != "-":
                yield reference

    def _check_defined(self, reference: Reference, usage: Usage) -> None:
        if not (self.run.is_lost or self.run.is_dependencys(reference.written)):
            doubt = Doubt.DEPENDENCY_MAY_DEFINE if self.run.may_define_any else None
            usage.suspects.append(Suspect(Flaw.UNDEFINED, reference, doubt))

    def _check_variables(self, usage: Usage) -> None:
        short = {name.rpartition("::")[2]: name for name in self._own}
        for variable, kind, value in self._variables():
            if not (value.line and value.is_sure) or self.run.is_lost:
                continue
            line, only_for = value.line, f"${{{variable}}}" if self._own else ""
            items = [item for item in split(value.text) if item and UNKNOWN not in item]
            if kind.startswith("INCLUDE"):
                usage.paths += (Reference(item, INCLUDE_FOLDER, line, only_for) for item in items)
                comments = (t.partition("#")[2] for t in self._files.texts[line[0]].splitlines())
                if not value.text and any(variable in comment for comment in comments):
                    reference = Reference(variable, INCLUDE_FOLDER, line, only_for)
                    usage.suspects.append(Suspect(Flaw.EMPTY, reference))
            for item in items if kind.startswith("LIBRAR") else ():
                reference = Reference(item, LIBRARY, line, only_for)
                if is_absolute(item):
                    usage.paths.append(reference)
                elif item in self._targets:
                    continue
                elif _TARGET.fullmatch(item):
                    self._check_defined(reference, usage)
                elif item in short:
                    reference = Reference(variable, item, line, only_for)
                    usage.suspects.append(Suspect(Flaw.NO_TARGET, reference, meant=short[item]))


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def _as_linked(item: str) -> str:
    return f"-l{library[1]}" if (library := _LIBRARY.fullmatch(item)) else item


def _add_property(key: str, item: str, line: Line, flags: Flags) -> None:
    match key:
        case "INTERFACE_COMPILE_DEFINITIONS":
            flags.add_words([f"-D{item.removeprefix('-D')}"], line)
        case "INTERFACE_COMPILE_OPTIONS":
            is_several = item.startswith("SHELL:") or " -" in item
            flags.add_words(item.removeprefix("SHELL:").split() if is_several else [item], line)
        case "CXX_STANDARD":
            flags.add_words([f"-std=c++{item}"], line)
        case "INTERFACE_COMPILE_FEATURES":
            # CMake leaves the compiler's extensions on.
            flags.add_minimum(item.replace("cxx_std_", "gnu++"))
        case _:
            flags.folders.append(Reference(item, INCLUDE_FOLDER, line))
