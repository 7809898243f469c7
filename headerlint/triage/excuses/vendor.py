"""Excuses the faults that a vendor's own build may not meet."""

from posixpath import dirname

from headerlint.checks.vendor.api import ApiUse
from headerlint.checks.vendor.backend_sources import BackendUse, SourceSign
from headerlint.checks.vendor.includes import BROUGHT_BY_BUILD, FailingHeader
from headerlint.checks.vendor.missing_includes import MissingBackendHeader
from headerlint.checks.vendor.own_macros import FailsUnderMacros
from headerlint.model.report import Severity
from headerlint.triage.excuses import excuse


@excuse(BROUGHT_BY_BUILD, FailingHeader, Severity.WARNING)
def _brought_by_build(header: FailingHeader) -> str | None:
    """In `vendor`, a missing file is of a declared dependency, or of one that the sources use."""
    is_used = _package(header.fault.subject) in map(_package, header.foreign)
    if header.rule == "external-include" and (header.is_declared or is_used):
        return (
            "Your build brings this dependency, so only the code behind the include is unchecked."
        )
    return None


def _package(written: str) -> str:
    return dirname(written) or written


@excuse("works-by-include-order", FailingHeader, Severity.WARNING, is_proof=True)
def _works_by_order(header: FailingHeader) -> str | None:
    """In `vendor`, a header that fails alone compiles at every line that includes it."""
    if header.failing:
        return None
    return (
        "It works where you include it, thanks to what your code has before that line. "
        "A change of order would break it."
    )


@excuse("backend-source", BackendUse, Severity.NOTE, is_proof=True)
def _backend_source(use: BackendUse) -> str | None:
    """In `vendor`, only sources in a backend's language, such as `.cu` files, need that backend."""
    is_proved = use.sign is SourceSign.SUFFIX
    return "Only that backend's compiler builds these sources." if is_proved else None


@excuse("source-named-for-backend", BackendUse, Severity.WARNING)
def _source_named_for_backend(use: BackendUse) -> str | None:
    """In `vendor`, only sources that are named for a backend need it."""
    if use.sign is SourceSign.NAME:
        return "These sources seem to be built only with that backend. If so, `--skip` them."
    return None


@excuse("device-sdk-may-have-it", MissingBackendHeader, Severity.WARNING)
def _sdk_may_have_it(include: MissingBackendHeader) -> str | None:
    """In `vendor`, the sources include a header of a backend's SDK, which theirs may imitate."""
    return None if include.library_path else ""


@excuse("macro-needs-dependency", FailsUnderMacros, Severity.WARNING)
def _macro_needs_dependency(fault: FailsUnderMacros) -> str | None:
    """In `vendor`, a macro makes a header include a missing file from outside its top folder."""
    missing = fault.missing
    is_foreign = missing and missing.written.partition("/")[0] != missing.path.partition("/")[0]
    return "" if is_foreign else None


@excuse("use-may-still-compile", ApiUse, Severity.WARNING)
def _may_still_compile(evidence: ApiUse) -> str | None:
    """In `vendor`, the text of the sources does not prove that a change to the API breaks them."""
    return evidence.use.doubt or None
