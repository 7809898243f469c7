"""What every format says about a finding or a run, so that they all say the same."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from headerlint.catalog.rules import Stage, Trait, has_trait, load_rules
from headerlint.model.report import Command, Finding, HeaderRow, Report, Severity, Status
from headerlint.model.wording import count, listing

FIX = "help"
"""The label of the detail that says how to fix the fault."""
_NAMES_IN_A_LIST = 3
_CODE = re.compile(r"`([^`]+)`")


@dataclass(frozen=True, slots=True)
class Detail:
    """One line under a finding's message."""

    label: str
    text: str
    source: str = ""
    """The line of code that the text refers to."""


def where(path: str, line: int = 0, column: int = 0) -> str:
    """Writes `path:line:column`, as far as they are known."""
    if not line:
        return path
    return f"{path}:{line}:{column}" if column else f"{path}:{line}"


def sentences(*texts: str) -> str:
    """Several texts as one line of prose."""
    return " ".join(
        text if text.endswith((".", "?", "!")) else f"{text}." for text in texts if text
    )


def split_code(text: str) -> Iterator[tuple[str, bool]]:
    """The pieces of a sentence, each with whether it stood in backticks."""
    for index, piece in enumerate(_CODE.split(text)):
        if piece:
            yield piece, index % 2 == 1


def scope(finding: Finding, report: Report) -> str:
    """Says where a finding holds, as "only under aarch64"; empty if it holds throughout."""
    limits = [f"as {' or '.join(finding.modes)}"] if finding.modes else []
    if finding.releases and set(report.releases) - set(finding.releases):
        limits.append(f"in {', '.join(finding.releases)}")
    # An inferred config is searched only for faults of its own.
    named = {config.name for config in report.configs if not config.inferred}
    if finding.configs and named - set(finding.configs):
        limits.append(f"under {', '.join(finding.configs)}")
    if finding.compilers:
        limits.append(f"with {', '.join(finding.compilers)}")
    return f"only {' '.join(limits)}" if limits else ""


def headline(finding: Finding, report: Report) -> str:
    """The message and its scope, for formats that give a finding one line."""
    limited = scope(finding, report)
    return f"{finding.message} ({limited})" if limited else finding.message


def details(finding: Finding, verbose: bool = False) -> Iterator[Detail]:
    """Yields all that follows the message, the fix last. Unless `verbose`, lists are cut."""
    limit = None if verbose else _NAMES_IN_A_LIST
    if finding.used_at:
        places = [where(place.path, place.line) for place in finding.used_at]
        yield Detail("used at", listing(places, limit))
    # A symbol that is reported alone has its name without parameters for a subject.
    others = [name for name in finding.members if verbose or not name.startswith(finding.subject)]
    if len(finding.members) > 1 or set(others) - {finding.subject}:
        yield Detail("covers", listing([f"`{name}`" for name in finding.members], limit))
    # The places of a finding with several members mostly repeat the list above.
    room = 1 if limit is not None and len(finding.members) > 1 else limit
    for related in finding.related[:room]:
        place = where(related.path, related.line)
        yield Detail("note", f"{place}: {related.message}", related.source)
    if room is not None and len(finding.related) > room:
        yield Detail("note", f"and {count(len(finding.related) - room, 'more related place')}")
    if finding.chain:
        places = [where(place.path, place.line) for place in finding.chain]
        yield Detail("included via", " -> ".join(places))
    if finding.affected and finding.affected != (finding.path,):
        still_compile = finding.needs and not has_trait(finding.rule, Trait.BREAKS_HEADERS)
        label = f"{'in' if still_compile else 'breaks'} {count(len(finding.affected), 'header')}"
        yield Detail(label, listing(finding.affected, limit))
    for remark in finding.remarks:
        yield Detail("note", remark)
    if verbose and finding.excuse:
        yield Detail("excuse", finding.excuse)
    if finding.help:
        yield Detail(FIX, finding.help)


def declarations(finding: Finding, verbose: bool = False) -> Iterator[tuple[str, str]]:
    """The old and the new declarations of an API change, each under "was" or "now"."""
    for change in finding.changes[: None if verbose else _NAMES_IN_A_LIST]:
        sides = (("was", change.before), ("now", change.after))
        # A declaration that only moved has nothing to show.
        if change.before != change.after:
            yield from ((label, text) for label, text in sides if text)


def paragraph(finding: Finding, report: Report) -> list[str]:
    """The finding as plain lines, for formats that carry the location in a separate field."""
    lines = [headline(finding, report)]
    if report.command is Command.VENDOR and finding.used_at:
        lines.append(f"cause: {where(finding.path, finding.line, finding.column)}")
    lines += [f"{label}: {text}" for label, text in declarations(finding)]
    return lines + [f"{detail.label}: {detail.text}" for detail in details(finding)]


def by_severity(findings: Sequence[Finding]) -> str:
    """Counts the findings by severity, as "2 errors, 1 note"."""
    counts = Counter(finding.severity for finding in findings)
    return ", ".join(count(counts[severity], severity) for severity in Severity if counts[severity])


def title(report: Report) -> str:
    if report.command is Command.DIFF and report.previous:
        return f"{report.previous} -> {report.target}"
    return report.target


def outcome(report: Report) -> str:
    """One word for the exit code."""
    return {0: "Passed", 1: "Failed", 3: "Incomplete"}[report.exit_code]


def unchecked(report: Report) -> list[HeaderRow]:
    return [row for row in report.headers if row.status is Status.UNCHECKED]


def set_aside(report: Report) -> set[str]:
    """The headers that were not checked, and that leave the run complete all the same."""
    return {
        row.path
        for row in report.headers
        if row.status is not Status.UNCHECKED and (not row.checked or row.compiles is None)
    }


def gaps(report: Report) -> list[str]:
    """Why the run is incomplete; empty if it is not."""
    reasons = [notice.message for notice in report.notices if notice.incomplete]
    if paths := {row.path for row in unchecked(report)}:
        reasons.insert(0, f"{count(len(paths), 'header')} could not be checked")
    return reasons


def totals(report: Report) -> str:
    """What the run found, in a line."""
    fresh = [finding for finding in report.findings if not finding.baselined]
    known = len(report.findings) - len(fresh)
    compared = known or report.command is Command.DIFF
    if fresh:
        parts = [f"{by_severity(fresh)}{' (new)' if compared else ''}"]
    else:
        parts = ["no new findings" if compared else "no findings"]
    if known:
        parts.append(f"{known:,} known from the baseline")
    if report.fixed:
        parts.append(f"{len(report.fixed):,} fixed")
    if report.ignored:
        parts.append(f"{len(report.ignored):,} ignored")
    if not report.complete:
        parts.insert(0, gaps(report)[0] if unchecked(report) else "part of the check could not run")
    return "; ".join([*parts, *limitations(report), *filter(None, [step(report)])])


def step(report: Report) -> str:
    """Says which step a diff's release needs; empty if that is not known."""
    if not report.bump:
        return ""
    refused = f", and only a {report.allowed} one is allowed" if report.exceeds_step else ""
    return f"the release needs a {report.bump} step{refused}"


def limitations(report: Report) -> list[str]:
    """What the run left out by request or for lack of input, which a pass says nothing about."""
    limits = []
    if report.partial:
        selected = {
            r.path
            for r in report.headers
            if r.status is not Status.EXCLUDED or r.compiles is not None
        }
        limits.append(f"partial run of {count(len(selected), 'header')}")
    if aside := set_aside(report):
        limits.append(f"{count(len(aside), 'header')} set aside and not checked")
    if report.quick:
        limits.append("quick run")
    if report.command is Command.VENDOR and not compares_api(report):
        limits.append("API changes not checked")
    stages = {rule.stage for name, rule in load_rules().items() if name in report.rules}
    if stages and report.command is not Command.VENDOR and Stage.DECLARATIONS not in stages:
        partly = " on the headers" if Stage.LIBRARIES in stages else ""
        limits.append(f"link rules did not run{partly}")
    return limits


def compares_api(report: Report) -> bool:
    """Whether the declarations were compared with those of an earlier release."""
    return bool(report.previous) and any(has_trait(r, Trait.ABOUT_API) for r in report.rules)


def next_step(report: Report) -> str:
    """Tells the reader what to do now."""
    fresh = [finding for finding in report.findings if not finding.baselined]
    if not report.complete:
        return "Supply what is missing, as said above, and run again."
    if report.wrote_baseline:
        return "Commit the baseline, and pass it with --baseline."
    if report.exceeds_step:
        return "Raise the version further, or keep the old API."
    if report.failing and report.command is Command.VENDOR:
        return "Adapt the lines above before you move to this release."
    if report.failing:
        is_check = report.command is Command.CHECK
        how = "with --write-baseline FILE" if is_check else "under [[ignores]] in the settings"
        return f"Fix {'it' if len(report.failing) == 1 else 'each'}, or accept it {how}."
    if fresh and report.bump:
        return "`--format notes` writes the release notes."
    if fresh:
        return f"Nothing must be fixed; `headerlint explain {fresh[0].rule}` tells more."
    return "Nothing to fix."


def verdict(report: Report) -> str:
    return f"{outcome(report)}: {totals(report)}."
