"""The files that a package's CMake code may load or look for."""

import os
import re
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from headerlint.inputs.cmake.syntax import Node, nest, parse
from headerlint.inputs.installation import Installation, library_names
from headerlint.inputs.prefixes import is_absolute, prefix_of
from headerlint.inputs.usage import UNKNOWN

_FINDABLE = re.compile(r"(.+)(?:-c|C)onfig\.cmake")
_TARGET = re.compile(r"(?i:add_(?:library|executable))\s*\(\s*([\w.+:-]+)")
_COMMAND = re.compile(r"(?i:function|macro)\s*\(\s*(\w+)")
_KEYWORD = re.compile(r"NAMES|HINTS|PATHS|PATH_SUFFIXES|DOC|ENV|REQUIRED|NO_[A-Z_]+|NAMES_PER_DIR")


class CMakeFiles:
    def __init__(
        self, texts: Mapping[Path, str], installation: Installation, given: dict[str, str]
    ) -> None:
        self.texts = texts
        self.installation = installation
        self.given = given
        """The variables that a user's project starts with."""
        self.configs = {file: name for file in texts if (name := _package_of(file))}
        """The files that `find_package` starts from, with their packages' names."""
        self._parsed: dict[Path, list[Node]] = {}

    @cached_property
    def target_names(self) -> set[str]:
        """The targets that any of the files adds by a literal name."""
        return {name for text in self.texts.values() for name in _TARGET.findall(text)}

    @cached_property
    def command_names(self) -> set[str]:
        return {name.lower() for text in self.texts.values() for name in _COMMAND.findall(text)}

    @cached_property
    def helper_names(self) -> set[str]:
        """The commands that are defined outside the files that `find_package` starts from."""
        texts = (text for file, text in self.texts.items() if file not in self.configs)
        return {name.lower() for text in texts for name in _COMMAND.findall(text)}

    def parsed(self, file: Path) -> list[Node]:
        if file not in self._parsed:
            self._parsed[file] = nest(parse(self.texts[file]))
        return self._parsed[file]

    def config_of(self, package: str) -> Path | None:
        names = (f"{package}Config.cmake", f"{package.lower()}-config.cmake")
        return next((file for file in self.configs if file.name in names), None)

    def version_file(self, config: Path) -> Path | None:
        beside = (config.with_name(f"{config.stem}{end}.cmake") for end in ("Version", "-version"))
        return next(filter(self.texts.__contains__, beside), None)

    def included(self, name: str, module_path: Sequence[str], by: Path) -> Path | None:
        """The package's own file that `include(name)` loads."""
        written = [name] if is_absolute(name) else [f"{each}/{name}.cmake" for each in module_path]
        paths = (self.installation.locate(each, by) for each in written if UNKNOWN not in each)
        return next(filter(self.texts.__contains__, paths), None)

    def glob(self, patterns: Sequence[str], by: Path) -> str:
        """The list that `file(GLOB)` gives; unknown unless it asks for CMake files of a folder."""
        found: list[str] = []
        for pattern in patterns:
            if UNKNOWN in pattern:
                return UNKNOWN
            glob = self.installation.locate(pattern, by)
            if glob.suffix != ".cmake" or "*" in str(glob.parent):
                return UNKNOWN
            beside = (file for file in self.texts if file.parent == glob.parent)
            found += sorted(each.as_posix() for each in beside if fnmatchcase(each.name, glob.name))
        return ";".join(found)

    def search(self, command: str, words: Sequence[str], by: Path) -> str | None:
        """What `find_library` and its like give, if the package itself holds it."""
        groups: dict[str, list[str]] = {"NAMES": list(words[:1]) if words[:1] != ["NAMES"] else []}
        key = "PATHS"
        for word in words[len(groups["NAMES"]) :]:
            if _KEYWORD.fullmatch(word):
                key = word
            elif UNKNOWN not in word:
                groups.setdefault(key, []).append(word)
        hints = filter(is_absolute, (*groups.get("HINTS", ()), *groups.get("PATHS", ())))
        folders = [self.installation.locate(hint, by) for hint in hints]
        if "NO_DEFAULT_PATH" not in words:
            usual = prefix_of(by) / ("bin" if command == "find_program" else "include")
            is_library = command == "find_library"
            folders += self.installation.library_folders(by) if is_library else [usual]
        suffixes = [*groups.get("PATH_SUFFIXES", ()), ""][:20]
        for name in groups["NAMES"][:20]:
            spellings = [*library_names(name), name] if command == "find_library" else [name]
            for folder in (top / suffix for top in folders[:20] for suffix in suffixes):
                for path in (Path(os.path.normpath(folder / each)) for each in spellings):
                    is_there = self.installation.has(path) or os.path.islink(path)
                    if is_there and self.installation.is_inside(path, by):
                        return (folder if command == "find_path" else path).as_posix()
        return None


def _package_of(file: Path) -> str | None:
    """The package that `find_package` loads from it. Another file may rely on its includer."""
    if not (named := _FINDABLE.fullmatch(file.name)):
        return None
    folders = [part.lower() for part in file.parent.relative_to(prefix_of(file)).parts]
    is_found = folders == ["cmake"] or any(name.startswith(named[1].lower()) for name in folders)
    return named[1] if is_found else None
