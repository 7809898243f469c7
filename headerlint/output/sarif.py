"""SARIF 2.1.0, within the limits of GitHub's code scanning."""

import gzip
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib import metadata
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from headerlint.catalog.rules import load_rules
from headerlint.model.facts import is_outside
from headerlint.model.report import Command, Finding, Place, Report
from headerlint.model.wording import count
from headerlint.output.escape import inert_json, visible
from headerlint.output.places import (
    anchor,
    anchor_column,
    source_place,
    span,
    vendor_place,
    with_unique_keys,
)
from headerlint.output.selection import by_importance
from headerlint.output.wording import limitations, paragraph, sentences, unchecked, verdict

RESULT_LIMIT = 25_000
GZIPPED_LIMIT = 10_000_000

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_LOCATIONS_PER_RESULT = 100
_UNCHECKED_NAMED = 1_000
_LONGEST_SNIPPET = 500

Json = dict[str, Any]


def render_sarif(report: Report, verbose: bool = False) -> str:
    """Writes the report as SARIF.

    Over a limit, the least important results are left out, and a notification says so.
    """
    line = verdict(report) if limitations(report) else ""
    if not verbose:
        # GitHub ignores SARIF's suppressions, and would open an alert for each of these.
        fresh = tuple(finding for finding in report.findings if not finding.baselined)
        report = replace(report, findings=fresh, ignored=())
    findings = [*by_importance(report.findings), *by_importance(report.ignored)][:RESULT_LIMIT]
    rules = sorted({*report.rules, *(finding.rule for finding in findings)})
    results = [
        _result(finding, key, report, ignored=index >= len(report.findings))
        | {"ruleIndex": rules.index(finding.rule)}
        for index, (finding, key) in enumerate(with_unique_keys(findings))
    ]
    while True:
        document = inert_json(json.dumps(_log(report, rules, results, line), indent=1)) + "\n"
        small = not results or len(document) <= GZIPPED_LIMIT
        if small or len(gzip.compress(document.encode(), compresslevel=1)) <= GZIPPED_LIMIT:
            return document
        del results[len(results) * 2 // 3 :]


def _log(report: Report, rules: Sequence[str], results: Sequence[Json], line: str) -> Json:
    left_out = len(report.findings) + len(report.ignored) - len(results)
    run = {
        "tool": {"driver": {"name": "headerlint", **_version(), "rules": list(map(_rule, rules))}},
        "automationDetails": {"id": _category(report)},
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {
                "executionSuccessful": report.complete,
                "exitCode": report.exit_code,
                "toolExecutionNotifications": list(_notifications(report, left_out, line)),
            }
        ],
        "results": results,
    }
    return {"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}


def _category(report: Report) -> str:
    """The run's category. It omits the version, as only the same category can close an alert."""
    folders = [name for name in PurePath(report.target).parts if name != "include"] or ["include"]
    library = re.split(r"[-_ ]v?\d", folders[-1], maxsplit=1)[0]
    # The wheels of one release are uploaded together, and GitHub refuses a category twice.
    if wheel := re.search(r"-([^-]+-[^-]+-(?!any\.)[^-]+)\.whl$", folders[-1]):
        library += f"/{wheel[1]}"
    configs = ",".join(config.name for config in report.configs)
    return visible(f"headerlint/{report.command}/{library}/{configs}/")


def _version() -> Json:
    try:
        return {"version": metadata.version("headerlint")}
    except metadata.PackageNotFoundError:
        return {}


def _rule(name: str) -> Json:
    rule = load_rules().get(name)
    if rule is None:  # A saved report may name a rule that this release lacks.
        text = _message(name)
        return {"id": name, "shortDescription": text, "fullDescription": text, "help": text}
    why = " ".join(rule.section("Why it matters").partition("\n\n")[0].split())
    return {
        "id": name,
        "name": name.title().replace("-", ""),
        "shortDescription": _message(rule.summary),
        "fullDescription": _message(sentences(rule.summary, why)[:1000]),
        "help": {"text": rule.page, "markdown": rule.page},
        "defaultConfiguration": {"level": rule.severity},
    }


def _notifications(report: Report, left_out: int, line: str) -> Iterator[Json]:
    if line:
        yield {"level": "note", "message": _message(line)}
    for notice in report.notices:
        level = "error" if notice.incomplete else "note"
        yield {"level": level, "message": _message(notice.message)}
    rows = unchecked(report)
    for row in rows[:_UNCHECKED_NAMED]:
        text = f"{row.path} could not be checked under {row.config}: {row.reason}"
        location = _location(source_place(row.path, 0, report))
        yield {"level": "error", "message": _message(text), "locations": [location]}
    if rest := rows[_UNCHECKED_NAMED:]:
        text = f"{count(len(rest), 'more check')} could not be made."
        yield {"level": "error", "message": _message(text)}
    if left_out:
        text = f"To stay within GitHub's limits, this log leaves out {count(left_out, 'finding')}."
        yield {"level": "warning", "message": _message(text)}


def _result(finding: Finding, key: str, report: Report, ignored: bool) -> Json:
    location = _location(anchor(finding, report))
    location["physicalLocation"]["region"] |= _columns(finding)
    result: Json = {
        "ruleId": finding.rule,
        "level": finding.severity,
        "message": _message(*(sentences(line) for line in paragraph(finding, report))),
        "locations": [location],
        "partialFingerprints": {"primaryLocationLineHash": key},
        "properties": {
            "subject": visible(finding.subject),
            "backend": finding.backend and visible(finding.backend),
            "configs": [visible(config) for config in finding.configs],
            "affectedCount": len(finding.affected),
        },
    }
    if related := list(_related(finding, report))[:_LOCATIONS_PER_RESULT]:
        result["relatedLocations"] = [{"id": n, **place} for n, place in enumerate(related, 1)]
    if steps := _chain(finding, report):
        result["codeFlows"] = [{"threadFlows": [{"locations": [{"location": s} for s in steps]}]}]
    if finding.baselined or ignored:
        reason = sentences(*finding.remarks) if ignored else "Known from the baseline."
        result["suppressions"] = [{"kind": "external", "justification": visible(reason)}]
    if finding.baselined:
        result["baselineState"] = "unchanged"
    elif report.command is Command.DIFF and not ignored:
        result["baselineState"] = "new"
    return result


def _columns(finding: Finding) -> Json:
    column = anchor_column(finding)
    if not column:
        return {}
    token = span(finding)
    if token is None:
        return {"startColumn": column}
    snippet = visible(finding.source[slice(*token)][:_LONGEST_SNIPPET])
    return {"startColumn": column, "endColumn": token[1] + 1, "snippet": {"text": snippet}}


def _related(finding: Finding, report: Report) -> Iterator[Json]:
    if finding.used_at:
        yield _location(source_place(finding.path, finding.line, report), "the cause")
    for place in finding.used_at[1:]:
        yield _location(vendor_place(place, report), "also used here")
    for related in finding.related:
        if not is_outside(related.path):
            yield _location(source_place(related.path, related.line, report), related.message)


def _chain(finding: Finding, report: Report) -> list[Json]:
    steps = [
        _location(source_place(place.path, place.line, report), "included from here")
        for place in finding.chain[: _LOCATIONS_PER_RESULT - 1]
        if not is_outside(place.path)
    ]
    cause = _location(source_place(finding.path, finding.line, report), finding.message)
    return [*steps, cause] if steps else []


def _location(place: Place, message: str = "") -> Json:
    """Makes a SARIF location. GitHub wants a line, so a whole file stands at its first."""
    physical = {
        "artifactLocation": {"uri": _uri(place.path)},
        "region": {"startLine": place.line or 1},
    }
    return {"physicalLocation": physical} | ({"message": _message(message)} if message else {})


def _uri(path: str) -> str:
    try:
        return quote(path, errors="surrogateescape")
    except UnicodeEncodeError:  # Windows allows any lone surrogate in a name.
        return quote(path, errors="surrogatepass")


def _message(*lines: str) -> Json:
    text = "\n".join(map(visible, lines))
    if "](" in text:  # `[text](target)` would be a link.
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    # `{0}` would be a placeholder.
    return {"text": text.replace("{", "{{").replace("}", "}}")}
