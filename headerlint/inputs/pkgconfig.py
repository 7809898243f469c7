"""What a library's pkg-config files ask of the code that uses it, read as pkgconf reads them."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from headerlint.catalog.dependencies import project_name
from headerlint.inputs.installation import Installation
from headerlint.inputs.prefixes import is_absolute, prefix_of
from headerlint.inputs.usage import (
    INCLUDE_FOLDER,
    LIBRARY,
    TEMPLATE,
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
from headerlint.model.target import VARIANT, Doubt, Flaw, TargetKind, Tool

_ENTRY = re.compile(r"([\w.]+)\s*([=:])(.*)", re.DOTALL)
_COMMENT = re.compile(r"(?<!\\)#.*")
_REFERENCE = re.compile(r"\$\{([^${}]*)\}")
_VERSION = re.compile(r"[<>=!]+\s*[^\s,]*")
_PIECE = re.compile(
    r"""(\s+)|\\(.)|'([^']*)'|"([^"\\]*(?:\\.[^"\\]*)*)"|([^\s\\'"]+)|(.)""", re.DOTALL
)
_MANDATORY = ("Name", "Description", "Version")
_USED = ("cflags", "libs", "requires", "requires.private", "version")


@dataclass
class _Module:
    file: Path
    flags: Flags = field(default_factory=Flags)
    requires: dict[str, Line] = field(default_factory=dict)
    private: dict[str, Line] = field(default_factory=dict)
    """`Requires.private`, which gives users its `Cflags` and not its `Libs`."""
    suspects: list[Suspect] = field(default_factory=list)
    built_for: Reference | None = None
    """Its fixed prefix, if that is not known to be where the file now lies."""


def read_pkgconfig(texts: Mapping[Path, str], installation: Installation, usage: Usage) -> None:
    modules: dict[str, _Module] = {}
    # Of two files with one name, the one in a `pkgconfig` folder is that which users get.
    for file in sorted(texts, key=lambda file: not _is_findable(file)):
        module = _Module(file)
        try:
            _read(module, texts[file], installation, usage)
        except ExhaustedError:
            usage.unread.append(((file, 1), "it takes too many steps"))
            module = _Module(file)
        usage.provides.add(file.stem)
        usage.add(module.flags)
        modules.setdefault(file.stem, module)
    ways = [_way(name, modules) for name in modules]
    usage.ways += ways
    for module in modules.values():
        if _is_findable(module.file):
            usage.package_files.append(module.file)
            usage.suspects += (*module.suspects, *_misspelt(module, modules))
            usage.paths += module.flags.folders
            usage.paths += (each for each in module.flags.libraries if each.written[0] != "-")
            usage.prefixes += filter(None, [module.built_for])
    is_for_system = any(
        m.built_for and installation.is_systems(m.built_for.written) for m in modules.values()
    )
    if not (is_for_system or any(line[0].suffix == ".pc" for line, _ in usage.unread)):
        usage.add_folderless([way for way in ways if way.package])


def _is_findable(file: Path) -> bool:
    return file.parent.name == "pkgconfig"


def _way(name: str, modules: Mapping[str, _Module]) -> Way:
    def reached(*, privately: bool) -> list[_Module]:
        def required(each: str) -> Iterator[str]:
            names = (*modules[each].requires, *(modules[each].private if privately else ()))
            return filter(modules.__contains__, names)

        return [modules[each] for each, _ in walk([name], required)]

    flags, linked = Flags(), reached(privately=False)
    for module in reached(privately=True):
        flags.add(module.flags)
    flags.libraries = [each for module in linked for each in module.flags.libraries]
    flags.requires = [each for module in linked for each in module.requires if each not in modules]
    file = modules[name].file
    package = name if _is_findable(file) else ""
    return Way(Tool.PKG_CONFIG, name, package, (file, 1), flags, not VARIANT.search(name))


def _misspelt(module: _Module, modules: Mapping[str, _Module]) -> Iterator[Suspect]:
    """Yields the required modules that differ from a shipped one only by a version or a `lib`."""
    for name, line in {**module.private, **module.requires}.items():
        others = (each for each in modules if each != module.file.stem and name not in modules)
        if meant := next((each for each in others if project_name(each) == project_name(name)), ""):
            reference = Reference(name, "module", line)
            yield Suspect(Flaw.MISSPELT, reference, Doubt.MAY_BE_ANOTHERS, meant)


def _read(module: _Module, text: str, installation: Installation, usage: Usage) -> None:
    file, budget = module.file, Budget(2_000_000)
    prefix = _escaped(prefix_of(file))
    variables = {"pcfiledir": _escaped(file.parent), "pc_sysrootdir": "/"}
    fields: set[str] = set()
    built_for: Reference | None = None

    def referred(found: re.Match[str]) -> str:
        budget.spend(len(value := variables.get(found[1], "")))
        return value

    for name, kind, written, line in _entries(text, file):
        if kind == "=" and written[:1] in ("'", '"'):
            written = written.replace(written[0], "")
        if (name, kind) == ("prefix", "=") and _is_elsewhere(written, file, installation):
            # The prefix that it was built for need not be where it now lies.
            built_for, written = Reference(written.rstrip("/"), "prefix", line), prefix
        elif built_for and built_for.written:
            start = rf"(?<!\S)(-[IL])?{re.escape(built_for.written)}(?=/|$)"
            written = re.sub(start, r"\1${prefix}", written)
        value = _REFERENCE.sub(referred, written)
        if kind == "=":
            variables[name] = value
            continue
        fields.add(keyword := name.lower())
        if keyword in _USED and (template := TEMPLATE.search(value)):
            doubt = Doubt.ONLY_VERSION if keyword == "version" else None
            module.suspects.append(Suspect(Flaw.TEMPLATE, Reference(template[0], "", line), doubt))
            value = " ".join(word for word in value.split() if not TEMPLATE.search(word))
        _add_field(module, name, value, line, usage)
        if keyword in ("cflags", "libs") and prefix in value:
            module.built_for = built_for
    if built_for and installation.is_systems(built_for.written):
        module.built_for = built_for
    if missing := [name for name in _MANDATORY if name.lower() not in fields]:
        reference = Reference(", ".join(missing), "", (file, 1))
        module.suspects.append(Suspect(Flaw.MISSING_FIELD, reference))


def _is_elsewhere(prefix: str, file: Path, installation: Installation) -> bool:
    """Whether a fixed prefix must be taken to mean the folder that holds the package."""
    if "${" in prefix or TEMPLATE.search(prefix):
        return False
    path = installation.locate(prefix, file)
    is_placed = installation.shipment.is_rooted or installation.kind is TargetKind.CONDA
    if is_placed and not prefix:
        return False
    return not (is_placed and installation.is_inside(path, file) and os.path.isdir(path))


def _add_field(module: _Module, name: str, value: str, line: Line, usage: Usage) -> None:
    keyword = name.lower()
    if keyword in ("requires", "requires.private"):
        for package in _VERSION.sub(" ", value).replace(",", " ").split():
            usage.needs.setdefault(package, line)
            (module.requires if keyword == "requires" else module.private).setdefault(package, line)
    if keyword not in ("cflags", "libs", "libs.private"):
        return
    if (words := _split(value)) is None:
        if keyword != "libs.private":
            reference = Reference(name, "has a quote that is never closed", line)
            module.suspects.append(Suspect(Flaw.SYNTAX, reference))
        return
    for word in words:
        if word.startswith("-l") and keyword != "cflags":
            usage.needs.setdefault(word, line)
    if keyword != "libs.private":
        words = list(_joined(words, module, line))
    if keyword == "cflags":
        module.flags.add_words(words, line)
    for word in words if keyword == "libs" else ():
        if word.startswith("-L"):
            module.flags.library_folders.append(Reference(word[2:], "library folder", line))
        elif word.startswith("-l") or is_absolute(word):
            module.flags.libraries.append(Reference(word, LIBRARY, line))


def _joined(words: list[str], module: _Module, line: Line) -> Iterator[str]:
    """Joins `-I DIR` into one word. A flag with no value would swallow the user's next word."""
    roles = {"-I": INCLUDE_FOLDER, "-L": "library folder", "-l": LIBRARY}
    pending = ""
    for word in (*words, "-"):
        if pending and word.startswith("-"):
            module.suspects.append(Suspect(Flaw.EMPTY, Reference(pending, roles[pending], line)))
            pending = ""
        if word in roles:
            pending = word
        elif word != "-":
            yield pending + word
            pending = ""


def _entries(text: str, file: Path) -> Iterator[tuple[str, str, str, Line]]:
    pending: list[str] = []
    for number, line in enumerate(text.split("\n"), 1):
        code = _COMMENT.sub("", line)
        pending.append(code.removesuffix("\\"))
        if not code.endswith("\\"):
            if entry := _ENTRY.match("".join(pending).strip().replace("\\#", "#")):
                yield entry[1], entry[2], entry[3].strip(), (file, number)
            pending = []


def _split(value: str) -> list[str] | None:
    """The words that a shell would make of it; None if a quote is left open."""
    words: list[list[str]] = [[]]
    for space, escaped, single, double, plain, stray in map(
        re.Match.groups, _PIECE.finditer(value)
    ):
        if stray in ("'", '"'):
            return None
        if space:
            words.append([])
        else:
            words[-1].append(
                escaped or single or plain or re.sub(r'\\([$`"\\])', r"\1", double or "")
            )
    return list(filter(None, map("".join, words)))


def _escaped(path: Path) -> str:
    return re.sub(r"""([\s'"\\])""", r"\\\1", path.as_posix())
