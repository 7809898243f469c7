"""The reasons for which a failure in a further mode counts for less."""

from headerlint.checks.modes.context import ModeFailure, Promise
from headerlint.context.surface.vocabulary import stem
from headerlint.model.report import Severity
from headerlint.model.setup import is_older, standard_title
from headerlint.triage.excuses import excuse


@excuse("c-header-of-cxx-library", ModeFailure, Severity.WARNING)
def _c_header_of_cxx_library(failure: ModeFailure) -> str | None:
    """A header fails as C, in a library that is mostly not C."""
    if failure.mode.promise is not Promise.C or failure.library.audiences.is_mostly_c:
        return None
    return "The header offers itself to C, but most of the library is for C++."


@excuse("compiles-as-c", ModeFailure, Severity.WARNING)
def _compiles_as_c(failure: ModeFailure) -> str | None:
    """A header of a C++ library compiles only as C, and may be meant for C alone."""
    is_about_cxx = failure.mode.promise is Promise.CXX
    return "It compiles as C, but most of the library is for C++." if is_about_cxx else None


@excuse("newer-standard-declared-too", ModeFailure, Severity.WARNING)
def _newer_standard_declared_too(failure: ModeFailure) -> str | None:
    """A header fails under the oldest declared standard, and another target declares a newer."""
    if failure.mode.promise is not Promise.STANDARD:
        return None
    for entrance in failure.library.target.entrances:
        if entrance.std and is_older(failure.mode.facts.setup.std, entrance.std):
            title = standard_title(entrance.std)
            return f"The header may belong to `{entrance.name}`, which declares {title}."
    return None


@excuse("named-after-newer-feature", ModeFailure, Severity.WARNING)
def _named_after_newer_feature(failure: ModeFailure) -> str | None:
    """A header fails under the oldest standard, and is named after what it needs of a newer one."""
    path, subject = failure.cause.at.path, failure.cause.subject
    if failure.mode.promise is not Promise.STANDARD or set(failure.affected) != {path}:
        return None
    if subject.startswith("std::") and stem(path) == subject.removeprefix("std::").split("_")[0]:
        return f"It may be meant only for those who have `{subject}`, and no header includes it."
    return None


@excuse("config-not-meant", ModeFailure, Severity.WARNING)
def _config_not_meant(failure: ModeFailure) -> str | None:
    """Under a config that `auto` inferred, many files fail outside the branches for it."""
    if failure.mode.promise is not Promise.BRANCH or not failure.is_widespread:
        return None
    return f"The library has a branch for {failure.mode.name}, but may not be meant for it."


@excuse("built-for-another-platform", ModeFailure, Severity.WARNING)
def _built_for_another_platform(failure: ModeFailure) -> str | None:
    """A config that `auto` inferred is for another platform than the package was built for."""
    mode, target = failure.mode, failure.library.target
    tags = [tag for tag in (*target.platform_tags, target.built_for) if tag not in ("", "any")]
    is_foreign = mode.facts.setup.triple != mode.base.facts.setup.triple
    if not (tags and is_foreign) or failure.cause.include:
        return None
    return f"The package was built for {tags[0]}, and one for {mode.name} may have other files."
