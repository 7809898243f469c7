"""The part that each header plays for the library's users."""

from dataclasses import dataclass
from enum import StrEnum


class Role(StrEnum):
    ENTRY_POINT = "entry-point"
    """Users start from it."""
    PUBLIC = "public"
    """An ordinary header, which users may include alone."""
    PART = "part"
    """Users get it through an umbrella header, and never include it themselves."""
    INTERNAL = "internal"
    """It is not meant for users."""
    ADAPTOR = "adaptor"
    """It joins the library to another one, for the users who have both."""
    TEST_SUPPORT = "test-support"
    OTHER_PLATFORM = "other-platform"
    """It is included only under a test for another system, CPU or compiler."""
    REFUSES = "refuses"
    """It stops with an `#error` on purpose."""
    VENDORED = "vendored"
    """It is a copy of another project's header."""


@dataclass(frozen=True, order=True, slots=True)
class SurfaceRow:
    path: str
    role: Role
    reason: str
    """The evidence, as a phrase: "only `acme/all.h` includes it, after what it needs"."""
