from dataclasses import replace

from corpus.expected import Case, Expected, differences, load_cases
from corpus.wheels import load_wheels
from headerlint.model.report import Status


def test_every_case_names_a_pinned_wheel() -> None:
    assert {case.wheel for case in load_cases().values()} <= load_wheels().keys()


def test_missing_and_unexpected_findings_and_wrong_statuses_are_differences(check) -> None:
    report = check({"a/a.h": "#pragma once\nsize_t size();\n"})
    expected = Expected(rule="not-self-contained", subject="size_t", path="a/a.h")
    case = Case(name="c", wheel="w", exhaustive=True, findings=(expected,))
    assert list(differences(case, report)) == []

    wrong = replace(
        case, findings=(replace(expected, subject="int8_t"),), statuses={"a/*.h": Status.CLEAN}
    )
    assert list(differences(wrong, report)) == [
        "not-self-contained int8_t in a/a.h: 0 findings instead of one",
        "unexpected not-self-contained size_t at a/a.h:2",
        "a/a.h is failed under nocuda instead of clean",
    ]
