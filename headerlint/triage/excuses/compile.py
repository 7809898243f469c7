"""The reasons for which the cause of a failed compile counts for less."""

from headerlint.checks.compile.failures import NO_PUBLIC_HEADER, Failure
from headerlint.context.surface import Sign
from headerlint.model.report import Severity
from headerlint.triage.excuses import excuse

_ADAPTORS = {Sign.ADAPTOR_WORD, Sign.NAMED_AFTER_DEPENDENCY, Sign.PRIVATE_DEPENDENCY}


@excuse("declared-dependency", Failure, Severity.NOTE, is_proof=True)
def _declared_dependency(failure: Failure) -> str | None:
    """The missing file belongs to a library that users are told to install."""
    return "It is a declared dependency." if failure.cause.is_dependency else None


@excuse("behind-missing-include", Failure, Severity.WARNING)
def _behind_missing_include(failure: Failure) -> str | None:
    """The undeclared name is used after an include that was not found, and may come with it."""
    missing = failure.cause.behind
    return f"The missing `{missing}` may bring this name with it." if missing else None


def _rests_on(sign: Sign, failure: Failure) -> str | None:
    """Says that no public header breaks, if so, and if this is the weakest sign that shows it."""
    signs = set(failure.affected.values())
    if failure.breaks_public_header or sign is not next(each for each in Sign if each in signs):
        return None
    if signs <= _ADAPTORS:
        return "It breaks only opt-in adaptors."
    if signs <= {Sign.VENDORED_FOLDER, Sign.LISTED_VENDORED}:
        return "It breaks only vendored headers."
    return "It breaks only test support." if signs == {Sign.TEST_WORD} else NO_PUBLIC_HEADER


@excuse("adaptor-word", Failure, Severity.WARNING)
def _adaptor_word(failure: Failure) -> str | None:
    """The headers that it breaks need another library, and their path calls them adaptors."""
    return _rests_on(Sign.ADAPTOR_WORD, failure)


@excuse("named-after-dependency", Failure, Severity.WARNING)
def _named_after_dependency(failure: Failure) -> str | None:
    """The headers that it breaks are named after the missing library that they need."""
    return _rests_on(Sign.NAMED_AFTER_DEPENDENCY, failure)


@excuse("test-support", Failure, Severity.WARNING)
def _test_support(failure: Failure) -> str | None:
    """The headers that it breaks have a word like `test` in their path."""
    return _rests_on(Sign.TEST_WORD, failure)


@excuse("internal-file-name", Failure, Severity.WARNING)
def _internal_file_name(failure: Failure) -> str | None:
    """The headers that it breaks are named as internal, and no public header includes them."""
    return _rests_on(Sign.INTERNAL_NAME, failure)


@excuse("internal-by-comment", Failure, Severity.WARNING)
def _internal_by_comment(failure: Failure) -> str | None:
    """The headers that it breaks call themselves internal, and no public header includes them."""
    return _rests_on(Sign.INTERNAL_COMMENT, failure)


@excuse("internal-folder", Failure, Severity.NOTE, is_proof=True)
def _internal_folder(failure: Failure) -> str | None:
    """The headers that it breaks lie in a folder like `detail`, and no public one includes them."""
    return _rests_on(Sign.INTERNAL_FOLDER, failure)


@excuse("private-pragma", Failure, Severity.NOTE, is_proof=True)
def _private_pragma(failure: Failure) -> str | None:
    """The headers that it breaks have `IWYU pragma: private`, and no public one includes them."""
    return _rests_on(Sign.PRIVATE_PRAGMA, failure)


@excuse("third-party-folder", Failure, Severity.NOTE, is_proof=True)
def _third_party_folder(failure: Failure) -> str | None:
    """The headers that it breaks lie in a folder like `third_party`."""
    return _rests_on(Sign.VENDORED_FOLDER, failure)


@excuse("private-dependency", Failure, Severity.NOTE, is_proof=True)
def _private_dependency(failure: Failure) -> str | None:
    """The headers that it breaks need a dependency that the package declares as private."""
    return _rests_on(Sign.PRIVATE_DEPENDENCY, failure)


@excuse("listed-as-vendored", Failure, Severity.NOTE, is_proof=True)
def _listed_as_vendored(failure: Failure) -> str | None:
    """The headers that it breaks are listed under `vendored`."""
    return _rests_on(Sign.LISTED_VENDORED, failure)


@excuse("listed-as-private", Failure, Severity.NOTE, is_proof=True)
def _listed_as_private(failure: Failure) -> str | None:
    """The headers that it breaks are listed under `private`, or left out of `public`."""
    return _rests_on(Sign.LISTED_PRIVATE, failure)
