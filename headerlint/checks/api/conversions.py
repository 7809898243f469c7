"""Whether a value of one type may stand where another is wanted. When in doubt, it may."""

import re

from headerlint.checks.api import types
from headerlint.checks.api.index import CONSTRUCTORS, ApiIndex
from headerlint.checks.api.types import Type
from headerlint.model.api import Entity, Flag, Kind

_CONTAINER = re.compile(r"std::(?:vector|array|deque|list|(?:unordered_)?(?:multi)?(?:map|set))")
_SMART_POINTER = re.compile(r"std::(?:shared|unique|weak)_ptr")
_STRINGS = ("std::basic_string", "std::basic_string_view", "std::string", "std::string_view")
_MOVE_ONLY = re.compile(r"std::(?:unique_\w+|\w*mutex|atomic|thread|future|promise|condition_var)")


class Conversions:
    """Judges types in the terms of one release."""

    def __init__(self, index: ApiIndex) -> None:
        self._index = index

    def binds(self, given: Type, wanted: Type) -> bool:
        """Whether whatever was passed as `given` can be passed as `wanted`."""
        if types.is_dependent(given.core + wanted.core):
            return True
        if wanted.reference == "&" and not wanted.const:
            is_variable = given.reference == "&" and not given.const
            return is_variable and self._derives(given.core, wanted.core)
        if given.core != wanted.core:
            return self.converts(given.core, wanted.core)
        if wanted.reference == "&&":
            return given.reference == "&&" or not (given.reference or self.is_copyable(given.core))
        return bool(wanted.reference) or given.reference != "&" or self.is_copyable(given.core)

    def converts(self, source: str, target: str) -> bool:
        return self._is_standard(source, target) or self._is_user_defined(source, target)

    def is_copyable(self, core: str) -> bool:
        if core.endswith("*") or core.startswith("std::shared_ptr"):
            return True
        if _MOVE_ONLY.search(core):
            return False
        owner = self._index.class_of(core)
        copy = owner and self.special_constructor(owner, "&")
        return not (
            Flag.DELETED in copy.flags if copy else owner and self.special_constructor(owner, "&&")
        )

    def special_constructor(self, owner: Entity, reference: str) -> Entity | None:
        """The copy or the move constructor that a class declares."""
        for each in self._index.scopes.get(owner.qualified, {}).get(CONSTRUCTORS, ()):
            if each.parameters and each.takes(1):
                first = types.parse(each.parameters[0].type)
                name = types.template_name(first.core)
                if first.reference == reference and name in (owner.name, owner.qualified):
                    return each
        return None

    def _is_standard(self, source: str, target: str) -> bool:
        if source == target or types.is_dependent(source + target):
            return True
        if types.is_arithmetic(target):
            enum = self._index.class_of(source)
            is_plain_enum = enum and enum.kind is Kind.ENUM and Flag.SCOPED not in enum.flags
            is_test = target == "bool" and source.endswith("*")
            return bool(types.is_arithmetic(source) or is_plain_enum or is_test)
        if (given := types.pointee(source)) and (wanted := types.pointee(target)):
            return self._points_to(given, wanted)
        if source.endswith((")", "noexcept")):
            return _bare_function(source) == _bare_function(target)
        if source == "std::nullptr_t":
            return not types.is_named(target)
        return self._derives(source, target)

    def _points_to(self, given: Type, wanted: Type) -> bool:
        return wanted.const >= given.const and (
            wanted.core == "void"
            or given.core == wanted.core.removeprefix("const ")
            or self._derives(given.core, wanted.core)
        )

    def _derives(self, derived: str, base: str) -> bool:
        if derived == base or types.is_dependent(derived + base):
            return True
        if not (types.is_named(derived) and types.is_named(base)):
            return False
        if not (owner := self._index.class_of(derived)):
            # Of the standard classes, only streams and exceptions have bases that users name.
            is_plain = not re.search("stream|error|exception", types.template_name(derived))
            return not (derived.startswith("std::") and is_plain)
        return any(
            types.template_name(each) == types.template_name(base) or not self._index.class_of(each)
            for each in self._index.ancestors(owner)
        )

    def _is_user_defined(self, source: str, target: str) -> bool:
        if self._is_unread(source) or self._is_unread(target):
            return True
        if giver := self._index.class_of(source):
            for each in (m for owner in self._index.lineage(giver) for m in self._index.own(owner)):
                if each.name == f"operator {each.type}" and _is_implicit(each):
                    result = types.parse(types.substituted(each.type, source))
                    if self._is_standard(result.core, target):
                        return True
        if taker := self._index.class_of(target):
            constructors = self._index.member(taker.qualified, CONSTRUCTORS)
            return any(self._constructs(each, source, target) for each in constructors)
        return target.startswith("std::") and self._to_standard_class(source, target)

    def _constructs(self, constructor: Entity, source: str, target: str) -> bool:
        if constructor.kind is Kind.USING or source.startswith("std::initializer_list"):
            return True
        if not (_is_implicit(constructor) and constructor.takes(1)):
            return False
        if not constructor.parameters:
            return True
        wanted = types.as_parameter(types.substituted(constructor.parameters[0].type, target)).core
        name = types.template_name(wanted)
        if "<" in wanted and (types.is_dependent(wanted) or "::" not in name):
            # It is a pattern such as `vector<T, A>`, which clang spells without its namespace.
            given = self._index.class_of(source)
            names = [source, *(self._index.ancestors(given) if given else ())]
            simple = name.rpartition("::")[2]
            return any(types.template_name(n).rpartition("::")[2] == simple for n in names)
        return self._is_standard(source, wanted)

    def _to_standard_class(self, source: str, target: str) -> bool:
        name, source_name = types.template_name(target), types.template_name(source)
        inner = [types.parse(each) for each in types.template_arguments(target)]
        given = [types.parse(each) for each in types.template_arguments(source)]
        if source_name in ("std::initializer_list", "std::nullptr_t", "std::nullopt_t"):
            return True
        if name == "std::optional" and inner:
            return self.converts(given[0].core if source_name == name else source, inner[0].core)
        if name == "std::variant" and source_name != name:
            return any(self.converts(source, each.core) for each in inner)
        if name in _STRINGS:
            is_text = source in ("char *", "const char *")
            return is_text or (name.endswith("view") and source_name in _STRINGS)
        if _SMART_POINTER.fullmatch(name) and inner:
            shares = source_name == name or (source_name, name) in (
                ("std::unique_ptr", "std::shared_ptr"),
                ("std::shared_ptr", "std::weak_ptr"),
            )
            return shares and self._points_to(given[0], inner[0])
        if name == "std::function":
            return not (types.is_arithmetic(source) or source_name in _STRINGS)
        if name in ("std::tuple", "std::pair"):
            return len(given) == len(inner) and all(map(self.binds, given, inner))
        return not (_CONTAINER.fullmatch(name) or name == "std::variant")

    def _is_unread(self, core: str) -> bool:
        is_standard = core.startswith("std::")
        return types.is_named(core) and not is_standard and not self._index.class_of(core)


def _is_implicit(function: Entity) -> bool:
    return {Flag.EXPLICIT, Flag.DELETED, Flag.PRIVATE, Flag.PROTECTED}.isdisjoint(function.flags)


def _bare_function(core: str) -> str:
    return core.replace("(*)", "").removesuffix(" noexcept")
