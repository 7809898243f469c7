"""Checks each tree under `cases/` against the comments in its headers. See `cases/README.md`."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import pytest

import headerlint
from headerlint.catalog.rules import Trait, get_rule, has_trait
from headerlint.model.report import Finding, Report
from headerlint.settings import load_settings

CASES = sorted(path.parent for path in Path(__file__).parent.glob("cases/*/include"))
_COMMENT = re.compile(r"// (expect|status): ([\w-]+)(?: \[([^\]]+)\])?(.*?)(?= // |$)")


@dataclass(frozen=True)
class Comment:
    kind: str
    value: str
    path: str
    line: int
    configs: tuple[str, ...]
    details: dict[str, str]


def comments(root: Path, configs: tuple[str, ...]) -> Iterator[Comment]:
    for file in sorted(path for path in root.rglob("*") if path.is_file()):
        for line, text in enumerate(file.read_text(encoding="utf-8").split("\n"), 1):
            for kind, value, only, rest in _COMMENT.findall(text):
                details = dict(word.split("=", 1) for word in shlex.split(rest))
                under = tuple(only.split(", ")) if only else configs
                yield Comment(kind, value, file.relative_to(root).as_posix(), line, under, details)


def check(case: Path, **options: object) -> Report:
    file = case / "headerlint.toml"
    settings = load_settings(file) if file.exists() else None
    return headerlint.check(case / "include", settings, jobs=1, **options)


def compile_findings(report: Report) -> list[Finding]:
    return [f for f in report.findings if has_trait(f.rule, Trait.BREAKS_HEADERS)]


def assert_details(finding: Finding, comment: Comment) -> None:
    details = dict(comment.details)
    own = comment.path if has_trait(finding.rule, Trait.BREAKS_HEADERS) else ""
    affected = filter(None, details.pop("affected", own).split(","))
    assert finding.configs == comment.configs
    assert list(finding.affected) == sorted(affected)
    assert finding.severity == details.pop("severity", get_rule(finding.rule).severity)
    assert finding.backend == details.pop("backend", None)
    assert details.pop("help", "") in finding.help
    assert details.pop("message", "") in finding.message
    if "declared" in details:
        assert f"{finding.related[0].path}:{finding.related[0].line}" == details.pop("declared")
    if "members" in details:
        assert ",".join(finding.members) == details.pop("members")
    if "grouped" in details:
        assert finding.grouped == (details.pop("grouped") == "yes")
    assert list(details) == ["subject"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_case(case: Path) -> None:
    report = check(case)
    written = list(comments(case / "include", tuple(config.name for config in report.configs)))

    expected = {
        (c.path, c.line, c.value, c.details["subject"]): c for c in written if c.kind == "expect"
    }
    named = {comment.value for comment in expected.values()}
    compared = [*compile_findings(report), *(f for f in report.findings if f.rule in named)]
    found = {(f.path, f.line, f.rule, f.subject): f for f in compared}
    assert sorted(found) == sorted(expected)
    for key, finding in found.items():
        assert_details(finding, expected[key])

    statuses = {(c.path, config): c for c in written if c.kind == "status" for config in c.configs}
    failing = {
        (path, config)
        for f in compile_findings(report)
        for path in f.affected
        for config in f.configs
    }
    for row in report.headers:
        if comment := statuses.get((row.path, row.config)):
            assert (row.path, row.status) == (row.path, comment.value)
            assert comment.details.get("reason", "") in (row.reason or "")
        else:
            status = "failed" if (row.path, row.config) in failing else "clean"
            assert (row.path, row.status) == (row.path, status)


@pytest.mark.parametrize(
    "name", ["leak-through-names", "fragments", "family-generated", "family-look-alike", "crossing"]
)
def test_a_header_checked_alone_gets_the_verdict_of_the_whole_run(name: str) -> None:
    case = Path(__file__).parent / "cases" / name
    whole = check(case)
    for row in whole.headers:
        if row.status != "clean":
            alone = check(case, only=(row.path,))
            assert alone.headers == (row,)
            assert {f.fingerprint for f in compile_findings(alone)} == {
                f.fingerprint for f in compile_findings(whole) if row.path in f.affected
            }
