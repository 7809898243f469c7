"""Where a symbol is declared, which library has it, and why it does not link."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from headerlint.catalog.rules import load_rules
from headerlint.checks.link.answers import Answerer, headers_for
from headerlint.checks.link.context import EXTRACT, LinkContext, config_for, describe, open_link
from headerlint.checks.link.gaps import NOT_EXPORTED
from headerlint.checks.link.questions import Question, Topic, read_questions
from headerlint.checks.link.wording import quoted_names
from headerlint.context.choices import choose_setups
from headerlint.context.run import Source, open_run
from headerlint.errors import SettingsError, TargetError
from headerlint.model.report import Answer, Answers, Finding, Notice, Progress, silent
from headerlint.model.setup import Setup
from headerlint.settings import Settings, load_settings
from headerlint.settings.loading import override
from headerlint.triage.stage import run_rules

_MOST_QUESTIONS = 20


def why(
    symbol: str,
    target: Source = None,
    settings: Settings | None = None,
    *,
    progress: Progress = silent,
    **options: Any,
) -> Answers:
    """`symbol` is a mangled or plain name, or the errors of a linker or loader.

    `settings` and `options` are as for `check`. Only the headers that declare it are compiled.
    """
    if not (questions := read_questions(symbol)):
        raise SettingsError(
            "That names no symbol.",
            "Give a name, or the lines of the linker that say 'undefined reference', "
            "'undefined symbol' or 'unresolved external symbol'.",
        )
    settings = override(settings or load_settings(), {**options, "link": True})
    with open_run(target, settings, progress) as run, open_link(run) as link:
        notices = list(link.shipped.notices)
        if not link.shipped.libraries:
            unreadable = " ".join(notice.message for notice in notices)
            raise TargetError(
                f"{run.target.name} holds no library that can be read. {unreadable}".strip(),
                "Give the package or the install prefix, or name the libraries with --lib.",
            )
        if len(questions) > _MOST_QUESTIONS:
            message = f"Only the first {_MOST_QUESTIONS} of {len(questions)} names were looked up."
            notices.append(Notice(message=message))
            del questions[_MOST_QUESTIONS:]
        setup = _setup(link)
        notices += filter(None, [link.notice(setup)])
        symbols = [question for question in questions if question.topic is Topic.SYMBOL]
        headers = sorted({path for asked in symbols for path in headers_for(asked, run.context)})
        outcomes = (
            dict(run.engine.record(setup, headers, extract=EXTRACT).outcomes) if headers else {}
        )
        notices += [
            Notice(message=f"`{header}` could not be compiled: {outcome.lost}.", incomplete=True)
            for header, outcome in outcomes.items()
            if outcome.compiles is None
        ]
        judge = link.judge(setup, outcomes)
        missing = [
            judge.gap(NOT_EXPORTED, header, declared) for header, declared in judge.unlinked()
        ]
        names = {question.signature.leaf for question in symbols}
        missing = [gap for gap in missing if gap.signature.leaf in names]
        outcomes |= link.definers(missing, setup, set(run.target.headers) - set(headers))
        answerer = Answerer(judge, outcomes, run.context)
        findings = run_rules([link], load_rules()).findings
        answers = [
            answer
            for question in questions
            for answer in (
                [_completed(answer, findings) for answer in answerer.answers(question)]
                if question.topic is Topic.SYMBOL
                else [_about_library(question, findings, link)]
            )
        ]
    return Answers(tuple(dict.fromkeys(answers)), tuple(notices))


def _setup(link: LinkContext) -> Setup:
    """The question is about these libraries, so their platform is the default."""
    run, libraries = link.run, link.shipped.libraries
    if fitting := [setup for setup in run.setups if link.libraries_for(setup)]:
        return fitting[0]
    config = config_for(libraries[0])
    if run.settings.configs:
        raise SettingsError(
            f"The libraries are {describe(libraries)}, and no chosen config is for that platform.",
            f"Use --config {config}.",
        )
    return choose_setups(run.target, run.profile, replace(run.settings, configs=(config,)))[0]


def _completed(answer: Answer, findings: Sequence[Finding]) -> Answer:
    """A shipped library may be the one that refers to the symbol."""
    for finding in findings:
        if any(member.partition("@")[0] == answer.name for member in finding.members):
            reason = f"{answer.reason if answer.declared else ''} {finding.message}.".lstrip()
            return replace(answer, links=False, reason=reason, help=finding.help)
    return answer


def _about_library(question: Question, findings: Sequence[Finding], link: LinkContext) -> Answer:
    name, libraries = question.text, link.shipped.libraries
    shipped = tuple(
        lib.path for lib in libraries if any(p.endswith(f"/{name}") for p in lib.locations)
    )
    answer = Answer(name=name, links=False, reason="", libraries=shipped)
    if finding := next((finding for finding in findings if finding.subject == name), None):
        return replace(answer, reason=f"{finding.message}.", help=finding.help)
    if shipped:
        folder = shipped[0].rpartition("/")[0] or "."
        help_ = f"Put `{folder}` on your program's own search path, as with `-Wl,-rpath`."
        return replace(answer, links=True, reason="It is shipped.", help=help_)
    users = [
        library.name
        for library in libraries
        if any(needed.rpartition("/")[2] == name for needed in library.binary.needed)
        or any(name in versions for versions in library.binary.needed_versions.values())
    ]
    if not users:
        return replace(answer, reason="No shipped library needs it.")
    if question.topic is Topic.VERSION:
        help_ = "Your C or C++ runtime is older: use a newer one, or a build for an older platform."
    else:
        help_ = "The platform or a declared dependency is expected to have it: install it."
    return replace(answer, reason=f"It is needed by {quoted_names(users)}.", help=help_)
