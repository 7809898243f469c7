from dataclasses import replace
from itertools import permutations

from headerlint.model.report import Finding, Severity
from headerlint.triage.identity import merge

FINDING = Finding(
    rule="backend-type",
    severity=Severity.ERROR,
    path="b.h",
    line=3,
    subject="Event",
    message="m",
    configs=("nocuda",),
    affected=("b.h",),
)


def test_one_cause_under_two_configs_is_one_finding_of_the_worse_severity() -> None:
    other = replace(FINDING, severity=Severity.NOTE, configs=("aarch64",), affected=("a.h",))
    (merged,) = merge([other, FINDING])
    assert merged.severity is Severity.ERROR
    assert merged.configs == ("aarch64", "nocuda")
    assert merged.affected == ("a.h", "b.h")


def test_a_family_stands_at_its_first_header_and_other_headers_stand_apart() -> None:
    findings = [
        replace(FINDING, grouped=True, path="ops/b.h"),
        replace(FINDING, grouped=True, path="ops/a.h"),
        FINDING,
    ]
    for order in permutations(findings):
        assert [finding.path for finding in merge(order)] == ["b.h", "ops/a.h"]
