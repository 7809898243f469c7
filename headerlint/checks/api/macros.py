"""Reads a file's macros as API, and compares them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from headerlint.checks.api.change import Breaks, Change, ChangeKind
from headerlint.cxx.branches import with_conditions
from headerlint.cxx.directives import opening_guard
from headerlint.cxx.expansion import Macro, parse_definition
from headerlint.cxx.file_queries import whole_word
from headerlint.cxx.lexer import Directive, identifiers, lex
from headerlint.model.api import Entity, Flag, Kind, Parameter
from headerlint.model.facts import Preprocessed
from headerlint.model.wording import count

_LONGEST_TEXT = 200
_DIALECT = re.compile(
    r"[(\s]*(?:\[\[|\}|_[_A-Z]\w+|(?:constexpr|consteval|inline|noexcept|namespace|override|final"
    r"|explicit|extern|static\w*|thread_local|throw|try|catch|nullptr)\b|=\s*(?:delete|default))"
)


def read_macros(
    files: Iterable[str], text: Callable[[str], str], alone: Mapping[str, Preprocessed]
) -> Iterator[Entity]:
    """Yields the files' macros. `alone` tells which are active in a file that compiles alone."""
    directives = {
        path: [pair for pair in with_conditions(lex(text(path))) if isinstance(pair[0], Directive)]
        for path in files
        if "define" in text(path) or "undef" in text(path)
    }
    undefined: dict[str, set[str]] = {}
    for path, pairs in directives.items():
        for piece, _ in pairs:
            if isinstance(piece, Directive) and piece.name == "undef":
                undefined.setdefault(piece.rest, set()).add(path)
    for path, pairs in directives.items():
        guard = opening_guard(text(path))
        active = {macro.line for macro in alone[path].macros} if path in alone else None
        for piece, conditions in pairs:
            if not (isinstance(piece, Directive) and piece.name == "define"):
                continue
            if not (parsed := parse_definition(piece.rest)) or "0" in conditions:
                continue
            name, macro = parsed
            if guard and name == guard.defined and _is_guard(name, macro.body, path):
                continue
            if active is None:
                is_sure = not conditions and name not in undefined
            elif piece.line in active:
                is_sure = undefined.get(name, set()) <= {path}
            elif name in identifiers(" ".join(conditions)):
                is_sure = False  # It is a default, for which another header has a value.
            else:
                continue
            names = macro.parameters or ()
            plain = tuple(Parameter(each) for each in names if not each.endswith("..."))
            flags = [Flag.CALLABLE] * (macro.parameters is not None) + [Flag.UNSURE] * (not is_sure)
            flags += [Flag.VARIADIC] * (len(plain) < len(names))
            flags += [Flag.HELPER] * _is_helper(name, macro, conditions, text(path))
            shown = " ".join(f"#define {piece.rest}".split())
            shown = shown if len(shown) <= _LONGEST_TEXT else shown[:_LONGEST_TEXT] + " ..."
            yield Entity(
                Kind.MACRO, name, "", path, piece.line, shown, tuple(flags), parameters=plain
            )


def takes(macro: Entity, number: int) -> bool:
    """Whether the macro can be given so many arguments. `M()` also passes one empty argument."""
    return Flag.CALLABLE not in macro.flags or macro.takes(number) or macro.takes(number or 1)


def macro_changes(old: Entity, news: Sequence[Entity]) -> Iterator[Change]:
    if Flag.CALLABLE not in old.flags:
        # A macro that stands for a function's name is called, as its successor may be.
        is_name = old.text.split(maxsplit=2)[-1].isidentifier()
        if not is_name and all(Flag.CALLABLE in new.flags for new in news):
            yield Change(ChangeKind.MACRO_IS_CALLABLE, old, (news[0],), Breaks.SOME_USES)
        return
    fewest = len(old.parameters)
    # A variadic macro has at least one use for its further arguments.
    number = fewest + (Flag.VARIADIC in old.flags)
    if Flag.VARIADIC in old.flags and any(len(new.parameters) > fewest for new in news):
        return
    if not any(takes(new, number) for new in news):
        details = (count(number, "argument"),)
        yield Change(ChangeKind.MACRO_ARGUMENTS, old, (news[0],), Breaks.CALLS, details)


def _is_helper(name: str, macro: Macro, conditions: Sequence[str], text: str) -> bool:
    """Whether it stands for a keyword, an attribute, a switch or nothing, or varies by compiler.

    Its own file must name it again, in a use or in another definition.
    """
    words = identifiers(macro.body) - {*(macro.parameters or ())}
    asks_compiler = any(word.startswith("_") for word in identifiers(" ".join(conditions)))
    is_dialect = _DIALECT.match(macro.body.strip()) is not None
    is_repeated = len(whole_word(name).findall(text)) > 1
    is_choice = asks_compiler and (not words or macro.parameters is None)
    is_switch = name in identifiers(" ".join(conditions)) and macro.body.strip() in ("0", "1")
    return is_repeated and (is_dialect or is_choice or is_switch or not macro.body.strip())


def _is_guard(name: str, body: str, path: str) -> bool:
    """Whether a file's opening `#ifndef` macro is its guard, and not a switch with a default."""
    stem = path.rpartition("/")[2].partition(".")[0].upper()
    return not body.strip() or stem in name.upper() or "INCLUDE" in name or "_H" in name
