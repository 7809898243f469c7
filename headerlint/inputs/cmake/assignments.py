"""The commands that only compute variables: `list`, `string`, `math` and those for paths."""

import operator
import posixpath
import re
import shlex
from collections.abc import Callable, Mapping, Sequence

from headerlint.inputs.cmake.conditions import compare
from headerlint.inputs.cmake.variables import Variables, split
from headerlint.inputs.prefixes import is_absolute
from headerlint.inputs.usage import UNKNOWN

Assigned = Mapping[str, str | None]
"""The new text of each variable; None unsets it."""

_SUM = re.compile(r"\s*(-?\d{1,18})\s*(?:([-+*])\s*(\d{1,18})\s*)?")
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_CONVERSIONS: dict[str, Callable[[str], str]] = {
    "TOLOWER": str.lower,
    "TOUPPER": str.upper,
    "STRIP": str.strip,
    "LENGTH": lambda text: str(len(text)),
    "MAKE_C_IDENTIFIER": lambda text: re.sub(r"\W|^(?=\d)", "_", text),
}
_PATH_PARTS: dict[str, Callable[[str], str]] = {
    "PATH": posixpath.dirname,
    "DIRECTORY": posixpath.dirname,
    "PARENT_PATH": posixpath.dirname,
    "NAME": posixpath.basename,
    "FILENAME": posixpath.basename,
    "NAME_WE": lambda path: posixpath.basename(path).partition(".")[0],
    "NAME_WLE": lambda path: posixpath.splitext(posixpath.basename(path))[0],
    "EXT": lambda path: "".join(posixpath.basename(path).partition(".")[1:]),
    "LAST_EXT": lambda path: posixpath.splitext(path)[1],
}


def assigned_by(command: str, words: Sequence[str], variables: Variables) -> Assigned | None:
    """What the command assigns; None if it is not one of these, or has a form that is not known."""
    try:
        if command == "list":
            return _list(words, variables)
        if command == "string":
            return _string(words, variables)
        return _path([command, *words], variables) or _other([command, *words], variables)
    except (ValueError, IndexError, re.error):
        return None


def _tainted(result: object, *sources: str) -> str:
    return UNKNOWN if any(UNKNOWN in source for source in sources) else str(result)


def _list(words: Sequence[str], variables: Variables) -> Assigned | None:
    action, name, *rest = words
    text = variables.get(name) or ""
    items = split(text)
    variables.budget.spend(5 * len(items))
    match [action, *rest]:
        case ["APPEND", *more]:
            items = [*filter(None, [text]), *more]
        case ["PREPEND", *more]:
            items[:0] = more
        case ["INSERT", at, *more]:
            items[int(at) : int(at)] = more
        case ["REMOVE_ITEM", *gone]:
            unwanted = set(gone)
            items = [item for item in items if item not in unwanted]
        case ["REMOVE_AT", at]:
            del items[int(at)]
        case ["REMOVE_DUPLICATES"]:
            items = list(dict.fromkeys(items))
        case ["REVERSE"]:
            items.reverse()
        case ["SORT"]:
            items.sort()
        case ["POP_FRONT" | "POP_BACK", *outs]:
            end = 0 if action == "POP_FRONT" else -1
            popped = {out: items.pop(end) if items else None for out in outs or [""]}
            return {**popped, name: ";".join(items)}
        case ["TRANSFORM", "PREPEND" | "APPEND" as side, more]:
            variables.budget.spend(len(more) * len(items))
            items = [more + item if side == "PREPEND" else item + more for item in items]
        case ["FILTER", "INCLUDE" | "EXCLUDE" as mode, "REGEX", written]:
            patterns = [variables.pattern(written, item) for item in items]
            found = zip(items, patterns, strict=True)
            items = [
                item if pattern else UNKNOWN
                for item, pattern in found
                if not pattern or bool(pattern.search(item)) == (mode == "INCLUDE")
            ]
        case ["LENGTH", out]:
            return {out: _tainted(len(items), text)}
        case ["GET", at, out]:
            return {out: _tainted(items[int(at)], text)}
        case ["FIND", item, out]:
            return {out: _tainted(items.index(item) if item in items else -1, text, item)}
        case ["JOIN", glue, out]:
            variables.budget.spend(len(glue) * len(items))
            return {out: glue.join(items)}
        case _:
            return None
    return {name: ";".join(items)} if items or text else {}


def _string(words: Sequence[str], variables: Variables) -> Assigned | None:
    match words:
        case ["APPEND", name, *parts]:
            return {name: "".join([variables.get(name) or "", *parts])}
        case ["PREPEND", name, *parts]:
            return {name: "".join([*parts, variables.get(name) or ""])}
        case ["CONCAT", out, *parts]:
            return {out: "".join(parts)}
        case ["JOIN", glue, out, *parts]:
            variables.budget.spend(len(glue) * len(parts))
            return {out: glue.join(parts)}
        case ["REPLACE", old, new, out, *parts]:
            text = "".join(parts)
            variables.budget.spend(len(new) * text.count(old))
            return {out: UNKNOWN if UNKNOWN in old else text.replace(old, new) if old else text}
        case [how, text, out] if how in _CONVERSIONS:
            return {out: _tainted(_CONVERSIONS[how](text), text)}
        case ["SUBSTRING", text, start, length, out]:
            return {
                out: _tainted(text[int(start) :][: None if length == "-1" else int(length)], text)
            }
        case ["FIND", text, part, out, *reverse]:
            return {out: _tainted((text.rfind if reverse else text.find)(part), text, part)}
        case ["COMPARE", test, left, right, out]:
            holds = left != right if test == "NOTEQUAL" else compare(left, f"STR{test}", right)
            return {out: _tainted(int(bool(holds)), left, right)}
        case ["REGEX", "MATCH" | "MATCHALL" as how, written, out, *parts]:
            if not (pattern := variables.pattern(written, text := "".join(parts))):
                return {out: UNKNOWN}
            found = list(pattern.finditer(text))[: 1 if how == "MATCH" else None]
            variables.keep_match(found[-1] if found else None)
            return {out: ";".join(each[0] for each in found)}
        case ["REGEX", "REPLACE", written, new, out, *parts]:
            if not (pattern := variables.pattern(written, text := "".join(parts))):
                return {out: UNKNOWN}
            variables.budget.spend(len(text) * len(new))
            return {out: pattern.sub(re.sub(r"\\(\d)", r"\\g<\1>", new), text)}
    return None


def _path(words: Sequence[str], variables: Variables) -> Assigned | None:
    match words:
        case ["get_filename_component", out, path, "ABSOLUTE" | "REALPATH", *rest]:
            return {out: _absolute(path, rest[1] if rest[:1] == ["BASE_DIR"] else UNKNOWN)}
        case ["get_filename_component", out, path, part, *_] if part in _PATH_PARTS:
            return {out: _tainted(_PATH_PARTS[part](path.rstrip("/") or path), path)}
        case ["file", "REAL_PATH", path, out, *rest]:
            return {out: _absolute(path, rest[1] if rest[:1] == ["BASE_DIRECTORY"] else UNKNOWN)}
        case ["file", "TO_CMAKE_PATH" | "TO_NATIVE_PATH", path, out]:
            return {out: path.replace("\\", "/")}
        case ["file", "RELATIVE_PATH", out, base, path] if is_absolute(base) and is_absolute(path):
            return {out: _tainted(posixpath.relpath(path, base), path, base)}
        case ["cmake_path", "SET", out, *normalize, path]:
            return {out: _tainted(posixpath.normpath(path), path) if normalize else path}
        case ["cmake_path", "GET", name, part, out] if part in _PATH_PARTS:
            path = variables.get(name) or ""
            return {out: _tainted(_PATH_PARTS[part](path), path)}
        case ["cmake_path", "APPEND" | "NORMAL_PATH" as how, name, *parts]:
            out = name
            if parts[-2:-1] == ["OUTPUT_VARIABLE"]:
                *parts, _, out = parts
            path = posixpath.join(variables.get(name) or "", *parts)
            return {out: path if how == "APPEND" else _tainted(posixpath.normpath(path), path)}
    return None


def _absolute(path: str, base: str) -> str:
    """With no `base`, a relative path starts from the user's own source folder."""
    whole = path if is_absolute(path) else f"{base}/{path}"
    return _tainted(posixpath.normpath(re.sub("^/+", "/", whole)), whole)


def _other(words: Sequence[str], variables: Variables) -> Assigned | None:
    match words:
        case ["math", "EXPR", out, text]:
            if not (found := _SUM.fullmatch(text)):
                return {out: UNKNOWN}
            return {out: str(_ARITHMETIC[found[2] or "+"](int(found[1]), int(found[3] or 0)))}
        case ["separate_arguments", name]:
            return {name: (variables.get(name) or "").replace(" ", ";")}
        case ["separate_arguments", out, _, text]:
            variables.budget.spend(20 * len(text))
            return {out: ";".join(shlex.split(text))}
        case ["cmake_parse_arguments", "PARSE_ARGV", first, prefix, *kinds] if len(kinds) == 3:
            return _parsed(prefix, kinds, variables.items("ARGV")[int(first) :])
        case ["cmake_parse_arguments", prefix, flags, single, several, *given]:
            return _parsed(prefix, [flags, single, several], split(";".join(given)))
    return None


def _parsed(prefix: str, kinds: Sequence[str], given: Sequence[str]) -> Assigned:
    flags, single, several = (set(split(kind)) for kind in kinds)
    rest = "UNPARSED_ARGUMENTS"
    found: dict[str, list[str]] = {key: [] for key in (*single, *several, rest)}
    found |= {flag: ["FALSE"] for flag in flags}
    key = rest
    for word in given:
        if word in flags:
            found[word], key = ["TRUE"], rest
        elif word in single or word in several:
            key = word
        else:
            found[key].append(word)
            key = rest if key in single else key
    return {f"{prefix}_{key}": ";".join(items) or None for key, items in found.items()}
