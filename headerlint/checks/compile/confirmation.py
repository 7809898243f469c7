"""Chooses the headers that `--confirm-with` compiles, and adds its results to the findings."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from headerlint.catalog.rules import Trait, has_trait
from headerlint.gate.scope import RunScope
from headerlint.model.facts import Diagnostic, Outcome, Position
from headerlint.model.report import Finding, Notice, Report
from headerlint.model.setup import Language
from headerlint.model.wording import count, listing

_LONGEST_QUOTE = 160


@dataclass(frozen=True, order=True)
class HeaderProbe:
    config: str
    header: str
    language: Language


def choose_questions(report: Report, configs: Collection[str]) -> dict[Finding, HeaderProbe | None]:
    """For each failure, the header that shows it best; None if none of `configs` has it."""
    scope = RunScope(report)
    in_c = {(row.config, row.path) for row in report.headers if row.language == Language.C}
    causes = Counter(header for finding in report.findings for header in finding.affected)
    questions: dict[Finding, HeaderProbe | None] = {}
    for finding in report.findings:
        for config in scope.configs_of(finding):
            broken = scope.broken_by(finding, config)
            if broken and config not in configs:
                questions[finding] = None
            elif broken:
                header = min(broken, key=lambda h: (h != finding.path, causes[h], h))
                language = Language.C if (config, header) in in_c else Language.CXX
                questions[finding] = HeaderProbe(config, header, language)
                break
    return questions


def with_verdict(
    finding: Finding, question: HeaderProbe, answer: Outcome, compiler: str
) -> Finding:
    """The finding with the compiler's opinion. Its severity stays: clang's users still meet it."""
    header, said = question.header, (answer.lost or _first_error(answer))[:_LONGEST_QUOTE]
    confirmed = None
    if answer.compiles:
        confirmed = False
        remark = f"{compiler} disagrees: it compiles {header}."
        if has_trait(finding.rule, Trait.MISSING_FILE):
            remark += " It also searches this machine's own include folders."
    elif answer.compiles is None:
        remark = f"{compiler} gave no verdict on {header}: {said}."
    elif _shows(finding, answer):
        confirmed = True
        remark = f"Confirmed with {compiler}."
    elif answer.missing:
        remark = f"{compiler} rejects {header} too, but stops before this line: {said}"
    else:
        remark = f"{compiler} rejects {header} too, but not for this line: {said}"
    return replace(finding, confirmed=confirmed, remarks=(*finding.remarks, remark))


def summary(
    judged: Sequence[Finding], compiler: str, objections: Mapping[str, str], unasked: int
) -> Iterator[Notice]:
    for config, objection in objections.items():
        yield Notice(message=f"{compiler} cannot stand for {config}: {objection}.")
    disputed = [f"{f.path}:{f.line}" for f in judged if f.confirmed is False]
    confirmed = sum(finding.confirmed is True for finding in judged)
    message = f"{compiler} confirms {confirmed:,} of {count(len(judged) + unasked, 'failure')}."
    if disputed:
        message += f" It disagrees on {len(disputed):,}: {listing(sorted(disputed))}."
    if unclear := len(judged) - confirmed - len(disputed):
        message += f" On {unclear:,} it fails elsewhere in the header or gives no verdict."
    if unasked:
        message += f" It was not asked about {unasked:,}, for want of a config it can stand for."
    yield Notice(message=message if judged or unasked else f"No failure to put to {compiler}.")


def _errors(answer: Outcome) -> list[Diagnostic]:
    missing = (
        Diagnostic(Position(line.path, line.line, 0), f"'{line.written}' file not found")
        for line in answer.missing
    )
    return [*answer.errors, *answer.later_errors, *missing]


def _first_error(answer: Outcome) -> str:
    quotes = (f"{e.position.path}:{e.position.line}: {e.message}" for e in _errors(answer))
    return next(quotes, "")


def _shows(finding: Finding, answer: Outcome) -> bool:
    """Whether the compiler points to the finding's line, or complains of its subject."""
    errors = _errors(answer)
    places = [error.position for error in errors]
    places += (note.position for error in errors for note in error.notes)
    if any((place.path, place.line) == (finding.path, finding.line) for place in places):
        return True
    name = finding.subject.rpartition("::")[2]
    mention = re.compile(rf"(?<![\w/]){re.escape(name)}(?![\w/])")
    return bool(name) and any(mention.search(error.message) for error in errors)
