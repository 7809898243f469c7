"""Lists the names in the bundled libc++'s synopses that `rules/standard-names.toml` lacks.

python -m scripts.standard_names
"""

import re

from headerlint.catalog.standard_names import load_standard_names
from headerlint.cxx.branches import with_branches
from headerlint.cxx.lexer import lex
from headerlint.cxx.outline import Outline
from headerlint.model.names import NameKind
from headerlint.model.setup import Language
from headerlint.toolchain.bundle import libcxx_dirs

_COMMENT = re.compile(r"/\*(.*?)\*/", re.DOTALL)


def synopses() -> dict[str, str]:
    """By standard header: the comment in which libc++ quotes what the standard has it declare."""
    files = (file for file in sorted(libcxx_dirs()[0].path.iterdir()) if file.is_file())
    texts = {f.name: f.read_text("utf-8") for f in files if re.fullmatch(r"[a-z]\w+", f.name)}
    return {name: max(_COMMENT.findall(text), key=len, default="") for name, text in texts.items()}


def declared(synopsis: str) -> set[str]:
    """The names that a synopsis puts right into `std`."""
    outline = Outline("", with_branches(lex(synopsis)))
    return {
        each.name
        for each in outline.declarations
        if each.scope == ("std",) and not each.member and each.kind is not NameKind.USING
    }


def holes() -> dict[str, list[str]]:
    find = load_standard_names().find
    lacking = {
        header: sorted(
            n for n in declared(text) if not find(f"std::{n}", Language.CXX, exact=False)
        )
        for header, text in synopses().items()
    }
    return {header: names for header, names in lacking.items() if names}


if __name__ == "__main__":
    for header, names in holes().items():
        print(f"{header}: {' '.join(names)}")
