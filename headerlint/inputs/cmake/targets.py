"""A package's imported targets: the commands that set their properties, and what those come to."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

from headerlint.inputs.cmake.conditions import compare, is_false
from headerlint.inputs.cmake.variables import Value, Variables, split
from headerlint.inputs.prefixes import is_absolute
from headerlint.inputs.usage import UNKNOWN, Line

LINKED = "INTERFACE_LINK_LIBRARIES"
FOLDERS = "INTERFACE_INCLUDE_DIRECTORIES"
_APPENDING = {
    "target_compile_definitions": "INTERFACE_COMPILE_DEFINITIONS",
    "target_compile_features": "INTERFACE_COMPILE_FEATURES",
    "target_compile_options": "INTERFACE_COMPILE_OPTIONS",
    "target_include_directories": FOLDERS,
    "target_link_directories": "INTERFACE_LINK_DIRECTORIES",
    "target_link_libraries": LINKED,
    "target_link_options": "INTERFACE_LINK_OPTIONS",
}
TARGET_COMMANDS = frozenset(
    {*_APPENDING, "add_library", "add_executable", "set_target_properties", "target_sources"}
)
_FILE_SET = {"BASE_DIRS": FOLDERS, "FILES": "INTERFACE_SOURCES"}
_KEYWORDS = ("INTERFACE", "PUBLIC", "SYSTEM", "BEFORE", "AFTER", "optimized", "general")
_MARK = re.compile(r"(\$<|[>,:])")
_DEEPEST = 8


@dataclass
class Imported:
    kind: str = ""
    """SHARED, STATIC, INTERFACE, ALIAS and so on; empty if another package made the target."""
    package: str = ""
    made: Value = field(default_factory=lambda: Value(""))
    """Where it was added, and whether it surely was."""
    is_imported: bool = True
    properties: dict[str, list[Value]] = field(default_factory=dict)
    """Each property's parts, in the order in which they were appended."""

    def text(self, key: str) -> str:
        return ";".join(value.text for value in self.properties.get(key, ()))

    def configured(self, key: str) -> str | None:
        """The name of the variant of a property, such as `KEY_RELEASE`, for a release build."""
        listed = split(self.text("IMPORTED_CONFIGURATIONS").upper())
        names = (f"{key}_RELEASE", key, *(f"{key}_{each}" for each in listed))
        return next(filter(self.text, names), None)


class Targets(dict[str, Imported]):
    def __init__(self, variables: Variables) -> None:
        super().__init__()
        self._variables = variables

    def run(self, command: str, words: Sequence[str], package: str, at: Value) -> None:
        """Runs a command that makes or changes a target. `at` has its line and how sure it is."""

        def put(names: Sequence[str], key: str, items: Sequence[str], append: bool = True) -> None:
            for name in names:
                text = ";".join(items)
                self._variables.budget.spend(20 + len(text))
                parts = self.setdefault(name, Imported()).properties.setdefault(key, [])
                parts[len(parts) if append else 0 :] = [replace(at, text=text)]

        match [command, *words]:
            case ["add_library", name, "ALIAS", original]:
                self[name] = Imported("ALIAS", package, at)
                put([name], LINKED, [original])
            case ["add_library", name, kind, *rest]:
                self[name] = Imported(kind, package, at, "IMPORTED" in rest)
            case ["add_executable", name, *_]:
                self[name] = Imported("EXECUTABLE", package, at)
            case ["set_target_properties", *rest] if "PROPERTIES" in rest:
                end = rest.index("PROPERTIES")
                for key, text in zip(rest[end + 1 :: 2], rest[end + 2 :: 2], strict=False):
                    put(rest[:end], key, [text], append=False)
            case ["set_property", "TARGET", *rest] if "PROPERTY" in rest[:-1]:
                end = rest.index("PROPERTY")
                names = [word for word in rest[:end] if not word.startswith("APPEND")]
                key, items = rest[end + 1], rest[end + 2 :]
                if "APPEND_STRING" in rest[:end]:
                    for name in names:
                        before = self.get(name, Imported()).text(key)
                        put([name], key, [before + ";".join(items)], append=False)
                else:
                    put(names, key, items, append=len(names) < end)
            case ["target_sources", name, *rest]:
                for index, keyword in enumerate(rest):
                    if keyword in _FILE_SET:
                        paths = list(takewhile(is_absolute, rest[index + 1 :]))
                        put([name], _FILE_SET[keyword], paths)
            case [_, name, *rest] if command in _APPENDING:
                items = list(takewhile("PRIVATE".__ne__, rest))
                kept = (
                    b for a, b in zip(["", *items], items, strict=False) if "debug" not in (a, b)
                )
                items = [item for item in kept if item not in _KEYWORDS]
                if command == "target_include_directories":
                    # Here a relative folder starts from the user's own source folder.
                    items = [
                        i if is_absolute(i) or i[:2] == "$<" else UNKNOWN + i for i in items if i
                    ]
                put([name], _APPENDING[command], items)

    def listed(
        self, name: str, key: str, *, linking: bool = False
    ) -> Iterator[tuple[str, Line, bool]]:
        """Yields the items of a property for a release build, each with its line and sureness."""
        target = self[name]
        if key == LINKED and key not in target.properties:
            key = target.configured("IMPORTED_LINK_INTERFACE_LIBRARIES") or key
        for value in target.properties.get(key, ()):
            for item in split(self._generate(value.text, linking, 0)):
                if item and value.line:
                    yield item, value.line, value.is_sure and target.made.is_sure

    def _generate(self, text: str, linking: bool, depth: int) -> str:
        """Replaces each `$<...>` by its value."""
        self._variables.budget.spend(20 + len(text))
        if "$<" not in text:
            return text
        # For each expression that is open: its name and its arguments so far.
        opened: list[list[list[str]]] = [[[]]]
        for piece in _MARK.split(text):
            fields = opened[-1]
            if piece == "$<":
                opened.append([[]])
            elif len(opened) > 1 and piece == ">":
                name, *arguments = map("".join, opened.pop())
                value = self._expression(name, arguments, linking, depth)
                self._variables.budget.spend(20 + len(value))
                opened[-1][-1].append(value)
            elif len(opened) > 1 and piece == (":" if len(fields) == 1 else ","):
                fields.append([])
            else:
                fields[-1].append(piece)
        return "".join(opened[0][0]) + (UNKNOWN if len(opened) > 1 else "")

    def _expression(self, name: str, arguments: list[str], linking: bool, depth: int) -> str:
        whole = ",".join(arguments)
        match [name, *arguments]:
            case ["1" | "BUILD_INTERFACE" | "BUILD_LOCAL_INTERFACE" | "TARGET_NAME", *_]:
                return whole
            case ["0" | "INSTALL_INTERFACE", *_]:
                return ""
            case ["LINK_ONLY" | "COMPILE_ONLY", *_]:
                return whole if linking == (name == "LINK_ONLY") else ""
            case ["LINK_LIBRARY" | "LINK_GROUP", _, *linked]:
                return ";".join(linked)
            case ["IF", "0" | "1" as test, yes, no]:
                return yes if test == "1" else no
            case ["AND" | "OR", *_] if (decisive := str(int(name == "OR"))) in arguments:
                return decisive
            case _ if UNKNOWN in name + whole or depth > _DEEPEST:
                return UNKNOWN
            case ["TARGET_PROPERTY", key]:
                return "EXECUTABLE" if key == "TYPE" else ""
            case ["TARGET_PROPERTY", target, key] if self.get(target, Imported()).kind:
                return self._generate(self[target].text(key), linking, depth + 1)
            case ["TARGET_EXISTS" | "TARGET_NAME_IF_EXISTS", target] if target in self:
                return "1" if name == "TARGET_EXISTS" else target
        return _plain_expression(name, arguments, self._facts())

    def _facts(self) -> Mapping[str, str]:
        def text(name: str) -> str:
            return self._variables.get(name) or ""

        compiler = text("CMAKE_CXX_COMPILER_ID")
        return {
            "CONFIG": "Release",
            "CONFIGURATION": "Release",
            "COMPILE_LANGUAGE": "CXX",
            "LINK_LANGUAGE": "CXX",
            "CXX_COMPILER_ID": compiler,
            "C_COMPILER_ID": compiler,
            "PLATFORM_ID": text("CMAKE_SYSTEM_NAME"),
            "CXX_COMPILER_VERSION": text("CMAKE_CXX_COMPILER_VERSION"),
            "COMMA": ",",
            "SEMICOLON": ";",
            "ANGLE-R": ">",
        }


def _plain_expression(name: str, arguments: list[str], facts: Mapping[str, str]) -> str:
    whole = ",".join(arguments)
    holds: bool | None = None
    match [name, *arguments]:
        case [_] if name in facts:
            return facts[name]
        case ["LOWER_CASE" | "UPPER_CASE", *_]:
            return whole.lower() if name == "LOWER_CASE" else whole.upper()
        case _ if name in facts:
            holds = facts[name].lower() in whole.lower().split(",")
        case ["BOOL", *_]:
            holds = not is_false(whole)
        case ["NOT", "0" | "1" as test]:
            holds = test == "0"
        case ["AND" | "OR", *_]:
            holds = name == "AND"
        case ["COMPILE_LANG_AND_ID" | "LINK_LANG_AND_ID", language, *compilers]:
            holds = language == "CXX" and facts["CXX_COMPILER_ID"] in compilers
        case ["IN_LIST", item, items]:
            holds = item in split(items)
        case [_, left, right]:
            holds = compare(left, name, right)
    return UNKNOWN if holds is None else str(int(holds))
