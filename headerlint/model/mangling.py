"""Demangles and compares symbols, for the Itanium and the Microsoft C++ ABI."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

import pycxxfilt

_ABI_TAG = re.compile(r"\[abi:\w+\]")
_INLINE_STD = re.compile(r"(?<=std::)(?:__(?:1|ndk1|cxx11|fs)::)+|(?<=::)(?:__cxx11|_V2)::")
_ELABORATION = re.compile(r"\b(?:class|struct|union|enum) | ?__ptr64\b|__declspec\(dllimport\) ")
_SPECIAL = re.compile(
    r"(vtable|VTT|construction vtable|typeinfo name|typeinfo|guard variable) for "
    r"|(?:non-virtual|virtual|covariant return) thunk to "
    r"|(?:thread-local|TLS) (?:wrapper|initialization|init) (?:routine|function) for "
)
_MICROSOFT_TABLE = re.compile(r"(?:const )?(.*)::`v[fb]table'.*")
_MICROSOFT_PLAIN = re.compile(r"\?((?:[A-Za-z_]\w*@)+)@[0-4]")
_MICROSOFT_NAME = re.compile(r"\?((?:[A-Za-z_]\w*@)+)@")
_PLAIN_FUNCTION = re.compile(r"((?!std::|.*\)[ &a-z]*::)(?:\w+::)*(?!operator\b)~?\w+)\(")
_CONVENTION = r"__(?:cdecl|stdcall|thiscall|fastcall|vectorcall) (?![\w:]*\*)"
_OPERATOR = r"\boperator\b(?:\(\)|\[\]|<=>|->\*?|<<=?(?=[<( ]|$)|>>=?|[<>]=?|[^\w\s(<]+)?"
_PIECE = re.compile(rf"\(anonymous namespace\)|`[^`']*'|{_CONVENTION}|{_OPERATOR}|->|::|[<>() *&]")
_BRACKET = re.compile(r"[<>(),]")
_INNERMOST = re.compile(r"(?<=\w)(?<!operator)<[^<>]*>")
_STD_TEMPLATE = re.compile(r"\bstd::[\w:]+<")
_STD_ALIASES = re.compile(r"\bstd::(string|ostream|istream|iostream)\b")
_DEFAULT_ARGUMENT = re.compile(
    r", ?std::(?:allocator|char_traits|default_delete|less|hash|equal_to)<"
)


def undecorate(symbol: str) -> str:
    """Strips the mark and the argument size that 32-bit Windows puts round a C name."""
    return symbol if symbol.startswith("?") else re.sub(r"^[_@]|@\d+$", "", symbol)


def demangle(symbol: str) -> str:
    """Demangles a symbol. A C name, or one that cannot be demangled, is returned unchanged."""
    if not symbol.startswith(("_Z", "?")):
        return symbol
    try:
        return pycxxfilt.demangle(symbol) or symbol
    except (ValueError, UnicodeError):
        return symbol


@dataclass(frozen=True)
class Signature:
    """A readable symbol taken apart."""

    scope: str
    leaf: str
    parameters: tuple[str, ...] | None = None
    """None unless it is a function."""
    qualifiers: str = ""
    special: str = ""
    """`vtable`, `typeinfo` and the like, of the class or variable that `name` is."""

    @property
    def name(self) -> str:
        return f"{self.scope}::{self.leaf}" if self.scope else self.leaf

    @property
    def title(self) -> str:
        return f"{self.special} for {self.name}" if self.special else self.name

    @cached_property
    def key(self) -> str:
        """The name without parameters or template arguments. It is the same under both ABIs."""
        name = self.title.replace("operator<", "operator\0").replace("operator\0<", "operator\0\0")
        while (shorter := _INNERMOST.sub("", name)) != name:
            name = shorter
        if " " in name and not self.special:
            name = portable(name)
        return name.replace("\0", "<")

    @property
    def owner(self) -> str:
        """The class, if it is a member or a table; else the namespace."""
        return self.name if self.special and self.special != "guard variable" else self.scope

    @cached_property
    def shape(self) -> tuple[str, ...]:
        """The signature, normalised so that it matches across C++ libraries and ABIs."""
        return tuple(map(portable, (self.title, *(self.parameters or ()), self.qualifiers)))

    def __str__(self) -> str:
        if self.parameters is None:
            return _shorten(self.title)
        return _shorten(f"{self.title}({', '.join(self.parameters)}) {self.qualifiers}".rstrip())


@lru_cache(maxsize=1 << 16)
def signature(symbol: str) -> Signature:
    if variable := _MICROSOFT_PLAIN.match(symbol):
        # The text of a variable wraps its type around its name; the symbol has the name first.
        leaf, *scopes = variable[1].split("@")[:-1]
        return Signature("::".join(reversed(scopes)), leaf)
    return parse_signature(demangle(symbol))


def key_of(symbol: str) -> str:
    """Returns `signature(symbol).key`, quickly for the usual names: a library may have 100,000."""
    if plain := _MICROSOFT_NAME.match(symbol):
        return "::".join(reversed(plain[1].split("@")[:-1]))
    text = demangle(symbol)
    if plain := _PLAIN_FUNCTION.match(text):
        return plain[1]
    return parse_signature(text).key


def parse_signature(text: str) -> Signature:
    """Takes apart what a demangler or a linker prints."""
    text = _ELABORATION.sub("", _INLINE_STD.sub("", _ABI_TAG.sub("", text))).strip()
    special = ""
    if prefix := _SPECIAL.match(text):
        special, text = prefix[1] or "", text[prefix.end() :]
    elif "`" in text and (table := _MICROSOFT_TABLE.fullmatch(text)):
        special, text = "vtable", table[1]
    start, last_scope, end = _find_name(text)
    scope = text[start:last_scope] if last_scope > start else ""
    leaf = text[last_scope + 2 if scope else start : end].strip().removeprefix("::")
    if end == len(text):
        return Signature(scope, leaf, special=special)
    parameters, after = _split(text, end)
    if re.match(r"[ &a-z]*::", after):  # Something local to the function.
        return Signature("", text[start:], special=special)
    qualifiers = re.match(r"(?: ?(?:const|volatile|&))*", after)
    return Signature(scope, leaf, parameters, qualifiers[0].strip() if qualifiers else "", special)


def _find_name(text: str) -> tuple[int, int, int]:
    """Where the name starts after a return type, where its last `::` is, and where it ends."""
    start = last_scope = depth = 0
    in_operator = False
    for piece in _PIECE.finditer(text):
        word = piece[0]
        if word in "<>":
            depth += 1 if word == "<" else -1
        elif depth:
            continue
        elif word == "(":
            # A function that returns a function pointer has its name inside the parentheses.
            if piece.start() > start or in_operator:
                return start, last_scope, piece.start()
            start = piece.end()
        elif in_operator:
            continue
        elif word == "::":
            last_scope = piece.start()
        elif word.startswith("operator"):
            in_operator = True
        elif word in " *&" or word.startswith("__"):
            start = piece.end()
    return start, last_scope, len(text)


def _split(text: str, opening: int) -> tuple[tuple[str, ...], str]:
    """The parameters in the parentheses at `opening`, and the text after them."""
    parameters, depth, start = [], 0, opening + 1
    end = len(text)
    for bracket in _BRACKET.finditer(text, opening):
        depth += (bracket[0] in "<(") - (bracket[0] in ">)")
        if not depth or (depth == 1 and bracket[0] == ","):
            parameters.append(text[start : bracket.start()].strip())
            start = bracket.end()
        if not depth:
            end = start
            break
    return tuple(p for p in parameters if p not in ("", "void")), text[end:]


def _drop(pattern: re.Pattern[str], text: str, *, keep_match: bool) -> str:
    """Removes the template argument list that each match of the pattern opens."""
    position = 0
    while found := pattern.search(text, position):
        depth, end = 1, len(text)
        for bracket in _BRACKET.finditer(text, found.end()):
            depth += (bracket[0] == "<") - (bracket[0] == ">")
            if not depth:
                end = bracket.end()
                break
        position = found.end() - 1 if keep_match else found.start()
        text = text[:position] + text[end:]
    return text


def portable(type_text: str) -> str:
    """A type without what differs between C++ libraries, ABIs and demanglers."""
    text = _drop(_STD_TEMPLATE, type_text, keep_match=True)
    text = _STD_ALIASES.sub(r"std::basic_\1", text).replace("__int64", "long long")
    return re.sub(r"__cdecl|\s", "", text)


def _shorten(text: str) -> str:
    text = _drop(_DEFAULT_ARGUMENT, text, keep_match=False).replace(" >", ">")
    text = re.sub(r"\bstd::basic_(string|string_view|[io]+stream)<char>", r"std::\1", text)
    return re.sub(r"(?<!operator) (?=[*&]+(?:[,)>]|const))", "", text)
