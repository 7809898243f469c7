"""The reasons for which the cause of a failed compile counts for less."""

from headerlint.checks.compile.cause import PartSign
from headerlint.checks.compile.failures import NO_PUBLIC_HEADER, Failure
from headerlint.checks.compile.needs_includer import SeemingPart
from headerlint.context.surface import Sign
from headerlint.model.report import Severity
from headerlint.triage.excuses import excuse

_LIST_THEM = "If so, list them under `private`."
_GUESSES = {
    Sign.PLATFORM_WORD: "The headers that it breaks seem to be for another platform.",
    Sign.REFUSAL: "The headers that it breaks seem to stop on purpose.",
    Sign.FORTRAN: "The files seem to be Fortran, and not for C or C++ users.",
    Sign.ADAPTOR_WORD: "It seems to break only opt-in adaptors.",
    Sign.NAMED_AFTER_DEPENDENCY: "It seems to break only opt-in adaptors.",
    Sign.TEST_WORD: "It seems to break only test support.",
}


@excuse("dependency-may-bring-it", Failure, Severity.WARNING)
def _dependency_may_bring_it(failure: Failure) -> str | None:
    """A declared dependency that was not supplied may hold the missing file."""
    package = next(iter(failure.cause.packages), None)
    return f"`{package}` may bring it: pass that package with `--with`." if package else None


@excuse("dependencies-unknown", Failure, Severity.WARNING)
def _dependencies_unknown(failure: Failure) -> str | None:
    """The target is a distribution's files without the package, which lists the dependencies."""
    if failure.cause.is_unlisted:
        return "Its package may depend on one that has the file: check the package itself."
    return None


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
    if not sign.is_proof:
        return f"{_GUESSES.get(sign, 'It seems to break no public header.')} {_LIST_THEM}"
    if signs == {Sign.PRIVATE_DEPENDENCY}:
        return "It breaks only opt-in adaptors."
    is_vendored = signs <= {Sign.VENDORED_FOLDER, Sign.LISTED_VENDORED}
    return "It breaks only vendored headers." if is_vendored else NO_PUBLIC_HEADER


@excuse("platform-word", Failure, Severity.WARNING)
def _platform_word(failure: Failure) -> str | None:
    """The headers that it breaks are included only under a macro that is named like a platform."""
    return _rests_on(Sign.PLATFORM_WORD, failure)


@excuse("refuses-on-purpose", Failure, Severity.WARNING)
def _refuses_on_purpose(failure: Failure) -> str | None:
    """The header's own `#error` says that it is obsolete, or asks for something."""
    return _rests_on(Sign.REFUSAL, failure)


@excuse("reads-as-fortran", Failure, Severity.WARNING)
def _reads_as_fortran(failure: Failure) -> str | None:
    """The file has the declarations of Fortran, whose include files are called `.h` too."""
    return _rests_on(Sign.FORTRAN, failure)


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


@excuse("named-as-part", SeemingPart, Severity.WARNING)
def _named_as_part(part: SeemingPart) -> str | None:
    """A header that fails alone is named like a part or an internal header, and is included."""
    return "" if part.sign is PartSign.NAME else None


@excuse("part-by-wording", SeemingPart, Severity.WARNING)
def _part_by_wording(part: SeemingPart) -> str | None:
    """The wording of its comment or its `#error` forbids including the header directly."""
    return "" if part.sign is PartSign.WORDING else None


@excuse("included-mid-file", SeemingPart, Severity.WARNING)
def _included_mid_file(part: SeemingPart) -> str | None:
    """A header that fails alone, with no guard or no includes, is included below other code."""
    return "" if part.sign is PartSign.MID_FILE else None


@excuse("like-its-siblings", SeemingPart, Severity.WARNING)
def _like_its_siblings(part: SeemingPart) -> str | None:
    """Most of the headers that its includer includes fail alone too."""
    return "" if part.sign is PartSign.LIKE_SIBLINGS else None


@excuse("user-picks-prelude", SeemingPart, Severity.WARNING)
def _user_picks_prelude(part: SeemingPart) -> str | None:
    """A header compiles after either of two others, which exclude each other."""
    return "" if part.sign is PartSign.PRELUDE else None
