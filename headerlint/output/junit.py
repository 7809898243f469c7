"""JUnit XML: a test for each finding, and one for each header under each config.

One cause is one failure, so a header that it breaks is skipped with a pointer to the finding.
The report has failures or errors exactly when the run fails.
"""

from collections import Counter
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from headerlint.model.report import Finding, HeaderRow, Report, Status
from headerlint.output.escape import for_terminal, visible
from headerlint.output.places import anchor
from headerlint.output.selection import by_importance
from headerlint.output.tables import column_name
from headerlint.output.wording import headline, limitations, paragraph, verdict, where

_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def render_junit(report: Report) -> str:
    root = Element("testsuites", name="headerlint")
    findings = by_importance(report.findings)
    _add_notices(root, report)
    _add_findings(root, findings, report)
    _add_headers(root, findings, report)
    _number_repeats(root)
    for element in (root, *root):
        element.set("tests", str(len(element.findall(".//testcase"))))
        for attribute, tag in _COUNTED.items():
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _add_notices(root: Element, report: Report) -> None:
    limits = limitations(report)
    if not report.notices and not limits:
        return
    suite = SubElement(root, "testsuite", name="run")
    if limits:
        SubElement(_case(suite, "run", "whole check"), "skipped", message=visible(verdict(report)))
    for notice in report.notices:
        case = _case(suite, "run", notice.message)
        if notice.incomplete:
            SubElement(case, "error", type="incomplete", message=visible(notice.message))


def _add_findings(root: Element, findings: Sequence[Finding], report: Report) -> None:
    if not findings:
        return
    suite = SubElement(root, "testsuite", name="findings")
    failing = set(report.failing)
    for finding in findings:
        # No line in the name, so that a test keeps its history when lines move.
        case = _case(suite, finding.rule, _name(finding))
        place = anchor(finding, report)
        case.set("file", visible(place.path))
        message = visible(headline(finding, report))
        if finding in failing:
            result = SubElement(case, "failure", type=visible(finding.rule), message=message)
        elif finding.baselined:
            result = SubElement(case, "skipped", message=f"known from the baseline: {message}")
        else:
            result = SubElement(case, "system-out")
        first, *rest = paragraph(finding, report)
        lines = [f"{where(place.path, place.line)}: {finding.severity}: {first}"]
        if source := finding.source.strip():
            lines.append(f"  | {source.expandtabs(4)[:500]}")
        result.text = "\n".join(map(for_terminal, [*lines, *rest]))


def _add_headers(root: Element, findings: Sequence[Finding], report: Report) -> None:
    causes: dict[tuple[str, str], Finding] = {}
    for finding in reversed(findings):
        for config in finding.configs:
            causes.update(dict.fromkeys(((path, config) for path in finding.affected), finding))
    suites: dict[str, Element] = {}
    for row in report.headers:
        name = column_name(row.config, row.release)
        if name not in suites:
            suites[name] = SubElement(root, "testsuite", name=visible(name))
        case = _case(suites[name], name, f"{row.path} [{name}]")
        if row.status is not Status.CLEAN:
            tag = "error" if row.status is Status.UNCHECKED else "skipped"
            reason = _reason(row, causes.get((row.path, row.config)))
            SubElement(case, tag, message=visible(reason))


def _reason(row: HeaderRow, cause: Finding | None) -> str:
    if row.status is not Status.FAILED:
        return f"{row.status}: {row.reason}"
    return f"does not compile alone; see {_name(cause)}" if cause else "does not compile alone"


def _name(finding: Finding) -> str:
    parts = (finding.rule, finding.subject, "" if finding.grouped else finding.path)
    return ": ".join(part for part in parts if part)


def _case(suite: Element, group: str, name: str) -> Element:
    classname = visible(f"headerlint.{group}")
    return SubElement(suite, "testcase", classname=classname, name=visible(name))


def _number_repeats(root: Element) -> None:
    """Numbers the tests that share a name, as readers keep only one of them."""
    seen: Counter[str] = Counter()
    for case in root.iter("testcase"):
        name = unique = case.get("name", "")
        while seen[unique]:
            seen[name] += 1
            unique = f"{name} ({seen[name]})"
        seen[unique] += 1
        case.set("name", unique)
