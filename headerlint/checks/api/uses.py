"""Writes small uses of a declaration, as a caller or a subclass would, each on one line.

A use need not be valid: one that the old release rejects is ignored. No use takes a function's
address or compares types, which any change at all would break.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from headerlint.checks.api import classes, types
from headerlint.checks.api.change import Breaks, Change, ChangeKind
from headerlint.checks.api.index import ApiIndex
from headerlint.checks.api.public import is_hidden
from headerlint.model.api import Entity, Flag, Kind

PRELUDE = (
    "namespace headerlint_uses { template <class T> using same = T; template <class T> T make();\n"
    "template <class T> void take(same<T>); }\n"
    "#define HEADERLINT_QUOTED(...) #__VA_ARGS__\n"
    "#define HEADERLINT_EXPANDED(...) HEADERLINT_QUOTED(__VA_ARGS__)\n"
)
_BARE_NAME = re.compile(r"(?<![\w:])[A-Z_]\w*\b(?!::|<)")
_UNNAMED = re.compile(r"\((?:unnamed|anonymous|lambda)")


class Use(NamedTuple):
    code: str
    ability: str
    """What the use shows, as the rest of "can no longer"; empty for a premise."""


def as_line(use: Use, number: int) -> str:
    return f"namespace headerlint_uses {{ namespace use{number} {{ {use.code} }} }}\n"


def premises(entity: Entity, old: ApiIndex) -> list[Use]:
    """Uses of the other types that the declaration's own uses spell."""
    owner = entity if entity.kind is Kind.CLASS else old.class_of(entity.scope)
    lines = [f'static_assert(sizeof({_type(owner, old)}), "");'] if owner and owner.name else []
    if entity.kind is not Kind.SPECIALIZATION:
        spelled = filter(None, (entity.type, *(each.type for each in entity.parameters)))
        named = (each for each in spelled if not _is_hidden(each) and not _UNNAMED.search(each))
        lines += (f"using Type = {_concrete(each)};" for each in dict.fromkeys(named))
    return [Use(line, "") for line in lines]


def _is_hidden(spelled: str) -> bool:
    """Whether it is a `detail` type, which users hold with `auto` and never spell."""
    return is_hidden(types.template_name(types.parse(spelled).core).removeprefix("std::"))


def uses(change: Change, old: ApiIndex) -> list[Use]:
    """The uses that the change could break, the plainest first."""
    return [use for use in dict.fromkeys(_uses(change, old)) if not _UNNAMED.search(use.code)]


def _uses(change: Change, old: ApiIndex) -> Iterator[Use]:
    entity = change.entity
    owner = old.class_of(entity.scope) if entity.scope else None
    if change.kind is ChangeKind.ABI_PASSING:
        this = _type(entity, old)
        copies = (f"__is_trivially_constructible({this}, {this} {r})" for r in ("const&", "&&"))
        is_trivial = f"__is_trivially_destructible({this}) && ({' || '.join(copies)})"
        yield from (
            Use(f'static_assert({n}({is_trivial}), "");', "be passed alike") for n in ("", "!")
        )
    elif change.breaks is Breaks.SUBCLASSES:
        yield _subclass(entity if entity.kind is Kind.CLASS else owner or entity, old)
    elif entity.kind is Kind.MACRO:
        given = f"({', '.join('x' * len(entity.parameters))})" * (Flag.CALLABLE in entity.flags)
        call = entity.name + given
        test = f'__builtin_strcmp(HEADERLINT_EXPANDED({call}), "{call}")'
        yield Use(f'static_assert({test} != 0, "");', "be expanded")
    elif entity.kind is Kind.SPECIALIZATION:
        this, given = _concrete(entity.type), _stand_ins(entity, old)
        yield Use(f'{given}static_assert(sizeof({this}), "");', f"be used as `{entity.written}`")
        yield Use(f"{given}void use() {{ new {this}(); }}", f"be made as `{entity.written}`")
    elif entity.kind is Kind.CLASS and change.kind is ChangeKind.USE:
        yield from _of_class(entity, old)
    elif owner and entity.kind is not Kind.ENUMERATOR:
        yield from _of_member(entity, _type(owner, old))
    else:
        yield Use(f"using ::{entity.qualified};", "be named")
        for code, ability in _statements(entity, f"::{entity.qualified}", ""):
            yield Use(f"void use() {{ {code} }}", ability)


def _stand_ins(specialization: Entity, old: ApiIndex) -> str:
    """Aliases for the parameters of a partial specialization. `char` suits the most of them."""
    names = dict.fromkeys(_BARE_NAME.findall(specialization.type.partition("<")[2]))
    return "".join(f"using {name} = char; " for name in names if not old.lookup(name))


def _of_class(entity: Entity, old: ApiIndex) -> Iterator[Use]:
    this = _type(entity, old)
    fields = [each for each in old.own(entity) if each.kind is Kind.FIELD]
    given = ", ".join(f"make<{_concrete(each.type)}>()" for each in fields)
    for code, ability in (
        (f"delete make<{this}*>();", "be destroyed"),
        (f"new {this}();", "be default-constructed"),
        (f"new {this}(make<const {this}&>());", "be copied"),
        (f"new {this}(make<{this}&&>());", "be moved"),
        (f"make<{this}&>() = make<const {this}&>();", "be assigned"),
        (f"make<{this}&>() = make<{this}&&>();", "be move-assigned"),
        *[(f"new {this}{{{given}}};", "be initialized member by member")] * _are_public(fields),
    ):
        yield Use(f"void use() {{ {code} }}", ability)
    yield _subclass(entity, old)


def _are_public(fields: list[Entity]) -> bool:
    return bool(fields) and all({Flag.PRIVATE, Flag.PROTECTED}.isdisjoint(f.flags) for f in fields)


def _subclass(base: Entity, old: ApiIndex) -> Use:
    overrides = " ".join(map(_override, classes.pure_virtuals(old, base)))
    subclass = f"struct S : {_type(base, old)} {{ {overrides} }}; void use() {{ delete new S; }}"
    return Use(subclass, "be derived from")


def _of_member(entity: Entity, this: str) -> Iterator[Use]:
    for code, ability in _statements(entity, f"{this}::{entity.name}", this):
        if Flag.PROTECTED in entity.flags:
            inside = code.replace(f"make<{this}&>()", "(*this)")
            yield Use(f"struct S : {this} {{ void use() {{ {inside} }} }};", ability)
        else:
            yield Use(f"void use() {{ {code} }}", ability)
    if entity.kind is Kind.CONSTRUCTOR:
        for given in _arguments(entity):
            yield Use(f"struct S : {this} {{ S() : {this}({given}) {{}} }};", "be called")
    elif Flag.VIRTUAL in entity.flags:
        yield Use(f"struct S : {this} {{ {_override(entity)} }};", "be overridden")
    elif entity.kind is not Kind.FUNCTION:
        yield Use(f"struct S : {this} {{ using {this}::{entity.name}; }};", "be named")


def _statements(entity: Entity, name: str, this: str) -> Iterator[Use]:
    type_, const = _concrete(entity.type), "const " * (Flag.CONST in entity.flags)
    is_spelled, gives = not _is_hidden(entity.type), f"be used as `{entity.written}`"
    is_constant = "constexpr " in entity.text
    is_bound = (
        this and entity.kind in (Kind.FUNCTION, Kind.FIELD) and Flag.STATIC not in entity.flags
    )
    reference = "&&" if Flag.RVALUE in entity.flags else "&"
    named = f"make<{const}{this}{reference}>().{entity.name}" if is_bound else name
    if entity.kind is Kind.CONSTRUCTOR:
        for given in _arguments(entity):
            yield Use(f"new {this}({given});", "be called with its old arguments")
            yield Use(f"take<const {this}&>({{{given}}});", "convert implicitly")
    elif entity.kind is Kind.FUNCTION:
        for given in _arguments(entity):
            yield Use(f"{named}({given});", "be called with its old arguments")
            if is_spelled:
                yield Use(f"take<{type_}>({named}({given}));", gives)
            if entity.template:
                yield Use(f"{named}<int>({given});", "be given a template argument")
        if is_constant:
            zeros = ", ".join(f"same<{_value(each.type)}>{{}}" for each in entity.parameters)
            called = f"{this}{{}}.{entity.name}" if is_bound else name
            yield Use(f"constexpr auto value = {called}({zeros});", "give a constant expression")
    elif entity.kind in (Kind.FIELD, Kind.VARIABLE, Kind.ENUMERATOR):
        yield Use(f"(void){named};", "be read")
        if is_spelled and entity.type:
            yield Use(f"take<const same<{type_}>&>({named});", gives)
            yield Use(f"{named} = make<{type_}>();", "be assigned")
        yield Use(f"constexpr auto value = {name};", "be used in a constant expression")
    else:
        own = name + "<int>" * bool(entity.template)
        yield Use(f"{own}* pointer;", "be named")
        yield Use(f"(void)sizeof({own});", "be used as a complete type")
        if entity.kind is Kind.ALIAS and is_spelled:
            yield Use(f"take<{own}>(make<{type_}>());", f"be given a `{entity.written}`")
            yield Use(f"take<{type_}>(make<{own}>());", gives)
        elif entity.kind is Kind.ENUM:
            yield Use(f"take<int>(make<{own}>());", "convert to an integer")
        for base in entity.bases:
            yield Use(f"take<{_concrete(base.type)}&>(make<{own}&>());", "convert to its base")


def _arguments(function: Entity) -> Iterator[str]:
    """Yields each list that the function takes, with values given as temporaries and variables."""
    spelled = [_concrete(each.type) for each in function.parameters]
    variables = [each if each.endswith("&") else f"const same<{each}>&" for each in spelled]
    for kinds in (spelled, variables):
        given = [f"make<{each}>()" for each in kinds]
        yield from (", ".join(given[:n]) for n in range(len(given), -1, -1) if function.takes(n))


def _override(function: Entity) -> str:
    parameters = ", ".join(f"same<{_concrete(each.type)}>" for each in function.parameters)
    words = (
        f for f in (Flag.CONST, Flag.LVALUE, Flag.RVALUE, Flag.NOEXCEPT) if f in function.flags
    )
    head = f"same<{_concrete(function.type)}> {function.name}"
    return f"{head}({parameters}) {' '.join(words)} override;"


def _type(owner: Entity, old: ApiIndex) -> str:
    outer = old.class_of(owner.scope) if owner.scope else None
    name = f"{_type(outer, old)}::{owner.name}" if outer else f"::{owner.qualified}"
    return name + (f"<{', '.join(['int'] * max(owner.template[0], 1))}>" if owner.template else "")


def _value(spelled: str) -> str:
    return _concrete(types.parse(spelled).core)


def _concrete(spelled: str) -> str:
    return re.sub(r"type-parameter-\d+-\d+(?:\.\.\.)?", "int", spelled)
