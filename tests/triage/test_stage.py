from dataclasses import dataclass, replace

import pytest

from headerlint.checks.evidence import Observation
from headerlint.model.report import Severity
from headerlint.triage import excuses, groups
from headerlint.triage.severity import as_configured, as_regression, without_force
from headerlint.triage.stage import all_excuses, triage


@dataclass(frozen=True, kw_only=True)
class Seen(Observation):
    facts: str = ""

    @property
    def stops_build(self):
        return "fatal" in self.facts


def seen(path="a.h", facts="", rule="compile-error", subject=""):
    return Seen(rule=rule, path=path, subject=subject, message="m", facts=facts)


@pytest.fixture(autouse=True)
def own_excuses(monkeypatch):
    all_excuses()
    before = len(excuses.EXCUSES)
    monkeypatch.setitem(groups.GROUPINGS, Seen, by_subject)
    for name, severity in (("doubt", "warning"), ("private", "note"), ("copy", "note")):
        excuses.excuse(name, Seen, Severity(severity), is_proof=severity == "note")(
            lambda each, name=name: f"It is {name}." if name in each.facts else None
        )
    yield
    del excuses.EXCUSES[before:]


def by_subject(singles):
    return groups.join(
        singles, lambda group: group.first.subject or None, at_least=2, order=lambda e: e.path
    )


@pytest.mark.parametrize(
    ("evidence", "severity", "excuse"),
    [
        (seen(), "error", None),
        (seen(facts="doubt"), "warning", "doubt"),
        (seen(facts="doubt private copy"), "note", "private"),
        (seen(facts="doubt", rule="macro-leak"), "warning", None),
        (seen(facts="fatal", rule="macro-leak"), "error", None),
        (seen(facts="fatal doubt", rule="macro-leak"), "warning", "doubt"),
    ],
)
def test_the_first_of_the_mildest_excuses_decides(evidence, severity, excuse):
    (finding,) = triage([evidence], ["nocuda"])
    assert (finding.severity, finding.excuse, finding.configs) == (severity, excuse, ("nocuda",))


def test_a_guess_cannot_make_a_note():
    with pytest.raises(ValueError, match="`hunch` is a guess"):
        excuses.excuse("hunch", Seen, Severity.NOTE)


def test_every_excuse_that_applies_is_told():
    (finding,) = triage([seen(facts="doubt private")])
    assert finding.remarks == ("It is doubt.", "It is private.")


def test_a_group_stands_at_its_most_severe_member():
    alike = [
        seen("a.h", "private", subject="x"),
        seen("c.h", subject="x"),
        seen("b.h", subject="x"),
    ]
    findings = triage([*alike, seen("d.h", subject="y"), seen("e.h"), seen("f.h")])
    assert sorted((f.path, f.severity, f.excuse) for f in findings) == [
        (path, "error", None) for path in ("b.h", "d.h", "e.h", "f.h")
    ]


def test_a_later_change_of_weight_names_itself():
    error, note = triage([seen()])[0], triage([seen(facts="private")])[0]
    lowered = as_configured(error, {error.rule: Severity.WARNING})
    assert lowered == replace(error, severity=Severity.WARNING, excuse="settings")
    assert as_configured(note, {note.rule: Severity.ERROR}).excuse is None
    assert as_configured(note, {}) == note
    assert without_force(error, Severity.ERROR).excuse == "newer-than-baseline"
    assert as_regression(note, ["a.h"]).excuse is None
