"""Chooses the headers that `--confirm-with` compiles, and adds its results to the findings."""

from collections import Counter
from collections.abc import Collection
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from headerlint.catalog.rules import Trait, has_trait
from headerlint.checks.compile.compilers import compile_alone, differences, fit
from headerlint.context.run import Run
from headerlint.frontend.compilers.compiler import Compiler
from headerlint.frontend.diagnostics import mentions
from headerlint.model.facts import Diagnostic, Outcome, Position
from headerlint.model.report import Finding, Notice, Report, Status
from headerlint.model.setup import Language
from headerlint.model.wording import count, listing

_LONGEST_QUOTE = 160


class _Question(NamedTuple):
    config: str
    language: Language
    header: str


def with_opinions(report: Report, run: Run, name: str) -> Report:
    """The report, with the opinion of the compiler `name` on each failure."""
    fitting, refusals = fit(replace(Compiler.find(name, "--confirm-with"), name=name), run.setups)
    questions = _choose_questions(report, refusals)
    asked = sorted(set(filter(None, questions.values())))
    answers: dict[_Question, Outcome] = {}
    for invocation, language in product(fitting, Language):
        if batch := [each for each in asked if each[:2] == (invocation.setup.name, language)]:
            outcomes = compile_alone(run, invocation, language, [each.header for each in batch])
            answers.update(zip(batch, outcomes, strict=True))
    judged = {
        finding: _with_verdict(finding, question.header, answers[question], name)
        for finding, question in questions.items()
        if question
    }
    summary = _summary(judged.values(), name, len(questions) - len(judged))
    notices = [Notice(message=message) for message in (*refusals.values(), summary)]
    notices += (notice for each in fitting for notice in differences(each))
    findings = tuple(judged.get(finding, finding) for finding in report.findings)
    return replace(report, findings=findings, notices=(*report.notices, *notices))


def _choose_questions(report: Report, unfit: Collection[str]) -> dict[Finding, _Question | None]:
    """For each failure, the header that shows it best; None if only `unfit` configs have it."""
    failed = {(row.config, row.path): row for row in report.headers if row.status is Status.FAILED}
    causes = Counter(header for finding in report.findings for header in finding.affected)
    questions: dict[Finding, _Question | None] = {}
    for finding in report.findings:
        if finding.compilers or not has_trait(finding.rule, Trait.BREAKS_HEADERS):
            continue
        for config in finding.configs:
            broken = [header for header in finding.affected if (config, header) in failed]
            if broken and config in unfit:
                questions[finding] = None
            elif broken:
                header = min(broken, key=lambda h: (h != finding.path, causes[h], h))
                language = Language(failed[config, header].language)
                questions[finding] = _Question(config, language, header)
                break
    return questions


def _with_verdict(finding: Finding, header: str, answer: Outcome, compiler: str) -> Finding:
    """The finding with the compiler's opinion. Its severity stays: clang's users still meet it."""
    said = (answer.lost or _first_error(answer))[:_LONGEST_QUOTE]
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


def _summary(judged: Collection[Finding], compiler: str, unasked: int) -> str:
    disputed = [f"{f.path}:{f.line}" for f in judged if f.confirmed is False]
    confirmed = sum(finding.confirmed is True for finding in judged)
    message = f"{compiler} confirms {confirmed:,} of {count(len(judged) + unasked, 'failure')}."
    if disputed:
        message += f" It disagrees on {len(disputed):,}: {listing(sorted(disputed))}."
    if unclear := len(judged) - confirmed - len(disputed):
        message += f" On {unclear:,} it fails elsewhere in the header or gives no verdict."
    if unasked:
        message += f" It was not asked about {unasked:,}, for want of a config it can stand for."
    return message if judged or unasked else f"No failure to put to {compiler}."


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
    return bool(name) and any(mentions(error, name) for error in errors)
