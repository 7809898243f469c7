"""The report as the page's scripts read it: ready to show, and small for a large tree."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import astuple, replace
from typing import TypeVar

from headerlint.catalog.rules import load_rules
from headerlint.model.report import Finding, Report, Status
from headerlint.output import tables
from headerlint.output.escape import visible
from headerlint.output.excerpt import excerpt
from headerlint.output.selection import by_importance
from headerlint.output.wording import details, scope, where

T = TypeVar("T")

_WORST_FIRST = (
    Status.UNCHECKED,
    Status.FAILED,
    Status.BACKEND,
    Status.FRAGMENT,
    Status.EXCLUDED,
    Status.CLEAN,
)


def content(report: Report) -> dict[str, object]:
    """Paths and verdicts are stored once, and referred to by their index."""
    headers = sorted({row.path for row in report.headers})
    findings = list(_with_states(report))
    others = {path for f, _ in findings for path in f.affected}.difference(headers)
    paths = _numbered([*headers, *sorted(others)])
    columns = _numbered((row.config, row.release) for row in report.headers)
    verdicts = _numbered((row.status, row.reason) for row in report.headers)
    cells = [[-1] * len(headers) for _ in columns]
    for row in report.headers:
        cells[columns[row.config, row.release]][paths[row.path]] = verdicts[row.status, row.reason]
    configs = {config.name: config for config in report.configs}
    rules = load_rules()
    releases = tables.release_table(report)
    return {
        "statuses": _WORST_FIRST,
        "paths": [visible(path) for path in paths],
        "headerCount": len(headers),
        "verdicts": [
            {"status": status, "reason": visible(reason or "")} for status, reason in verdicts
        ],
        "columns": [
            {
                "name": visible(tables.column_name(config, release)),
                "about": visible(f"{configs[config].target} {configs[config].stdlib}".strip())
                if config in configs
                else "",
                "cells": cells[index],
            }
            for (config, release), index in columns.items()
        ],
        "findings": [_finding(f, state, report, paths, columns) for f, state in findings],
        "rules": {name: rule.summary for name, rule in rules.items()},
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
    others = {"fixed": report.fixed, "ignored": report.ignored, "stale": report.stale}
    for state, findings in others.items():
        yield from ((finding, state) for finding in by_importance(findings))


def _finding(
    finding: Finding,
    state: str,
    report: Report,
    paths: Mapping[str, int],
    columns: Iterable[tuple[str, str]],
) -> dict[str, object]:
    source = excerpt(finding)
    # The page draws the chain, and lists the headers and the names in full.
    rest = replace(finding, chain=(), affected=(), members=())
    return {
        "state": state,
        "rule": visible(finding.rule),
        "severity": finding.severity,
        "path": visible(finding.path),
        "line": finding.line,
        "where": visible(where(finding.path, finding.line, finding.column)),
        "subject": visible(finding.subject),
        "backend": visible(finding.backend or ""),
        "message": visible(finding.message),
        "scope": visible(scope(finding, report)),
        "source": [visible(part) for part in astuple(source)] if source else None,
        "details": [[visible(part.strip()) for part in astuple(d)] for d in details(rest, None)],
        "chain": [[visible(place.path), place.line] for place in finding.chain],
        "affected": [paths[path] for path in finding.affected],
        "members": [visible(name) for name in finding.members],
        "columns": [
            index
            for index, (config, release) in enumerate(columns)
            if config in (finding.configs or (config,))
            and release in (finding.releases or (release,))
        ],
    }
