"""`--confirm-with`: a second opinion on each distinct failure, from a real compiler."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

from headerlint.context.run import Run
from headerlint.model.facts import Outcome
from headerlint.model.report import Report
from headerlint.settings import Settings

if TYPE_CHECKING:
    from headerlint.checks.compile.confirmation import HeaderProbe
    from headerlint.frontend.compilers.compiler import Invocation


def check_compiler(settings: Settings) -> None:
    """Refuses, before a long run, a compiler that would turn out unusable after it."""
    if settings.confirm_with is None and not settings.compilers:
        return
    from headerlint.frontend.compilers.compiler import Compiler, find_compilers

    find_compilers(settings.compilers)
    if settings.confirm_with is not None:
        Compiler.find(settings.confirm_with, "--confirm-with")


def confirm(report: Report, run: Run) -> Report:
    """The report, with the verdict of the `--confirm-with` compiler on each failure."""
    name = run.settings.confirm_with
    if name is None:
        return report
    from headerlint.checks.compile.compilers import differences
    from headerlint.checks.compile.confirmation import choose_questions, summary, with_verdict
    from headerlint.frontend.compilers.compiler import Compiler, Invocation, UnfitError

    compiler = replace(Compiler.find(name, "--confirm-with"), name=name)
    usable, objections = {}, {}
    for setup in run.setups:
        try:
            usable[setup.name] = Invocation(compiler, setup)
        except UnfitError as why:
            objections[setup.name] = str(why)
    questions = choose_questions(report, usable)
    answers = _ask(usable, sorted({question for question in questions.values() if question}), run)
    judged = {
        finding: with_verdict(finding, question, answers[question], name)
        for finding, question in questions.items()
        if question
    }
    notices = list(summary(list(judged.values()), name, objections, len(questions) - len(judged)))
    notices += (notice for each in usable.values() for notice in differences(each))
    return replace(
        report,
        findings=tuple(judged.get(finding, finding) for finding in report.findings),
        notices=(*report.notices, *notices),
    )


def _ask(
    invocations: Mapping[str, "Invocation"], questions: list["HeaderProbe"], run: Run
) -> dict["HeaderProbe", Outcome]:
    from headerlint.checks.compile.compilers import runner_for
    from headerlint.frontend.compilers.messages import Reader
    from headerlint.frontend.naming import Naming

    runner, done = runner_for(run), count(1)

    def ask(question: "HeaderProbe") -> Outcome:
        invocation = invocations[question.config]
        said = runner.run(invocation.check(question.language), f"#include <{question.header}>\n")
        naming = Naming(invocation.setup.search)
        reader = Reader(invocation.compiler.family, naming, run.context.names.source_line)
        return reader.outcome(said, question.language)

    phase = f"Confirming with {run.settings.confirm_with}"
    answers = runner.map(ask, questions, lambda _: run.progress(phase, next(done), len(questions)))
    return dict(zip(questions, answers, strict=True))
