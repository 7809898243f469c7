"""Code that makes the compiler load the busiest parts of a layer once, before it forks.

The first use of a template loads all its specializations from the precompiled headers, which for
`std::vector` and the type traits is most of the cost of a small header. These lines use them with
a type of our own, and evaluate nothing, so they leave nothing that a header could see or need.
"""

from collections.abc import Callable

# `$T` is our type, and `$(type)` an lvalue of a type. Each snippet needs only its header.
_SNIPPETS = {
    "string": ["$(std::string) + $(std::string)", "$(std::string) == $(std::string)"],
    "vector": [
        "std::vector<$T>{$($T), $($T)}",
        "$(std::vector<$T>).emplace_back($($T))",
        "$(std::vector<$T>).begin() != $(std::vector<$T>).end()",
        "$(std::vector<$T>).rbegin()[0]",
        "$(std::vector<$T>) = $(std::vector<$T>)",
    ],
    "memory": [
        "std::shared_ptr<$T>(std::unique_ptr<$T>())",
        "$(std::shared_ptr<$T>) = $(std::shared_ptr<$T>)",
        "$(std::unique_ptr<$T>) = std::unique_ptr<$T>(new $T)",
        "std::make_shared<$T>($($T))",
        "std::addressof($($T))",
    ],
    "optional": [
        "std::optional<$T>($($T))",
        "std::optional<$T>(std::nullopt)",
        "std::optional<$T>($(std::optional<$T>))",
        "$(std::optional<$T>) = $($T)",
    ],
    "tuple": [
        "std::tuple<$T, $T*>($($T), nullptr)",
        "std::tuple<$T, $T*>($(std::tuple<$T, $T*>))",
        "std::get<0>($(std::tuple<$T&>))",
        "std::pair<$T, $T*>($($T), nullptr)",
        "std::forward<$T>(std::move($($T)))",
    ],
    "functional": ["std::function<$T($T)>($($T (*)($T)))"],
    "unordered_map": [
        "$(std::unordered_map<$T*, $T>)[nullptr]",
        "$(std::unordered_map<$T*, $T>).insert({nullptr, $($T)})",
    ],
    "map": ["$(std::map<$T*, $T>).insert({nullptr, $($T)})"],
    "array": ["$(std::array<$T, 2>)[0]"],
    "atomic": ["$(std::atomic<$T*>).load()"],
    "variant": ["std::variant<$T, $T*>($($T))"],
    "ostream": ['$(std::ostream) << "" << 1'],
}
_START = """\
#if __cplusplus >= 201703L
namespace headerlint_warm_up {
struct headerlint_type {};
template <class headerlint_any> headerlint_any& headerlint_value();
"""


def warm_up(holds: Callable[[str], bool]) -> str:
    """Writes the code that loads a layer once for all the units on it.

    `holds` tells whether the layer has the standard header of a name.
    """
    snippets = [each for header in _SNIPPETS if holds(header) for each in _SNIPPETS[header]]
    if not snippets:
        return ""
    lines = (f"static_assert(sizeof((void)({_spelled(each)}), 1));\n" for each in snippets)
    return f"{_START}{''.join(lines)}}}\n#endif\n"


def _spelled(snippet: str) -> str:
    while (start := snippet.rfind("$(")) >= 0:
        depth, end = 1, start + 2
        while depth:
            depth += (snippet[end] == "(") - (snippet[end] == ")")
            end += 1
        value = f"headerlint_value<{snippet[start + 2 : end - 1]}>()"
        snippet = snippet[:start] + value + snippet[end:]
    return snippet.replace("$T", "headerlint_type").replace("std::", "::std::")
