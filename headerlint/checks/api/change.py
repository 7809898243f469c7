"""The kinds of difference between the APIs of two releases, and the words for each."""

import re
from dataclasses import dataclass
from enum import Enum, StrEnum, auto

from headerlint.checks.api.types import takes_own_type
from headerlint.model.api import Entity, Flag, Kind
from headerlint.model.report import ApiChange

# libclang prints these words before some functions, as if they were attributes.
_MISPLACED = re.compile(r"^((?:override|final)(?: override| final)?) (.*?)( = 0|)$")


class ApiRule(StrEnum):
    REMOVED = "api-removed"
    CHANGED = "api-changed"
    DEPRECATED = "api-deprecated"
    ABI = "abi-changed"


class Breaks(Enum):
    """The code that meets a change."""

    EVERY_USE = auto()
    SOME_USES = auto()
    CALLS = auto()
    """Every call that the old declaration took, but those that the new ones take."""
    MEANING = auto()
    """None, but some of it now does something else."""
    OVERRIDES = auto()
    SUBCLASSES = auto()


class ChangeKind(Enum):
    """What happened to a name, with the rest of a sentence that starts with that name."""

    REMOVED = "was removed"
    LOST_OVERLOAD = "has lost an overload"
    DEPRECATED = "is now deprecated"

    OTHER_HEADER = "is now in {new.path}, which {old.path} does not include"
    NOT_BROUGHT = "no longer comes with {0}"
    NOT_INCLUDED = "is in <{0}>, which your includes no longer bring"
    OTHER_KIND = "is now a {new.kind}"
    ACCESS = "is now {0}"
    NOT_STATIC = "is no longer static"
    CONST = "is now const"
    TYPE = "is of type `{new.written}`, where it was `{old.written}`"
    ALIAS = "now stands for `{new.written}`, not `{old.written}`"
    INCOMPLETE = "is only declared now, and no longer defined"
    SCOPED = "is now scoped: its enumerators need its name, and do not convert to integers"
    LOST_BASE = "no longer derives from `{0}`"
    TEMPLATE = "is now a template"
    NOT_TEMPLATE = "is no longer a template"
    NEEDS_TEMPLATE_ARGUMENTS = "now needs {0} template arguments, where it needed {1}"
    TAKES_TEMPLATE_ARGUMENTS = "now takes {0} template arguments, where it took {1}"
    MACRO_IS_CALLABLE = "now takes arguments"
    MACRO_ARGUMENTS = "can no longer be given {0}"

    USE = "can no longer {0}"
    DELETED = "is now deleted"
    ARGUMENTS = "can no longer be called with {0}"
    NOT_VARIADIC = "is no longer variadic"
    PARAMETER_TYPE = "takes `{2}` as argument {0}, where it took `{1}`"
    PARAMETER_ORDER = "now takes `{2}` as argument {0}, where it took `{1}`"
    DEFAULT = "now defaults `{0}` to `{2}`, not `{1}`"
    RESULT = "returns `{new.written}`, where it returned `{old.written}`"
    NOT_CONST = "is no longer const"
    RVALUE_ONLY = "can now be called on an rvalue only"
    EXPLICIT = "is now explicit"

    FINAL = "is now final"
    NOT_VIRTUAL = "is no longer virtual"
    VIRTUAL_SIGNATURE = "has another signature, so that overrides no longer override it"
    VIRTUAL_NOEXCEPT = "is now noexcept, as its overrides must be"
    VIRTUAL_RESULT = "now returns `{new.written}`, as its overrides must"
    PURE = "is now pure virtual, which subclasses must override"
    NEW_PURE = "is a new pure virtual function, which subclasses must override"

    ABI_SIZE = "takes {new.value} bytes, where it took {old.value}"
    ABI_OFFSET = "is at byte {1}, where it was at {0}"
    ABI_WIDTH = "has {1} bits, where it had {0}"
    ABI_PASSING = "is now passed to functions in another way, as its copy or destructor changed"
    ABI_TYPE = "is now of type `{0}`"
    ABI_VALUE = "has the value {new.value}, where it had {old.value}"
    ABI_VTABLE = "has another vtable"
    ABI_VTABLE_SLOT = "has another vtable, with `{0}` added"
    ABI_SYMBOL = "has another symbol or signature"
    ABI_RESULT = "now returns `{new.type}`"
    ABI_STATIC = "is now static"
    ABI_NAMESPACE = "is no longer the inline namespace, so that all its symbols have other names"

    @property
    def is_suspicion(self) -> bool:
        """Whether declarations cannot show it, so that it counts only once a compile has."""
        return self in (ChangeKind.USE, ChangeKind.ABI_PASSING)

    @property
    def rule(self) -> ApiRule:
        """The rule that reports it. The kinds of `abi-changed` are those named `ABI_*`."""
        if self in (ChangeKind.REMOVED, ChangeKind.LOST_OVERLOAD):
            return ApiRule.REMOVED
        if self is ChangeKind.DEPRECATED:
            return ApiRule.DEPRECATED
        return ApiRule.ABI if self.name.startswith("ABI_") else ApiRule.CHANGED


@dataclass(frozen=True)
class Change:
    kind: ChangeKind
    old: Entity | None
    new: tuple[Entity, ...]
    """What the new release has in its place."""
    breaks: Breaks = Breaks.EVERY_USE
    details: tuple[str | int, ...] = ()
    """The values for the numbered fields of its kind."""
    successor: Entity | None = None
    """What a removed name probably became."""

    @property
    def rule(self) -> ApiRule:
        return self.kind.rule

    @property
    def entity(self) -> Entity:
        return self.old or self.new[0]

    @property
    def what(self) -> str:
        """What happened, as the rest of a sentence that starts with the name."""
        return self.kind.value.format(*self.details, old=self.old, new=next(iter(self.new), None))

    def sentence(self, within: str = "") -> str:
        """Says what happened to the name, which is spelled as inside the class `within`."""
        name = self.entity.qualified.removeprefix(f"{within}::")
        return f"{_noun(self.entity)}`{name}` {self.what}"

    def hint(self, subject: str = "It") -> str:
        """Says where a removed name probably went; empty if nothing points anywhere."""
        found = self.successor
        return f"{subject} probably became `{found.qualified}`, in {found.path}." if found else ""

    def declarations(self) -> list[ApiChange]:
        """The declaration before and after, with its access where that changed."""
        sides = [*filter(None, [self.old]), *self.new]
        has_moved = len(set(map(_access, sides))) > 1

        def text(entity: Entity) -> str:
            written = _MISPLACED.sub(r"\2 \1\3", entity.text)
            return f"{_access(entity)}: {written}" if has_moved else written

        name, before = self.entity.qualified, text(self.old) if self.old else ""
        first, *added = [text(each) for each in self.new] or [""]
        return [ApiChange(name, before, first), *(ApiChange(name, "", each) for each in added)]


def _noun(entity: Entity) -> str:
    """The words before a name that does not tell what it is, such as "the macro "."""
    if entity.kind is Kind.CONSTRUCTOR:
        if entity.takes(1) and takes_own_type(entity, entity.scope):
            is_move = entity.parameters[0].type.endswith("&&")
            return f"the {'move' if is_move else 'copy'} constructor "
        return "the constructor "
    return "the macro " if entity.kind is Kind.MACRO else ""


def _access(entity: Entity) -> str:
    return next((flag for flag in (Flag.PRIVATE, Flag.PROTECTED) if flag in entity.flags), "public")
