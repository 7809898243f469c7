"""Tells headers, libraries and build files from everything else."""

import re
from pathlib import Path

from headerlint.model.binaries import has_library_suffix

_HEADER_SUFFIXES = frozenset({"h", "hpp", "hh", "hxx", "h++", "cuh"})
# C++ includes files of any suffix (.inc, .def, .tcc, .c), so this lists those that it never does.
_FOREIGN_SUFFIXES = frozenset(
    {"py", "pyc", "pyi", "pyx", "pxd", "pxi", "ipynb", "md", "rst", "html", "css", "js", "json"}
    | {"yaml", "yml", "toml", "csv", "png", "jpg", "jpeg", "gif", "svg", "pdf", "cmake", "pc"}
    | {"zip", "whl", "tar", "gz", "xz", "bz2", "zst", "jar", "npy", "npz", "pkl", "pt", "onnx"}
    | {"o", "obj", "pch", "gch", "pdb", "exe"}
)
_PROSE = re.compile(r"README|LICEN[CS]E|COPYING|NOTICE|INSTALL|TODO|METADATA|BUILD|\w*[Mm]akefile")
_SPACE_OR_COMMENT = re.compile(rb"\xef\xbb\xbf|\s+|//[^\n]*|/\*.*?\*/", re.DOTALL)
# A script's `# if you ...` is a comment, so a directive with a space must be unmistakable.
_OPENING = re.compile(
    rb"""\#(?:include|pragma|ifn?def|if|define|undef|error)\b
       | \#[ \t]+(?:include\s*[<"]|pragma\s+once|ifn?def\s+\w+\s*$|if\s+!?\s*defined\b)
       | (?:inline\s+)?namespace\s+[\w:]*\s*\{ | template\s*< | extern\s+"C
       | (?:struct|class|enum|union)\s+[\w\s]+(?:[{;]|:[^{\n]*\s*\{)
       | (?:typedef|using|inline|constexpr|static|extern|void|int|bool)\s[^\n]*[;{}]\s*$""",
    re.VERBOSE | re.MULTILINE,
)
_OPENING_BYTES = 16 * 1024
_LONGEST_COMMENT = 16 << 20


def _suffix(path: str) -> str:
    _, dot, suffix = path.rpartition("/")[2].rpartition(".")
    return suffix.lower() if dot else ""


def is_hidden(path: str) -> bool:
    """Whether it is a dot file, such as the `._name.h` that macOS adds to its archives."""
    return path.rpartition("/")[2].startswith(".")


def is_library(path: str) -> bool:
    return has_library_suffix(path) and not is_hidden(path)


def library_stem(path: str) -> str:
    """The `NAME` of the `-lNAME` that stands for a library's file."""
    return re.sub(r"^lib|\.(?:so|a|dylib|tbd|dll|lib)\b.*", "", path.rpartition("/")[2])


def is_build_file(path: str) -> bool:
    return _suffix(path) in ("cmake", "pc") and not is_hidden(path)


def is_includable(path: str) -> bool:
    suffix = _suffix(path)
    return suffix in _HEADER_SUFFIXES or not (suffix in _FOREIGN_SUFFIXES or is_library(path))


def has_header_suffix(path: str) -> bool:
    return _suffix(path) in _HEADER_SUFFIXES and not is_hidden(path)


def is_header(folder: Path, path: str) -> bool:
    """Whether the file is a header, by its suffix. One with none must start like C++."""
    if suffix := _suffix(path):
        return suffix in _HEADER_SUFFIXES and not is_hidden(path)
    # A README may open with an example, and a Makefile with `#include "common.mk"` as a comment.
    if _PROSE.match(path.rpartition("/")[2]) or has_library_suffix(path):
        return False
    try:
        with (folder / path).open("rb") as file:
            opening = file.read(_OPENING_BYTES)
            if b"\0" in opening:
                return False
            if b"//" in opening or b"/*" in opening:
                opening += file.read(_LONGEST_COMMENT)
    except OSError:
        # It may well be one, and checking it reports that it cannot be read.
        return True
    start = 0
    while skipped := _SPACE_OR_COMMENT.match(opening, start):
        start = skipped.end()
    return bool(_OPENING.match(opening, start, start + _OPENING_BYTES))
