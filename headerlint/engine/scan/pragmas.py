"""Pragmas that change how later code compiles, as settings that the scanner keeps like macros."""

import re
from typing import NamedTuple

PREFIX = "#pragma "
"""Starts the name of each setting, which so is no macro's."""
PACKING = f"{PREFIX}pack"

# A macro may supply the `GCC` or `clang`, so that word is optional.
_VENDOR = r"(?:GCC |clang )?"
_STACKED = re.compile(_VENDOR + r"(pack|visibility|attribute|float_control)\b(.*)")
# These are all of clang's that can make later code fail. It ignores those that it does not know.
_LASTING = re.compile(
    _VENDOR + r"(?:poison|diagnostic (?:error|fatal)|assume_nonnull|deprecated|restrict_expansion"
    r"|final|module|section|force_cuda_host_device|options|align|ms_struct|pointers_to_members"
    r"|vtordisp|redefine_extname|include_alias)\b"
)
_OPERATOR = re.compile(r'\b_Pragma\s*\(\s*"((?:[^"\\]|\\.)*)"\s*\)')
# A macro such as `LIB_PRAGMA(pack(1))` most likely passes its argument on to `_Pragma`.
_ANY_SPELLING = re.compile(r'(?i:pragma)\w*\s*\(\s*"?\s*((?:(?!(?i:pragma))[^\n;])*)')


class Change(NamedTuple):
    setting: str
    value: str | None = None
    """None restores the default."""
    push: bool = False
    pop: bool = False


def change_by(pragma: str) -> Change | None:
    """What the text behind `#pragma` does; None if later code cannot tell."""
    pragma = " ".join(pragma.split())
    if stacked := _STACKED.match(pragma):
        value = stacked[2].replace(" ", "")
        push, pop = "push" in value, "pop" in value
        return Change(PREFIX + stacked[1], None if value == "()" else value, push, pop)
    return Change(PREFIX + pragma, "on") if _LASTING.match(pragma) else None


def operators_in(code: str) -> list[str]:
    """The pragmas that code spells as `_Pragma("...")`."""
    found = _OPERATOR.findall(code) if "_Pragma" in code else ()
    return [pragma.replace('\\"', '"').strip() for pragma in found]


def hidden_in(text: str) -> list[Change]:
    """The changes that a macro's body, or a call of a macro, may make."""
    if "ragma" not in text and "RAGMA" not in text:
        return []
    return list(filter(None, map(change_by, _ANY_SPELLING.findall(text))))


def without_operators(code: str) -> str:
    return _OPERATOR.sub("", code) if "_Pragma" in code else code
