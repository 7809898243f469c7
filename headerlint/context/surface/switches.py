"""Finds the `-D` and `-U` options with which a user would meet some `#if` conditions."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations, islice, product

from headerlint.context.surface.vocabulary import vocabulary
from headerlint.cxx.conditions import evaluate_partly, macros_in
from headerlint.model.setup import macros_of

_MOST_MACROS_CHANGED = 3
_MOST_TRIED = 2000


def tests_platform(conditions: Sequence[str]) -> bool:
    """Whether they ask about the system, the CPU or the compiler, which no user can switch."""
    return any(_is_fixed(macro) for each in conditions for macro in macros_in(each))


def surely_tests_platform(conditions: Sequence[str]) -> bool:
    """Whether the compiler decides them, and they do not merely have a macro named that way."""
    macros = (macro for each in conditions for macro in macros_in(each))
    return any(macro.startswith("<") or vocabulary().is_compilers_macro(macro) for macro in macros)


def _is_fixed(macro: str) -> bool:
    return macro.startswith("<") or vocabulary().is_platform_macro(macro)


def switches_for(conditions: Sequence[str], arguments: Sequence[str]) -> tuple[str, ...]:
    """The fewest options to add to `arguments`; none if no switch of the user's would do it.

    This is a guess from the text, in which a macro is undefined unless `arguments` define it. A
    compile shows whether it was right.
    """
    expression = " && ".join(f"({condition})" for condition in conditions) or "1"
    given = {name: int(value not in (None, "0")) for name, value in macros_of(arguments).items()}
    free = [macro for macro in dict.fromkeys(macros_in(expression)) if not _is_fixed(macro)]
    numbers = [int(number) for number in re.findall(r"\b\d+\b", expression)]
    values = list(dict.fromkeys([1, 0, *numbers, *(number + 1 for number in numbers)]))

    def holds(changes: Mapping[str, int]) -> bool:
        known = given | dict(changes)
        # The platform's macros are not known here, so they may be whatever is needed.
        result = evaluate_partly(expression, lambda m: None if _is_fixed(m) else known.get(m, 0))
        return result is not False

    attempts = (
        dict(zip(macros, chosen, strict=True))
        for size in range(_MOST_MACROS_CHANGED + 1)
        for macros in combinations(free, size)
        for chosen in product(values, repeat=size)
    )
    changes = next(filter(holds, islice(attempts, _MOST_TRIED)), {})
    return tuple(_option(macro, value) for macro, value in changes.items())


def _option(macro: str, value: int) -> str:
    return {0: f"-U{macro}", 1: f"-D{macro}"}.get(value, f"-D{macro}={value}")
