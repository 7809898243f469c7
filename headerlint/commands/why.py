"""Where a symbol is declared, which library has it, and why it does not link."""

from dataclasses import replace
from typing import Unpack

from headerlint.catalog.rules import load_rules
from headerlint.checks.link.answers import Answerer
from headerlint.checks.link.context import LinkContext, config_for, describe, open_link
from headerlint.checks.link.questions import read_questions
from headerlint.context.choices import choose_setups
from headerlint.context.run import Source, open_run
from headerlint.errors import SettingsError, TargetError
from headerlint.model.report import Answers, Notice, Progress, silent
from headerlint.model.setup import Setup
from headerlint.settings import Settings, load_settings
from headerlint.settings.loading import override
from headerlint.settings.options import Options
from headerlint.triage.stage import run_rules

_MOST_QUESTIONS = 20


def why(
    symbol: str,
    target: Source = None,
    settings: Settings | None = None,
    *,
    progress: Progress = silent,
    **options: Unpack[Options],
) -> Answers:
    """Explains why a symbol links or does not. Only the headers that declare it are compiled.

    `symbol` is a mangled or plain name, or the errors of a linker or loader. `settings` and
    `options` are as for `check`.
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
        answerer = Answerer(link, setup, questions)
        notices += answerer.notices
        findings = run_rules([link], load_rules()).findings
        answers = [each for question in questions for each in answerer.answers(question, findings)]
    return Answers(tuple(dict.fromkeys(answers)), tuple(notices))


def _setup(link: LinkContext) -> Setup:
    """The first chosen config that fits the libraries, or else that of their platform."""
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
