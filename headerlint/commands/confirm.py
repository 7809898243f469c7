"""`--confirm-with`: a second opinion on each distinct failure, from a real compiler."""

from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace

from headerlint.context.run import Run
from headerlint.engine.run.limits import default_jobs
from headerlint.gate.compiler import Compiler, CompilerVerdict
from headerlint.gate.confirmation import HeaderProbe, choose_questions, summary, with_verdict
from headerlint.model.report import Notice, Report
from headerlint.settings import Settings


def check_compiler(settings: Settings) -> None:
    """Refuses, before a long run, a compiler that would turn out unusable after it."""
    if settings.confirm_with is not None:
        Compiler.find(settings.confirm_with)


def confirm(report: Report, run: Run) -> Report:
    """The report, with the verdict of the `--confirm-with` compiler on each failure."""
    if run.settings.confirm_with is None:
        return report
    compiler = Compiler.find(run.settings.confirm_with)
    objections = {s.name: objection for s in run.setups if (objection := compiler.objection(s))}
    usable = [setup for setup in run.setups if setup.name not in objections]
    questions = choose_questions(report, [setup.name for setup in usable])
    answers = _ask(compiler, {question for question in questions.values() if question}, run)
    judged = {
        finding: with_verdict(finding, question, answers[question], compiler.name)
        for finding, question in questions.items()
        if question
    }
    unasked = len(questions) - len(judged)
    notices = list(summary(list(judged.values()), compiler.name, objections, unasked))
    notices += (
        Notice(message=f"{compiler.name} uses {compiler.stdlib}, and {s.name} uses {s.stdlib}.")
        for s in usable
        if s.stdlib != compiler.stdlib
    )
    return replace(
        report,
        findings=tuple(judged.get(finding, finding) for finding in report.findings),
        notices=(*report.notices, *notices),
    )


def _ask(
    compiler: Compiler, questions: set[HeaderProbe], run: Run
) -> dict[HeaderProbe, CompilerVerdict]:
    setups = {setup.name: setup for setup in run.setups}
    answers: dict[HeaderProbe, CompilerVerdict] = {}
    pool = ThreadPoolExecutor(run.settings.jobs or default_jobs())
    try:
        asked = {
            pool.submit(
                compiler.compile, q.header, setups[q.config], q.language, run.settings.timeout
            ): q
            for q in sorted(questions)
        }
        for future in as_completed(asked):
            answers[asked[future]] = future.result()
            run.progress(f"Confirming with {compiler.name}", len(answers), len(asked))
    finally:
        pool.shutdown(cancel_futures=True)
    return answers
