"""Reads code roughly, at a third of the parser's cost, for the engine to plan its compiles by.

Unless a function says otherwise, its code holds no comments and no directives.
"""

import re
from collections.abc import Iterator, Sequence

_BEFORE_NAME = r"\w+\s+|\w+\([^;{}]*?\)\s*|\[\[[^\]]*\]\]\s*"
_CLASS = re.compile(
    rf"(?:struct|class)\s+(?:{_BEFORE_NAME}){{0,2}}?(?:\w+(?:<[^;{{}}]*?>)?::)*(\w+)\s*"
    r"(?:final\s*)?(;|\{|:(?!:))"
)
# These never need a complete class.
_OPAQUE = re.compile(r"\b(?:shared|weak)_ptr<[^<>]*>")
_TYPE_ARGUMENT = re.compile(r"<\s*(?:const\s+)?(?:\w*::)*(\w+)\s*[>,]|[\s,:](\w+)\s*>")
_FIRST_OPENED = re.compile(r"\s*namespace\s+(\w+)\s*(?:\{|::)")
_NAMED_ALONE = re.compile(r"namespace\s+(?:\w+\s*=\s*)?(?:::)?(\w+)\s*;")
_TEMPLATE_USE = re.compile(
    r"std::(?:vector|deque|list|\w*(?:map|set|_ptr)|make_\w+|function|variant)<[^<>;(){}]*"
)
_SPECIALIZATION = re.compile(
    r"template\s*<\s*>\s*(?:struct|class)\s+[\w:]*?(\w+)\s*(<[^{;]*>)\s*[:{]"
)
_LITERALS = re.compile(r'"(?:[^"\\\n]|\\.)*"' + r"|'(?:[^'\\\n]|\\.)'")
_USING = re.compile(r"using\s+namespace")
_USING_OR_BRACE = re.compile(r"[{}]|\busing\s+namespace\b")
_SUPPORT_HEADERS = {
    "new": re.compile(r"new\s*\("),
    "typeinfo": re.compile(r"typeid\b"),
    "initializer_list": re.compile(r"auto\b[^;(){}]*[=:]\s*\{|for\s*\([^;{}]*:\s*\{"),
    "compare": re.compile(r"<=>"),
    "coroutine": re.compile(r"co_(?:await|return|yield)\b"),
}
_CXX_SYNTAX = re.compile(
    r'::|\bextern\s*"C|\bnamespace\s+\w*\s*[{=]|\btemplate\s*<|\bclass\s+\w+\s*[:{;]|\busing\s+\w'
    r"|\b(?:public|private|protected)\s*:|\b(?:static|reinterpret|const)_cast\b|#\s*include\s*<\w+>"
    r"|BEGIN_(?:C_)?DECLS|EXTERN_C"
)


def classes(code: str) -> set[tuple[str, bool]]:
    """The name of each class that the code declares, and whether it defines it there."""
    return {(name, end != ";") for name, end in _CLASS.findall(code)}


def template_arguments(code: str) -> set[str]:
    """The names that the code gives to templates that may need a complete class."""
    return {first or last for first, last in _TYPE_ARGUMENT.findall(_OPAQUE.sub("", code))}


def support_headers(code: str) -> list[str]:
    """The standard headers that the code needs for features of the language itself."""
    return [name for name, feature in _SUPPORT_HEADERS.items() if feature.search(code)]


def costly_templates(code: str) -> list[str]:
    """Each use of a standard container, smart pointer or the like, with its first arguments."""
    return _TEMPLATE_USE.findall(code)


def specializations(code: str) -> list[tuple[str, str]]:
    """The template and the arguments of each explicit specialization of a class."""
    return _SPECIALIZATION.findall(code)


def first_namespace(code: str) -> str | None:
    """The namespace that the code starts by opening, if it does."""
    found = _FIRST_OPENED.match(code)
    return found and found[1]


def used_namespaces(code: str) -> list[str]:
    """The unqualified namespaces that using-directives and aliases name."""
    return _NAMED_ALONE.findall(code)


def global_using_directives(runs: Sequence[str]) -> Iterator[int]:
    """Yields, for each using-directive at file scope, the index of its run of code."""
    if not any(map(_USING.search, runs)):
        return
    depth = 0
    for index, run in enumerate(runs):
        for found in _USING_OR_BRACE.findall(_LITERALS.sub("", run)):
            if len(found) > 1 and depth == 0:
                yield index
            depth += (found == "{") - (found == "}")


def open_braces(text: str) -> int:
    """How many more braces the code opens than it closes."""
    text = _LITERALS.sub("", text)
    return text.count("{") - text.count("}")


def shows_cxx(text: str) -> bool:
    """Whether text with directives, but no comments, shows that it is written for C++ too."""
    return _CXX_SYNTAX.search(text) is not None


def may_include(text: str, name: str) -> bool:
    """Whether a file's whole text seems to include a file whose name starts so."""
    return re.search(rf'include\s*[<"](?:.*/)?{re.escape(name)}', text) is not None
