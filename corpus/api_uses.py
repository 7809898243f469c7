"""Writes small uses of a declaration, as a caller or a subclass would, each on one line.

No use takes a function's address or compares types, which any change at all would break.
"""

import re
from collections.abc import Iterator

from headerlint.checks.api import classes
from headerlint.checks.api.change import Breaks, Change
from headerlint.checks.api.index import ApiIndex
from headerlint.model.api import Entity, Flag, Kind

PRELUDE = (
    "#include <type_traits>\n"
    "template <class T> T make(); template <class T> using same = T;\n"
    "template <class T> void take(same<T>);\n"
    "#define QUOTED(...) #__VA_ARGS__\n#define EXPANDED(...) QUOTED(__VA_ARGS__)\n"
)


def uses(change: Change, old: ApiIndex) -> Iterator[str]:
    entity = change.entity
    owner = old.class_of(entity.scope) if entity.scope else None
    if change.breaks is Breaks.SUBCLASSES:
        base = entity if entity.kind is Kind.CLASS else owner
        bases = (
            [base]
            if base
            else [
                c
                for cs in old.named.values()
                for c in cs
                if c.kind is Kind.CLASS and c.path == entity.path
            ]
        )
        for each in bases:
            overrides = " ".join(map(_override, classes.pure_virtuals(old, each)))
            subclass = f"struct S : {_type(each, old)} {{ {overrides} }};"
            yield f"{subclass} static_assert(!std::is_abstract<S>::value);"
    elif entity.kind is Kind.MACRO:
        given = f"({', '.join('x' * len(entity.parameters))})" * (Flag.CALLABLE in entity.flags)
        call = entity.name + given
        yield f'static_assert(__builtin_strcmp(EXPANDED({call}), "{call}") != 0);'
    elif owner and entity.kind is not Kind.ENUMERATOR:
        this = _type(owner, old)
        for statement in _statements(change, f"{this}::{entity.name}", this, old):
            yield f"void use() {{ {statement} }}"
            inside = statement.replace(f"make<{this}&>()", "(*this)")
            yield f"struct S : {this} {{ void use() {{ {inside} }} }};"
        if entity.kind is Kind.CONSTRUCTOR:
            yield from (
                f"struct S : {this} {{ S() : {this}({a}) {{}} }};" for a in _arguments(entity)
            )
        if Flag.VIRTUAL in entity.flags:
            yield f"struct S : {this} {{ {_override(entity)} }};"
        if entity.kind not in (Kind.CONSTRUCTOR, Kind.FUNCTION):
            yield f"struct S : {this} {{ using {this}::{entity.name}; }};"
    else:
        yield f"using ::{entity.qualified};"
        for statement in _statements(change, f"::{entity.qualified}", "", old):
            yield f"void use() {{ {statement} }}"


def _statements(change: Change, name: str, this: str, old: ApiIndex) -> Iterator[str]:
    entity = change.entity
    type_, const = _concrete(entity.type), "const " * (Flag.CONST in entity.flags)
    is_bound = (
        this and entity.kind in (Kind.FUNCTION, Kind.FIELD) and Flag.STATIC not in entity.flags
    )
    named = f"make<{const}{this}&>().{entity.name}" if is_bound else name
    if entity.kind is Kind.CONSTRUCTOR:
        for given in _arguments(entity):
            yield from (f"new {this}({given});", f"take<const {this}&>({{{given}}});")
    elif entity.kind is Kind.FUNCTION:
        for given in _arguments(entity):
            yield from (f"{named}({given});", f"take<{type_}>({named}({given}));")
            yield from [f"{named}<int>({given});"] * bool(entity.template)
    elif entity.kind in (Kind.FIELD, Kind.VARIABLE, Kind.ENUMERATOR):
        yield from (
            f"(void){named};",
            f"take<const same<{type_}>&>({named});",
            f"{named} = make<{type_}>();",
        )
    else:
        own = name + "<int>" * bool(entity.template)
        yield from (f"{own}* pointer;", f"(void)sizeof({own});")
        if entity.kind is Kind.ALIAS:
            yield from (f"take<{own}>(make<{type_}>());", f"take<{type_}>(make<{own}>());")
        elif entity.kind is Kind.ENUM:
            yield f"take<int>(make<{own}>());"
        yield from (f"take<{_concrete(base.type)}&>(make<{own}&>());" for base in entity.bases)


def _arguments(function: Entity) -> Iterator[str]:
    given = [f"make<{_concrete(each.type)}>()" for each in function.parameters]
    return (", ".join(given[:count]) for count in range(len(given) + 1) if function.takes(count))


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


def _concrete(spelled: str) -> str:
    return re.sub(r"type-parameter-\d+-\d+", "int", spelled)
