"""The step in the version number that a release needs, and whether it is allowed."""

import re
from dataclasses import replace

from headerlint.catalog.rules import Trait, get_rule, has_trait
from headerlint.errors import SettingsError
from headerlint.model.report import Finding, Notice, Report, Step
from headerlint.triage.severity import as_allowed, is_felt

_DECLARED = "declared"


def needed_step(report: Report, *, has_regressed: bool, has_new_headers: bool) -> Step | None:
    """The step for a diff; None if nothing is seen to break, and the API was not compared."""
    felt = {finding.rule for finding in report.findings if is_felt(finding)}
    if has_regressed or any(has_trait(rule, Trait.NEEDS_MAJOR) for rule in felt):
        return Step.MAJOR
    if not any(has_trait(rule, Trait.ABOUT_API) for rule in report.rules):
        return None
    is_more = has_new_headers or report.added or any(has_trait(r, Trait.NEEDS_MINOR) for r in felt)
    return Step.MINOR if is_more else Step.PATCH


def allowed_step(allow: str, old: str, new: str) -> Step:
    """The largest step that `--allow` admits between two versions, which may be unknown."""
    before, after = (_numbers(version) for version in (old, new))
    if allow != _DECLARED:
        step = Step(allow)
    elif before and after:
        differing = (s for s, a, b in zip(reversed(Step), before, after, strict=True) if a != b)
        step = next(differing, Step.PATCH)
    else:
        raise SettingsError(
            f"--allow declared needs both versions, and the {'new' if before else 'old'} release "
            "states none in its name, its `.pc` file or its CMake version file.",
            "Name the step instead: --allow patch, minor or major.",
        )
    # Before 1.0, a minor step may break.
    return Step.MAJOR if step is Step.MINOR and before[:1] == [0] else step


def _numbers(version: str) -> list[int]:
    """Major, minor and patch; empty if there is no version."""
    found = re.match(r"\d+(?:\.\d+)*", version)
    return [*map(int, found[0].split(".")), 0, 0][:3] if found else []


def with_allowance(report: Report, allowed: Step) -> Report:
    """The report with the step that it is held to. Under a major one, no break fails it."""
    report = replace(report, allowed=allowed)
    if allowed is Step.MAJOR:
        findings = (
            as_allowed(each, report.fail_on) if _is_announced(each) else each
            for each in report.findings
        )
        return replace(report, findings=tuple(findings))
    if report.bump is None:
        notice = Notice(message="--allow needs the API of both releases.", incomplete=True)
        return replace(report, notices=(*report.notices, notice))
    return report


def _is_announced(finding: Finding) -> bool:
    return bool(get_rule(finding.rule).heading)
