"""Infers the few headers that users start from, by the names that libraries give them."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from posixpath import basename

from headerlint.context.surface.vocabulary import stem, vocabulary, words
from headerlint.cxx.name_index import NameIndex
from headerlint.model.target import Target

_LIBRARY = re.compile(r"(?:lib)?([^.]+)")


def infer_entry_points(
    target: Target, names: NameIndex, may_be_public: Callable[[str], bool]
) -> dict[str, str]:
    """Each entry point, and the evidence for it."""
    by_folder: dict[str, dict[str, str]] = defaultdict(dict)
    for header in target.headers:
        folder, _, name = names.spelling(header).rpartition("/")
        by_folder[folder][name] = header
    libraries = {m[1].lower() for path in target.libraries if (m := _LIBRARY.match(basename(path)))}
    found: dict[str, str] = {}
    # Inner folders count only where the outer ones have none, as with `absl/time/time.h`.
    for depth in (0, 1):
        for folder in sorted(each for each in by_folder if each.count("/") == depth):
            headers = {name: h for name, h in by_folder[folder].items() if may_be_public(h)}
            named = _named(folder, headers, libraries, names)
            found |= named or dict(_over(folder, headers, by_folder))
        if found:
            return found
    return {target.headers[0]: "it is the only header"} if len(target.headers) == 1 else {}


def _named(
    folder: str, headers: Mapping[str, str], libraries: set[str], names: NameIndex
) -> dict[str, str]:
    project = basename(folder)
    found, usual = {}, {}
    for name, header in headers.items():
        if _is_namesake(stem(name), project):
            found[header] = f"it is named after its folder, `{project}/`"
        elif stem(name).lower() in libraries:
            found[header] = "it is named after a library"
        elif stem(name).lower() in vocabulary().entry_names:
            usual[header] = f"`{name}` is a usual name for one"
    # `lib/lib.h` often starts by including `lib/all.h`, which then adds nothing.
    covered = {line.resolved for header in found for line in names.includes(header)[:1]}
    return found | {header: why for header, why in usual.items() if header not in covered}


def _is_namesake(name: str, project: str) -> bool:
    """Whether a file is named after a project, as `yaml.h` after `yaml-cpp/`."""
    return bool(project) and _bare(name) == _bare(project)


def _bare(name: str) -> str:
    kept = [
        word for word in words(name) if word not in ("cpp", "cxx", "lib") and not word.isdigit()
    ]
    return "".join(kept).removeprefix("lib").rstrip("0123456789") or name


def _over(
    folder: str, headers: Mapping[str, str], by_folder: Mapping[str, object]
) -> Iterator[tuple[str, str]]:
    """The headers that stand for a folder beside them, as `boost/asio.hpp` does."""
    for name, header in headers.items():
        if f"{folder}/{stem(name)}".lstrip("/") in by_folder:
            yield header, f"it stands for the folder `{stem(name)}/` beside it"
