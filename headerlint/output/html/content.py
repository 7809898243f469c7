"""The report as the page's scripts read it: ready to show, and small for a large tree."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import astuple, replace
from typing import TypeVar

from headerlint.catalog.rules import load_rules
from headerlint.model.report import Finding, Report, Severity, Status
from headerlint.output import overview, tables
from headerlint.output.escape import visible
from headerlint.output.places import excerpt
from headerlint.output.selection import by_importance, harm
from headerlint.output.wording import details, scope, where

T = TypeVar("T")

_FLAWED = "flawed"
_MEANINGS = {
    Status.UNCHECKED: "The compiler gave no answer, so nothing is known of it.",
    Status.FAILED: "It does not compile when it is included alone.",
    _FLAWED: "It compiles alone, but has an error, such as a symbol that does not link.",
    Status.BACKEND: "It belongs to a backend that this config lacks, so it need not compile.",
    Status.FRAGMENT: "Another header is meant to include it, and it was checked through that one.",
    Status.EXCLUDED: "It was left out on purpose, and was not checked.",
    Status.CLEAN: "It compiles alone, and has no errors.",
}
"""The page's statuses, worst first."""


def content(report: Report) -> dict[str, object]:
    """Paths and verdicts are stored once, and referred to by their index."""
    headers = sorted({row.path for row in report.headers})
    findings = list(_with_states(report))
    others = {path for f, _ in findings for path in f.affected}.difference(headers)
    paths = _numbered([*headers, *sorted(others)])
    columns = tables.columns(report)
    shown = [_verdicts(column, report) for column in columns]
    verdicts = _numbered(verdict for column in shown for verdict in column.values())
    about = {c.name: f"{c.target} {c.stdlib}".strip() for c in report.configs}
    roles = {paths[r.path]: [r.role, visible(r.reason)] for r in report.surface if r.path in paths}
    releases = tables.release_table(report)
    answer = overview.answer(report)
    if report.only:
        answer.insert(0, ("Partial run", f"only {', '.join(f'`{g}`' for g in report.only)}."))
    meanings = dict(_MEANINGS)
    if any(state in ("known", "unchanged") for _, state in findings):
        meanings[Status.CLEAN] = "It compiles alone, and has no new error."
    if not tables.has_backends(report):
        del meanings[Status.BACKEND]
    return {
        "statuses": list(meanings),
        "meanings": meanings,
        "answer": [[label, visible(text)] for label, text in answer],
        "paths": [visible(path) for path in paths],
        "headerCount": len(headers),
        "roles": roles,
        "hasRoles": bool(roles),
        "verdicts": [{"status": status, "reason": visible(reason)} for status, reason in verdicts],
        "columns": [
            {
                "name": visible(column.name),
                "compiler": bool(column.compiler),
                "about": "" if column.compiler else visible(about.get(column.config, "")),
                "cells": [verdicts[cells[path]] if path in cells else -1 for path in headers],
            }
            for column, cells in zip(columns, shown, strict=True)
        ],
        "findings": [_finding(f, state, report, paths, columns) for f, state in findings],
        "rules": {name: rule.summary for name, rule in load_rules().items()},
        "notices": [
            {"message": visible(notice.message), "incomplete": notice.incomplete}
            for notice in report.notices
        ],
        "releases": [
            [visible(str(cell)) for cell in row] for row in (releases.columns, *releases.rows)
        ],
    }


def _numbered(items: Iterable[T]) -> dict[T, int]:
    return {item: index for index, item in enumerate(dict.fromkeys(items))}


def _with_states(report: Report) -> Iterator[tuple[Finding, str]]:
    for finding in by_importance(report.findings):
        yield finding, "known" if finding.baselined else "open"
    others = {
        "unchanged": report.unchanged,
        "fixed": report.fixed,
        "ignored": report.ignored,
        "stale": report.stale,
    }
    for state, findings in others.items():
        yield from ((finding, state) for finding in by_importance(findings))


def _finding(
    finding: Finding,
    state: str,
    report: Report,
    paths: Mapping[str, int],
    columns: Iterable[tables.Column],
) -> dict[str, object]:
    source = excerpt(finding)
    # The page draws the chain, and lists the headers and the names in full.
    rest = replace(finding, chain=(), affected=(), members=())
    return {
        "state": state,
        "rule": visible(finding.rule),
        "severity": finding.was or finding.severity,
        "path": visible(finding.path),
        "line": finding.line,
        "where": visible(where(finding.path, finding.line, finding.column)),
        "subject": visible(finding.subject),
        "backend": visible(finding.backend or ""),
        "message": visible(finding.message),
        "scope": visible(scope(finding, report)),
        "source": [visible(part) for part in astuple(source)] if source else None,
        "details": [[visible(part.strip()) for part in astuple(d)] for d in details(rest, True)],
        "chain": [[visible(place.path), place.line] for place in finding.chain],
        "affected": [paths[path] for path in finding.affected],
        "members": [visible(name) for name in finding.members],
        "changes": [[visible(c.before), visible(c.after)] for c in finding.changes],
        "harm": harm(finding) if finding.severity is Severity.ERROR else 0,
        "columns": [index for index, column in enumerate(columns) if _holds(finding, column)],
    }


def _holds(finding: Finding, column: tables.Column) -> bool:
    return (
        column.config in (finding.configs or (column.config,))
        and column.release in (finding.releases or (column.release,))
        and column.compiler in (finding.compilers or ("",))
    )


def _verdicts(column: tables.Column, report: Report) -> dict[str, tuple[str, str]]:
    """Each header's status and reason. One that compiles is not shown clean if it has an error."""
    errors = (f for f in report.findings if f.severity is Severity.ERROR and not f.baselined)
    flawed = {finding.path for finding in errors if _holds(finding, column)}
    return {
        path: (
            _FLAWED if row.status is Status.CLEAN and path in flawed else row.status,
            row.reason or "",
        )
        for path, row in column.rows.items()
    }
