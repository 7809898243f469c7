"""What the compiler defines by itself. We ask it, rather than keep tables of our own."""

import re
from collections.abc import Callable, Iterable

from headerlint.cxx.conditions import literal
from headerlint.cxx.expansion import Macro, PreprocessorError, parse_definition
from headerlint.frontend.protocol import UnitAnswer

_FEATURE_TESTS = (
    "__has_attribute",
    "__has_builtin",
    "__has_c_attribute",
    "__has_constexpr_builtin",
    "__has_cpp_attribute",
    "__has_declspec_attribute",
    "__has_extension",
    "__has_feature",
    "__has_warning",
    "__is_identifier",
    "__is_target_arch",
    "__is_target_environment",
    "__is_target_os",
    "__is_target_variant_environment",
    "__is_target_variant_os",
    "__is_target_vendor",
    "__building_module",
)
_COMPUTED = (
    *_FEATURE_TESTS,
    *("__has_include", "__has_include_next", "_Pragma", "__pragma", "__COUNTER__", "__LINE__"),
    *("__FILE__", "__FILE_NAME__", "__BASE_FILE__", "__DATE__", "__TIME__", "__TIMESTAMP__"),
    "__INCLUDE_LEVEL__",
)
_ECHO = re.compile(r"echo (\d+) (.*)")


class Builtins:
    def __init__(self, preprocess: Callable[[str, bool], UnitAnswer]) -> None:
        """Asks a compiler for its predefined macros.

        `preprocess` compiles a source, and gives its warnings and, if asked, its macros.
        """
        self._preprocess = preprocess
        self._values: dict[tuple[str, str], int] = {}
        self._asked: set[str] = set()
        answer = preprocess(
            "".join(
                f'#ifdef {name}\n#pragma message("echo {index} 1")\n#endif\n'
                for index, name in enumerate(_COMPUTED)
            ),
            True,
        )
        self.macros: dict[str, Macro] = dict(filter(None, map(parse_definition, answer.macros)))
        self.computed = frozenset(_COMPUTED[index] for index in _echoes(answer))
        """The names that count as defined, and have no body."""

    def test(self, function: str, argument: str, likely: Callable[[], Iterable[str]]) -> int:
        """The value of `function(argument)`. The first call also asks for the `likely` ones."""
        if function not in _FEATURE_TESTS or function not in self.computed:
            raise PreprocessorError
        if (function, argument) not in self._values:
            arguments = [argument]
            if function not in self._asked and argument.replace("::", "").isidentifier():
                self._asked.add(function)
                arguments += likely()
            self._ask(function, arguments)
        return self._values[function, argument]

    def _ask(self, function: str, arguments: list[str]) -> None:
        lines = ["#define HL_TEXT(x) #x", "#define HL_VALUE(x) HL_TEXT(x)"]
        lines += [
            f'#pragma message("echo {index} " HL_VALUE({function}({argument})))'
            for index, argument in enumerate(arguments)
        ]
        echoes = _echoes(self._preprocess("\n".join(lines) + "\n", False))
        for index, argument in enumerate(arguments):
            try:
                self._values[function, argument] = literal(echoes.get(index, ""))[0]
            except PreprocessorError:
                self._values[function, argument] = 0


def _echoes(answer: UnitAnswer) -> dict[int, str]:
    return {int(echo[1]): echo[2] for echo in map(_ECHO.fullmatch, answer.warnings) if echo}
