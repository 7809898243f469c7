"""Takes apart a type as clang spells it."""

import re
from functools import cache
from typing import NamedTuple

from headerlint.model.api import Entity

QUALIFIED_NAME = re.compile(r"(?<![\w:])[A-Za-z_]\w*(?:::\w+)*")
_NOISE = re.compile(r"\b(?:struct|union|enum|class|volatile) |\b_*restrict\b|\b__(?:cxx11|1)::")
_ARRAY = re.compile(r"\s*\[\w*\]$")
_DEPENDENT = re.compile(r"type-parameter-|\b(?:typename|decltype|auto|dependent type)\b|\(unnamed")
_ARITHMETIC = re.compile(
    r"(?:(?:un)?signed|bool|char|short|int|long|float|double|wchar_t|char\d+_t|__int128| )+"
)


class Type(NamedTuple):
    core: str
    """Without the outermost `const` and reference."""
    const: bool
    reference: str


@cache
def parse(spelled: str) -> Type:
    text = _NOISE.sub("", spelled).replace("_Bool", "bool").strip()
    core = text.rstrip("& ")
    reference = text[len(core) :].strip()
    if core.endswith("*const"):
        return Type(core.removesuffix("const"), True, reference)
    if core.startswith("const ") and not core.endswith(("*", "]", ")")):
        return Type(core.removeprefix("const "), True, reference)
    return Type(core, False, reference)


def as_parameter(spelled: str) -> Type:
    """The type as it counts in a function's signature."""
    found = parse(spelled)
    return (
        found
        if found.reference
        else Type(_ARRAY.sub(" *", found.core).replace("* *", "**"), False, "")
    )


def takes_own_type(function: Entity, owner: str) -> bool:
    """Whether its first parameter is of its class, as that of a copy or a move is."""
    first = parse(function.parameters[0].type).core if function.parameters else ""
    return template_name(first) in (owner, owner.rpartition("::")[2])


def pointee(core: str) -> Type | None:
    return parse(core[:-1]) if core.endswith("*") else None


def is_arithmetic(core: str) -> bool:
    return _ARITHMETIC.fullmatch(core) is not None


def is_dependent(spelled: str) -> bool:
    return _DEPENDENT.search(spelled) is not None


def is_named(core: str) -> bool:
    """Whether it is a class or an enum."""
    return not (
        is_arithmetic(core) or core == "void" or template_name(core).endswith(("*", ")", "]"))
    )


@cache
def template_name(core: str) -> str:
    """The name without template arguments: `a::B::C` for `a::B<int>::C`."""
    while (shorter := re.sub(r"<[^<>]*>", "", core)) != core:
        core = shorter
    return core


def template_arguments(core: str) -> list[str]:
    found, depth = [""], 0
    for character in core[core.find("<") + 1 :] if "<" in core else "":
        depth += (character in "<(") - (character in ">)")
        if depth < 0:
            return [each.strip() for each in found]
        if character == "," and not depth:
            found.append("")
        else:
            found[-1] += character
    return []


def substituted(spelled: str, instance: str) -> str:
    """A type in a class template's member, with the arguments of one instance filled in."""
    given = dict(enumerate(template_arguments(instance)))
    return re.sub(r"type-parameter-0-(\d+)", lambda m: given.get(int(m[1]), m[0]), spelled)
