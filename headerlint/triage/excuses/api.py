"""Excuses the removal of a header that users could not rely on."""

from headerlint.checks.api.header_removed import RemovedHeader
from headerlint.model.report import Role, Severity, Status
from headerlint.triage.excuses import excuse


@excuse("was-not-public", RemovedHeader, Severity.NOTE, is_proof=True)
def _was_not_public(header: RemovedHeader) -> str | None:
    """A removed header was private or vendored."""
    if header.is_surely_private:
        return f"It was not public: {header.surface.reason}."
    return None


@excuse("seemed-not-public", RemovedHeader, Severity.WARNING)
def _seemed_not_public(header: RemovedHeader) -> str | None:
    """The name or a comment of a removed header called it internal, or test support."""
    if header.surface.role in (Role.INTERNAL, Role.TEST_SUPPORT) and not header.is_surely_private:
        return f"It seemed not to be public: {header.surface.reason}."
    return None


@excuse("was-a-part", RemovedHeader, Severity.WARNING)
def _was_a_part(header: RemovedHeader) -> str | None:
    """A removed header was meant to be included from another header only."""
    is_part = header.surface.role is Role.PART or header.statuses == {Status.FRAGMENT}
    return "It was meant to be included from another header only." if is_part else None


@excuse("was-unusable", RemovedHeader, Severity.WARNING, is_proof=True)
def _was_unusable(header: RemovedHeader) -> str | None:
    """A removed header failed under every config, and included a file that was not shipped."""
    # Any other failure may pass with a backend, a dependency or an earlier include.
    if header.statuses == {Status.FAILED} and header.lacked_file:
        return "It needed a file that was not shipped, so nobody could include it."
    return None
