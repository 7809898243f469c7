"""Reads a CMake build folder: its cache, its install scripts and its compile flags.

CMake's file API would have to write a query into the folder and configure it again, and running
the install scripts needs a finished build. So the scripts, which CMake generates in a few fixed
forms, are read.
"""

import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from headerlint.errors import TargetError
from headerlint.inputs.builds.plan import (
    Installed,
    Plan,
    check_not_moved,
    normal,
    run_tool,
    split_flags,
)
from headerlint.inputs.cmake.conditions import Condition, Truth
from headerlint.inputs.cmake.syntax import Invocation, MalformedError, Node, nest, parse
from headerlint.inputs.cmake.variables import Value, Variables
from headerlint.inputs.prefixes import prefix_of
from headerlint.inputs.usage import Budget, ExhaustedError
from headerlint.model.files import read_text

BUILD_FILE = "CMakeLists.txt"
MARK = "CMakeCache.txt"

_SCRIPT = "cmake_install.cmake"
_ENTRY = re.compile(r'^("[^"\n]+"|[^#/\n][^:\n]*):(\w+)=(.*)$', re.MULTILINE)
_DIRECTORY = re.compile(r"# Install script for directory: (.*)")
_FLAGS = re.compile(r"^[ \t]*(?:C_|CXX_)?(?:INCLUDES|FLAGS) = (.*)", re.MULTILINE)
_RERUN = re.compile(r"^build .*: RERUN_CMAKE \|(.*)", re.MULTILINE)
_NINJA_WORD = re.compile(r"(?:\$.|[^\s$])+")
_FOUND_FOLDER = re.compile(r"\w+_INCLUDE_?DIRS?")
_WITH_VALUE = ("DESTINATION", "TYPE", "RENAME", "REGEX", "PATTERN")
_PERMISSIONS = ("PERMISSIONS", "FILE_PERMISSIONS", "DIR_PERMISSIONS", "DIRECTORY_PERMISSIONS")
_SWITCHES = re.compile(r"OPTIONAL|FILES_MATCHING|MESSAGE_\w+|(?:USE|NO)_SOURCE_PERMISSIONS")
_WRITING = ("COPY", "COPY_FILE", "CREATE_LINK", "RENAME", "CONFIGURE", "APPEND", "WRITE")
_DEEPEST = 100


def source_of(folder: Path) -> Path:
    return normal(_cache(folder).get("CMAKE_HOME_DIRECTORY", ""))


def read_plan(given: Path) -> Plan:
    cache = _cache(given)
    if not os.path.isfile(given / _SCRIPT) or "CMAKE_HOME_DIRECTORY" not in cache:
        raise TargetError(
            f"The build folder {given} has no install rules: CMake did not finish configuring it.",
            "Run CMake again, and see that it succeeds.",
        )
    folder, source = normal(cache.get("CMAKE_CACHEFILE_DIR", given)), source_of(given)
    check_not_moved(given, folder, source)
    prefix = cache.get("CMAKE_INSTALL_PREFIX", "/usr/local")
    scripts = _Scripts(
        source, Variables({"CMAKE_INSTALL_PREFIX": prefix.rstrip("/")}, "", Budget())
    )
    ninja = folder / "build.ninja"
    is_ninja = "Ninja" in cache.get("CMAKE_GENERATOR", "")
    stamp = ninja if is_ninja else folder / "CMakeFiles/Makefile.cmake"
    try:
        scripts.read(folder / _SCRIPT)
        inputs = _inputs(stamp)
    except (MalformedError, ExhaustedError) as error:
        message = f"The files that CMake wrote in {given} are damaged."
        raise TargetError(message, f"Run `cmake {given}`.") from error
    if is_ninja:
        rules = [ninja, *folder.glob("CMakeFiles/impl-*.ninja")]
    else:
        rules = [f for each in scripts.seen for f in each.parent.glob("CMakeFiles/*/flags.make")]
    return Plan(
        source=source,
        folder=folder,
        prefix=normal(prefix),
        files=tuple(scripts.files),
        flags=tuple(split_flags(f for file in rules for f in _FLAGS.findall(read_text(file)))),
        found=tuple(_found(cache)),
        inputs=tuple(normal(folder / name) for name in inputs),
        stamp=stamp,
        scripts=tuple(scripts.with_code),
        refresh=f"cmake {given}",
    )


def configure(source: Path, folder: Path, arguments: Sequence[str]) -> None:
    run_tool("cmake", ["-S", source, "-B", folder, *arguments])


def configure_like(model: Plan, source: Path, folder: Path) -> None:
    """Starts from a copy of the model's cache, as a switch of branches in its own folder would."""
    places = {model.source: source, model.folder: folder}
    homes = sorted(places, key=lambda path: -len(path.parts))

    def moved(item: str, name: str) -> str:
        path = Path(item)
        home = next((home for home in homes if path.is_relative_to(home)), None)
        if home is None or name == "CMAKE_INSTALL_PREFIX":
            return item
        if name == "CMAKE_HOME_DIRECTORY":
            return source.as_posix()
        new = places[home] / path.relative_to(home)
        # What a package manager put in either folder stays where it is.
        is_supplied = os.path.isfile(path) or name.endswith("_PATH") or _holds_package(path)
        is_output = home == model.folder and not is_supplied
        return new.as_posix() if is_output or os.path.exists(new) else item

    entries = _ENTRY.findall(read_text(model.folder / MARK))
    lines = [
        f"{name}:{kind}={';'.join(moved(item, name) for item in value.split(';'))}\n"
        for name, kind, value in entries
    ]
    (folder / MARK).write_text("".join(lines), encoding="utf-8", errors="surrogateescape")
    for known in model.folder.glob("CMakeFiles/*/CMakeSystem.cmake"):
        # What is known of the compilers, which takes most of a first run to find out.
        shutil.copytree(known.parent, folder / known.parent.relative_to(model.folder))
    downloads = model.folder.joinpath(_cache(model.folder).get("FETCHCONTENT_BASE_DIR", "_deps"))
    fetched = (
        f"-DFETCHCONTENT_SOURCE_DIR_{each.name.removesuffix('-src').upper()}={each}"
        for each in downloads.glob("*-src")
    )
    configure(source, folder, list(fetched))


def _cache(folder: Path) -> dict[str, str]:
    return {name: value for name, _, value in _ENTRY.findall(read_text(folder / MARK))}


def _holds_package(folder: Path) -> bool:
    """Whether the folder holds an installed package's config file, and is no build folder."""
    return not os.path.exists(folder / _SCRIPT) and any(folder.glob("*[cC]onfig.cmake"))


def _found(cache: Mapping[str, str]) -> Iterator[Path]:
    for name, value in cache.items():
        paths = [path for path in map(Path, value.split(";")) if path.is_absolute()]
        if _FOUND_FOLDER.fullmatch(name) and not name.startswith("CMAKE_"):
            yield from paths
        elif name.endswith("_DIR"):
            yield from (prefix_of(path / "-") / "include" for path in filter(_holds_package, paths))


def _inputs(stamp: Path) -> list[str]:
    text = read_text(stamp)
    if rerun := _RERUN.search(text):
        return [re.sub(r"\$(.)", r"\1", word) for word in _NINJA_WORD.findall(rerun[1])]
    lists = (command.words for command in parse(text if stamp.suffix == ".cmake" else ""))
    named = (words for words in lists if words and words[0].text == "CMAKE_MAKEFILE_DEPENDS")
    return [word.text for words in named for word in words[1:]]


@dataclass
class _Scripts:
    """Follows the install scripts as `cmake --install` would, with no component named."""

    source: Path
    variables: Variables
    files: list[Installed] = field(default_factory=list)
    seen: dict[Path, None] = field(default_factory=dict)
    with_code: dict[Path, None] = field(default_factory=dict)

    def read(self, script: Path, depth: int = 0) -> None:
        if script not in self.seen:
            self.seen[script] = None
            text = read_text(script)
            named = _DIRECTORY.match(text)
            build_file = (Path(named[1]) if named else self.source) / BUILD_FILE
            self._run(nest(parse(text)), build_file, depth)

    def _run(self, nodes: Sequence[Node], build_file: Path, depth: int) -> None:
        for node in nodes:
            if isinstance(node, Invocation):
                self._run_command(node, build_file, depth)
            elif depth > _DEEPEST:
                raise TargetError(f"The install script of {build_file} is nested too deeply.")
            elif node[0][0].name == "if":
                taken = next((body for head, body in node if self._holds(head)), [])
                self._run(taken, build_file, depth + 1)
            elif any(each for _, body in node for each in body if _may_install(each)):
                self.with_code[build_file] = None

    def _holds(self, head: Invocation) -> bool:
        variables = self.variables
        condition = Condition(variables, {"DEFINED": lambda n: Truth(bool(variables.peek(n)))})
        return head.name == "else" or condition.evaluate(variables.expand(head.words)).holds

    def _run_command(self, command: Invocation, build_file: Path, depth: int) -> None:
        match [command.name, *(word.text for word in self.variables.expand(command.words))]:
            case ["set", name, *values]:
                self.variables.scopes[name] = Value(";".join(values))
            case ["include", script, *_] if script.endswith(f"/{_SCRIPT}"):
                self.read(normal(script), depth + 1)
            case ["file", "INSTALL", *words] if "TYPE" in words:
                self.files += _Rule.parse(words).files(build_file)
            case _ if _may_install(command):
                self.with_code[build_file] = None


def _may_install(node: Node) -> bool:
    """Whether it is a command of `install(CODE)` or `install(SCRIPT)` that may write headers."""
    if not isinstance(node, Invocation):
        return any(_may_install(each) for _, body in node for each in body)
    words = [word.text for word in node.words]
    if node.name == "include":
        return "OPTIONAL" not in words
    writes = node.name in ("execute_process", "configure_file") or (
        node.name == "file" and not {"INSTALL", *_WRITING}.isdisjoint(words[:1])
    )
    return writes and any(re.search(r"/include\b|\.h(?:pp|h|xx)?$", word) for word in words)


@dataclass
class _Rule:
    """One `file(INSTALL)` command."""

    sources: list[str] = field(default_factory=list)
    options: dict[str, str] = field(default_factory=dict)
    patterns: list[tuple[re.Pattern[str], bool]] = field(default_factory=list)
    """Each with whether it excludes what it matches."""

    @classmethod
    def parse(cls, arguments: Sequence[str]) -> "_Rule":
        rule, words, listing = cls(), iter(arguments), False
        for word in words:
            if word == "REGEX":
                rule.patterns.append((_compiled(next(words, "")), False))
            elif word == "EXCLUDE" and rule.patterns:
                rule.patterns[-1] = (rule.patterns[-1][0], True)
            elif word in _WITH_VALUE:
                rule.options[word] = next(words, "")
            elif _SWITCHES.fullmatch(word):
                rule.options[word] = ""
            elif word == "FILES" or word in _PERMISSIONS:
                listing = word == "FILES"
            elif listing:
                rule.sources.append(word)
        return rule

    def files(self, build_file: Path) -> Iterator[Installed]:
        folder = Path(self.options.get("DESTINATION") or "/")
        # A source that ends in `/` has an empty name, so its content goes into the folder itself.
        pending = [
            (source, folder / self.options.get("RENAME", source.rpartition("/")[2]))
            for source in reversed(self.sources)
            if "OPTIONAL" not in self.options or os.path.lexists(source)
        ]
        while pending:
            source, destination = pending.pop()
            matched = [excludes for pattern, excludes in self.patterns if pattern.search(source)]
            link = os.readlink(source) if os.path.islink(source) else ""
            if any(matched):
                continue
            if os.path.isdir(source) and not link:
                names = sorted(os.listdir(source), reverse=True)
                pending += ((f"{source}/{name}", destination / name) for name in names)
            elif matched or "FILES_MATCHING" not in self.options or not os.path.lexists(source):
                yield Installed(normal(source), normal(destination), build_file, link)


def _compiled(pattern: str) -> re.Pattern[str]:
    try:
        return re.compile(pattern)
    except re.error as error:
        raise TargetError(f"Cannot read the install rule's pattern {pattern}: {error}.") from error
